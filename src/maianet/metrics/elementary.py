"""Functions that NumPy works out one number at a time on processors without AVX-512."""

from typing import Any, cast

import cv2
import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from numpy.typing import NDArray

from maianet.metrics.windows import Doubles

# 2 arctan(t) / t as a polynomial in t², highest power first. For |t| ≤ 1 it is right within 1e-9.
_SERIES = Chebyshev.interpolate(lambda s: 2 * np.arctan(s**0.5) / s**0.5, 10, [0, 1])
_ARCTAN = _SERIES.convert(kind=Polynomial).coef[::-1].tolist()


def arctan(values: NDArray[Any]) -> NDArray[Any]:
    """By way of the half angle's tangent. The squares of `values` must be finite."""
    half = values / (np.sqrt(values * values + 1) + 1)
    squares = half * half
    angles: NDArray[Any] = squares * _ARCTAN[0]
    for coefficient in _ARCTAN[1:-1]:
        angles += coefficient
        angles *= squares
    angles += _ARCTAN[-1]
    angles *= half
    return angles


def log(values: Doubles) -> Doubles:
    """For positive `values`."""
    return cast(Doubles, cv2.log(values.reshape(1, -1)).reshape(values.shape))


def exp(values: Doubles) -> Doubles:
    return cast(Doubles, cv2.exp(values.reshape(1, -1)).reshape(values.shape))
