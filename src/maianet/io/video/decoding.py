"""Opening a file, camera or stream with FFmpeg, and turning its frames into arrays."""

import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from maianet.errors import InputError, needs_extra
from maianet.io.video.places import CAMERA, Place, is_address, is_camera, is_file, shown

with needs_extra("video"):
    import av
    from av.container import InputContainer
    from av.video.reformatter import VideoReformatter

TIMEOUT_SECONDS = 10, 5
"""How long a peer may stay silent while connecting, and afterwards."""

MAX_PIXELS = 8192 * 4352
"""The largest frame that H.264 allows."""

# Compression leaves a grey picture's Cb and Cr this far from neutral.
_GREY_CHROMA = 4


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


class Converter:
    """Turns frames into upright arrays with square pixels, all of the first frame's size."""

    def __init__(self, stream: av.VideoStream, first: av.VideoFrame, infrared: bool) -> None:
        self._infrared = infrared
        self._width = round(first.width * float(stream.sample_aspect_ratio or 1))
        self._height = first.height
        self._reformatter = VideoReformatter()
        turn = first.side_data.get("DISPLAYMATRIX")
        # A player shows (x, y) at (a x + c y, b x + d y).
        a, b, _, c, d = struct.unpack_from("5i", turn) if turn else (1, 0, 0, 0, 1)
        self._transposed = abs(b) > abs(a)
        self._steps = [-1 if v < 0 else 1 for v in ((b, c) if self._transposed else (d, a))]

    def __call__(self, frame: av.VideoFrame) -> NDArray[Any]:
        picture: NDArray[Any] = self._reformatter.reformat(
            frame, self._width, self._height, self._layout(frame), threads=1
        ).to_ndarray()
        if self._transposed:
            picture = cv2.transpose(picture)
        return np.ascontiguousarray(picture[:: self._steps[0], :: self._steps[1]])

    def _layout(self, frame: av.VideoFrame) -> str:
        if frame.format.name.startswith("gray"):
            if not self._infrared or frame.format.components[0].bits == 8:
                return "gray"
            return frame.format.name.replace("be", "le")  # raw counts, at their own depth
        return "gray" if self._infrared and _has_no_chroma(frame) else "rgb24"


def _has_no_chroma(frame: av.VideoFrame) -> bool:
    """Most thermal video is grey stored as YUV, which then need not go through RGB."""
    if frame.format.name not in ("yuv420p", "yuvj420p"):
        return False
    for plane in frame.planes[1:]:
        values = np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)[
            :, : plane.width
        ]
        low, high = cv2.minMaxLoc(values)[:2]
        if max(128 - low, high - 128) > _GREY_CHROMA:
            return False
    return True
