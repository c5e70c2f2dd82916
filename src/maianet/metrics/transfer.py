"""How well the sources' edges reach the result (Qabf), and what it adds to them (Nabf)."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from maianet.metrics.elementary import arctan
from maianet.metrics.triple import Triple, energy, sobel
from maianet.metrics.windows import runs

RIGHT_ANGLE = np.pi / 2
FEW_PIXELS = 10_000


def edge_transfer(triple: Triple) -> float:
    """Qabf (Xydeas and Petrovic 2000), with the toolboxes' zero border and unwrapped angles."""
    kept = total = np.float64(0)
    for run in runs(sobel(triple.planes, cv2.BORDER_CONSTANT)):
        # float32 keeps ties, and its rounding averages out to under 1e-7 over many pixels.
        gx, gy = run.astype(np.float32 if triple.planes[0].size > FEW_PIXELS else np.float64)
        # The definition's angle, negated. Where gx = 0, this makes it arctan(−huge) whatever gy is.
        angle = gy + (gx == 0) * gx.dtype.type(1e9)
        angle /= gx - 1e-9
        angle = arctan(angle)
        gx *= gx
        gx += np.square(gy, out=gy)
        strength = np.sqrt(gx, out=gx)
        sources, fused = strength[:2], strength[2]
        agreement = np.minimum(sources, fused)
        # Where the two are equal, the toolboxes take the magnitude itself: they divide by 1.
        divisor = np.maximum(sources, fused)
        divisor *= sources != fused
        agreement /= np.maximum(divisor, 1, out=divisor)
        loss = _damping(agreement, -15, 0.5)
        loss *= _damping(np.abs(angle[:2] - angle[2]), 22 / RIGHT_ANGLE, 0.2 * RIGHT_ANGLE)
        kept += np.divide(sources, loss, out=loss).sum()
        total += sources.sum()
    return float(0.9994 * 0.9879 * kept / total)


def artefacts(triple: Triple) -> float:
    """Nabf (Shreyamsha Kumar 2013): edge loss where the result is steeper than both sources."""
    lost = total = np.float64(0)
    for run in runs(sobel(triple.planes, cv2.BORDER_REFLECT_101)):
        strength = np.sqrt(energy(run), dtype=np.float64) / 8
        weight = np.where(strength[:2] < 2, 0.001, strength[:2] * np.sqrt(strength[:2]))
        total += weight.sum()
        steeper = np.flatnonzero(strength[2] > np.maximum(strength[0], strength[1]))
        strength = strength.take(steeper, axis=1)
        gx, gy = run.take(steeper, axis=2).astype(np.float64)
        angle = arctan(gx / (gy + 1e-30))
        agreement = np.abs(np.abs(angle[:2] - angle[2]) / RIGHT_ANGLE - 1)
        loss = _damping(strength[:2] / strength[2], -19, 0.5) * _damping(agreement, -22, 0.5)
        lost += ((1 - np.sqrt(0.9999 * 0.9995 / loss)) * weight.take(steeper, axis=1)).sum()
    return float(lost / total)


def _damping(values: NDArray[Any], slope: float, middle: float) -> NDArray[Any]:
    """A sigmoid's denominator, 1 + exp(slope (values − middle)), written over `values`."""
    values -= middle
    values *= slope
    np.exp(values, out=values)
    values += 1
    return values
