"""Two orthomosaics, fused window by window on the visible's grid."""

import math
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from maianet.alignment.geometry import Matrix, Size, magnification, outline, transform, translation
from maianet.alignment.overlay import FEATHER, fade, warp
from maianet.arrays import Floats, Picture
from maianet.errors import InputError, OutputError
from maianet.fuser import Fuser
from maianet.fusion.method import Steady
from maianet.fusion.thermal import Span, find_span, scale_infrared
from maianet.io.decoding import Pixels
from maianet.io.falsecolour import find_reader
from maianet.io.infrared import Infrared
from maianet.io.outputs import check_distinct, check_output
from maianet.io.pictures import read_visible
from maianet.io.rasters import Box, Mask, Raster, open_rasters, write_raster

WINDOW = 2048
_STYLE_MARGIN = 32
_FEATHER_THERMAL, _FEATHER_VISIBLE = 24, 192
"""The most pixels of each mosaic over which the thermal one fades out."""
_OVERVIEW, _PATCH, _PATCHES = 1024, 256, 32


def fuse_mosaics(
    infrared: Path,
    visible: Path,
    output: Path,
    fuser: Fuser,
    overwrite: bool = False,
    progress: Callable[[float, float], None] | None = None,
    *,
    span: Span | None = None,
    strip_metadata: bool = False,
    stamp: str | None = None,
) -> None:
    """Fuse two GeoTIFFs into one. They are placed by their coordinates, and may be of any size."""
    if output.suffix.lower() not in (".tif", ".tiff"):
        raise OutputError(
            f"{output}: two GeoTIFFs give a GeoTIFF. Name it .tif, or for folders add --format tif."
        )
    if fuser.align not in (None, "auto", "none") or fuser.options.colour_bar:
        raise InputError(
            f"{infrared}: a GeoTIFF is placed by its coordinates, and nothing is drawn on it. "
            "Leave out --align and --colour-bar."
        )
    check_distinct(infrared, visible)
    check_output(output, (infrared, visible), overwrite)
    crop = fuser.options.extent == "overlap"
    with open_rasters(infrared, visible) as (thermal, photo):
        mosaic = _Mosaic(thermal, photo, fuser, span or fuser.span)
        left, top, right, bottom = box = mosaic.overlap if crop else (0, 0, *photo.size)
        corners = list(product(range(top, bottom, WINDOW), range(left, right, WINDOW)))
        steady = mosaic.statistics() if len(corners) > 1 else None
        bands = len(photo.bands) if fuser.options.style == "natural" else 3
        tags = not strip_metadata
        with write_raster(output, photo, box, bands, masked=crop, tags=tags, stamp=stamp) as write:
            for done, (y, x) in enumerate(corners, 1):
                window = x, y, min(x + WINDOW, right), min(y + WINDOW, bottom)
                write(x, y, *mosaic.fuse(window, steady))
                if progress:
                    progress(done, len(corners))


