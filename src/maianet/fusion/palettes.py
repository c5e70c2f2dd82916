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
    "iron": "000010 300087 8c009c c41a8a e44a20 f47d00 fdb000 ffe030 fffff0",
    "white-hot": "000000 ffffff",
    "black-hot": "ffffff 000000",
}
PALETTES = (*_STOPS, *_OPENCV)


@cache
def palette_colours(name: str) -> Picture:
    """The 256 × 3 table of a palette."""
    if name in _OPENCV:
        return cv2.applyColorMap(np.arange(256, dtype=np.uint8), _OPENCV[name])[:, 0, ::-1].copy()
    if name not in _STOPS:
        raise InputError(f"There is no palette {name!r}. Choose from {', '.join(PALETTES)}.")
    stops = np.frombuffer(bytes.fromhex(_STOPS[name]), np.uint8).reshape(-1, 3)
    places = np.linspace(0, 255, len(stops))
    channels = [np.interp(np.arange(256), places, channel) for channel in stops.T]
    return np.rint(np.column_stack(channels)).astype(np.uint8)
