"""Changes to a pair that stand for other cameras and weather.

Each takes and returns float grey levels, N × 2 × H × W, and treats the N patches alike.
"""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from maianet.arrays import Floats, Picture


def haze(pairs: Floats, random: Generator) -> None:
    """A veil over the visible, even or in clouds."""
    clear: float | Floats = random.uniform(0.03, 0.5)
    if random.random() < 0.4:
        clear = np.clip(clear + _clouds(pairs, random) * random.uniform(0.2, 0.8), 0.02, 1)
    pairs[:, 1] = clear * pairs[:, 1] + (1 - clear) * random.uniform(120, 250)


def glare(pairs: Floats, random: Generator) -> None:
    """A lamp or the sun that burns out part of the visible."""
    pairs[:, 1] += np.maximum(_clouds(pairs, random) + 0.2, 0) ** 2 * random.uniform(100, 500)


def exposure(pairs: Floats, random: Generator) -> None:
    pairs[:, 1] = random.uniform(0.6, 1.5) * _gamma(pairs[:, 1], random.uniform(0.5, 1.4))


def blank(pairs: Floats, random: Generator) -> None:
    """A black or blinded visible, or an infrared with nothing in it."""
    side, level = [(1, 0), (1, 255), (1, None), (0, None)][random.integers(4)]
    pairs[:, side] = random.uniform(0, 255) if level is None else level


def identical(pairs: Floats, random: Generator) -> None:
    pairs[:] = pairs[:, [int(random.random() < 0.7)]]


def drawn(pairs: Floats, random: Generator) -> None:
    """Plain walls and spots, perhaps noisy, on which any halo or lifted noise shows."""
    for picture in pairs.reshape(-1, *pairs.shape[2:]):
        picture[:] = 255 * random.random() ** 1.3
        for _ in range(random.integers(3)):
            centre = random.random(2) * picture.shape[::-1]
            box = (
                centre.tolist(),
                np.exp(random.uniform(2, 6.3, 2)).tolist(),
                15 * int(random.integers(12)),
            )
            corners = cv2.boxPoints(box).astype(np.int32)
            cv2.fillConvexPoly(picture, corners, [random.uniform(0, 255)])
        cv2.GaussianBlur(picture, (0, 0), random.uniform(0.1, 1.5), picture)
        picture += max(random.uniform(-4, 7), 0) * random.standard_normal(picture.shape, np.float32)


def stretched(pairs: Floats, random: Generator) -> None:
    """Infrared as a camera's automatic gain shows it: bright, over most of the range."""
    low, high = np.percentile(pairs[:, 0, ::4, ::4], [1, 99.5])
    black, white = random.uniform(0, 90), random.uniform(170, 255)
    share = np.maximum(pairs[:, 0] - low, 0) / max(high - low, 40)
    pairs[:, 0] = black + (white - black) * share ** random.uniform(0.6, 1.1)


def dull(pairs: Floats, random: Generator) -> None:
    """Infrared of low contrast, at any brightness."""
    contrast = random.uniform(0.25, 0.9)
    pairs[:, 0] = contrast * pairs[:, 0] + random.uniform(0, 255 * (1 - contrast))


def black_hot(pairs: Floats, random: Generator) -> None:
    pairs[:, 0] = 255 - pairs[:, 0]


def soft(pairs: Floats, random: Generator) -> None:
    """A small sensor, enlarged."""
    shrink = 1 / random.uniform(1.5, 6)
    for infrared in pairs[:, 0]:
        small = cv2.resize(infrared, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        infrared[:] = cv2.resize(small, infrared.shape[::-1], interpolation=cv2.INTER_CUBIC)


def noise(pairs: Floats, random: Generator) -> None:
    side = random.integers(2)
    pairs[:, side] += random.uniform(1, 5) * random.standard_normal(pairs[:, 0].shape, np.float32)


type Change = Callable[[Floats, Generator], None]

CHOICES: list[dict[Change, float]] = [
    {stretched: 0.4, dull: 0.12},
    {black_hot: 0.12},
    {soft: 0.12},
    {haze: 0.22, glare: 0.1, exposure: 0.25, blank: 0.07, drawn: 0.12},
    {noise: 0.12, identical: 0.08},
]
"""At most one change is drawn from each row, with these chances."""

UNCHANGED = 0.38


def augmented(group: Picture, random: Generator) -> Picture:
    """A group of patches of one pair, perhaps mirrored, and changed as `CHOICES` says."""
    if random.random() < 0.5:
        group = group[..., ::-1]
    if random.random() < UNCHANGED:
        return group
    for row in CHOICES:
        pick = np.searchsorted(np.cumsum(list(row.values())), random.random())
        if pick < len(row):
            group = changed(group, list(row)[pick], random)
    return group


def changed(group: Picture, change: Change, random: Generator) -> Picture:
    pairs = group.astype(np.float32, order="C")
    change(pairs, random)
    return np.asarray(np.rint(pairs.clip(0, 255)), np.uint8)


def _gamma(levels: Floats, power: float) -> Floats:
    return (255 * (levels / 255) ** power).astype(np.float32, copy=False)


def _clouds(pairs: Floats, random: Generator) -> Floats:
    """A smooth random field in about [-1, 1]."""
    height, width = pairs.shape[2:]
    cell = random.uniform(50, 160)
    knots = random.uniform(-1, 1, (2 + int(height / cell), 2 + int(width / cell)))
    return cv2.resize(knots, (width, height), interpolation=cv2.INTER_CUBIC).astype(np.float32)
