"""Scaling raw thermal values to the 256 levels that fusion works on."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from maianet.arrays import Picture
from maianet.errors import InputError
from maianet.io.decoding import Pixels
from maianet.io.infrared import Infrared, read_infrared
from maianet.io.pictures import holds_bytes, widened_bytes

_SAMPLES = 100_000
_BULK, _STRAYS = 0.005, 0.00005
"""The shares left out at each end for the bulk of the scene, and as dead or hot pixels."""
_HEADROOM = 0.25
"""How far past the bulk, as a share of its width, the span reaches for small hot or cold things."""
_LEAST_DEGREES = 2.0
_SKY, _BELOW_AMBIENT = -20.0, 15.0
"""A clear sky can read as -60 °C and take up most levels, so the span stops short of it."""
_FILLS = (0, 65535, -9999, -10000, -32767, -32768)
"""Values that stand for "no data" in borders and holes."""


@dataclass(frozen=True)
class Span:
    """The values that become black and white, in Celsius or else in counts."""

    low: float
    high: float
    celsius: bool = False
    ambient: float | None = None
    """The scene's usual value, which the heat style leaves untinted. None means the middle."""
    spread: float = 0
    """Half of the scene lies about this close to `ambient`."""

    def __post_init__(self) -> None:
        if not -math.inf < self.low < self.high < math.inf:
            raise InputError(
                f"The range {self.low:g} to {self.high:g} is empty. Give LOW, then a greater HIGH."
            )


def scale_infrared(infrared: Infrared | Pixels, span: Span | None = None) -> Picture:
    """Map `span` to 0..255. Without one, an 8-bit picture stays as it is and others find theirs."""
    infrared = read_infrared(infrared)
    if span is None:
        if (picture := _as_bytes(infrared)) is not None:
            return picture
        span = find_span(infrared)
    values = infrared.celsius if span.celsius else infrared.counts
    if values is None:
        raise InputError(
            f"{infrared.name}: does not say what its values are in Celsius. "
            "Give the range in its own values, with --range-counts."
        )
    if values.dtype == np.uint8 and (span.low, span.high) == (0, 255):
        return cast(Picture, values)
    with np.errstate(all="ignore"):
        levels = np.subtract(values, span.low, dtype=np.result_type(values, np.float32))
        levels *= 255 / (span.high - span.low)
    np.fmin(np.fmax(levels, 0, out=levels), 255, out=levels)  # These turn NaN into 0.
    return cast(Picture, cv2.convertScaleAbs(levels))


def find_span(infrared: Infrared | Pixels) -> Span:
    """The span that shows this picture well, whatever its dead pixels, holes or fires."""
    infrared = read_infrared(infrared)
    celsius = infrared.celsius is not None
    values = infrared.counts if infrared.celsius is None else infrared.celsius
    stride = math.ceil(math.sqrt(values.size / _SAMPLES))
    sample = values[::stride, ::stride].ravel()
    if (picture := _as_bytes(infrared)) is not None:
        step = float(values.max()) / brightest if (brightest := int(picture.max())) else 1
        return Span(0, 255 * step, False, *_usual(np.sort(sample.astype(np.float32))))
    sample = np.sort(sample.astype(np.result_type(sample, np.float32)))
    sample = sample[np.abs(sample) < 1e30]
    if not celsius and (real := sample[~np.isin(sample, _FILLS)]).size and real[0] < real[-1]:
        sample = real
    if not sample.size:
        raise InputError(f"{infrared.name}: holds no values, only NaN or infinity.")

    def ends(share: float) -> tuple[float, float]:
        skipped = max(int(share * sample.size), min(2, sample.size // 8))
        return float(sample[skipped]), float(sample[-1 - skipped])

    (low, high), (lowest, highest) = ends(_BULK), ends(_STRAYS)
    room = _HEADROOM * (high - low) or math.inf
    low, high = max(lowest, low - room), min(highest, high + room)
    ambient, spread = _usual(sample)
    if celsius:
        low = max(low, min(_SKY, ambient - _BELOW_AMBIENT))
    least = _LEAST_DEGREES if celsius else 0 if low < high else 1e-3 * max(abs(low), 1)
    short = max(least - (high - low), 0) / 2
    return Span(low - short, high + short, celsius, ambient, spread)


def join_spans(spans: Iterable[Span]) -> Span:
    """One span for pictures in the same unit, so that a value has one level in all of them."""
    spans = list(spans)
    return Span(
        min(span.low for span in spans),
        max(span.high for span in spans),
        spans[0].celsius,
        float(np.median([span.ambient for span in spans if span.ambient is not None])),
        float(np.median([span.spread for span in spans])),
    )


def _usual(ordered: Pixels) -> tuple[float, float]:
    """The median, and half the distance between the quartiles."""
    lower, median, upper = (float(ordered[ordered.size * quarter // 4]) for quarter in (1, 2, 3))
    return median, (upper - lower) / 2


def _as_bytes(infrared: Infrared) -> Picture | None:
    """The 8-bit picture that this is, in any number type. Whole degrees span too few levels."""
    counts = infrared.counts
    if infrared.camera:
        return None
    if (picture := widened_bytes(counts)) is not None:
        return picture
    if holds_bytes(counts, 1) and np.ptp(counts) >= 48:
        return np.rint(counts).astype(np.uint8)
    return None
