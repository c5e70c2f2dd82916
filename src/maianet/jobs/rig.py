"""Solving the rig of a pair, of several pairs or of two folders, and saving it."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from maianet.alignment.pair import Pair, Sources
from maianet.alignment.points import fit_points, read_points
from maianet.alignment.policy import commonest, shared_rig, spread
from maianet.alignment.preview import preview
from maianet.alignment.rig import Rig
from maianet.alignment.solve import support
from maianet.errors import InputError, OutputError
from maianet.io.infrared import Infrared
from maianet.io.outputs import check_output
from maianet.io.pairing import pair_folders
from maianet.io.pictures import Source, write_picture

SAMPLES = 8
"""The most pairs that are solved jointly. They are spread evenly over those given."""

type Infrareds = Source | Infrared | list[Source | Infrared]
type Visibles = Source | list[Source] | None
type Matches = str | os.PathLike[str] | ArrayLike | None


@dataclass(frozen=True)
class Solved:
    """A rig, the pairs that it rests on, and a line for each file that had to be left out."""

    rig: Rig
    pairs: list[Pair]
    problems: list[str]


def align(infrared: Infrareds, visible: Visibles = None, *, points: Matches = None) -> Rig:
    """Find where the thermal view lies in the visible picture, or raise `AlignmentError`.

    Takes a pair as `fuse` does, a FLIR file alone, or two folders or lists of pictures from one
    rig. `points` is a CSV file or N × 4 numbers: infrared x and y, then visible x and y.

    >>> rig = align("DJI_0001_T.JPG", "DJI_0001_W.JPG")
    >>> fused = fuse("DJI_0002_T.JPG", "DJI_0002_W.JPG", align=rig)
    """
    return _solve(*_sources(infrared, visible), points).rig


def write_rig(
    infrared: Path, visible: Path | None, output: Path, points: Path | None, overwrite: bool
) -> Solved:
    """Write the rig to `output`, and the picture to check it by to `preview_path(output)`."""
    if output.suffix.lower() != ".json":
        raise OutputError(f"{output}: a rig's name must end in .json.")
    sources, problems = _sources(infrared, visible)
    inputs = [path for pair in [*sources, [points]] for path in pair if isinstance(path, Path)]
    for path in (output, preview_path(output)):
        check_output(path, inputs, overwrite)
    solved = _solve(sources, problems, points)
    rig = solved.rig
    clearest = max(solved.pairs, key=lambda pair: support([pair.view], rig.matrix, rig.lens))
    write_picture(preview_path(output), preview(clearest, rig))
    rig.save(output)
    return solved


def preview_path(rig: Path) -> Path:
    return rig.with_name(f"{rig.stem}-check.png")


def _sources(infrared: Infrareds, visible: Visibles) -> tuple[list[Sources], list[str]]:
    if isinstance(infrared, list) or isinstance(visible, list):
        if not (isinstance(infrared, list) and isinstance(visible, list)) or not (
            0 < len(infrared) == len(visible)
        ):
            raise InputError("Give two lists of the same length: the infrared, then the visible.")
        return list(zip(infrared, visible, strict=True)), []
    if isinstance(infrared, str | os.PathLike) and Path(infrared).is_dir():
        other = Path(visible) if isinstance(visible, str | os.PathLike) else None
        pairing = pair_folders(Path(infrared), other)
        return [(pair.infrared, pair.visible) for pair in pairing.pairs], pairing.problems
    return [(infrared, visible)], []


def _solve(sources: list[Sources], problems: list[str], points: Matches) -> Solved:
    pairs, unread = [], []
    for source in spread(sources, SAMPLES):
        try:
            pairs.append(Pair.read(*source))
        except InputError as error:
            unread.append(str(error))
    if not pairs:
        raise InputError([*unread, *problems][0])
    usual = commonest(pairs)
    unread += [
        f"{pair.name}: differ in size from the other pairs, so they need a rig of their own."
        for pair in pairs
        if pair.sizes != usual[0].sizes
    ]
    if points is None:
        return Solved(shared_rig(usual), usual, problems + unread)
    if isinstance(points, str | os.PathLike):
        matrix = fit_points(read_points(points), *usual[0].sizes, os.fspath(points))
    else:
        matrix = fit_points(np.asarray(points, np.float64), *usual[0].sizes, "points")
    confidence = round(support([pair.view for pair in usual], matrix), 1)
    return Solved(Rig(matrix, *usual[0].sizes, confidence, "points"), usual, problems + unread)
