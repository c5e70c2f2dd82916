"""Getting heat back out of an infrared picture that was saved in colour."""

import numpy as np

from maianet.errors import InputError
from maianet.io.decoding import Pixels


def heat_of(pixels: Pixels, name: str) -> Pixels:
    """One value a pixel, rising with heat, from RGB `pixels`."""
    sample = pixels[::4, ::4].astype(np.float32)
    if np.ptp(sample, axis=2).mean() > 4:
        raise InputError(f"{name}: is in colour. Give the infrared picture first, in grey.")
    return np.ascontiguousarray(pixels[..., 1])
