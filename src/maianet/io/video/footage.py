"""An infrared and a visible source of any kind, as one series of moments."""

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from maianet.errors import InputError
from maianet.io.outputs import check_distinct, same_file
from maianet.io.pairing import list_pictures, pair_folders
from maianet.io.video.decoding import USUAL_RATE
from maianet.io.video.folder import FrameFolder
from maianet.io.video.live import Live, live_moments
from maianet.io.video.pixels import Role
from maianet.io.video.places import Place, is_file, is_pipe, is_video, shown
from maianet.io.video.recording import Recording
from maianet.io.video.timing import Moment, Timing, clock, pair_by_time
from maianet.io.video.writer import Encoding

_SAMPLE_SPACING = 0.2


class Recorded:
    """Two files or folders of frames. Every visible frame is kept."""

    def __init__(self, infrared: Place, visible: Place, role: Role, timing: Timing) -> None:
        self.infrared, self.visible = _open_recorded(infrared, visible, role, timing)
        self.duration = min(self.visible.duration, timing.duration)
        self._timing = timing
        source = self.visible
        self.encoding = (
            Encoding(source.rate, source.tick, source.colours, source.tags, source, timing.duration)
            if isinstance(source, Recording)
            else Encoding(source.rate, source.tick)
        )

    @property
    def problems(self) -> list[str]:
        return self.infrared.problems + self.visible.problems

    def moments(self, start: float = 0) -> Iterator[Moment]:
        offset, period = self._timing.offset, float(1 / self.infrared.rate)
        frames = takewhile(lambda f: f.time < self._timing.duration, self.visible.frames(start))
        return pair_by_time(self.infrared.frames(start - offset), frames, period, offset)

    def samples(self, count: int) -> Iterator[Moment]:
        """Up to `count` moments, spread over the time that both cameras saw."""
        first = max(0, self._timing.offset)
        end = min(self.duration, self.infrared.duration + self._timing.offset)
        if end <= first:
            raise InputError(
                f"With --offset {self._timing.offset:g}, {self.infrared.name} and "
                f"{self.visible.name} have no time in common."
            )
        last = -math.inf
        for number in range(count):
            start = first + (end - first) * number / count if end < math.inf else first
            with suppress(InputError):  # damage is reported when fusing gets there
                moment = _next_sample(self.moments(start), last, end)
                if moment is None:
                    return
                last = moment.visible.time
                yield moment


class LiveFootage:
    """Two cameras or streams. Frames that cannot be fused in time are dropped."""

    def __init__(self, infrared: Live, visible: Live, timing: Timing) -> None:
        self.infrared, self.visible = infrared, visible
        self.duration = timing.duration
        self.problems: list[str] = []
        self.encoding = Encoding(visible.rate, visible.tick, visible.colours, live=True)

    def moments(self) -> Iterator[Moment]:
        origin = None
        for moment in live_moments(self.infrared, self.visible):
            origin = origin or moment.visible.time
            if (time := moment.visible.time - origin) >= self.duration:
                return
            yield moment._replace(visible=moment.visible._replace(time=time))

    def samples(self, count: int) -> Iterator[Moment]:
        moments, last = live_moments(self.infrared, self.visible), -math.inf
        for _ in range(count):
            if moment := _next_sample(moments, last, math.inf):
                last = moment.visible.time
                yield moment


type Footage = Recorded | LiveFootage


