"""Sliding-window sums in float64, worked out in tiles that stay in the processor's cache."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Doubles = NDArray[np.float64]
type Window = tuple[float, ...]
"""One axis of a separable window."""

TILE_HEIGHT, TILE_WIDTH = 64, 96
RUN = 16384
BLOCK = 8
"""Larger blocks multiply more zeros, and make BLAS start threads that cost more than they save."""


def gauss(size: int, sigma: float, *, unit_sum: bool = True) -> Window:
    """A Gaussian window that sums to 1, or else the bare samples of the density."""
    bell = np.exp(-0.5 * ((np.arange(size) - size // 2) / sigma) ** 2)
    return tuple(bell / (bell.sum() if unit_sum else sigma * np.sqrt(2 * np.pi)))


def tiles(planes: NDArray[Any], size: int = 1) -> Iterator[NDArray[Any]]:
    """Cut a stack of pictures so that each `size` × `size` window lies in exactly one tile."""
    height, width = planes.shape[-2:]
    for top in range(0, height - size + 1, TILE_HEIGHT):
        rows = planes[..., top : top + TILE_HEIGHT + size - 1, :]
        for left in range(0, width - size + 1, TILE_WIDTH):
            yield rows[..., left : left + TILE_WIDTH + size - 1]


def runs(planes: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """Cut a stack of pictures into runs of pixels, for work that needs no neighbours."""
    pixels = planes.reshape(*planes.shape[:-2], -1)
    return (pixels[..., start : start + RUN] for start in range(0, pixels.shape[-1], RUN))


def smooth(planes: Doubles, window: Window) -> Doubles:
    """Weighted sums over every window that lies wholly inside, for a stack of pictures.

    As products with a small banded matrix this runs on BLAS, several times faster than OpenCV's
    float64 filters. float32 is no way out: it loses the small variances.
    """
    planes = np.ascontiguousarray(planes)
    count, height, width = planes.shape
    reach = len(window) - 1
    down, across = _bands(window)
    rows = np.empty((count, height - reach, width))
    blocks, rest = divmod(height - reach, BLOCK)
    np.matmul(down, _row_blocks(planes, blocks, reach), out=_row_blocks(rows, blocks, 0))
    if rest:
        np.matmul(down[:rest, : rest + reach], planes[:, -rest - reach :], out=rows[:, -rest:])
    sums = np.empty((count, height - reach, width - reach))
    blocks, rest = divmod(width - reach, BLOCK)
    np.matmul(_column_blocks(rows, blocks, reach), across, out=_column_blocks(sums, blocks, 0))
    if rest:
        sums[..., -rest:] = rows[..., -rest - reach :] @ across[: rest + reach, :rest]
    return sums


def moments(tile: NDArray[Any], window: Window) -> tuple[Doubles, Doubles, Doubles]:
    """Local means and variances of a stack, and the last picture's covariance with each other."""
    sums = product_sums(tile, window)
    count = len(tile)
    means, variances, covariances = sums[:count], sums[count : 2 * count], sums[2 * count :]
    variances -= means * means
    covariances -= means[:-1] * means[-1]
    return means, variances, covariances


def product_sums(tile: NDArray[Any], window: Window) -> Doubles:
    """Smoothed values, then squares, then each picture's product with the last one."""
    count = len(tile)
    stack = np.empty((3 * count - 1, *tile.shape[1:]))
    values = stack[:count]
    values[...] = tile
    np.square(values, out=stack[count : 2 * count])
    np.multiply(values[:-1], values[-1], out=stack[2 * count :])
    return smooth(stack, window)


def _row_blocks(planes: Doubles, blocks: int, overlap: int) -> Doubles:
    """A view as pictures × blocks × rows × width."""
    plane, row, column = planes.strides
    shape = (len(planes), blocks, BLOCK + overlap, planes.shape[2])
    return np.ndarray(shape, np.float64, planes, 0, (plane, BLOCK * row, row, column))


def _column_blocks(planes: Doubles, blocks: int, overlap: int) -> Doubles:
    """A view as blocks × the rows of all the pictures × columns."""
    _, row, column = planes.strides
    shape = (blocks, len(planes) * planes.shape[1], BLOCK + overlap)
    return np.ndarray(shape, np.float64, planes, 0, (BLOCK * column, row, column))


@cache
def _bands(window: Window) -> tuple[Doubles, Doubles]:
    band = np.array([np.pad(window, (row, BLOCK - 1 - row)) for row in range(BLOCK)], np.float64)
    return band, band.T.copy()
