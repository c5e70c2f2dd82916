"""VIF: visual information fidelity in its multi-scale pixel form (Sheikh and Bovik 2006)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from maianet.metrics.elementary import log
from maianet.metrics.triple import Triple
from maianet.metrics.windows import Doubles, gauss, moments, smooth, tiles

WINDOWS = [gauss(size, size / 5) for size in (17, 9, 5, 3)]
TINY = 1e-10


def visual_fidelity(triple: Triple) -> float:
    """The share of each source's information that the result keeps, summed over the two."""
    if triple.constant[:2].any():
        return np.nan
    planes: NDArray[Any] = triple.planes
    kept, present = np.zeros(2), np.zeros(2)
    for scale, window in enumerate(WINDOWS):
        if scale:
            planes = smooth(planes.astype(np.float64), window)[:, ::2, ::2]
        for tile in tiles(planes, len(window)):
            _, variances, covariances = moments(tile, window)
            variances *= variances >= TINY
            sources, fused = variances[:2], variances[2]
            covariances *= (covariances > 0) & (sources > 0) & (fused > 0)
            gain = covariances / (sources + TINY)
            covariances *= gain
            noise = np.subtract(fused, covariances, out=covariances).clip(TINY)
            noise += 2
            gain *= gain
            gain *= sources
            gain /= noise
            kept += _log_sums(gain)
            present += _log_sums(sources / 2)
    return float((kept / present).sum())


def _log_sums(values: Doubles) -> Doubles:
    """Σ log(1 + v) of each picture. The base cancels in the ratio."""
    sums: Doubles = log(values + 1).sum((1, 2))
    return sums
