"""Metrics that weight detail by the eye's contrast sensitivity: Qcb and Qcv."""

from collections.abc import Callable
from typing import Any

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
    shape, reach = triple.planes.shape[1:], len(CENTRE) // 2
    gain = _packed_gain(
        shape,
        30,
        lambda rad: np.exp(-((rad / 15.3870) ** 2)) - 0.7622 * np.exp(-((rad / 1.3456) ** 2)),
    )
    seen = np.zeros((3, shape[0] + 2 * reach, shape[1] + 2 * reach))
    for plane, spectrum in zip(seen, triple.shared(_spectra), strict=True):
        plane[reach:-reach, reach:-reach] = _inverse(spectrum * gain)
    total = 0.0
    for tile in map(np.ascontiguousarray, tiles(seen, len(CENTRE))):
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
    *spectra, fused = triple.shared(_spectra)
    gain = _packed_gain(
        fused.shape, 8, lambda rad: 2.6 * (0.0192 + 0.144 * rad) * np.exp(-((0.144 * rad) ** 1.1))
    )
    errors = [_block_sums(np.square(_inverse((spectrum - fused) * gain))) for spectrum in spectra]
    slopes = sobel(triple.shared(_stretched)[:2], cv2.BORDER_CONSTANT)
    strips = (energy(slopes[:, :, top : top + BLOCK]) for top in range(0, len(fused), BLOCK))
    fifth_powers = (np.sqrt(e) * e * e for e in (strip.astype(np.float64) for strip in strips))
    salience = np.concatenate([_block_sums(strip) for strip in fifth_powers], axis=1)
    return float((salience * errors).sum() / salience.sum() / BLOCK**2)


def _stretched(triple: Triple) -> Picture:
    """Each picture spread over 0 to 255, halves rounded up. A black one stays black."""
    planes = []
    for plane in triple.planes:
        low, span = int(plane.min()), max(int(np.ptp(plane)), 1)
        levels = np.floor((np.arange(256) - low) / span * 255 + 0.5)
        planes.append(cv2.LUT(plane, levels.clip(0, 255).astype(np.uint8)))
    return np.array(planes, np.uint8)


def _spectra(triple: Triple) -> list[NDArray[Any]]:
    """In OpenCV's packed form for real pictures, which is three times as fast as NumPy's FFT."""
    return [cv2.dft(plane.astype(np.float64)) for plane in triple.shared(_stretched)]


def _inverse(spectrum: NDArray[Any]) -> NDArray[Any]:
    return cv2.idft(spectrum, spectrum, flags=cv2.DFT_SCALE | cv2.DFT_REAL_OUTPUT)


def _packed_gain(
    shape: tuple[int, ...], zoom: float, gain: Callable[[Doubles], Doubles]
) -> Doubles:
    """`gain` of the radial frequency, laid out to multiply a packed spectrum."""
    height, width = shape
    squared = np.add.outer(np.arange(height // 2 + 1) ** 2, np.arange(width // 2 + 1) ** 2)
    quarter = gain(2 / zoom * np.sqrt(squared))
    # Real and imaginary parts alternate along the rows, and down the one or two real columns.
    rows, columns = np.arange(height), np.arange(width)
    packed = quarter.take((columns + 1) // 2, axis=1)[np.minimum(rows, height - rows)]
    packed[:, 0] = quarter[(rows + 1) // 2, 0]
    if width % 2 == 0:
        packed[:, -1] = quarter[(rows + 1) // 2, -1]
    return packed


def _block_sums(planes: Doubles) -> Doubles:
    for axis in (-1, -2):
        planes = np.add.reduceat(planes, np.arange(0, planes.shape[axis], BLOCK), axis)
    return planes
