"""VIF: visual information fidelity in its multi-scale pixel form (Sheikh and Bovik 2006)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from maianet.metrics.triple import Triple
from maianet.metrics.windows import gauss, moments, smooth, tiles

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
            variances[variances < TINY] = 0
            sources, fused = variances[:2], variances[2]
            gain = covariances / (sources + TINY)
            gain[(sources == 0) | (fused == 0) | (covariances < 0)] = 0
            noise = np.maximum(fused - gain * covariances, TINY)
            noise += 2
            gain *= gain
            gain *= sources
            gain /= noise
            kept += np.log1p(gain, out=gain).sum((1, 2))
            present += np.log1p(sources / 2).sum((1, 2))
    return float((kept / present).sum())
