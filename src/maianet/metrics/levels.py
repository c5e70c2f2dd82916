"""Metrics of the grey levels alone, all read off three joint histograms."""

import cv2
import numpy as np

from maianet.metrics.features import entropy
from maianet.metrics.triple import Triple
from maianet.metrics.windows import Doubles

LEVELS = np.arange(256.0)
EXACT_COUNT = 1 << 24  # OpenCV counts in float32


def level_entropy(triple: Triple) -> float:
    """EN, in bits."""
    return float(entropy(_fused_shares(triple)))


def deviation(triple: Triple) -> float:
    """SD, dividing by the number of pixels."""
    return float(np.sqrt(triple.shared(_covariance)[2, 2]))


def mutual_information(triple: Triple) -> float:
    """MI (Qu, Zhang and Yan 2002), in bits, summed over the two sources."""
    total = 0.0
    for counts in triple.shared(_histograms)[:2]:
        joint = counts / counts.sum()
        total += float(entropy(joint.sum(0)) + entropy(joint.sum(1)) - entropy(joint[joint > 0]))
    return total


def correlation(triple: Triple) -> float:
    """CC: the mean of the result's Pearson correlations with the sources."""
    infrared, visible, fused = np.eye(3)
    return (_pearson(triple, infrared, fused) + _pearson(triple, visible, fused)) / 2


def difference_correlation(triple: Triple) -> float:
    """SCD (Aslantas and Bendes 2015): does the result less one source look like the other?"""
    infrared, visible, fused = np.eye(3)
    return _pearson(triple, fused - visible, infrared) + _pearson(triple, fused - infrared, visible)


def peak_ratio(triple: Triple) -> float:
    """PSNR in decibels, from the mean of the two squared errors and a peak of 255."""
    counts = triple.shared(_histograms)[:2]
    error = (counts * np.subtract.outer(LEVELS, LEVELS) ** 2).sum() / counts.sum()
    return float(10 * np.log10(255**2 / error))


def burnout(triple: Triple) -> float:
    """The percentage of fused pixels at 1 or below, or at 254 or above."""
    return float(100 * _fused_shares(triple)[[0, 1, 254, 255]].sum())


def _histograms(triple: Triple) -> Doubles:
    """Joint counts of infrared and fused, visible and fused, and infrared and visible."""
    counts = np.zeros((3, 256, 256))
    rows = max(1, EXACT_COUNT // triple.planes.shape[2])
    for top in range(0, triple.planes.shape[1], rows):
        band = list(triple.planes[:, top : top + rows])
        for joint, pair in zip(counts, ([0, 2], [1, 2], [0, 1]), strict=True):
            joint += cv2.calcHist(band, pair, None, [256, 256], [0, 256, 0, 256])
    return counts


def _fused_shares(triple: Triple) -> Doubles:
    shares: Doubles = triple.shared(_histograms)[0].sum(0) / triple.planes[2].size
    return shares


def _covariance(triple: Triple) -> Doubles:
    """Of the three pictures. In whole numbers until the end, so that "no variance" is exactly 0."""
    with_fused, visible_fused, sources = triple.shared(_histograms)
    counts = np.array([sources.sum(1), sources.sum(0), with_fused.sum(0)])
    sums = [int(total) for total in (counts * LEVELS).sum(1)]
    products = np.diag((counts * LEVELS**2).sum(1))
    for joint, (i, j) in ((with_fused, (0, 2)), (visible_fused, (1, 2)), (sources, (0, 1))):
        products[i, j] = products[j, i] = ((joint * LEVELS).sum(1) * LEVELS).sum()
    n = triple.planes[2].size
    return np.array(
        [[(n * int(products[i, j]) - sums[i] * sums[j]) / n**2 for j in range(3)] for i in range(3)]
    )


def _pearson(triple: Triple, first: Doubles, second: Doubles) -> float:
    """The correlation of two weighted sums of the three pictures."""
    matrix = triple.shared(_covariance)
    variances = (first @ matrix @ first) * (second @ matrix @ second)
    return float(first @ matrix @ second / np.sqrt(variances))
