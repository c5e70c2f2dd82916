"""Following a video's thermal range and whole-picture statistics slowly enough not to flicker."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from maianet.arrays import Floats
from maianet.fusion.thermal import Span, find_span
from maianet.io.infrared import Infrared

FOLLOW_SECONDS = 1.5
LEVELS_A_SECOND = 10
"""How fast a change of range may move the thermal grey of things that stay the same."""

_LOST_SHARE = 0.75
_CATCH_UP_SECONDS = 1.0
_LONGEST_STEP = 0.25


class SteadyStatistics:
    """A `Steady` that averages each statistic over the recent past. Set `time` for each frame."""

    def __init__(self) -> None:
        self.time = 0.0
        self._held: dict[int, tuple[float, Floats]] = {}

    def __call__(self, number: int, value: Floats) -> Floats:
        then, held = self._held.get(number, (self.time, value))
        held = held + (value - held) * np.float32(_share(self.time - then, FOLLOW_SECONDS))
        self._held[number] = self.time, held
        return held


class SteadySpan:
    """The thermal range of each frame of a video.

    Averaging is not enough: a flame ten times as hot as the scene would still dim it in a few
    frames. So the range moves only as fast as leaves the scene's grey calm, unless the scene has
    left the range altogether, as when the lens is uncovered.
    """

    def __init__(self) -> None:
        self._span: Span | None = None
        self._find_span = lru_cache(maxsize=1)(find_span)  # a slow camera's frames repeat
        self._time = self._hurry_until = -math.inf

    def __call__(self, infrared: Infrared, time: float) -> Span:
        wanted = self._find_span(infrared)
        held, step = self._span or wanted, min(time - self._time, _LONGEST_STEP)
        values = infrared.counts if infrared.celsius is None else infrared.celsius
        stride = max(1, min(values.shape) // 32)
        width = held.high - held.low
        places = (values[::stride, ::stride].astype(np.float64) - held.low) / width
        inside = places[(places >= 0) & (places <= 1)]
        if inside.size <= (1 - _LOST_SHARE) * np.isfinite(places).sum():
            self._hurry_until = time + _CATCH_UP_SECONDS
        low, high = wanted.low - held.low, wanted.high - held.high
        if time < self._hurry_until:
            share = _share(step, _CATCH_UP_SECONDS / 8)
        else:
            levels = (
                255 * np.abs(low + (high - low) * np.percentile(inside, (10, 90))).max() / width
            )
            share = min(_share(step, FOLLOW_SECONDS), LEVELS_A_SECOND * step / max(levels, 1e-9))
        self._time = time
        self._span = replace(wanted, low=held.low + share * low, high=held.high + share * high)
        return self._span


def _share(step: float, seconds: float) -> float:
    """How much of the way an average over `seconds` goes in one `step`."""
    return -math.expm1(-step / seconds)
