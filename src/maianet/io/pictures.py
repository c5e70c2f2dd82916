"""Reading a picture from an array, a path or a Pillow image, and writing one."""

import os
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from maianet.arrays import Picture
from maianet.errors import InputError
from maianet.io.decoding import Pixels, check_size, decode_file, from_image, reading, without_alpha
from maianet.io.encoding import write_picture

__all__ = ["Source", "name_of", "read_pixels", "read_visible", "widened_bytes", "write_picture"]

type Source = Pixels | str | os.PathLike[str] | Image.Image


def name_of(source: Source, role: str) -> str:
    """What to call `source` in a message: its path, or else `role`."""
    return os.fspath(source) if isinstance(source, str | os.PathLike) else role


def read_pixels(source: Source, role: str = "the picture") -> Pixels:
    """Upright grey or RGB pixels with their values as stored, as a label mask needs them."""
    if isinstance(source, str | os.PathLike):
        return decode_file(Path(source))
    if isinstance(source, Image.Image):
        check_size(role, *source.size)
        with reading(role):
            return from_image(source)
    pixels = np.asarray(source)
    shaped = pixels.ndim == 2 or (pixels.ndim == 3 and 1 <= pixels.shape[2] <= 4)
    if not shaped or pixels.dtype.kind not in "buif":
        raise InputError(
            f"{role}: expected a path, a Pillow image or numbers of shape (height, width) or "
            f"(height, width, 1 to 4), but got {pixels.dtype} of shape {pixels.shape}."
        )
    check_size(role, pixels.shape[1], pixels.shape[0])
    return without_alpha(pixels)


def read_visible(source: Source, role: str = "the visible picture") -> Picture:
    """An 8-bit grey or RGB picture. Deeper ones keep their brightness; they are not stretched."""
    pixels = read_pixels(source, role)
    if (picture := widened_bytes(pixels)) is not None:
        return picture
    values = np.nan_to_num(pixels.astype(np.float32), copy=False, posinf=0, neginf=0)
    low, high = float(values.min()), float(values.max())
    # A network's float output may overshoot a little; cameras put 10 or 12 bits into 16.
    whites = {1: 2, 255: 511} if pixels.dtype.kind == "f" else {255: 255, 1023: 1023, 4095: 4095}
    white = next((white for white, most in whites.items() if high <= most), 65535)
    if low < -white / 2 or high > 65535:
        raise InputError(
            f"{name_of(source, role)}: has values from {low:g} to {high:g}, "
            "but a picture runs from 0 to 1, 255 or 65535. Scale it to one of those."
        )
    return cv2.convertScaleAbs(np.maximum(values, 0, out=values), alpha=255 / white).astype(
        np.uint8, copy=False
    )


def widened_bytes(pixels: Pixels) -> Picture | None:
    """The 8-bit picture that `pixels` holds exactly, as v × 257, v × 256 or v / 255, if any."""
    if pixels.dtype == np.uint8:
        return pixels
    if pixels.dtype == np.bool_:
        return pixels * np.uint8(255)
    for step in (257, 256, 1 / 255) if pixels.dtype.kind == "f" else (257, 256):
        if holds_bytes(pixels, step):
            return np.asarray(np.rint(pixels / np.float32(step)), np.uint8)
    return None


def holds_bytes(pixels: Pixels, step: float) -> bool:
    """Whether every value is 0 to 255 times `step`. A thin sample settles most pictures."""
    for part in (pixels[::16, ::16], pixels):
        with np.errstate(all="ignore"):
            levels = part / np.float32(step)
            if not (np.abs(levels - np.rint(levels).clip(0, 255)) < 1e-3).all():
                return False
    return True