class _Mosaic:
    """Everything that could differ from window to window, and so draw a seam, is settled here."""

    def __init__(self, thermal: Raster, photo: Raster, fuser: Fuser, span: Span | None) -> None:
        self._thermal, self._photo, self._fuser = thermal, photo, fuser
        self._matrix = thermal.matrix_to(photo)
        self._pixel = magnification(self._matrix, thermal.size)
        self.overlap = _bounds(self._matrix, (0, 0, *thermal.size), photo.size)
        feather = min(FEATHER * min(thermal.size), _FEATHER_THERMAL) * self._pixel
        self._feather = min(max(feather, 1), _FEATHER_VISIBLE)
        self._margin = max(fuser.method.margin, _STYLE_MARGIN, 32 * math.ceil(self._feather / 32))

        shared = _bounds(np.linalg.inv(self._matrix), self.overlap, thermal.size)
        if (
            _is_empty(self.overlap)
            or _is_empty(shared)
            or not (seen := _overview(thermal, shared))[1].any()
        ):
            raise InputError(
                f"{thermal.name}: has no data within the area of {photo.name}. "
                "Check that both show one site, and their coordinate systems."
            )
        values, valid = seen
        rows, columns = np.nonzero(valid)
        places = (np.column_stack([columns, rows]) + 0.5) / valid.shape[::-1]
        self._places = transform(
            self._matrix, shared[:2] + places * np.subtract(shared[2:], shared[:2])
        )
        self._heat = find_reader(_filled(values, valid), thermal.name) if values.ndim == 3 else None
        self._span = span or find_span(self._infrared(values[valid][None]))

        self._gain = 1.0
        if photo.dataset.dtypes[0] != "uint8":
            values, valid = _overview(photo, (0, 0, *photo.size))
            values[~valid] = 0
            self._gain = int(read_visible(values, photo.name).max()) / (float(values.max()) or 1)

    def statistics(self) -> Steady:
        """Whole-picture statistics for all windows, from patches all over the shared area."""
        size = np.minimum(self._photo.size, _PATCH)
        chosen = self._places[np.linspace(0, len(self._places) - 1, 3 * _PATCHES).astype(int)]
        patches = []
        for corner in np.clip(chosen - size / 2, 0, self._photo.size - size).astype(int):
            box = cast(Box, (*corner.tolist(), *(corner + size).tolist()))
            (visible, valid), (infrared, covered) = self._visible(box), self._warped(box)
            patches.append((np.mean(valid & covered), infrared, _filled(visible, valid)))
        most = max(share for share, _, _ in patches)
        usable = [patch[1:] for patch in patches if patch[0] >= 0.9 * most]
        infrared, visible = map(
            np.vstack, zip(*usable[:: math.ceil(len(usable) / _PATCHES)], strict=True)
        )
        held: dict[int, Floats] = {}
        self._fuser.fuse_aligned(infrared, visible, self._span, self._pixel, held.setdefault)
        return held.setdefault

    def fuse(self, window: Box, steady: Steady | None) -> tuple[Picture, Mask]:
        """The finished pixels of `window`, and which of them hold data."""
        # Windows start on multiples of 32, so that a model's coarse grids agree between them.
        left, top = (max(start - self._margin, 0) // 32 * 32 for start in window[:2])
        right, bottom = np.minimum(np.add(window[2:], self._margin), self._photo.size).tolist()
        box = left, top, right, bottom
        inner = np.s_[window[1] - top : window[3] - top, window[0] - left : window[2] - left]
        (visible, valid), (infrared, covered) = self._visible(box), self._warped(box)
        options, result = self._fuser.options, visible[inner]
        if result.ndim == 2 and options.style != "natural":
            result = cast(Picture, cv2.cvtColor(result, cv2.COLOR_GRAY2RGB))
        both = valid & covered
        if both[inner].any():
            visible = _filled(visible, valid)
            fused = self._fuser.fuse_aligned(infrared, visible, self._span, self._pixel, steady)
            if options.extent == "full" and not (served := covered | ~valid).all():
                depth = cv2.distanceTransform(served.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
                weight = fade(cast(Floats, depth[inner] / self._feather))
                result = cast(Picture, cv2.blendLinear(fused[inner], result, weight, 1 - weight))
            else:
                result = fused[inner]
        return result, (both if options.extent == "overlap" else valid)[inner]

    def _visible(self, box: Box) -> tuple[Picture, Mask]:
        values, valid = self._photo.read(box)
        if values.dtype != np.uint8:
            values = np.rint(np.nan_to_num(values * np.float32(self._gain)).clip(0, 255))
        return values.astype(np.uint8, copy=False), valid

    def _warped(self, box: Box) -> tuple[Picture, Mask]:
        """The thermal mosaic on the visible's pixels in `box`, and where it has data."""
        size = box[2] - box[0], box[3] - box[1]
        part = _bounds(np.linalg.inv(self._matrix), box, self._thermal.size, spare=4)
        if _is_empty(part) or not (seen := self._thermal.read(part))[1].any():
            return np.zeros(size[::-1], np.uint8), np.zeros(size[::-1], bool)
        values, valid = seen
        grey = scale_infrared(self._infrared(_filled(values, valid)), self._span)
        matrix = translation(-box[0], -box[1]) @ self._matrix @ translation(*part[:2])
        # One more pixel all round closes dead pixels, and slivers along a shared border.
        grown = cv2.dilate(np.pad(valid, 2).view(np.uint8), np.ones((3, 3)))
        covered = warp(grown, matrix @ translation(-2, -2), size, cv2.INTER_NEAREST)
        return cast(Picture, warp(grey, matrix, size, cv2.INTER_CUBIC)), covered > 0

    def _infrared(self, values: Pixels) -> Infrared:
        counts = self._heat(values) if self._heat else values
        return Infrared(counts, self._thermal.name, self._thermal.celsius(counts))


def _overview(raster: Raster, box: Box) -> tuple[Pixels, Mask]:
    return raster.read(box, math.ceil(max(box[2] - box[0], box[3] - box[1]) / _OVERVIEW))


def _bounds(matrix: Matrix, box: Box, size: Size, spare: int = 0) -> Box:
    """The pixels of a picture of `size` that `box` touches under `matrix`, and `spare` more."""
    corners = outline((box[2] - box[0], box[3] - box[1])) + box[:2]
    edges = (transform(matrix, corners) + 0.5).round(4)
    ends = np.clip([np.floor(edges.min(0)) - spare, np.ceil(edges.max(0)) + spare], 0, size)
    return cast(Box, tuple(ends.astype(int).ravel().tolist()))


def _is_empty(box: Box) -> bool:
    return box[2] <= box[0] or box[3] <= box[1]


def _filled[Values: NDArray[Any]](values: Values, valid: Mask) -> Values:
    """Each gap takes the nearest data, so that a model sees no edge where the data ends."""
    if valid.all() or not valid.any():
        return values
    gaps = ~valid
    _, nearest = cv2.distanceTransformWithLabels(
        gaps.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5, labelType=cv2.DIST_LABEL_PIXEL
    )
    filled = values.copy()
    sources = np.flatnonzero(valid)[nearest[gaps].astype(np.intp) - 1]
    filled[gaps] = values.reshape(-1, *values.shape[2:])[sources]
    return filled
