"""Structural similarity to the sources: SSIM, and Piella and Heijmans's weighted forms of it."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from maianet.metrics.triple import Triple, energy, sobel
from maianet.metrics.windows import gauss, moments, tiles

WINDOW = gauss(11, 1.5)
C1, C2 = 2.55**2, 7.65**2
# Rounding leaves a flat window a variance below this; one level at a corner gives it 1e-6.
FLAT = 1e-9


class Similarity(NamedTuple):
    """The two sources' mean SSIM added up, and Qw, which weights windows by their variance."""

    plain: float
    weighted: float


def ssim(triple: Triple) -> float:
    """SSIM (Wang et al. 2004), summed over the two sources."""
    return triple.shared(_of_levels).plain


def edge_quality(triple: Triple) -> float:
    """Q_E as the MAIANet paper's tables hold it: Qw of the edge pictures, squared."""
    return triple.shared(_of_edges).weighted ** 2


def piella_quality(triple: Triple) -> float:
    """Q_E as Piella and Heijmans (2003) define it: Qw of the pictures times Qw of their edges."""
    return triple.shared(_of_levels).weighted * triple.shared(_of_edges).weighted


def _of_levels(triple: Triple) -> Similarity:
    return _similarity(tiles(triple.planes, len(WINDOW)))


def _of_edges(triple: Triple) -> Similarity:
    prewitt = sobel(triple.planes, cv2.BORDER_CONSTANT, centre=1)
    return _similarity(
        np.sqrt(energy(tile), dtype=np.float64) for tile in tiles(prewitt, len(WINDOW))
    )


def _similarity(parts: Iterable[NDArray[Any]]) -> Similarity:
    plain = weighted = weights = windows = 0.0
    for tile in parts:
        means, variances, covariances = moments(tile, WINDOW)
        # SSIM's map without its factor of 4, built in place.
        score = means[:2] * means[2]
        score += C1 / 2
        covariances += C2 / 2
        score *= covariances
        means *= means
        divisor = means[:2] + (means[2] + C1)
        divisor *= np.add(variances[:2], variances[2] + C2, out=covariances)
        score /= divisor
        plain += score.sum()
        windows += score[0].size

        salience = variances[:2]
        flat = salience[0] + salience[1] < FLAT
        if flat.any():
            # The definition gives 0.5 where the variances are exactly 0. In the toolboxes' own
            # arithmetic that holds for black windows; rounding leaves others next to no weight.
            salience[:, flat] = np.where(means[:2, flat].any(0), FLAT, 0.5)
        weight = np.maximum(salience[0], salience[1])
        weights += weight.sum()
        weight /= salience[0] + salience[1]
        score *= salience
        score *= weight
        weighted += score.sum()
    return Similarity(float(4 * plain / windows), float(4 * weighted / weights))
