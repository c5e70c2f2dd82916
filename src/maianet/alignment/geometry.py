"""3×3 maps between pixel grids. Points are (x, y), with pixel centres at integers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Matrix = NDArray[np.floating[Any]]
type Points = NDArray[np.floating[Any]]
type Size = tuple[int, int]
"""Width, height."""


def size_of(picture: NDArray[np.generic]) -> Size:
    return picture.shape[1], picture.shape[0]


def stretch(source: Size, target: Size) -> Matrix:
    """The map of `cv2.resize`, under which the outer edges of the two grids coincide."""
    x, y = target[0] / source[0], target[1] / source[1]
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def translation(x: float, y: float) -> Matrix:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], np.float64)


def about_centre(size: Size, scale: float, angle: float) -> Matrix:
    """Scale, and turn clockwise by `angle` radians, about the centre of a picture."""
    x, y = (size[0] - 1) / 2, (size[1] - 1) / 2
    cos, sin = scale * np.cos(angle), scale * np.sin(angle)
    turn = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    return np.asarray(translation(x, y) @ turn @ translation(-x, -y))


def fit_similarity(source: Points, target: Points) -> Matrix:
    """The scale, turn and shift that bring `source` closest to `target`."""
    design = np.column_stack([source @ [1, 1j], np.ones(len(source))])
    factor, shift = np.linalg.lstsq(design, target @ [1, 1j])[0]
    return np.array(
        [[factor.real, -factor.imag, shift.real], [factor.imag, factor.real, shift.imag], [0, 0, 1]]
    )


def transform(matrix: Matrix, points: Points) -> Points:
    mapped = points @ matrix[:, :2].T + matrix[:, 2]
    return np.asarray(mapped[:, :2] / mapped[:, 2:])


def outline(size: Size) -> Points:
    """The outer corners of a picture, clockwise from the top left."""
    return np.array([[0, 0], [size[0], 0], size, [0, size[1]]], np.float64) - 0.5


def magnification(matrix: Matrix, size: Size) -> float:
    """The mean length, in target pixels, of one pixel of a source picture of `size`."""
    first, second, third, fourth = transform(matrix, outline(size))
    (a, b), (c, d) = third - first, fourth - second
    return float(np.sqrt(abs(a * d - b * c) / 2 / (size[0] * size[1])))


def corner_distance(first: Matrix, second: Matrix, size: Size) -> float:
    """How far apart two maps put the corners of a picture, on average, in its own pixels."""
    corners = outline(size)
    moved = transform(np.linalg.inv(first) @ second, corners)
    return float(np.linalg.norm(moved - corners, axis=1).mean())
