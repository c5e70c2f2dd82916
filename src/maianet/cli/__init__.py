"""The command line. Each command is the function `<name>` of the file `<name>.py`."""

import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from maianet.errors import MaianetError
from maianet.text import printable as printable

COMMANDS = ("fuse", "align", "demo", "evaluate", "compare", "tables", "train", "ablate", "export")


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one command and exit. An error that the user can mend is one line on stderr."""
    arguments = sys.argv[1:] if arguments is None else arguments
    # Start-up is most of the time that one pair takes, so only the command that runs is imported.
    names = [name for name in COMMANDS if name in arguments[:1]] or COMMANDS
    try:
        _application(names)(arguments, prog_name="maianet")
    except (MaianetError, OSError) as error:
        warn(f"error: {error}")
        sys.exit(1)
    except MemoryError:
        warn("error: out of memory. Use smaller pictures, or close other programs.")
        sys.exit(1)


def warn(message: object) -> None:
    """Print one line on stderr. Control characters, as in a file's name, are shown as escapes."""
    typer.echo(printable(message), err=True)


def _application(names: Sequence[str]) -> typer.Typer:
    application = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    application.callback()(_root)
    for name in names:
        application.command(name)(getattr(import_module(f"maianet.cli.{name}"), name))
    return application


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"maianet {version('maianet')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Fuse a thermal and a visible picture of one scene into one."""
