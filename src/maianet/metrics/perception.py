"""Metrics that weight detail by the eye's contrast sensitivity: Qcb and Qcv."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import NDArray

from maianet.arrays import Picture
from maianet.metrics.triple import Triple, energy, sobel
from maianet.metrics.windows import Doubles, gauss, smooth, tiles

CENTRE, SURROUND = (gauss(31, sigma, unit_sum=False) for sigma in (2, 4))
BLOCK = 16


def contrast_preservation(triple: Triple) -> float:
    """Qcb (Chen and Blum 2009): how alike the masked local contrasts are."""
    if triple.constant.any():
        return np.nan
    seen = _filter(
        triple,
        triple.shared(_spectra),
        30,
        lambda rad: np.exp(-((rad / 15.3870) ** 2)) - 0.7622 * np.exp(-((rad / 1.3456) ** 2)),
    )
    reach = len(CENTRE) // 2
    total = 0.0
    for tile in tiles(np.pad(seen, ((0, 0), (reach, reach), (reach, reach))), len(CENTRE)):
        masked = np.abs(smooth(tile, CENTRE) / smooth(tile, SURROUND) - 1)
        squared = masked * masked
        masked *= squared / (squared + 0.0001)
        sources, fused = masked[:2], masked[2]
        salience = sources * sources
        kept = salience * np.minimum(sources, fused) / np.maximum(sources, fused)
        total += ((kept[0] + kept[1]) / (salience[0] + salience[1])).sum()
    return float(total / triple.planes[2].size)


def perceived_error(triple: Triple) -> float:
    """Qcv (Chen and Varshney 2007): visible error in blocks, weighted by their edge strength."""
    if triple.planes[triple.constant].any():
        return np.nan
    spectra = triple.shared(_spectra)
    error = _filter(
        triple,
        spectra[:2] - spectra[2],
        8,
        lambda rad: 2.6 * (0.0192 + 0.144 * rad) * np.exp(-((0.144 * rad) ** 1.1)),
    )
    squares = energy(sobel(triple.shared(_stretched)[:2], cv2.BORDER_CONSTANT))
    fifth = np.sqrt(squares, dtype=np.float64)
    fifth *= squares
    fifth *= squares
    salience = _block_sums(fifth)
    return float((salience * _block_sums(np.square(error, out=error))).sum() / salience.sum() / 256)


def _stretched(triple: Triple) -> Picture:
    """Each picture spread over 0 to 255, halves rounded up. A black one stays black."""
    planes = []
    for plane in triple.planes:
        low, span = int(plane.min()), max(int(np.ptp(plane)), 1)
        levels = np.floor((np.arange(256) - low) / span * 255 + 0.5)
        planes.append(cv2.LUT(plane, levels.clip(0, 255).astype(np.uint8)))
    return np.array(planes, np.uint8)


def _spectra(triple: Triple) -> NDArray[np.complex128]:
    return np.fft.rfft2(triple.shared(_stretched).astype(np.float64))


def _filter(
    triple: Triple, spectra: NDArray[np.complex128], zoom: float, gain: Callable[[Doubles], Doubles]
) -> Doubles:
    height, width = triple.planes.shape[1:]
    rows = np.minimum(np.arange(height), height - np.arange(height))
    squared = np.add.outer(np.arange(height // 2 + 1) ** 2, np.arange(width // 2 + 1) ** 2)
    return np.fft.irfft2(spectra * gain(2 / zoom * np.sqrt(squared))[rows], (height, width))


def _block_sums(planes: Doubles) -> Doubles:
    for axis in (2, 1):
        planes = np.add.reduceat(planes, np.arange(0, planes.shape[axis], BLOCK), axis)
    return planes
