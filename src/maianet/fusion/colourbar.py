"""The key to a style's colours, drawn inside the picture so that its size stays the same."""

import math

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from maianet.arrays import Picture
from maianet.errors import InputError
from maianet.fusion.looks import style_tables
from maianet.fusion.thermal import Span

_UNTINTED = 128


def draw_colour_bar(picture: Picture, style: str, palette: str | None, span: Span) -> None:
    """Draw the bar, with its values and their unit, at the right edge of RGB `picture`."""
    height, width = picture.shape[:2]
    em = max(10, min(height, width) // 36)
    font = ImageFont.load_default(em)
    length = max(height // 2, 5 * em)
    ticks = _ticks(span, most=min(length // (2 * em), 6))
    unit = "°C" if span.celsius else "level" if (span.low, span.high) == (0, 255) else "counts"
    text_width = math.ceil(max(map(font.getlength, [unit, *ticks.values()])))
    pad, top = em // 2, 2 * em + em // 2
    size = (em + text_width + 3 * pad, top + length + em)
    if size[0] + pad > width or size[1] > height:
        raise InputError(
            f"A picture of {width}×{height} has no room for a colour bar. Leave it out."
        )

    left, upper = width - pad - size[0], (height - size[1]) // 2
    area = picture[upper : upper + size[1], left : left + size[0]]
    area //= 4
    colours, shares = style_tables(style, palette, span)
    shown = _UNTINTED + (colours - float(_UNTINTED)) * (shares[:, None] / 255)
    levels = np.rint(np.linspace(255, 0, length)).astype(int)
    area[top : top + length, pad : pad + em] = np.rint(shown[levels, None])

    panel = Image.fromarray(area)
    draw = ImageDraw.Draw(panel)
    draw.text((size[0] / 2, pad), unit, "white", font, anchor="ma")
    for value, label in ticks.items():
        y = top + (length - 1) * (span.high - value) / (span.high - span.low)
        # On the side away from the label, where it cannot be read as a minus sign.
        draw.line([(pad // 2, y), (pad + em // 4, y)], "white", max(em // 12, 1))
        draw.text((2 * pad + em, y), label, "white", font, anchor="lm")
    area[...] = np.asarray(panel)


def _ticks(span: Span, most: int) -> dict[float, str]:
    """Both ends of the span, and round values between them that keep clear of the ends."""
    width = span.high - span.low
    power = 10.0 ** math.floor(math.log10(width / most))
    step = next(power * digit for digit in (1, 2, 5, 10) if power * digit >= width / most)
    clear = 0.6 * width / most
    inner = range(math.ceil((span.low + clear) / step), math.floor((span.high - clear) / step) + 1)
    decimals = max(0, 1 - math.floor(math.log10(step)) if step < 10 else 0)
    values = [span.low, *(step * number for number in inner), span.high]
    return {value: f"{value:z.{decimals}f}" for value in values}
