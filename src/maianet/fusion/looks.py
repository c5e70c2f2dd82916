"""The styles that show heat as colour: `heat` and `edges`."""

from typing import cast

import cv2
import numpy as np

from maianet.arrays import Picture
from maianet.errors import InputError
from maianet.fusion.colour import luminance
from maianet.fusion.method import Steady
from maianet.fusion.palettes import DEFAULT_PALETTE, palette_colours
from maianet.fusion.thermal import Span

_AMBIENT_STATISTIC = 1000
_TINT_STARTS, _TINT_RISE, _STRONGEST_TINT = (30, 70), 65, 0.85
"""A tint begins this many levels from the ambient one, later in a varied scene, and then rises."""
_COLD_TO_WARM = {
    -200: (20, 40, 230),
    -90: (0, 130, 255),
    -1: (60, 190, 255),
    0: (220, 20, 30),
    70: (250, 60, 10),
    140: (255, 150, 0),
    220: (255, 235, 70),
}

_LEVELS = np.arange(256)
# Edges are taken on a logarithmic scale, so that a dim photo draws them as well as a bright one.
_LOGARITHM = np.rint(255 * np.log1p(_LEVELS / 24) / np.log1p(255 / 24)).astype(np.uint8)
_NOISE = 1.5
_STROKE = np.rint(90 * np.tanh(np.maximum(_LEVELS - _NOISE, 0) / 26)).astype(np.uint8)


def check_look(style: str, palette: str | None, colour_bar: bool) -> None:
    """Refuse an unknown palette, and options that the style would ignore."""
    if palette is not None:
        palette_colours(palette)
    if style == "natural" and (palette or colour_bar):
        raise InputError(
            "The natural style has no palette or colour bar. Add --style heat or --style edges."
        )


def apply_style(
    fused: Picture,
    infrared: Picture,
    visible: Picture,
    style: str,
    palette: str | None,
    span: Span,
    thermal_pixel: float = 1,
    steady: Steady | None = None,
) -> Picture:
    """The RGB picture in style `heat` or `edges`. `infrared` is aligned, and scaled by `span`.

    `thermal_pixel` is the width of a sensor pixel in visible pixels. `edges` ignores `fused`.
    A result pixel depends on nothing more than 32 pixels away.
    """
    colours, shares = style_tables(style, palette, span, steady)
    painted = cast(Picture, cv2.applyColorMap(infrared, colours[:, None]))
    _draw_detail(painted, visible, thermal_pixel)
    if style == "edges":
        return painted
    natural = fused if fused.ndim == 3 else cv2.cvtColor(fused, cv2.COLOR_GRAY2RGB)
    share = cv2.cvtColor(cv2.LUT(infrared, shares), cv2.COLOR_GRAY2RGB)
    cv2.multiply(painted, share, painted, 1 / 255)
    cv2.multiply(natural, cv2.bitwise_not(share, share), share, 1 / 255)
    return cast(Picture, cv2.add(painted, share, painted))


def style_tables(
    style: str, palette: str | None, span: Span, steady: Steady | None = None
) -> tuple[Picture, Picture]:
    """For each thermal level: its colour, and how much of the picture it makes up, of 255."""
    if style == "edges":
        return palette_colours(palette or DEFAULT_PALETTE), np.full(256, 255, np.uint8)
    middle = (span.low + span.high) / 2 if span.ambient is None else span.ambient
    scene = np.array([middle - span.low, span.spread], np.float32) * 255 / (span.high - span.low)
    ambient, spread = steady(_AMBIENT_STATISTIC, scene) if steady else scene
    warmth = _LEVELS - ambient
    rise = np.clip((np.abs(warmth) - np.clip(spread, *_TINT_STARTS)) / _TINT_RISE, 0, 1)
    shares = np.rint(255 * _STRONGEST_TINT * rise**2 * (3 - 2 * rise)).astype(np.uint8)
    if palette:
        return palette_colours(palette), shares
    channels = zip(*_COLD_TO_WARM.values(), strict=True)
    colours = [np.interp(warmth, list(_COLD_TO_WARM), channel) for channel in channels]
    return np.rint(np.column_stack(colours)).astype(np.uint8), shares


def _draw_detail(painted: Picture, visible: Picture, thermal_pixel: float) -> None:
    """Emboss the detail that is too fine for the thermal sensor. Flat areas keep their colour."""
    sharp = cv2.LUT(luminance(visible), _LOGARITHM)
    soft = cv2.GaussianBlur(sharp, (0, 0), min(max(0.6 * thermal_pixel, 1.5), 6))
    for change, first, second in ((cv2.add, sharp, soft), (cv2.subtract, soft, sharp)):
        stroke = cv2.LUT(cv2.subtract(first, second), _STROKE)
        change(painted, cv2.cvtColor(stroke, cv2.COLOR_GRAY2RGB), painted)
