"""Guards on what is overwritten, and the mark by which maianet knows its own files."""

import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from maianet.errors import InputError, OutputError

_MARK = re.compile(rb"maianet:1:([0-9a-f]{32}):([0-9]{12})")
_REACH = 1 << 17
_NO_STAMP = "0" * 32


class _Mark(NamedTuple):
    stamp: str
    whole: bool


def mark(stamp: str | None = None, size: int = 0) -> str:
    """Text of fixed length for a writer to put within 128 kB of either end of its file.

    `size` is the finished file's length, where the writer can know it: a shorter file is then
    taken as cut off, and a longer one as changed by somebody else.
    """
    return f"maianet:1:{stamp or _NO_STAMP}:{size:012}"


def make_stamp(inputs: Iterable[Path], *settings: object) -> str:
    """A digest that changes when an input file or the `repr` of a setting does."""
    digest = hashlib.sha256(repr(settings).encode())
    for path in inputs:
        try:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        except OSError as error:
            raise InputError(f"{path}: cannot be read ({error.strerror}).") from error
    return digest.hexdigest()[:32]


def is_finished(output: Path, stamp: str) -> bool:
    """Whether `output` is whole and was written with this `stamp`."""
    return _read_mark(output) == _Mark(stamp, whole=True)


def is_ours(path: Path) -> bool:
    """Whether maianet wrote this file."""
    return _read_mark(path) is not None


def same_file(first: Path, second: Path) -> bool:
    """Whether both exist and are one file or folder, under whatever names and links."""
    try:
        return _real(first).samefile(_real(second))
    except OSError:
        return False


def check_distinct(infrared: Path, visible: Path) -> None:
    """Refuse one file given as both pictures."""
    if same_file(infrared, visible):
        raise InputError(
            f"{visible}: is given as both the infrared and the visible picture. "
            "Give two files, or a FLIR file once."
        )


def check_output(output: Path, inputs: Iterable[Path] = (), overwrite: bool = False) -> None:
    """Refuse an output that is an input, or somebody else's file unless `overwrite` is set."""
    real = _real(output)
    if not os.path.lexists(real):
        return
    if any(same_file(output, path) for path in inputs):
        raise OutputError(f"{output}: is an input, which is never replaced. Choose another output.")
    if real.exists() and not real.is_file():
        kind = "a folder" if real.is_dir() else "a device or pipe"
        raise OutputError(f"{output}: is {kind}. Give the name of a file to write.")
    if not (overwrite or is_ours(real)):
        raise OutputError(
            f"{output}: exists, and maianet did not write it. "
            "Choose another output, or replace it with --overwrite."
        )


def _real(path: Path) -> Path:
    """Where `path` leads once its folders are made: `new/../a.png` is `a.png`."""
    return Path(os.path.realpath(path))


def _read_mark(path: Path) -> _Mark | None:
    if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on a name that is too long
        return None
    try:
        with path.open("rb") as file:
            found = _MARK.search(file.read(_REACH))
            size = file.seek(0, os.SEEK_END)
            if not found:
                file.seek(max(size - _REACH, 0))
                found = _MARK.search(file.read())
    except OSError:
        return None
    if not found or size > (stated := int(found[2]) or size):
        return None
    return _Mark(found[1].decode(), whole=size == stated)
