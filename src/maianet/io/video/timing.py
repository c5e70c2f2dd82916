"""Frames in time, and pairing the frames of two cameras by it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from maianet.errors import InputError

HOLD_SECONDS = 0.15
FADE_SECONDS = 0.25


@dataclass(frozen=True)
class Timing:
    """The options of `maianet fuse` that concern time, in seconds and frames a second."""

    offset: float = 0
    duration: float = math.inf
    fps: float | None = None
    infrared_fps: float | None = None
    reconnect: float = 30

    def __post_init__(self) -> None:
        if not math.isfinite(self.offset):
            raise InputError(f"--offset is a number of seconds. Got {self.offset}.")
        if not (self.duration > 0 and self.reconnect >= 0):
            raise InputError("--duration must be above 0, and --reconnect at least 0.")
        if not all(
            0.001 <= fps <= 1000 for fps in (self.fps, self.infrared_fps) if fps is not None
        ):
            raise InputError("--fps and --infrared-fps must be between 0.001 and 1000.")


class Frame(NamedTuple):
    """A frame, `time` seconds after its footage began. Only those that are used get loaded."""

    time: float
    load: Callable[[], Any]


class Moment(NamedTuple):
    """A visible frame, the infrared frame nearest in time, and its weight from 0 to 1."""

    infrared: Frame
    visible: Frame
    weight: float

    @classmethod
    def of(cls, infrared: Frame, visible: Frame, period: float) -> Moment:
        """An infrared frame counts for its `period` and a little more. Then it would be a ghost."""
        late = abs(visible.time - infrared.time) - period - HOLD_SECONDS
        return cls(infrared, visible, min(1, max(0, 1 - late / FADE_SECONDS)))


def pair_by_time(
    infrared: Iterator[Frame], visible: Iterator[Frame], period: float, offset: float = 0
) -> Iterator[Moment]:
    """Yield a moment for every visible frame. The infrared began `offset` seconds after it.

    If the infrared breaks off with an error, the frames before the break are paired first.
    """
    shifted = (frame._replace(time=frame.time + offset) for frame in infrared)
    nearest = following = next(shifted, None)
    if nearest is None:
        return
    for frame in visible:
        while following and abs(following.time - frame.time) <= abs(nearest.time - frame.time):
            nearest = following
            if nearest.time >= frame.time:
                break
            following = next(shifted, None)
        yield Moment.of(nearest, frame, period)


def clock(seconds: float) -> str:
    """A position in a video, as 1:02.50."""
    minutes, rest = divmod(round(seconds, 2), 60)
    return f"{minutes:.0f}:{rest:05.2f}"
