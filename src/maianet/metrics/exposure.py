"""MS_SSIM in this field's sense: the multi-exposure index of Ma, Zeng and Wang (2015)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from maianet.metrics.elementary import exp, log
from maianet.metrics.structure import C2, WINDOW
from maianet.metrics.triple import Triple
from maianet.metrics.windows import Doubles, moments, product_sums, smooth, tiles

POWERS = np.array([0.0448, 0.2856, 0.3001]) / 0.6305
SIZE = len(WINDOW)
EPS = 2.0**-52


def multiscale_ssim(triple: Triple) -> float:
    """The product over three scales. A negative scale has no real power, and gives NaN."""
    half = _halve(triple.planes)
    scores = [_mean_score(planes) for planes in (triple.planes, half, _halve(half))]
    return float(np.prod(np.power(scores, POWERS)))


def _halve(planes: NDArray[Any]) -> NDArray[np.float32]:
    """Means of 2 × 2 blocks. They are multiples of 1/16 at most, exact in float32."""
    even = np.pad(planes, [(0, 0), *((0, side % 2) for side in planes.shape[1:])], "edge")
    rows = np.add(even[:, ::2], even[:, 1::2], dtype=np.float32)
    means: NDArray[np.float32] = (rows[..., ::2] + rows[..., 1::2]) / 4
    return means


def _mean_score(planes: NDArray[Any]) -> float:
    total = sum(_scores(tile).sum() for tile in tiles(planes, SIZE))
    return float(total / ((planes.shape[1] - SIZE + 1) * (planes.shape[2] - SIZE + 1)))


def _scores(tile: NDArray[Any]) -> Doubles:
    """Compare each fused patch with the ideal one, which is a mix of the two source patches."""
    mix = _ideal_mix(tile[:2])
    means, variances, covariances = moments(tile, WINDOW)
    between = smooth(np.multiply(tile[:1], tile[1], dtype=np.float64), WINDOW)[0]
    between -= means[0] * means[1]
    covariances *= mix
    scores: Doubles = (2 * (covariances[0] + covariances[1]) + C2) / (
        _variance_of_mix(mix, variances[:2], between) + variances[2] + C2
    )
    return scores


def _ideal_mix(sources: NDArray[Any]) -> Doubles:
    # Plain sums of levels are exact, so a flat patch has a norm of exactly 0.
    sums = product_sums(sources, (1.0,) * SIZE)
    squares = sums[2:4] - sums[:2] ** 2 / SIZE**2
    dot = sums[4] - sums[0] * sums[1] / SIZE**2
    norms = np.sqrt(squares)
    joint = np.sqrt(np.abs(squares[0] + squares[1] + 2 * dot))
    consistency = np.minimum((joint + EPS) / (norms[0] + norms[1] + EPS), 1)
    power = np.minimum(np.tan(np.pi / 2 * consistency), 10)
    norms += 0.001
    mix = exp(power * log(norms / SIZE))
    mix += EPS
    mix /= norms
    length = np.sqrt(_variance_of_mix(mix, squares, dot))
    mix *= np.where(length > 0, np.maximum(norms[0], norms[1]) / length, 0)
    return mix


def _variance_of_mix(mix: Doubles, variances: Doubles, covariance: Doubles) -> Doubles:
    result: Doubles = (mix[0] * variances[0] + 2 * mix[1] * covariance) * mix[0]
    result += mix[1] ** 2 * variances[1]
    return result