@contextmanager
def open_footage(
    infrared: Place, visible: Place, role: Role, timing: Timing, notify: Callable[[str], None]
) -> Iterator[Footage]:
    """Open two videos, folders of frames, cameras or streams.

    The visible is read as `role`. `notify` hears of lost streams.
    """
    for place in infrared, visible:
        if is_pipe(place) or not (is_video(place) or Path(place).is_dir()):
            raise InputError(
                f"{shown(place)}: is not a video, a folder of frames, a camera or a stream address."
            )
    if str(infrared) == str(visible) and not is_file(infrared):
        raise InputError(f"{shown(visible)}: is given as both inputs. Give two cameras.")
    with ExitStack() as stack:
        streams = []
        sides: list[tuple[Place, Role, float]] = [(infrared, "infrared", 1), (visible, role, -1)]
        for place, side, sign in sides:
            if not is_file(place):
                streams.append(
                    Live(place, side, max(sign * timing.offset, 0), timing.reconnect, notify)
                )
                stack.callback(streams[-1].close)
        live = [stream for stream in streams if stream.is_live()]
        if len(live) == 1:
            raise InputError(
                f"{live[0].name}: is live, but the other input is a recording. Give two of a kind."
            )
        yield (
            LiveFootage(live[0], live[1], timing)
            if live
            else Recorded(infrared, visible, role, timing)
        )


def _next_sample(moments: Iterator[Moment], last: float, end: float) -> Moment | None:
    early = takewhile(lambda moment: moment.visible.time < end, moments)
    fresh = (moment for moment in early if moment.weight == 1)
    return next((m for m in fresh if m.visible.time >= last + _SAMPLE_SPACING), None)


def _open_recorded(
    infrared: Place, visible: Place, role: Role, timing: Timing
) -> tuple[Recording | FrameFolder, Recording | FrameFolder]:
    if (timing.infrared_fps and is_video(infrared)) or (
        timing.fps and is_video(infrared) and is_video(visible)
    ):
        raise InputError("A video has its own timing. --fps and --infrared-fps are for folders.")
    if is_video(infrared) and is_video(visible):
        check_distinct(Path(infrared), Path(visible))
        return Recording(infrared, "infrared"), Recording(visible, role)
    thermal: Recording | FrameFolder
    photo: Recording | FrameFolder
    if is_video(infrared):
        thermal = Recording(infrared, "infrared")
        photo = _in_order(Path(visible), timing.fps or float(thermal.rate), infrared=False)
        assumed = None if timing.fps else "--fps"
    elif is_video(visible):
        photo = Recording(visible, role)
        fps = timing.infrared_fps or timing.fps
        thermal = _in_order(Path(infrared), fps or float(photo.rate), infrared=True)
        assumed = None if fps else "--infrared-fps"
    elif timing.infrared_fps:
        thermal = _in_order(Path(infrared), timing.infrared_fps, infrared=True)
        photo = _in_order(Path(visible), timing.fps or USUAL_RATE, infrared=False)
        assumed = None
    else:
        thermal, photo = _by_name(Path(infrared), Path(visible), timing.fps or USUAL_RATE)
        assumed = "--infrared-fps"
    if assumed and not math.isclose(thermal.duration, photo.duration, rel_tol=0.1, abs_tol=0.1):
        raise InputError(
            f"At one rate, {thermal.name} would last {clock(thermal.duration)} and {photo.name} "
            f"{clock(photo.duration)}. Give the frames' real rate with {assumed}."
        )
    return thermal, photo


def _in_order(folder: Path, fps: float, infrared: bool) -> FrameFolder:
    return FrameFolder(folder, dict(enumerate(list_pictures(folder).values())), fps, infrared)


def _by_name(infrared: Path, visible: Path, fps: float) -> tuple[FrameFolder, FrameFolder]:
    """Each infrared frame takes the time of its namesake, so a missing file shifts nothing."""
    pairs = pair_folders(infrared, visible).pairs
    partners = {pair.visible: pair.infrared for pair in pairs if pair.visible}
    if not partners:
        raise InputError(
            f"{infrared}: no frame is named like one in {visible}. "
            "To pair them by time, give --infrared-fps and --fps."
        )
    photos = list(list_pictures(visible, [infrared]).values())
    if same_file(infrared, visible):
        photos = [path for path in photos if path in partners]
    thermals = {number: partners[path] for number, path in enumerate(photos) if path in partners}
    return (
        FrameFolder(infrared, thermals, fps, infrared=True),
        FrameFolder(visible, dict(enumerate(photos)), fps, infrared=False),
    )
