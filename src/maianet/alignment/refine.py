"""From a rough placement to an exact one, and how far above chance a placement stands."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from maianet.alignment.edges import View, correlate, edges, spectra
from maianet.alignment.geometry import Matrix, about_centre, magnification, translation
from maianet.alignment.lens import bend, lens_centre, places, straighten
from maianet.alignment.overlay import warp
from maianet.arrays import Floats

_PAD = 8
_STEPS = 10
_USUAL_BEST = 5
"""How high, in standard deviations, a wrong shift may score before it costs confidence."""
_STIFFNESS = 0.003
"""The pull of the lens term towards none, relative to the evidence for a shift."""


class Estimate(NamedTuple):
    matrix: Matrix
    confidence: float
    lens: float = 0


class Detail(NamedTuple):
    """How closely to look. `side` is the square root of the number of pixels compared."""

    side: int
    smooth: float
    noise: float
    lens: bool


ROUGH = Detail(100, smooth=0, noise=1, lens=False)
MIDDLE = Detail(150, smooth=0.5, noise=1, lens=True)
FINE = Detail(200, smooth=1.2, noise=0.01, lens=True)
"""Strong edges find the place; counting the faint ones too spreads the fit over the picture."""


class Comparison:
    """The edges of both pictures on the infrared's grid, as `matrix` lays them over each other."""

    def __init__(
        self, views: Sequence[View], matrix: Matrix, detail: Detail, lens: float = 0
    ) -> None:
        infrared, visible = views[0]
        self._centre = lens_centre(matrix, infrared.size, visible.size)
        shrink = min(detail.side / infrared.side, 2)
        scale = min(shrink / magnification(matrix, infrared.size), 1)
        self._infrared: list[Floats] = []
        self._visible: list[Floats] = []
        for view in views:
            grey, self._to_grid = view.infrared.scaled(shrink)
            scene, to_scene = view.visible.scaled(scale)
            back = self._to_grid @ np.linalg.inv(to_scene @ matrix)
            height, width = grey.shape
            padded = width + 2 * _PAD, height + 2 * _PAD
            seen = warp(scene, translation(_PAD, _PAD) @ back, padded, cv2.INTER_CUBIC)
            self._infrared += edges(
                straighten(grey, lens, self._centre), detail.smooth, detail.noise
            )
            self._visible += edges(seen, detail.smooth, detail.noise)
        covered = cv2.warpPerspective(np.ones_like(scene), back, (width, height))
        self._inside = cv2.erode(covered, np.ones((3, 3)), borderValue=0)
        self._matrix, self._lens, self._fits_lens = matrix, lens, detail.lens

    def confidence(self) -> float:
        """That of the placement as it is."""
        return self._confidence([plane[_PAD:-_PAD, _PAD:-_PAD] for plane in self._visible])

    def refine(self) -> Estimate:
        """The nearby similarity, and perhaps lens term, under which the edges agree best."""
        height, width = self._inside.shape
        points, radius = places((width, height)), abs(complex(width, height)) / 2
        # Gauss-Newton steps over these motions: scale, turn, right, down, and perhaps the lens.
        motions = [points, 1j * points, np.ones_like(points), np.full_like(points, 1j)]
        weight = self._inside
        if self._fits_lens:
            motions.append(bend(points, self._centre))
            weight = weight * np.sqrt(np.abs(points) + 0.01)
        across, down = np.real(motions).copy(), np.imag(motions).copy()
        slopes = np.stack(
            [
                across * (cv2.Sobel(plane, -1, 1, 0, ksize=1, scale=0.5) * weight)
                + down * (cv2.Sobel(plane, -1, 0, 1, ksize=1, scale=0.5) * weight)
                for plane in self._infrared
            ],
            axis=1,
        ).reshape(len(motions), -1)
        target = (np.array(self._infrared) * weight).ravel()
        curvature = slopes @ slopes.T
        prior = np.diag([0] * 4 + [_STIFFNESS * curvature[2, 2]] * self._fits_lens)
        inverse, energy = np.linalg.pinv(curvature + prior), target @ target + 1e-9

        amounts = np.zeros(len(motions), np.float32)
        before = np.array([0] * 4 + [self._lens * radius] * self._fits_lens)
        still = np.mgrid[:height, :width][::-1].astype(np.float32) + _PAD
        fields = np.stack([across, down], axis=1).reshape(len(motions), -1)
        for _ in range(_STEPS):
            x, y = still + (amounts @ fields).reshape(still.shape)
            moved = [cv2.remap(plane, x, y, cv2.INTER_LINEAR) for plane in self._visible]
            seen = (np.array(moved) * weight).ravel()
            # Only this share of the edges is common to both, and steps are scaled up to match.
            shared = max(float(target @ seen / energy), 0.02)
            step = -inverse @ (slopes @ (seen / shared - target) + prior @ (before + amounts))
            length = float(np.linalg.norm(step))
            amounts += step * 1.5 / max(length, 1.5)
            if length < 0.04:
                break

        factor = 1 + complex(*amounts[:2]) / radius
        change = about_centre((width, height), abs(factor), float(np.angle(factor)))
        change = np.linalg.inv(self._to_grid) @ translation(*amounts[2:4]) @ change @ self._to_grid
        lens = self._lens + float(amounts[4:].sum()) / radius
        return Estimate(self._matrix @ change, self._confidence(moved), lens)

    def _confidence(self, visible: Sequence[cv2.typing.MatLike]) -> float:
        """The correlation of the edges, over its standard deviation at all other shifts."""
        height, width = self._inside.shape
        shape = cv2.getOptimalDFTSize(height), cv2.getOptimalDFTSize(width)
        first, second = (
            spectra([np.asarray(plane * self._inside) for plane in planes], shape)
            for planes in (visible, self._infrared)
        )
        sums = np.roll(correlate(first, second), (6, 6), (0, 1))
        peak = float(sums[6, 6])
        sums[3:10, 3:10] = 0
        deviation = float(sums.std()) + 1e-3
        # Two horizons match well, but match nearly as well when slid along each other.
        sums[:13, :13] = 0
        return (peak - max(float(sums.max()) - _USUAL_BEST * deviation, 0)) / deviation
