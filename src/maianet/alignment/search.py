"""The coarse search: every shift, at each of a ladder of scales and angles."""

import math
from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from maianet.alignment.edges import View, correlate, edges, spectra
from maianet.alignment.geometry import (
    Matrix,
    about_centre,
    corner_distance,
    fit_similarity,
    outline,
    transform,
    translation,
)
from maianet.alignment.overlay import warp
from maianet.arrays import Floats

SIDE = 72
"""The square root of the number of pixels that the thermal view has during the search."""
STEP = 1.045
"""Between scales. Half a step moves a corner by about one pixel."""
TURN = math.radians(2.4)
"""Between angles. Half of it moves a corner by about one pixel."""
OVERHANG = 0.2
"""How much of the narrower view's width or height may lie outside the other."""


def search(
    views: Sequence[View],
    low: float,
    high: float,
    turns: Sequence[int],
    count: int,
    side: int = SIDE,
) -> list[Matrix]:
    """Up to `count` distinct placements, the best first, with scales from `low` to `high`."""
    infrared = views[0].infrared
    shrink = side / infrared.side
    greys = [view.infrared.scaled(shrink) for view in views]
    (height, width), to_small = greys[0][0].shape, greys[0][1]
    rotations = [about_centre((width, height), 1, turn * TURN) for turn in turns]
    templates = [
        [p for grey, _ in greys for p in edges(warp(grey, turn, (width, height), cv2.INTER_CUBIC))]
        for turn in rotations
    ]

    @cache
    def template_spectra(shape: tuple[int, int]) -> list[list[cv2.typing.MatLike]]:
        return [spectra(template, shape) for template in templates]

    found = []
    for scale in np.geomspace(low, high, 1 + math.ceil(math.log(high / low, STEP))):
        scaled = [view.visible.scaled(shrink / scale) for view in views]
        scene = [plane for grey, _ in scaled for plane in edges(grey)]
        rows, columns = _shifts(scene[0].shape[0], height), _shifts(scene[0].shape[1], width)
        shape = _fft_length(rows[-1] + height), _fft_length(columns[-1] + width)
        weight = 1 / _window_norms(scene, rows, columns, height, width)
        scene_spectra = spectra(scene, shape)
        for rotation, template in zip(rotations, template_spectra(shape), strict=True):
            sums = np.roll(correlate(scene_spectra, template), (-rows[0], -columns[0]), (0, 1))
            _, score, _, (x, y) = cv2.minMaxLoc(sums[: len(rows), : len(columns)] * weight)
            found.append((score, scaled[0][1], translation(columns[x], rows[y]) @ rotation))

    best: list[Matrix] = []
    corners = outline(infrared.size)
    found.sort(key=lambda entry: -entry[0])
    for score, to_scene, placement in found:
        if best and (len(best) == count or score < 0.6 * found[0][0]):
            break
        # The small grids have whole sizes, so their pixels are not quite square.
        placed = transform(np.linalg.inv(to_scene) @ placement @ to_small, corners)
        matrix = fit_similarity(corners, placed)
        if all(corner_distance(matrix, other, infrared.size) * shrink > 4 for other in best):
            best.append(matrix)
    return best


def _shifts(scene: int, template: int) -> range:
    """Where the template's first pixel may lie along one axis."""
    overhang = round(OVERHANG * min(scene, template))
    return range(min(0, scene - template) - overhang, max(0, scene - template) + overhang + 1)


def _fft_length(length: int) -> int:
    """A quick length from a short list, so that neighbouring scales share a template's spectra."""
    return cv2.getOptimalDFTSize(-(-length // 16)) * 16


def _window_norms(
    scene: list[Floats], rows: range, columns: range, height: int, width: int
) -> Floats:
    """The norm of the scene under the template at each shift. Bare windows get no advantage."""
    energy = sum((plane * plane for plane in scene[1:]), scene[0] * scene[0])
    margins = -rows[0], rows[-1] + height - len(energy), -columns[0], -columns[0] + width
    padded = cv2.copyMakeBorder(energy, *margins, cv2.BORDER_CONSTANT)
    sums = cv2.boxFilter(padded, -1, (width, height), anchor=(0, 0), normalize=False)
    sums = sums[: len(rows), : len(columns)]
    return np.asarray(np.sqrt(np.maximum(sums, 0.3 * sums.max() + 1e-6)), np.float32)
