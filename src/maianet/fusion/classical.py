"""Fusion methods that need no training."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from maianet.arrays import Picture
from maianet.fusion.colour import luminance, recolour
from maianet.fusion.gradient_transfer import gradient_transfer
from maianet.fusion.method import Method, Steady

PYRAMID_LEVELS = 4


@dataclass(frozen=True)
class Classical:
    """A rule on two grey pictures, made into a method that keeps the visible's colour."""

    identity: str
    rule: Callable[[Picture, Picture, Steady], Picture]
    margin: int = 0

    def __call__(
        self, infrared: Picture, visible: Picture, steady: Steady | None = None
    ) -> Picture:
        grey = luminance(visible)
        fused = self.rule(infrared, grey, steady or (lambda _, value: value))
        coloured = np.empty(visible.shape, np.uint8)
        recolour(fused, visible, grey, coloured)
        return coloured


def maximum(infrared: Picture, visible: Picture, _: Steady) -> Picture:
    """The brighter of the two at each pixel."""
    return np.maximum(infrared, visible)


def mean(infrared: Picture, visible: Picture, _: Steady) -> Picture:
    """The average, with halves rounded up and no overflow."""
    return (infrared | visible) - ((infrared ^ visible) >> 1)


def pyramid(infrared: Picture, visible: Picture, _: Steady) -> Picture:
    """Laplacian pyramids (Burt and Adelson 1983): the stronger detail, on the mean of the tops."""
    fused = _merge([infrared.astype(np.float32), visible.astype(np.float32)], PYRAMID_LEVELS)
    return cast(Picture, cv2.convertScaleAbs(np.maximum(fused, 0, out=fused)))


def _merge(pair: list[NDArray[Any]], levels: int) -> NDArray[Any]:
    """Fuse one level and those above it. The pair is overwritten with its details."""
    if not levels:
        return cv2.addWeighted(pair[0], 0.5, pair[1], 0.5, 0)
    size = pair[0].shape[::-1]
    smaller = [cv2.pyrDown(level) for level in pair]
    for level, small in zip(pair, smaller, strict=True):
        level -= cv2.pyrUp(small, dstsize=size)
    stronger = cv2.compare(np.abs(pair[0]), np.abs(pair[1]), cv2.CMP_GT)
    detail = cv2.copyTo(pair[0], stronger, pair[1])
    return cv2.add(detail, cv2.pyrUp(_merge(smaller, levels - 1), dstsize=size), detail)


CLASSICAL: dict[str, Method] = {
    "max": Classical("max-1", maximum),
    "mean": Classical("mean-1", mean),
    "pyramid": Classical("pyramid-1", pyramid, margin=96),
    "gtf": Classical("gtf-1", gradient_transfer, margin=96),
}
