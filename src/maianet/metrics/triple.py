"""Three grey pictures, and the quantities that several metrics take from them."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from maianet.arrays import Floats, Picture
from maianet.metrics.windows import runs


class Triple:
    """`planes` stacks infrared, visible and fused: `[:2]` is the sources, `[2]` the result."""

    def __init__(self, infrared: Picture, visible: Picture, fused: Picture) -> None:
        self.planes: Picture = np.stack([infrared, visible, fused])
        self._shared: dict[object, Any] = {}

    def shared[Shared](self, work: Callable[[Triple], Shared]) -> Shared:
        """`work(self)`, worked out once for all the metrics that ask for it."""
        if work not in self._shared:
            self._shared[work] = work(self)
        return cast(Shared, self._shared[work])

    @cached_property
    def slopes(self) -> NDArray[np.int16]:
        """Sobel gx and gy with a replicated border."""
        return sobel(self.planes, cv2.BORDER_REPLICATE)

    @cached_property
    def constant(self) -> NDArray[np.bool_]:
        """Which of the three pictures hold one value only."""
        return np.array([np.ptp(plane) == 0 for plane in self.planes])


def sobel(planes: Picture, border: int, centre: int = 2) -> NDArray[np.int16]:
    """gx and gy of a stack, as 2 × pictures × height × width. `centre=1` gives Prewitt's."""
    difference, weights = np.array([-1.0, 0, 1]), np.array([1.0, centre, 1])
    slopes = np.empty((2, *planes.shape), np.int16)
    for plane, gx, gy in zip(planes, *slopes, strict=True):
        cv2.sepFilter2D(plane, cv2.CV_16S, difference, weights, dst=gx, borderType=border)
        cv2.sepFilter2D(plane, cv2.CV_16S, weights, difference, dst=gy, borderType=border)
    return slopes


def energy(slopes: NDArray[Any]) -> Floats:
    """gx² + gy². It stays below 2²⁴, so float32 holds it exactly and ties remain ties."""
    squares = slopes.astype(np.float32)
    squares *= squares
    total: Floats = squares[0] + squares[1]
    return total


def magnitude_sum(slopes: NDArray[Any]) -> float:
    """The sum of √(gx² + gy²) over one picture."""
    return sum(float(np.sqrt(energy(run)).sum(dtype=np.float64)) for run in runs(slopes))
