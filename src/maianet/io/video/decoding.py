"""Opening a file, camera or stream with FFmpeg, and decoding its frames."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

from maianet.errors import InputError, needs_extra
from maianet.io.video.places import CAMERA, Place, is_address, is_camera, is_file, shown

with needs_extra("video"):
    import av
    from av.container import InputContainer

USUAL_RATE = 30
TIMEOUT_SECONDS = 10, 5
"""How long a peer may stay silent while connecting, and afterwards."""

MAX_PIXELS = 8192 * 4352
"""The largest frame that H.264 allows."""


@contextmanager
def opened(place: Place) -> Iterator[InputContainer]:
    """Open `place` for reading. FFmpeg's errors quote the address, so they are never chained."""
    try:
        container = _open(place)
    except (av.FFmpegError, OSError) as error:
        remedy = "that a player shows it" if is_file(place) else "its name, password and connection"
        raise InputError(
            f"{shown(place)}: cannot be opened as video ({error.strerror}). Check {remedy}."
        ) from None
    with container:
        if not container.streams.video or container.streams.video[0].cctx is None:
            raise InputError(f"{shown(place)}: holds no video that FFmpeg can decode.")
        codec = container.streams.video[0].cctx
        check_frame_size(place, codec.width, codec.height)
        yield container


def check_frame_size(place: Place, width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(
            f"{shown(place)}: frames of {width}×{height} are past video's limit of "
            f"{MAX_PIXELS // 10**6} megapixels. Scale them down first."
        )


def _open(place: Place) -> InputContainer:
    if is_address(place):
        # A short look at the stream, since all that arrives meanwhile is stale.
        options = {"analyzeduration": "500000"}
        if str(place).startswith("rtsp"):
            options["rtsp_flags"] = "prefer_tcp"
        return av.open(str(place), container_options=options, timeout=TIMEOUT_SECONDS)
    if is_camera(place):
        name = str(place).removeprefix(CAMERA)
        device, driver = {
            "darwin": (name, "avfoundation"),
            "win32": (f"video={name}", "dshow"),
        }.get(sys.platform, (f"/dev/video{name}" if name.isdigit() else name, "v4l2"))
        return av.open(device, format=driver, timeout=TIMEOUT_SECONDS)
    # A playlist posing as a video must not reach the network.
    return av.open(Path(place), container_options={"protocol_whitelist": "file"})


def decode(container: InputContainer) -> Iterator[av.VideoFrame | None]:
    """The frames of the first video stream, with None wherever there is damage."""
    stream = container.streams.video[0]
    broken = False
    try:
        for packet in container.demux(stream):
            try:
                yield from map(_whole, packet.decode())
            except av.FFmpegError:
                yield None
            broken = packet.is_corrupt or (broken and not packet.size)
    except av.FFmpegError:
        broken = True
    if broken:
        yield None


def frame_rate(stream: av.VideoStream) -> Fraction:
    """With uneven frames, or few, FFmpeg may guess the rate of the clock instead."""
    rates = (
        rate for rate in (stream.guessed_rate, stream.average_rate) if 0 < float(rate or 0) < 500
    )
    return next((Fraction(rate.num, rate.den) for rate in rates), Fraction(USUAL_RATE))


def _whole(frame: av.VideoFrame) -> av.VideoFrame | None:
    return None if frame.is_corrupt or frame.decode_error_flags else frame
