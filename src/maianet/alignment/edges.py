"""What the two bands have in common: the direction of edges, whatever their sign and strength."""

import math
from typing import NamedTuple, cast

import cv2
import numpy as np

from maianet.alignment.geometry import Matrix, size_of, stretch
from maianet.arrays import Floats, Picture


class Pyramid:
    """A grey picture that is cheap to have at any size."""

    def __init__(self, grey: Picture) -> None:
        self.size = size_of(grey)
        self.side = math.sqrt(grey.size)
        self._levels: list[cv2.typing.MatLike] = [grey]

    def scaled(self, scale: float) -> tuple[Floats, Matrix]:
        """The picture at `scale`, and the map from its own pixels to those."""
        size = max(2, round(self.size[0] * scale)), max(2, round(self.size[1] * scale))
        while (last := self._levels[-1]).shape[1] >= 3 * size[0] and last.shape[0] > 3:
            half = last.shape[1] // 2, last.shape[0] // 2
            # Small levels are floats, since averaging brings out what a dark picture's bytes hide.
            last = last.astype(np.float32, copy=False) if last.size < 1 << 20 else last
            self._levels.append(cv2.resize(last, half))
        level = next((level for level in self._levels if level.shape[1] < 3 * size[0]), last)
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
        picture = cv2.resize(level.astype(np.float32, copy=False), size, interpolation=method)
        return cast(Floats, picture), stretch(self.size, size)


class View(NamedTuple):
    """One moment, seen by both cameras."""

    infrared: Pyramid
    visible: Pyramid


def edges(grey: cv2.typing.MatLike, smooth: float = 0, noise: float = 1) -> list[Floats]:
    """The cosine and sine of twice the gradient's angle, as two planes with no local mean.

    Doubling the angle makes an edge the same from dark to light as from light to dark. Each is
    weighed against its neighbours, so that faint and bright parts of a picture count alike.
    Those below `noise` times the picture's median energy count less.
    """
    grey = _blur(grey, 0.7 * smooth)
    x = cv2.Scharr(grey, cv2.CV_32F, 1, 0, scale=1 / 32)
    y = cv2.Scharr(grey, cv2.CV_32F, 0, 1, scale=1 / 32)
    across, down = x * x, y * y
    energy = across + down
    around = _blur(energy, 3 + smooth)
    around = around + (0.01 + noise * float(np.median(around[::8, ::8])))
    weight = 1 / np.sqrt(around * (energy + 1e-3 * around))
    planes = (_blur(plane * weight, smooth) for plane in (across - down, 2 * x * y))
    return [cast(Floats, plane - cv2.blur(plane, (7, 7))) for plane in planes]


def spectra(planes: list[Floats], shape: tuple[int, int]) -> list[cv2.typing.MatLike]:
    """The Fourier transform of each plane, padded with zeros to `shape`."""
    below, right = shape[0] - planes[0].shape[0], shape[1] - planes[0].shape[1]
    return [
        cv2.dft(cv2.copyMakeBorder(plane, 0, below, 0, right, cv2.BORDER_CONSTANT))
        for plane in planes
    ]


def correlate(scene: list[cv2.typing.MatLike], template: list[cv2.typing.MatLike]) -> Floats:
    """From `spectra`, the sum of products at every shift of the template, wrapping round."""
    products = [cv2.mulSpectrums(a, b, 0, conjB=True) for a, b in zip(scene, template, strict=True)]
    total = sum(products[1:], products[0])
    return cast(Floats, cv2.idft(total, flags=cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE))


def _blur(plane: cv2.typing.MatLike, sigma: float) -> cv2.typing.MatLike:
    taps = 2 * round(2.5 * sigma) + 1
    return cv2.GaussianBlur(plane, (taps, taps), sigma) if sigma else plane
