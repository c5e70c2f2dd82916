"""The difference in radial distortion between two lenses, which no 3×3 matrix can hold."""

from functools import lru_cache
from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from maianet.alignment.geometry import Matrix, Size, size_of, transform
from maianet.arrays import Floats

type Field = NDArray[np.complex64]
"""x + iy at each pixel."""


def places(size: Size) -> Field:
    """Each pixel's place from the picture's centre, in half diagonals."""
    x, y = (np.arange(side, dtype=np.float32) - (side - 1) / 2 for side in size)
    return cast(Field, (x + 1j * y[:, None]) / (abs(complex(*size)) / 2))


def lens_centre(matrix: Matrix, infrared: Size, visible: Size) -> complex:
    """The visible picture's centre as a place in the infrared one."""
    x, y = transform(np.linalg.inv(matrix), (np.array([visible]) - 1) / 2)[0]
    return complex(2 * x + 1 - infrared[0], 2 * y + 1 - infrared[1]) / abs(complex(*infrared))


def bend(points: Field, centre: complex) -> Field:
    """Cubic distortion about `centre`, less the similarity that matches it best on the outline.

    So the matrix alone stays as close as it can be along the outline of the thermal view.
    """
    field = (points - centre) * np.abs(points - centre) ** 2
    rim = np.ones(points.shape, bool)
    rim[1:-1, 1:-1] = False
    factor = np.vdot(points[rim], field[rim]) / np.vdot(points[rim], points[rim])
    return cast(Field, field - field[rim].mean() - factor * points)


def straighten[Grey: NDArray[Any]](infrared: Grey, lens: float, centre: complex) -> Grey:
    """`infrared` with each place moved by `lens` × `bend`, as if seen through the other lens."""
    if not lens or min(infrared.shape) < 2:
        return infrared
    x, y = _maps(size_of(infrared), lens, centre)
    return cast(Grey, cv2.remap(infrared, x, y, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE))


@lru_cache(maxsize=1)  # A video's frames share them.
def _maps(size: Size, lens: float, centre: complex) -> tuple[Floats, Floats]:
    points = places(size)
    sources = (points - lens * bend(points, centre)) * (abs(complex(*size)) / 2)
    x, y = sources.real + (size[0] - 1) / 2, sources.imag + (size[1] - 1) / 2
    return x.astype(np.float32), y.astype(np.float32)
