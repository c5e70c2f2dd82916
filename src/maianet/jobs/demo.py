"""A street at dusk, drawn by code in both bands, and its fusion."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from maianet.arrays import Floats, Picture
from maianet.fuser import Fuser
from maianet.io.atomic import make_folder
from maianet.io.outputs import check_output
from maianet.io.pictures import write_picture

WIDTH, HEIGHT, HORIZON = 640, 480, 290
_FINER = 2
"""The scene is drawn this many times larger and then shrunk, which smooths its edges."""
_CAPTIONS = {
    "infrared": "Infrared (synthetic: drawn by code)",
    "visible": "Visible (synthetic: drawn by code)",
    "fused": "Fused by maianet",
}

type Paint = tuple[int, int, int, int]
"""Red, green, blue and heat."""


def write_demo(folder: Path, fuser: Fuser, overwrite: bool = False) -> Path:
    """Write both inputs, the result and a captioned sheet of all three. Returns the sheet."""
    paths = [folder / f"{name}.png" for name in (*_CAPTIONS, "side-by-side")]
    make_folder(folder)
    for path in paths:
        check_output(path, overwrite=overwrite)
    infrared, visible = draw_scene()
    pictures = [infrared, visible, fuser(infrared, visible)]
    sheet = Image.new("RGB", (3 * WIDTH + 16, HEIGHT + 40), "white")
    for place, (picture, caption) in enumerate(zip(pictures, _CAPTIONS.values(), strict=True)):
        left = place * (WIDTH + 8)
        sheet.paste(Image.fromarray(picture), (left, 40))
        ImageDraw.Draw(sheet).text((left + 8, 8), caption, "black", ImageFont.load_default(22))
    for path, picture in zip(paths, [*pictures, np.asarray(sheet)], strict=True):
        write_picture(path, picture)
    return paths[-1]


def draw_scene() -> tuple[Picture, Picture]:
    """An aligned pair. Smoke and shadow hide people from the photo; heat shows no lettering."""
    random = np.random.default_rng(7)
    canvas = _Canvas()
    for y in range(HORIZON):
        sky = np.interp(y, [0, HORIZON], [0, 1]) ** 2
        red, green, blue = (round(a + (b - a) * sky) for a, b in ((38, 235), (56, 140), (110, 95)))
        canvas.box(0, y, WIDTH, y + 1, (red, green, blue, round(12 + 30 * sky)))
    canvas.box(0, HORIZON, WIDTH, HEIGHT, (26, 42, 26, 52))
    canvas.shape([(290, HORIZON), (350, HORIZON), (610, HEIGHT), (110, HEIGHT)], (62, 60, 68, 78))
    for near, far in ((300, 310), (324, 342), (364, 394), (426, 472)):
        ends = [(y, (y - HORIZON) / 190) for y in (near, far, far, near)]
        dash = [
            (320 + 40 * t + side * (1 + 5 * t), y)
            for (y, t), side in zip(ends, (-1, -1, 1, 1), strict=True)
        ]
        canvas.shape(dash, (215, 205, 160, 78))
    for left, right, top, wall in (
        (0, 112, 95, (104, 62, 52, 84)),
        (112, 205, 150, (92, 88, 84, 70)),
        (205, 275, 205, (70, 78, 100, 92)),
    ):
        canvas.box(left, top, right, HORIZON + 8, wall)
        for x in range(left + 10, right - 16, 25):
            for y in range(top + 14, HORIZON - 22, 33):
                lit = random.random() < 0.45
                canvas.box(x, y, x + 14, y + 19, (250, 205, 110, 112) if lit else (30, 34, 48, 56))
    for x, radius in ((395, 26), (450, 40), (530, 58), (615, 66)):
        canvas.box(
            x - radius / 10,
            HORIZON - radius,
            x + radius / 10,
            HORIZON + radius / 2,
            (24, 18, 14, 88),
        )
        for dx, dy, size in random.normal([0, -1.5, 0.25], [0.36, 0.36, 0.06], (60, 3)) * radius:
            shade = int(random.integers(12))
            canvas.disc(
                x + dx, HORIZON + dy, abs(size), (12 + shade, 26 + 2 * shade, 16, 58 + 2 * shade)
            )
    canvas.box(62, 330, 66, 440, (120, 120, 126, 62))
    canvas.box(22, 300, 106, 342, (20, 120, 70, 62))
    canvas.text(31, 329, "EXIT 4", (240, 240, 235, 62))
    _draw_car(canvas, 352, 338)
    _draw_person(canvas, 232, 420, 120, (52, 50, 58))
    _draw_person(canvas, 572, 372, 78, (22, 36, 24))
    _draw_person(canvas, 604, 368, 56, (22, 36, 24))

    scene = cv2.resize(canvas.pixels, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA).astype(
        np.float32
    )
    scene[HORIZON:] *= 1 + 0.06 * _clouds(random, 2)[HORIZON:, :, None]
    rows, columns = np.mgrid[:HEIGHT, :WIDTH]
    plume = np.exp(-((((columns - 225) / 105) ** 2 + ((rows - 355) / 115) ** 2) ** 1.5))
    smoke = np.clip(plume * (1.25 + 0.2 * _clouds(random, 36)), 0, 0.96)[..., None]
    visible = scene[..., :3] * (1 - smoke) + smoke * [150, 146, 148]
    infrared = cv2.GaussianBlur(scene[..., 3], (0, 0), 1) + random.normal(0, 1, (HEIGHT, WIDTH))
    return infrared.clip(0, 255).astype(np.uint8), visible.clip(0, 255).astype(np.uint8)


class _Canvas:
    """Paints both bands at once, so that they line up."""

    def __init__(self) -> None:
        self.pixels = np.zeros((_FINER * HEIGHT, _FINER * WIDTH, 4), np.uint8)

    def shape(self, corners: Sequence[tuple[float, float]], paint: Paint) -> None:
        cv2.fillPoly(self.pixels, [np.rint(np.multiply(corners, _FINER)).astype(np.int32)], paint)

    def box(self, left: float, top: float, right: float, bottom: float, paint: Paint) -> None:
        self.shape([(left, top), (right, top), (right, bottom), (left, bottom)], paint)

    def disc(self, x: float, y: float, radius: float, paint: Paint) -> None:
        self.stroke([(x, y), (x, y)], 2 * radius, paint)

    def stroke(self, points: Sequence[tuple[float, float]], width: float, paint: Paint) -> None:
        line = np.rint(np.multiply(points, _FINER)).astype(np.int32)
        cv2.polylines(self.pixels, [line], False, paint, max(1, round(_FINER * width)))

    def text(self, x: int, y: int, text: str, paint: Paint) -> None:
        mask = Image.new("1", self.pixels.shape[1::-1])
        font = ImageFont.load_default(22 * _FINER)
        ImageDraw.Draw(mask).text((_FINER * x, _FINER * y), text, 1, font, anchor="ls")
        self.pixels[np.asarray(mask)] = paint


def _draw_car(canvas: _Canvas, x: int, y: int) -> None:
    for side in (6, 66):
        canvas.box(x + side, y + 20, x + side + 14, y + 44, (14, 14, 16, 190))
    canvas.shape([(x + 16, y - 26), (x + 70, y - 26), (x + 82, y), (x + 4, y)], (150, 28, 30, 104))
    canvas.shape(
        [(x + 19, y - 22), (x + 67, y - 22), (x + 75, y - 2), (x + 11, y - 2)], (44, 52, 74, 48)
    )
    canvas.box(x, y, x + 86, y + 32, (165, 30, 32, 118))
    canvas.box(x + 26, y + 12, x + 60, y + 25, (30, 28, 30, 215))
    for side in (13, 73):
        canvas.disc(x + side, y + 14, 6, (250, 245, 215, 150))


def _draw_person(
    canvas: _Canvas, x: int, feet: int, height: int, clothes: tuple[int, int, int]
) -> None:
    limbs = (
        ([(0, 0.48), (-0.07, 0.26), (-0.15, 0.03)], 0.08, 188),
        ([(0.02, 0.48), (0.1, 0.27), (0.11, 0.03)], 0.08, 196),
        ([(0, 0.77), (-0.12, 0.63), (-0.14, 0.48)], 0.055, 206),
        ([(0.02, 0.77), (0.12, 0.62), (0.2, 0.54)], 0.055, 206),
        ([(0.01, 0.74), (0.01, 0.52)], 0.17, 214),
        ([(0.02, 0.93), (0.02, 0.91)], 0.125, 242),
    )
    for joints, width, heat in limbs:
        points = [(x + across * height, feet - up * height) for across, up in joints]
        canvas.stroke(points, width * height, (*clothes, heat))


def _clouds(random: np.random.Generator, grain: int) -> Floats:
    noise = random.standard_normal((HEIGHT // grain, WIDTH // grain), np.float32)
    return np.asarray(cv2.resize(noise, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC), np.float32)
