"""`maianet align`: solve a rig once, for `maianet fuse --align rig.json`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from maianet.cli import warn

_BASES = {"pictures": "the pictures", "tags": "the camera's tags alone", "points": "the points"}


def align(
    infrared: Annotated[
        Path, Argument(metavar="INFRARED", help="A thermal picture, or a folder from one rig.")
    ],
    output: Annotated[
        Path, Option("--output", "-o", metavar="RIG.json", help="RIG-check.png goes beside it.")
    ],
    visible: Annotated[
        Path | None,
        Argument(metavar="VISIBLE", help="The photo or folder. FLIR files and cards need none."),
    ] = None,
    points: Annotated[
        Path | None,
        Option(
            metavar="FILE.csv",
            help="Use these matches, one a line: infrared x, infrared y, visible x, visible y.",
        ),
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace files that maianet did not write.")
    ] = False,
) -> None:
    """Find where the thermal view lies in the photo, and save that as a rig."""
    from maianet.jobs.rig import preview_path, write_rig

    solved = write_rig(infrared, visible, output, points, overwrite)
    for problem in solved.problems:
        warn(f"left out: {problem}")
    pairs = f" of {len(solved.pairs)} pairs" if len(solved.pairs) > 1 else ""
    warn(
        f"{output}: from {_BASES[solved.rig.source]}{pairs}, confidence {solved.rig.confidence}. "
        f"Check it in {preview_path(output)}."
    )
