"""A placement from points that the user matched in the two pictures."""

import csv
import os
import re
from itertools import zip_longest
from pathlib import Path

import cv2
import numpy as np

from maianet.alignment.geometry import (
    Matrix,
    Points,
    Size,
    corner_distance,
    fit_similarity,
    transform,
)
from maianet.errors import InputError

MAX_BYTES = 1 << 20
_COLUMNS = "infrared x, infrared y, visible x, visible y"
_EXACT, _LOOSE, _ODD = 0.004, 0.02, 0.15
"""As shares of the thermal width: the misfit that ends the hunt for a freer map, the most that is
accepted, and how far from a similarity a map may be that no spare point confirms."""


def read_points(path: str | os.PathLike[str]) -> Points:
    """N × 4 numbers from a CSV file. A header line is optional, and may reorder the columns."""
    try:
        if Path(path).stat().st_size > MAX_BYTES:
            raise ValueError("it is over 1 MB")
        text = Path(path).read_text("utf-8-sig")
        lines = [line for line in text.splitlines() if line.strip(" ,;\t") and line[0] != "#"]
        # Spreadsheets that write a decimal comma part their cells with semicolons.
        delimiter = next((mark for mark in ";\t" if mark in "".join(lines)), ",")
        rows = csv.reader(lines, delimiter=delimiter)
        columns = [one for one in zip_longest(*rows, fillvalue="") if "".join(one).strip()]
        if all(any(map(str.isalpha, column[0].replace("e", ""))) for column in columns):
            columns = [column[1:] for column in _by_name(columns)]
        if len(columns) != 4:
            raise ValueError(f"it has {len(columns)} columns")
        cells = [[float(cell.replace(",", ".")) for cell in column] for column in columns]
    except (OSError, ValueError, csv.Error) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise InputError(
            f"{path}: cannot be read as points ({cause}). Give a UTF-8 CSV file of {_COLUMNS}."
        ) from error
    return np.array(cells).T


def _by_name(columns: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """The four columns in our order if their headers tell them apart, or else all as they are."""
    places, named = [], []
    for column in columns:
        name = column[0].lower().replace("pixel", "").replace("px", "")
        if re.search(r"(^|[^a-z]|ir|vi|vis|rgb|infrared|thermal|visible)[xy]", name):
            places.append(2 * ("vi" in name or "rgb" in name) + ("y" in name))
            named.append(column)
    if sorted(places) == [0, 1, 2, 3]:
        return [named[places.index(place)] for place in range(4)]
    return named if len(named) == 4 else columns


def fit_points(points: Points, infrared: Size, visible: Size, name: str) -> Matrix:
    """The simplest of similarity, affine and perspective map that fits the N × 4 `points`."""
    if points.ndim != 2 or points.shape[1] != 4 or len(points) < 2:
        raise InputError(f"{name}: needs two or more rows of {_COLUMNS}.")
    inside = ((points >= -1) & (points <= [*infrared, *visible])).all(axis=1)
    if not inside.all():
        raise InputError(
            f"{name}: point {inside.argmin() + 1} is outside the pictures. The columns are "
            f"{_COLUMNS}, in pixels of the {infrared[0]}×{infrared[1]} thermal data and the "
            f"{visible[0]}×{visible[1]} visible picture."
        )
    source, target = points[:, :2], points[:, 2:]
    if min(np.ptp(source, axis=0).max(), np.ptp(target, axis=0).max()) < 2:
        raise InputError(f"{name}: the points are all in one place. Choose some far apart.")

    def misses(matrix: Matrix) -> Points:
        back = transform(np.linalg.pinv(matrix), target)
        return np.asarray(np.linalg.norm(back - source, axis=1) / infrared[0])

    maps = _maps(source, target)
    for tolerance in (_EXACT, _LOOSE):
        for needed, matrix in maps.items():
            fits = np.sqrt(np.mean(misses(matrix) ** 2)) <= max(tolerance, 0.5 / infrared[0])
            if fits and (
                len(points) > needed
                or corner_distance(maps[2], matrix, infrared) < _ODD * infrared[0]
            ):
                return matrix
    worst = misses(maps[2])
    raise InputError(
        f"{name}: the points do not agree; point {worst.argmax() + 1} is "
        f"{worst.max() * infrared[0]:.0f} thermal pixels off. Correct or remove it."
    )


def _maps(source: Points, target: Points) -> dict[int, Matrix]:
    """The least-squares maps that the points determine, by how many points each one needs."""
    maps = {2: fit_similarity(source, target)}
    longer, shorter = np.linalg.svd(source - source.mean(0), compute_uv=False)
    if shorter > 0.1 * longer:  # Points along one line say nothing of the other direction.
        affine = np.linalg.lstsq(np.column_stack([source, np.ones(len(source))]), target)[0]
        maps[3] = np.vstack([affine.T, [0, 0, 1]])
        if len(source) > 3 and (found := cv2.findHomography(source, target)[0]) is not None:
            maps[4] = found.astype(np.float64)
    return maps
