"""Laying the thermal view on the visible picture, and hiding the seam where it ends."""

from functools import lru_cache
from typing import cast

import cv2
import numpy as np

from maianet.alignment.geometry import (
    Matrix,
    Points,
    Size,
    magnification,
    outline,
    size_of,
    stretch,
    transform,
    translation,
)
from maianet.arrays import Floats, Picture
from maianet.errors import AlignmentError

FEATHER = 0.08
"""The width over which the thermal view fades out, as a share of its shorter side."""
_EASING = 0.3
"""The same for a darkening of the whole view, which would show as a box if it faded as quickly."""
_SLACK = 0.01
"""A strip of photo beyond the thermal view that is no wider, by the same measure, is filled in."""
_STRIPE_PIXELS = 1 << 19


class Overlay:
    """The box of the visible picture that is to be fused: all that the thermal view touches, or,
    with `crop`, a box wholly inside it."""

    def __init__(self, matrix: Matrix, infrared: Size, visible: Size, crop: bool = False) -> None:
        self.thermal_pixel = magnification(matrix, infrared)
        corners = transform(matrix, outline(infrared))
        frame, slack = outline(visible), max(1, _SLACK * min(infrared))
        # Per side of the thermal view (left, top, right, bottom): does the photo go on past it?
        seen = transform(np.linalg.inv(matrix), frame) + 0.5
        self._open = np.concatenate([-seen.min(0), seen.max(0) - infrared]) > slack
        box = np.clip([corners.min(0), corners.max(0)], frame[0], frame[2])
        if crop:
            box = _shrink_into(box, corners)
            low, high = np.ceil(box[0]), np.floor(box[1]) + 1
            self._open[:] = False
        else:
            reach = slack * self.thermal_pixel + 1
            low, high = np.maximum(box[0] - reach, 0), np.minimum(box[1] + reach + 1, visible)
        if (box[1] - box[0]).min() <= 0 or (high - low).min() < 1:
            raise AlignmentError(
                "This rig puts the thermal view outside the visible picture. "
                "Make one for these cameras with `maianet align`."
            )
        (left, top), (right, bottom) = low.astype(int).tolist(), high.astype(int).tolist()
        self.box = np.s_[top:bottom, left:right]
        self._size = right - left, bottom - top
        self._infrared = infrared
        self._matrix = translation(-left, -top) @ matrix

    def warp(self, infrared: Picture) -> Picture:
        """`infrared` on the pixels of the box, with its border continued outwards."""
        # A good resize and a linear warp look like a cubic warp, in a third of the time.
        scale, size = self.thermal_pixel, self._infrared
        method = cv2.INTER_AREA if scale < 0.8 else cv2.INTER_CUBIC
        scale = scale if scale < 0.8 else min(max(scale, 2), 4)
        between = max(1, round(size[0] * scale)), max(1, round(size[1] * scale))
        resized = cv2.resize(infrared, between, interpolation=method)
        matrix = self._matrix @ stretch(between, size)
        return cast(Picture, warp(resized, matrix, self._size, cv2.INTER_LINEAR))

    def ease(self, fused: Picture, visible: Picture) -> Picture:
        """Give back, towards the open sides, what a model took from the whole box's brightness.

        Models darken a scene to make room for hot targets. `visible` is the box alone.
        """
        step = max(1, min(self._size) // 48)
        lost = np.median(visible[::step, ::step].astype(np.int16) - fused[::step, ::step])
        if lost < 1 or not self._open.any():
            return fused
        lift = cv2.convertScaleAbs(1 - self._ramps(_EASING), alpha=float(lost))
        lift = warp(lift, self._matrix @ translation(-1, -1), self._size, cv2.INTER_LINEAR)
        lift = cv2.cvtColor(lift, cv2.COLOR_GRAY2RGB) if fused.ndim == 3 else lift
        return cast(Picture, cv2.add(fused, lift, lift))

    def paste(self, fused: Picture, visible: Picture) -> Picture:
        """The whole of `visible`, with the fused box faded into it."""
        if not self._open.any() and size_of(fused) == size_of(visible):
            return fused
        if fused.ndim > visible.ndim:
            result = cast(Picture, cv2.cvtColor(visible, cv2.COLOR_GRAY2RGB))
        else:
            result = visible.copy()
        step = max(1, _STRIPE_PIXELS // self._size[0])
        for top in range(0, len(fused), step):
            over, under = fused[top : top + step], result[self.box][top : top + step]
            under[...] = cv2.blendLinear(over, under, *self._weights(top, len(over)))
        return result

    @lru_cache(maxsize=4)  # noqa: B019 - a video's frames share them, and four stripes are small
    def _weights(self, top: int, rows: int) -> tuple[Floats, Floats]:
        """The shares of the fused and of the visible picture in one stripe of the box."""
        matrix = translation(0, -top) @ self._matrix @ translation(-1, -1)
        size = self._size[0], rows
        weight = cast(Floats, warp(self._ramps(FEATHER), matrix, size, cv2.INTER_LINEAR))
        return weight, 1 - weight

    @lru_cache(maxsize=2)  # noqa: B019
    def _ramps(self, share: float) -> Floats:
        """A fade from the open sides, on the infrared's grid with one more pixel all round."""
        width = max(1, share * min(self._infrared))
        ramps = []
        for length, start, end in zip(self._infrared, self._open[:2], self._open[2:], strict=True):
            ramp = fade(np.arange(-1, length + 1, dtype=np.float32) / width)
            flat = np.ones_like(ramp)
            ramps.append((ramp if start else flat) * (ramp[::-1] if end else flat))
        return np.outer(ramps[1], ramps[0])


def fade(depth: Floats) -> Floats:
    """Rises smoothly from 0 at depth 0 to 1 at depth 1."""
    depth = depth.clip(0, 1)
    return depth * depth * (3 - 2 * depth)


def warp(
    picture: cv2.typing.MatLike, matrix: Matrix, size: Size, interpolation: int
) -> cv2.typing.MatLike:
    """Move `picture` by `matrix` onto a grid of `size`, continuing its border outwards."""
    border = cv2.BORDER_REPLICATE
    if matrix[2, :2].any():
        return cv2.warpPerspective(picture, matrix, size, flags=interpolation, borderMode=border)
    return cv2.warpAffine(picture, matrix[:2], size, flags=interpolation, borderMode=border)


def _shrink_into(box: Points, corners: Points) -> Points:
    """Pull in the sides of `box` (its two opposite corners) until it lies within `corners`."""
    box = box.copy()
    edges = np.roll(corners, -1, 0) - corners
    inward = edges[:, ::-1] * [-1, 1] / np.linalg.norm(edges, axis=1, keepdims=True)
    inward *= np.sign(inward[0] @ (corners[2] - corners[0]))
    for _ in range(20):
        for corner, normal in zip(corners, inward, strict=True):
            farthest = (normal < 0).astype(int), [0, 1]
            box[farthest] += max(0, normal @ (corner - box[farthest])) * normal
    return box
