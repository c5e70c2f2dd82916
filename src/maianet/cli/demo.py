"""`maianet demo`: a first result that needs no download."""

from pathlib import Path
from typing import Annotated

from typer import Option

from maianet.cli import warn


def demo(
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", help="The folder for the pictures.")
    ] = Path("demo"),
    model: Annotated[str, Option(metavar="NAME|FILE", help="As for fuse.")] = "fast",
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace files that maianet did not write.")
    ] = False,
) -> None:
    """Fuse a scene drawn by code, and write the three pictures side by side."""
    from maianet.fuser import Fuser
    from maianet.jobs.demo import write_demo

    warn(f"Open {write_demo(output, Fuser(model), overwrite)}. The scene is drawn by code.")
