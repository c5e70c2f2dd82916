"""Writing a file so that it is either whole or absent."""

import os
import uuid
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from maianet.errors import OutputError


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a hidden path beside `path`, with its suffix, that replaces `path` on success."""
    aside = path.with_name(f"{_prefix(path)}-{uuid.uuid4().hex[:12]}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield aside
        aside.replace(path)
    except OSError as error:
        raise unwritable(path, error.strerror or error) from error
    finally:
        with suppress(OSError):
            aside.unlink()


def write_bytes(path: Path, data: bytes) -> None:
    """Write `data` to `path` atomically."""
    with atomic_path(path) as aside:
        aside.write_bytes(data)


def make_folder(folder: Path) -> None:
    """Create `folder` if need be, and refuse one that cannot take files before any work is done."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except FileExistsError as error:
        raise OutputError(f"{folder}: is a file. Give a folder for the results.") from error
    except OSError as error:
        raise unwritable(folder, error.strerror) from error
    if not os.access(folder, os.W_OK):
        raise unwritable(folder, "it is read-only")


def sweep(paths: Iterable[Path]) -> None:
    """Remove what writes of `paths` left behind when they were killed."""
    prefixes = defaultdict(set)
    for path in paths:
        prefixes[path.parent].add(_prefix(path))
    for folder, wanted in prefixes.items():
        with suppress(OSError):
            for left in folder.glob(".maianet-*"):
                if left.name.rpartition("-")[0] in wanted:
                    left.unlink()


def unwritable(name: object, cause: object) -> OutputError:
    return OutputError(
        f"{name}: cannot be written ({cause}). Choose a writable place with free space."
    )


def _prefix(path: Path) -> str:
    return f".maianet-{zlib.crc32(os.fsencode(path.name)):08x}"
