"""Between FFmpeg's frames and our arrays."""

import struct
from typing import Any, Literal, NamedTuple, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from maianet.arrays import Picture
from maianet.errors import needs_extra

with needs_extra("video"):
    import av
    from av.video.plane import VideoPlane
    from av.video.reformatter import ColorRange, VideoReformatter

type Role = Literal["infrared", "visible", "luminance"]
"""What a frame is read as. "luminance" is a visible frame as `Planes`, where it is stored so."""

# Compression leaves a grey picture's Cb and Cr this far from neutral.
_GREY_CHROMA = 4
_BLACK, _STEP = 16, 219 / 255
"""Video's luminance runs from 16 to 235."""


class Planes(NamedTuple):
    """A picture and, if that is only luminance, its Cb and Cr at half size.

    Natural fusion changes nothing but luminance, so Cb and Cr can go from the decoder straight to
    the encoder. That spares two conversions, which would cost as much as the model.
    """

    picture: Picture
    chroma: tuple[Picture, ...] = ()


class Converter:
    """Turns frames into upright arrays with square pixels, all of the first frame's size."""

    def __init__(self, stream: av.VideoStream, first: av.VideoFrame, role: Role) -> None:
        self._size = round(first.width * float(stream.sample_aspect_ratio or 1)), first.height
        self._infrared = role == "infrared"
        even = not any(side % 2 for side in self._size)
        self._planar = role == "luminance" and even and bool(colour_tags(first))
        self._reformatter = VideoReformatter()
        turn = first.side_data.get("DISPLAYMATRIX")
        # A player shows (x, y) at (a x + c y, b x + d y).
        a, b, _, c, d = struct.unpack_from("5i", turn) if turn else (1, 0, 0, 0, 1)
        self._transposed = abs(b) > abs(a)
        down, right = (b, c) if self._transposed else (d, a)
        self._flips = [axis for axis, step in enumerate((down, right)) if step < 0]

    def __call__(self, frame: av.VideoFrame) -> NDArray[Any] | Planes:
        if not (self._planar or (self._infrared and _has_no_chroma(frame))):
            frame = self._reformatter.reformat(frame, *self._size, self._layout(frame), threads=1)
            return self._upright(frame.to_ndarray())
        if frame.color_range == ColorRange.UNSPECIFIED and "yuvj" not in frame.format.name:
            frame.color_range = ColorRange.MPEG
        frame = self._reformatter.reformat(
            frame, *self._size, "yuv420p", dst_color_range=ColorRange.MPEG, threads=1
        )
        luminance = self._upright(_widen(_view(frame.planes[0])))
        if self._infrared:
            return luminance
        return Planes(luminance, tuple(self._upright(_view(plane)) for plane in frame.planes[1:]))

    def _layout(self, frame: av.VideoFrame) -> str:
        if frame.format.name.startswith("gray"):
            if not self._infrared or frame.format.components[0].bits == 8:
                return "gray"
            return frame.format.name.replace("be", "le")  # raw counts, at their own depth
        return "rgb24"

    def _upright(self, picture: NDArray[Any]) -> NDArray[Any]:
        if self._transposed:
            picture = cv2.transpose(picture)
        for axis in self._flips:
            picture = cv2.flip(picture, axis)
        return np.ascontiguousarray(picture)


def to_frame(planes: Planes, colorspace: int, reformatter: VideoReformatter) -> av.VideoFrame:
    """A 4:2:0 frame in video's range. An odd side, which that cannot have, grows by a pixel."""
    picture, chroma = planes
    height, width = picture.shape[:2]
    if chroma:
        narrow = cast(Picture, cv2.convertScaleAbs(picture, None, _STEP, _BLACK))
        data = np.concatenate([narrow, *chroma], axis=None)
        return av.VideoFrame.from_numpy_buffer(data.reshape(-1, width), "yuv420p")
    even = cv2.copyMakeBorder(picture, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
    frame = av.VideoFrame.from_numpy_buffer(
        cast(Picture, even), "rgb24" if even.ndim == 3 else "gray"
    )
    frame.colorspace, frame.color_range = colorspace, ColorRange.JPEG
    return reformatter.reformat(frame, format="yuv420p", dst_color_range=ColorRange.MPEG, threads=1)


def colour_tags(frame: av.VideoFrame) -> dict[str, int]:
    """What tells a player how to show this frame's YUV. Nothing, for RGB and grey."""
    if frame.format.is_rgb or frame.format.has_palette or len(frame.format.components) < 3:
        return {}
    return {name: getattr(frame, name) for name in ("colorspace", "color_primaries", "color_trc")}


def _has_no_chroma(frame: av.VideoFrame) -> bool:
    """Most thermal video is grey stored as YUV, which then need not go through RGB."""
    if frame.format.name != "yuv420p" or frame.color_range == ColorRange.JPEG:
        return False
    ends = (end for plane in frame.planes[1:] for end in cv2.minMaxLoc(_view(plane))[:2])
    return all(abs(end - 128) <= _GREY_CHROMA for end in ends)


def _widen(luminance: Picture) -> Picture:
    return cast(Picture, cv2.addWeighted(luminance, 1 / _STEP, luminance, 0, -_BLACK / _STEP))


def _view(plane: VideoPlane) -> Picture:
    return np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)[:, : plane.width]
