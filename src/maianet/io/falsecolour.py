"""Getting heat back out of an infrared picture that was saved in RGB."""

import math
from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from maianet.arrays import Floats, Picture
from maianet.errors import InputError
from maianet.fusion.palettes import PALETTES, between_stops, opencv_colours, palette_colours
from maianet.io.decoding import Pixels
from maianet.io.pictures import read_visible

_SAMPLES = 1500
_GREY_CHROMA, _MARKINGS = 6, 0.02
"""Grey may have this much chroma from compression, and this share of coloured markings."""
_MOST_ERROR, _MOST_SHARE = 20, 0.22
"""How far three quarters of the colours may lie from a palette: in levels, and as a share of
both their chroma and their spread, since a dull or plain photo lies near some palette too."""
_LEAST_LEVELS = 24


def find_reader(pixels: Pixels, name: str) -> Callable[[Pixels], Pixels]:
    """The function that turns RGB `pixels`, and later frames like it, into values rising with heat.

    Raises InputError unless the picture is grey or lies along one known palette.
    """
    stride = math.ceil(math.sqrt(pixels.shape[0] * pixels.shape[1] / _SAMPLES))
    sample = pixels[stride // 2 % len(pixels) :: stride, ::stride]
    if pixels.dtype != np.uint8 and np.array_equal(sample.min(2), sample.max(2), equal_nan=True):
        return _first_channel
    colours = read_visible(sample, name).reshape(-1, 3).astype(np.float32)
    chroma = np.ptp(colours, axis=1)
    if np.mean(chroma > _GREY_CHROMA) <= _MARKINGS and chroma.mean() < _GREY_CHROMA / 2:
        return _grey
    return partial(_invert, _find_palette(colours, chroma, name))


def _find_palette(colours: Floats, chroma: Floats, name: str) -> str:
    fits = {key: _nearest(colours, table) for key, table in _tables().items()}
    errors = {key: float(np.minimum(fit[1], 2 * _MOST_ERROR).mean()) for key, fit in fits.items()}
    best = min(errors, key=errors.__getitem__)
    levels, distances = fits[best]
    spread = np.linalg.norm(colours.std(0))
    allowed = min(_MOST_ERROR, _MOST_SHARE * float(min(np.median(chroma), spread)))
    near = distances <= max(allowed, 1)
    if near.mean() < 0.75 or np.ptp(levels[near]) < _LEAST_LEVELS:
        raise InputError(
            f"{name}: is in colour, with no raw thermal data and in no known palette. If it is "
            "the visible picture, give it second; if not, use the camera's original or white-hot."
        )
    rivals = (key for key, error in errors.items() if error <= 1.15 * errors[best] + 0.25)
    if any(np.cov(levels[near], fits[key][0][near])[0, 1] < 0 for key in rivals):
        raise InputError(
            f"{name}: has no raw thermal data, and its false colours do not tell which end is hot. "
            "Use the camera's original file, or one saved as white-hot."
        )
    return best


@cache
def _tables() -> dict[str, Floats]:
    tables = {name: palette_colours(name) for name in PALETTES if not name.endswith("-hot")}
    # Some cameras store their palettes in video's range, 16 to 235.
    narrow = {f"narrow {name}": 16 + tables[name] * (219 / 255) for name in ("iron", "rainbow")}
    # Tools differ on which end of a plain run of hues is hot. Known both ways, it is refused.
    hues = {
        "hues": opencv_colours(cv2.COLORMAP_HSV),
        "spectrum": opencv_colours(cv2.COLORMAP_RAINBOW),
    }
    hues |= {f"reversed {name}": table[::-1] for name, table in hues.items()}
    iron_red = between_stops("100840 480e70 781088 a01090 b82860 cc6030 e4a020 f0d820 ecf040")
    every = tables | narrow | hues | {"iron red": iron_red}
    return {name: table.astype(np.float32) for name, table in every.items()}


def _nearest(colours: Floats, table: Floats) -> tuple[NDArray[np.intp], Floats]:
    """Each colour's nearest level in the table, and its distance from that level's colour."""
    # Not a matrix product, whose threads would fight a batch's for the cores.
    scores = np.einsum("ik,kj->ij", colours, np.ascontiguousarray(table.T))
    scores -= (table**2).sum(1) / 2
    levels = scores.argmax(1)
    return levels, np.linalg.norm(colours - table[levels], axis=1)


def _invert(palette: str, pixels: Pixels) -> Picture:
    codes = cv2.cvtColor(read_visible(pixels), cv2.COLOR_RGB2RGBA).view("<u4")[..., 0] & 0xFFFFFF
    known = _levels_by_colour(palette)
    new = np.unique(codes[known.take(codes) == 0]).astype("<u4")
    for part in np.array_split(new, 1 + new.size // 4096):
        colours = part.view(np.uint8).reshape(-1, 4)[:, :3].astype(np.float32)
        known[part] = 256 + _nearest(colours, _tables()[palette])[0]
    return cast(Picture, known.take(codes).astype(np.uint8))


@lru_cache(maxsize=2)
def _levels_by_colour(palette: str) -> NDArray[np.uint16]:
    """256 plus the level of each 24-bit colour, filled in as colours are met; 0 until then."""
    return np.zeros(1 << 24, np.uint16)


def _grey(pixels: Pixels) -> Picture:
    """The brightness, except that spots which a camera's alarm has painted red count as hot."""
    picture = read_visible(pixels)
    grey, red = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), cv2.extractChannel(picture, 0)
    np.copyto(grey, red, where=cv2.subtract(red, grey) > 32)
    return cast(Picture, grey)


def _first_channel(pixels: Pixels) -> Pixels:
    return np.ascontiguousarray(pixels[..., 0])
