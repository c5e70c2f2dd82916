"""Fusion methods that need no training."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from maianet.arrays import Picture
from maianet.fusion.colour import luminance, recolour
from maianet.fusion.method import Method, Steady


@dataclass(frozen=True)
class Classical:
    """A rule on two grey pictures, made into a method that keeps the visible's colour."""

    identity: str
    rule: Callable[[Picture, Picture], Picture]
    margin: int = 0

    def __call__(
        self, infrared: Picture, visible: Picture, steady: Steady | None = None
    ) -> Picture:
        grey = luminance(visible)
        fused = np.empty(visible.shape, np.uint8)
        recolour(self.rule(infrared, grey), visible, grey, fused)
        return fused


def mean(infrared: Picture, visible: Picture) -> Picture:
    """The average, with halves rounded up and no overflow."""
    return (infrared | visible) - ((infrared ^ visible) >> 1)


CLASSICAL: dict[str, Method] = {
    "max": Classical("max-1", np.maximum),
    "mean": Classical("mean-1", mean),
}
