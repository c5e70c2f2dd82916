"""Videos, folders of frames or live streams, fused into a file, a folder, a pipe or a stream."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from maianet.errors import InputError, MaianetError
from maianet.fuser import Fuser
from maianet.fusion.trained import TrainedMethod
from maianet.io.video.footage import Footage, open_footage
from maianet.io.video.pixels import Planes, Role
from maianet.io.video.places import Place, is_file, is_video, shown
from maianet.io.video.sinks import DirectSink, FileSink, FolderSink, Sink, check_destination
from maianet.io.video.timing import Timing, clock
from maianet.jobs.frames import fuse_footage
from maianet.jobs.pair import Saving
from maianet.jobs.workers import cores, opencv_threads


@dataclass
class VideoReport:
    """What was written. `stop` is what ended the run early: an error, or Ctrl-C."""

    output: str
    live: bool
    frames: int = 0
    seconds: float = 0
    stop: MaianetError | KeyboardInterrupt | None = None
    problems: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        frames = f"{self.frames} frame{'s' * (self.frames != 1)}"
        if self.stop:
            return f"Stopped at {clock(self.seconds)}. {self.output} has the {frames} before that."
        return f"{self.output}: {frames}, {clock(self.seconds)}."


def fuse_video(
    infrared: Place,
    visible: Place,
    output: Place,
    fuser: Fuser,
    timing: Timing = Timing(),  # noqa: B008 - frozen
    saving: Saving = Saving(),  # noqa: B008
    progress: Callable[[float, float], None] = lambda done, total: None,
    notify: Callable[[str], None] = lambda _: None,
) -> VideoReport:
    """Fuse and write. Once there is a frame, Ctrl-C or bad input still leaves a playable result.

    `progress` gets the seconds done and the seconds in all, which may be infinite.
    """
    check_destination(output, (infrared, visible), saving.overwrite)
    keeps_chroma = (fuser.options.style, fuser.options.extent) == ("natural", "full")
    role: Role = "luminance" if keeps_chroma and is_video(output) else "visible"
    fuser = _beside_codecs(fuser)
    with (
        opencv_threads(fuser.options.threads or cores()),
        open_footage(infrared, visible, role, timing, notify) as footage,
    ):
        inputs = [Path(place) for place in (infrared, visible) if is_file(place)]
        sink = _open_sink(output, footage, inputs, timing, saving, notify)
        try:
            with closing(fuse_footage(footage, fuser, notify)) as frames:
                report = _write_all(frames, sink, footage, progress)
        except BaseException:
            sink.abandon()
            raise
        report.problems = footage.problems
    return report


def _beside_codecs(fuser: Fuser) -> Fuser:
    """A model as light as `fast` leaves half the cores to the codecs, unless told otherwise."""
    method, options = fuser.method, fuser.options
    if options.threads or not (isinstance(method, TrainedMethod) and method.is_light):
        return fuser
    return Fuser.from_options(replace(options, threads=max(1, cores() // 2)))


def _open_sink(
    output: Place,
    footage: Footage,
    inputs: list[Path],
    timing: Timing,
    saving: Saving,
    notify: Callable[[str], None],
) -> Sink:
    encoding = replace(footage.encoding, tags={}) if saving.strip_metadata else footage.encoding
    if not is_video(output):
        return FolderSink(Path(output), saving.suffix, encoding.live, saving.overwrite)
    if is_file(output) and not encoding.live:
        return FileSink(Path(output), encoding, inputs, saving.overwrite)
    return DirectSink(output, encoding, timing.reconnect, notify)


def _write_all(
    frames: Iterator[tuple[float, Planes]],
    sink: Sink,
    footage: Footage,
    progress: Callable[[float, float], None],
) -> VideoReport:
    """Encoding has a thread of its own: it overlaps fusing, and Ctrl-C cannot cut it in two."""
    report = VideoReport("", footage.encoding.live)
    waiting: deque[Future[None]] = deque()

    def write(time: float, fused: Planes) -> None:
        sink.write(time, fused)
        report.frames += 1
        report.seconds = time + float(1 / footage.encoding.rate)

    def finish() -> None:
        for written in waiting:
            written.result()
        if report.stop and not report.frames:
            raise report.stop
        report.output = shown(sink.finish(complete=report.stop is None))

    with ThreadPoolExecutor(1) as encoder:
        try:
            for time, fused in frames:
                while len(waiting) >= (1 if report.live else 4):
                    waiting.popleft().result()
                waiting.append(encoder.submit(write, time, fused))
                progress(time, footage.duration)
        except (InputError, KeyboardInterrupt) as stop:
            report.stop = stop
        finished = encoder.submit(finish)
        while not finished.done():
            with suppress(KeyboardInterrupt):  # a second one would throw the whole result away
                wait([finished])
    finished.result()
    return report
