"""Reading a video file."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from maianet.errors import InputError, needs_extra
from maianet.io.video.decoding import decode, frame_rate, opened
from maianet.io.video.pixels import Converter, Role, colour_tags
from maianet.io.video.places import Place, shown
from maianet.io.video.timing import Frame, clock

with needs_extra("video"):
    import av
    from av.container import InputContainer

_SLACK_SECONDS = 0.5
_KEPT_TAGS = ("creation_time", "date", "location", "title", "artist", "copyright", "make", "model")


class Recording:
    """A video file, or one served at an address. Its first frame is at time 0."""

    def __init__(self, place: Place, role: Role) -> None:
        self.place = place
        self.name = shown(place)
        self.problems: list[str] = []
        """The damaged stretches that the last reading left out."""
        with opened(place) as container:
            stream = container.streams.video[0]
            first = next((frame for frame in decode(container) if frame is not None), None)
            if first is None:
                raise InputError(f"{self.name}: holds no frame that can be decoded.")
            self.rate = frame_rate(stream)
            self.tick = Fraction(stream.time_base.num, stream.time_base.den)
            self.origin = float((first.best_effort_timestamp or 0) * self.tick)
            self.duration = _duration(container, self.origin)
            self.colours = colour_tags(first)
            self.tags = {k: v for k, v in container.metadata.items() if k.lower() in _KEPT_TAGS}
            self._converter = Converter(stream, first, role)

    def frames(self, start: float = 0) -> Iterator[Frame]:
        """The frames from the keyframe before `start`. Damage that runs to the end is an error."""
        self.problems = []
        period = float(1 / self.rate)
        time, shift, damaged, began = -period, -self.origin, False, False
        with opened(self.place) as container:
            stream = container.streams.video[0]
            stream.cctx.thread_type = "AUTO"
            if start > 0:
                with suppress(av.FFmpegError):  # then reading starts at the beginning
                    container.seek(round((start + self.origin) / self.tick), stream=stream)
            for frame in decode(container):
                if frame is None or (damaged and not frame.key_frame):
                    damaged = began
                    continue
                stamp = frame.best_effort_timestamp
                now = time + period if stamp is None else float(stamp * self.tick) + shift
                if began and now <= time:  # the clock restarted, as in files that were joined
                    shift, now = shift + time + period - now, time + period
                if damaged:
                    self.problems.append(
                        f"{self.name}: is damaged from {clock(time + period)} to {clock(now)}. "
                        "Those frames were left out."
                    )
                time, damaged, began = now, False, True
                yield Frame(time, partial(self._converter, frame))
            damaged |= _ends_early(container, time + period + self.origin)
        if damaged:
            raise InputError(
                f"{self.name}: is damaged or cut off at {clock(time + period)}. "
                "Copy it from the camera again."
            )


def _duration(container: InputContainer, origin: float) -> float:
    stream = container.streams.video[0]
    if stream.duration:
        return float(stream.duration * stream.time_base)
    return container.duration / av.time_base - origin if container.duration else math.inf


def _ends_early(container: InputContainer, end: float) -> bool:
    """Whether the header promises frames after `end`. FFmpeg ends many cut files in silence."""
    stream = container.streams.video[0]
    stated = re.match(r"(\d+):(\d+):(\d+\.\d+)", stream.metadata.get("DURATION", ""))
    if stated and "matroska" in container.format.name:
        hours, minutes, seconds = map(float, stated.groups())
        return end + _SLACK_SECONDS < 3600 * hours + 60 * minutes + seconds
    index, size = stream.index_entries, container.size
    return bool(size and len(index) and index[-1].pos + index[-1].size > size)
