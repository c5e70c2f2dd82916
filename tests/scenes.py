"""Pairs with a known placement, drawn by code."""

from functools import cache

import cv2
import numpy as np

from maianet.alignment.geometry import about_centre, translation


@cache
def scene(seed=0, size=(640, 480)):
    """An aligned infrared and RGB visible: the same shapes, with unrelated brightness."""
    random = np.random.default_rng(seed)
    both = np.full((size[1], size[0], 4), 100, np.uint8)
    for _ in range(160):
        centre = random.uniform(0, 1, 2) * size
        corners = centre + random.normal(0, size[0] / 22, (random.integers(3, 5), 2))
        cv2.fillPoly(both, [corners.astype(np.int32)], random.integers(20, 235, 4).tolist())
    both = cv2.GaussianBlur(both, (0, 0), 0.8)
    pair = both[..., 3].copy(), both[..., :3].copy()
    for picture in pair:
        picture.flags.writeable = False
    return pair


def placed(infrared, coverage=0.7, degrees=1.5, shift=(20, -12), width=320):
    """What a thermal camera `width` pixels wide sees of `infrared`, and its true matrix."""
    height, full = infrared.shape
    size = width, round(width * height / full)
    scale = coverage * full / width
    centre = translation((full - size[0]) / 2 + shift[0], (height - size[1]) / 2 + shift[1])
    matrix = centre @ about_centre(size, scale, np.radians(degrees))
    soft = cv2.GaussianBlur(infrared, (0, 0), 0.4 * scale)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    seen = cv2.warpAffine(soft, matrix[:2], size, flags=flags, borderMode=cv2.BORDER_REFLECT)
    return seen, matrix


def shifted(infrared, x, y):
    """The same view, with everything `x` and `y` pixels short of where the visible has it."""
    return placed(infrared, 1, 0, (x, y), infrared.shape[1])[0]
