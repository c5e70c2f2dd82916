"""The library's exceptions. Each message is one line that names the file and the remedy."""

from collections.abc import Iterator
from contextlib import contextmanager


class MaianetError(Exception):
    """Base of everything that maianet raises on purpose."""


class InputError(MaianetError, ValueError):
    """A picture, file or option cannot be used as given."""


class AlignmentError(InputError):
    """The two pictures cannot be laid over each other with confidence."""


class OutputError(MaianetError):
    """A result cannot, or must not, be written where it was asked for."""


class ModelError(MaianetError):
    """A model cannot be found, read, trained or run."""


class MissingExtraError(MaianetError, ImportError):
    """A feature needs an optional dependency that is not installed."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of an optional feature, so that a missing one names its install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{error.name} is not installed. In your copy of maianet, run: pip install '.[{extra}]'"
        ) from error
