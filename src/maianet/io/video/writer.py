"""Encoding fused frames into a file, a pipe or a stream."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from maianet.errors import InputError, OutputError, needs_extra
from maianet.io.atomic import unwritable
from maianet.io.outputs import mark
from maianet.io.video.decoding import TIMEOUT_SECONDS, check_frame_size, opened
from maianet.io.video.pixels import Planes, to_frame
from maianet.io.video.places import PIPE, Place, is_address, is_file, shown
from maianet.io.video.recording import Recording
from maianet.io.video.sound import Sound

with needs_extra("video"):
    import av
    from av.video.reformatter import ColorRange, VideoReformatter

FILE_FORMATS = {".mp4": "mp4", ".mov": "mov", ".mkv": "matroska", ".webm": "webm", ".ts": "mpegts"}
STREAM_FORMATS = {
    "rtsp": "rtsp",
    "rtsps": "rtsp",
    "rtmp": "flv",
    "rtmps": "flv",
    "rtp": "rtp_mpegts",
}
H264 = {"preset": "veryfast", "crf": "18"}
VP9 = {"deadline": "realtime", "cpu-used": "7", "crf": "24", "b": "0", "row-mt": "1"}

# BT.601's matrix, which players that ignore tags assume, over sRGB's primaries.
_PICTURE_COLOURS = {"colorspace": 6, "color_primaries": 1, "color_trc": 13}


@dataclass(frozen=True)
class Encoding:
    """What a result takes over from its visible footage. `tick` is the unit of its timestamps."""

    rate: Fraction
    tick: Fraction
    colours: dict[str, int] = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)
    sound: Recording | None = None
    duration: float = math.inf
    live: bool = False


def container_format(place: Place) -> str:
    if not is_file(place):
        return STREAM_FORMATS.get(str(place).partition("://")[0].lower(), "mpegts")
    if (name := FILE_FORMATS.get(Path(place).suffix.lower())) is None:
        raise OutputError(
            f"{place}: video is written as {', '.join(FILE_FORMATS)}, or as frames into a folder."
        )
    return name


def is_marked(path: Path) -> bool:
    """Whether maianet wrote this video, and so could write it again."""
    if path.is_file():
        with suppress(InputError), opened(path) as container:
            programmes = (programme.metadata for programme in container.programs)
            return any(mark() in tags.values() for tags in (container.metadata, *programmes))
    return False


class VideoWriter:
    """Writes to `place`, which messages call `name`. It is opened when the first frame comes."""

    def __init__(self, place: Place, name: Place, encoding: Encoding) -> None:
        self._place, self._name, self._encoding = place, name, encoding
        self._reformatter = VideoReformatter()
        self._colours = encoding.colours or _PICTURE_COLOURS
        self._stack = ExitStack()
        self._sound: Sound | None = None
        self._last: int | None = None

    def write(self, time: float, fused: Planes) -> None:
        # The matrix that the visible was decoded with, so that a player shows both alike.
        frame = to_frame(fused, self._colours["colorspace"], self._reformatter)
        frame.time_base = tick = self._encoding.tick
        frame.duration = max(1, round(1 / self._encoding.rate / tick))
        with self._reported():
            if self._last is None:
                self._open(frame.width, frame.height)
                self._last = -1
            frame.pts = self._last = max(round(time / tick), self._last + 1)
            if self._sound:
                self._sound.copy_until(time)
            self._container.mux(self._stream.encode(frame))

    def finish(self, complete: bool) -> None:
        """Make the result playable. If it is `complete`, sound that outlasts the frames is kept."""
        if self._last is None:
            return
        with self._reported():
            self._container.mux(self._stream.drain())
            if self._sound:
                end = self._last * self._encoding.tick + 1 / self._encoding.rate
                self._sound.finish(self._encoding.duration if complete else float(end))
            self._stack.close()

    def abandon(self) -> None:
        with suppress(av.FFmpegError, OSError):
            self._stack.close()

    def _open(self, width: int, height: int) -> None:
        place, encoding = self._place, self._encoding
        check_frame_size(self._name, width, height)
        kind = container_format(place)
        container = av.open(
            str(place) if is_address(place) else "pipe:1" if place == PIPE else Path(place),
            "w",
            format=kind,
            container_options=_muxer_options(kind, encoding.live),
            timeout=TIMEOUT_SECONDS if is_address(place) else None,
        )
        self._container = self._stack.enter_context(container)
        container.metadata.update(encoding.tags)
        if not encoding.live:  # a live recording cannot be made again
            container.metadata["service_provider" if kind == "mpegts" else "comment"] = mark()
        self._stream = self._add_video(kind, width, height)
        if encoding.sound:
            source = self._stack.enter_context(opened(encoding.sound.place))
            self._sound = Sound(source, encoding.sound.origin, container)
        container.start_encoding()

    def _add_video(self, kind: str, width: int, height: int) -> av.VideoStream:
        encoding = self._encoding
        name, options = ("libvpx-vp9", VP9) if kind == "webm" else ("libx264", H264)
        if encoding.live:
            options = options | (
                {"lag-in-frames": "0"} if kind == "webm" else {"tune": "zerolatency"}
            )
        stream = self._container.add_stream(name, encoding.rate, options)
        assert isinstance(stream, av.VideoStream)
        codec = stream.cctx
        codec.width, codec.height, codec.pix_fmt = width, height, "yuv420p"
        stream.time_base = codec.time_base = encoding.tick
        codec.color_range = ColorRange.MPEG
        for tag, value in self._colours.items():
            setattr(codec, tag, value)
        # Live, a keyframe every second lets viewers join, and bounds what a kill can lose.
        codec.gop_size = max(1, round(encoding.rate * (1 if encoding.live else 5)))
        codec.thread_type = "SLICE" if encoding.live else "AUTO"
        return stream

    @contextmanager
    def _reported(self) -> Iterator[None]:
        try:
            yield
        except (av.FFmpegError, OSError) as error:
            if is_file(self._name):
                raise unwritable(self._name, error.strerror) from None
            raise OutputError(
                f"{shown(self._name)}: takes no video ({error.strerror}). "
                "Check that something is receiving there."
            ) from None


def _muxer_options(kind: str, live: bool) -> dict[str, str]:
    options = {"flush_packets": "1"} if live else {}
    if kind in ("mp4", "mov"):
        # Fragments play even after a kill; an index at the front lets a browser start at once.
        options["movflags"] = "frag_keyframe+empty_moov+default_base_moof" if live else "faststart"
    if kind == "rtsp":
        options["rtsp_transport"] = "tcp"
    return options
