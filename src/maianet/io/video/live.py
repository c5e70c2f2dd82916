"""Reading cameras and streams as they happen."""

import math
import statistics
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import pairwise

from maianet.errors import InputError
from maianet.io.video.decoding import USUAL_RATE, decode, frame_rate, opened
from maianet.io.video.pixels import Converter, Role, colour_tags
from maianet.io.video.places import Place, shown
from maianet.io.video.timing import Frame, Moment

STALE_SECONDS = 0.15
"""A frame that has waited this long is dropped, if there is a newer one."""

RETRY_SECONDS = 0.5
_KEPT_FRAMES = 8


class _FinishedFile(Exception):
    pass


class Live:
    """A camera or stream, read in a thread of its own. Its frames' times are `time.monotonic`'s.

    `delay` holds frames back, to meet those of a camera that arrive later.
    """

    tick = Fraction(1, 1000)

    def __init__(
        self,
        place: Place,
        role: Role,
        delay: float,
        patience: float,
        notify: Callable[[str], None],
    ) -> None:
        self.place = place
        self.name = f"{'infrared' if role == 'infrared' else 'visible'} {shown(place)}"
        self.rate = Fraction(USUAL_RATE)
        self.colours: dict[str, int] = {}
        self._role, self._delay, self._patience = role, delay, patience
        self._notify = notify
        self._converter: Converter | None = None
        self._frames: deque[Frame] = deque()
        self._change = threading.Condition()
        self._error: Exception | None = None
        self._closed = threading.Event()
        threading.Thread(target=self._keep_reading, daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def is_live(self) -> bool:
        """Wait for the first frame. False if the address turns out to serve a finished file."""
        with suppress(_FinishedFile):
            self.after(-math.inf)
            time.sleep(STALE_SECONDS)  # lets pass what piled up while the stream was being opened
            return True
        return False

    def after(self, last: float) -> Frame:
        """Wait for the next frame later than `last` that is not stale."""
        with self._change:
            while True:
                now = time.monotonic()
                due = [frame for frame in self._frames if last < frame.time <= now]
                if due:
                    return next((f for f in due if now - f.time < STALE_SECONDS), due[-1])
                coming = [frame.time for frame in self._frames if frame.time > now]
                if self._error and not coming:
                    raise self._error
                self._change.wait(coming[0] - now if coming else RETRY_SECONDS)

    def beside(self, visible: Frame) -> Moment:
        """Pair `visible` with the nearest frame that has arrived, without waiting for another."""
        with self._change:
            if self._error:
                raise self._error
            frames = list(self._frames)
        nearest = min(frames, key=lambda frame: abs(frame.time - visible.time))
        # Measured, since many streams state a rate that they do not keep.
        steps = [later.time - earlier.time for earlier, later in pairwise(frames)]
        return Moment.of(nearest, visible, statistics.median_low(steps or [0]))

    def _keep_reading(self) -> None:
        try:
            self._read()
            while not self._closed.is_set():
                self._notify(f"{self.name}: was lost. Reconnecting.")
                self._reconnect()
        except Exception as error:
            with self._change:
                self._error = error
                self._change.notify_all()

    def _reconnect(self) -> None:
        """Return once the stream has come back and been lost again, or has been closed."""
        deadline = time.monotonic() + self._patience
        while time.monotonic() < deadline:
            if self._closed.wait(RETRY_SECONDS):
                return
            with suppress(InputError):
                self._read()
                return
        raise InputError(
            f"{self.name}: did not come back within {self._patience:g} s. "
            "Check the camera, or raise --reconnect."
        )

    def _read(self) -> None:
        """Read one connection to its end. It is an error if no frame comes."""
        previous, returning = None, bool(self._frames)
        with opened(self.place) as container:
            if str(self.place).startswith("http") and container.duration and not returning:
                raise _FinishedFile
            stream = container.streams.video[0]
            for frame in decode(container):
                if self._closed.is_set():
                    return
                if frame is None:
                    continue
                if self._converter is None:
                    self._converter = Converter(stream, frame, self._role)
                    self.rate, self.colours = frame_rate(stream), colour_tags(frame)
                if previous is None and returning:
                    self._notify(f"{self.name}: is back.")
                stamp = frame.time or 0
                step = stamp - previous if previous is not None else math.inf
                self._add(partial(self._converter, frame), step)
                previous = stamp
        if previous is None:
            raise InputError(f"{self.name}: sends no frame that can be decoded.")

    def _add(self, load: Callable[[], object], step: float) -> None:
        with self._change:
            now = time.monotonic()
            due = now + self._delay
            if self._frames:
                # The camera's own spacing hides the network's jitter, as far as it is credible.
                last = self._frames[-1].time
                due = max(min(last + step, due), due - STALE_SECONDS / 2, last + 1e-6)
            self._frames.append(Frame(due, load))
            while len(self._frames) > _KEPT_FRAMES and self._frames[_KEPT_FRAMES].time <= now:
                self._frames.popleft()
            self._change.notify_all()


def live_moments(infrared: Live, visible: Live) -> Iterator[Moment]:
    """The freshest pair, each time that one is asked for."""
    last = -math.inf
    while True:
        frame = visible.after(last)
        last = frame.time + float(visible.tick)
        yield infrared.beside(frame)
