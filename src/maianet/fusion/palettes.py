"""The thermal palettes, each 256 RGB colours from cold to hot."""

from functools import cache

import cv2
import numpy as np

from maianet.arrays import Picture
from maianet.errors import InputError

DEFAULT_PALETTE = "iron"

_OPENCV = {
    "inferno": cv2.COLORMAP_INFERNO,
    "magma": cv2.COLORMAP_MAGMA,
    "plasma": cv2.COLORMAP_PLASMA,
    "viridis": cv2.COLORMAP_VIRIDIS,
    "turbo": cv2.COLORMAP_TURBO,
    "jet": cv2.COLORMAP_JET,
    "hot": cv2.COLORMAP_HOT,
}
_STOPS = {
    "iron": "000008 0c0070 44009c 7000a8 9800a4 b80c94 d02078 e03850 ec5028 f46c08 fc8400 ffa000 "
    "ffb800 ffd410 ffe440 fff498 ffffff",
    "rainbow": "000000 780078 e000e4 6400b8 0010a0 0088c4 00d8cc 008850 1c6400 84a800 dcd800 "
    "a86800 7c0000 ac1818 d83434 e89490 fcf8f4",
    "arctic": "000020 0010a0 0060f0 30c0f0 607078 c05810 f89800 ffe040 fffff0",
    "lava": "000000 183890 007890 187078 802070 d01838 f86000 ffc820 ffffff",
    "white-hot": "000000 ffffff",
    "black-hot": "ffffff 000000",
}
PALETTES = (*_STOPS, *_OPENCV)


@cache
def palette_colours(name: str) -> Picture:
    """The 256 × 3 table of a palette."""
    if name in _OPENCV:
        return opencv_colours(_OPENCV[name])
    if name not in _STOPS:
        raise InputError(f"There is no palette {name!r}. Choose from {', '.join(PALETTES)}.")
    return between_stops(_STOPS[name])


def opencv_colours(colour_map: int) -> Picture:
    """The table of one of OpenCV's colour maps."""
    bgr = cv2.applyColorMap(np.arange(256, dtype=np.uint8)[:, None], colour_map)
    return bgr[:, 0, ::-1].astype(np.uint8, order="C")


def between_stops(colours: str) -> Picture:
    """The table that runs through evenly spaced colours, given in hexadecimal."""
    stops = np.frombuffer(bytes.fromhex(colours), np.uint8).reshape(-1, 3)
    places = np.linspace(0, 255, len(stops))
    channels = [np.interp(np.arange(256), places, channel) for channel in stops.T]
    return np.rint(np.column_stack(channels)).astype(np.uint8)
