"""A picture to check a rig by."""

from typing import cast

import cv2
import numpy as np

from maianet.alignment.geometry import outline, size_of, stretch, transform, translation
from maianet.alignment.overlay import Overlay
from maianet.alignment.pair import Pair
from maianet.alignment.rig import Rig
from maianet.arrays import Picture
from maianet.fusion.thermal import scale_infrared

SIDE = 900
_SQUARES = 8
_EDGE_COLOUR, _OUTLINE_COLOUR = (255, 40, 200), (255, 220, 0)


def preview(pair: Pair, rig: Rig) -> Picture:
    """On the left, the thermal edges and outline on the photo. On the right, a chequerboard of
    the two pictures, in which lines run on unbroken if the rig is right."""
    infrared_size, visible_size = pair.sizes
    shown = Overlay(rig.matrix, *pair.sizes).box
    width, height = size_of(pair.visible[shown])
    margin = max(width, height) // 20
    top, left = (max(side.start - margin, 0) for side in shown)
    photo = pair.visible[top : shown[0].stop + margin, left : shown[1].stop + margin]
    scale = SIDE / max(photo.shape[:2])
    size = max(1, round(photo.shape[1] * scale)), max(1, round(photo.shape[0] * scale))
    matrix = stretch(size_of(photo), size) @ translation(-left, -top) @ rig.matrix
    small = cv2.resize(photo, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    photo = _lifted(small if small.ndim == 3 else cv2.cvtColor(small, cv2.COLOR_GRAY2RGB))

    overlay, heat = Overlay(matrix, infrared_size, size), np.zeros(size[::-1], np.uint8)
    heat[overlay.box] = overlay.warp(
        rig.straightened(_lifted(scale_infrared(pair.infrared)), visible_size)
    )
    corners = np.rint(transform(matrix, outline(infrared_size))).astype(np.int32)
    covered = cv2.fillConvexPoly(np.zeros_like(heat), corners, 1)
    inside = cv2.erode(covered, np.ones((15, 15))) > 0

    soft = cv2.GaussianBlur(heat.astype(np.float32), (0, 0), 2) * 64
    x, y = (cv2.Sobel(soft, -1, *axis, scale=1 / 8).astype(np.int16) for axis in ((1, 0), (0, 1)))
    strong = float(np.percentile(np.hypot(x, y)[inside], 92)) if inside.any() else 0
    drawn = photo.copy()
    drawn[(cv2.Canny(x, y, 0.6 * strong, strong, L2gradient=True) > 0) & inside] = _EDGE_COLOUR
    cv2.polylines(drawn, [corners], True, _OUTLINE_COLOUR, 1, cv2.LINE_AA)

    rows, columns = np.indices(heat.shape) // (SIDE // _SQUARES)
    squares = ((rows + columns) % 2 == 0) & (covered > 0)
    return np.hstack([drawn, np.where(squares[..., None], heat[..., None], photo)])


def _lifted(picture: cv2.typing.MatLike) -> Picture:
    """A dark picture, brightened until its edges can be seen."""
    gamma = np.clip(np.log(0.4) / np.log((picture.mean() + 1) / 257), 0.4, 1)
    return cast(
        Picture, cv2.LUT(picture, np.rint(255 * np.linspace(0, 1, 256) ** gamma).astype(np.uint8))
    )
