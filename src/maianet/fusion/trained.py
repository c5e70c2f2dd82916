"""Running a model file on a pair of any size."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

import cv2
import numpy as np

from maianet.arrays import Floats, Picture
from maianet.errors import ModelError, needs_extra
from maianet.fusion.coefficients import apply_coefficients
from maianet.fusion.colour import luminance, recolour
from maianet.fusion.method import Steady
from maianet.fusion.modelfile import read_model
from maianet.fusion.runtime import Stages
from maianet.fusion.tiling import Tile, round_up, tiles

if TYPE_CHECKING:
    from maianet.networks.mixed import MixedStages

WHOLE_PIXELS = {"picture": 640 * 512, "coefficients": 4096 * 3072}
"""Larger pictures are tiled, which bounds memory."""
TILE_SIDE = {"picture": 288, "coefficients": 3584}


class TrainedMethod:
    """A fusion network, with the padding, tiling and colour around it."""

    def __init__(
        self, model: str | os.PathLike[str], device: str, threads: int | None, precision: str
    ) -> None:
        file = read_model(model)
        if file.geometry.output not in WHOLE_PIXELS:
            raise ModelError(f"{model}: is not a fusion model. Give a run's model.maianet.")
        self.geometry = file.geometry
        self.is_light = file.geometry.output == "coefficients"
        self.threads = threads or cv2.getNumberOfCPUs()
        if precision not in ("float32", "bfloat16"):
            raise ModelError(f"Unknown precision {precision!r}. Choose float32 or bfloat16.")
        self.stages: Stages | MixedStages
        # A network as small as `fast` is quicker on ONNX Runtime at any precision.
        if precision == "bfloat16" and not self.is_light:
            with needs_extra("train"):
                from maianet.networks import mixed
            self.stages = mixed.MixedStages(file, device, self.threads)
        else:
            self.stages = Stages(file, device, self.threads)
        self.identity = f"{file.identity}-{precision}"
        self.margin = round_up(file.geometry.margin, 32)
        # Freeing one large block makes glibc reuse smaller ones (mallopt(3), M_MMAP_THRESHOLD).
        # Otherwise each frame's arrays come anew from the kernel, at a third of the frame's time.
        np.empty(31 * 2**20, np.uint8)

    def __call__(
        self, infrared: Picture, visible: Picture, steady: Steady | None = None
    ) -> Picture:
        steady = steady or (lambda _, mean: mean)
        geometry, grey = self.geometry, luminance(visible)
        if grey.size <= WHOLE_PIXELS[geometry.output]:
            return self._fuse(infrared, grey, visible, [], steady)

        # Every pixel depends on means over the whole picture. Each takes a pass over the tiles.
        height, width = grey.shape
        parts = tiles(height, width, TILE_SIDE[geometry.output], geometry.margin, geometry.multiple)
        means: list[Floats] = []
        for number in range(self.stages.means):
            sums, counts = zip(*(self._sum(infrared, grey, t, means) for t in parts), strict=True)
            means.append(steady(number, (np.sum(sums, 0) / sum(counts)).astype(np.float32)))
        fused = np.empty(visible.shape, np.uint8)
        for tile in parts:
            windows = infrared[tile.window], grey[tile.window], visible[tile.window]
            fused[tile.place] = self._fuse(*windows, means, steady)[tile.inner]
        return fused

    def _fuse(
        self,
        infrared: Picture,
        grey: Picture,
        visible: Picture,
        means: Sequence[Floats],
        steady: Steady,
    ) -> Picture:
        pair = self._prepare(infrared, grey)
        result = self.stages.run(pair, means, steady)[0]
        if self.geometry.output == "coefficients":
            scale = self._scale(pair, result)
            return apply_coefficients(result, scale, infrared, grey, visible, self.threads)
        fused = np.empty(visible.shape, np.uint8)
        levels = cv2.addWeighted(result[0], 127.5, result[0], 0, 127.5, dtype=cv2.CV_8U)
        recolour(cast(Picture, levels), visible, grey, fused)
        return fused

    def _sum(
        self, infrared: Picture, grey: Picture, tile: Tile, means: Sequence[Floats]
    ) -> tuple[Floats, int]:
        """This tile's share of the first mean that is not known yet."""
        pair = self._prepare(infrared[tile.window], grey[tile.window])
        features = self.stages.run(pair, means, None)
        scale = self._scale(pair, features)
        rows, columns = (slice(span.start // scale, span.stop // scale) for span in tile.inner)
        inner = features[..., rows, columns]
        return inner.sum(3, keepdims=True).sum(2, keepdims=True), inner[0, 0].size

    def _prepare(self, infrared: Picture, grey: Picture) -> Floats:
        """Shrink, pad and scale to [-1, 1], as 1 × 2 × h × w."""
        reduction, multiple = self.geometry.reduction, self.geometry.multiple
        size = [round_up(side, multiple) // reduction for side in grey.shape]
        pair = np.empty((1, 2, *size), np.float32)
        for plane, picture in zip(pair[0], (infrared, grey), strict=True):
            small = _padded(picture, reduction)
            if reduction > 1:
                shrink = 1 / reduction
                small = cv2.resize(small, None, None, shrink, shrink, cv2.INTER_AREA)
            np.multiply(_padded(small, multiple // reduction), np.float32(1 / 127.5), out=plane)
            plane -= 1
        return pair

    def _scale(self, pair: Floats, maps: Floats) -> int:
        return int(self.geometry.reduction * pair.shape[-1] // maps.shape[-1])


def _padded(picture: cv2.typing.MatLike, multiple: int) -> cv2.typing.MatLike:
    rows, columns = (-side % multiple for side in picture.shape)
    if not (rows or columns):
        return picture
    return cv2.copyMakeBorder(picture, 0, rows, 0, columns, cv2.BORDER_REPLICATE)
