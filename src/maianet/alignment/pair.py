"""A thermal and a visible picture, read and upright but not yet aligned."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from maianet.alignment.edges import Pyramid, View
from maianet.alignment.geometry import Matrix, Size, size_of, stretch
from maianet.arrays import Picture
from maianet.errors import InputError
from maianet.fusion.colour import luminance
from maianet.fusion.thermal import scale_infrared
from maianet.io.infrared import Infrared, read_infrared
from maianet.io.outputs import check_distinct
from maianet.io.pictures import Source, name_of, read_visible

type Sources = tuple[Source | Infrared, Source | None]
"""An infrared source, and a visible one or None for the photo inside the infrared file."""


@dataclass(frozen=True)
class Pair:
    infrared: Infrared
    visible: Picture
    name: str
    turns: int = 0
    """Quarter turns that stand the result up, where a camera stored both pictures sideways."""

    @classmethod
    def read(cls, infrared: Source | Infrared, visible: Source | None = None) -> Pair:
        thermal = read_infrared(infrared)
        if visible is None:
            if thermal.photo is None:
                raise InputError(
                    f"{thermal.name}: holds no visible photo. Give a photo of the same scene too: "
                    "maianet fuse INFRARED VISIBLE -o OUT"
                )
            return cls(thermal, thermal.photo, thermal.name, thermal.turns)
        if isinstance(infrared, str | os.PathLike) and isinstance(visible, str | os.PathLike):
            check_distinct(Path(infrared), Path(visible))
        photo = read_visible(visible)
        return cls(thermal, photo, f"{thermal.name} and {name_of(visible, 'the visible picture')}")

    @property
    def sizes(self) -> tuple[Size, Size]:
        return size_of(self.infrared.counts), size_of(self.visible)

    @property
    def may_be_aligned(self) -> bool:
        """Pictures of one size are likely to be aligned, unless they are straight from a camera."""
        return self.infrared.camera is None and self.infrared.counts.shape == self.visible.shape[:2]

    @cached_property
    def view(self) -> View:
        """The greys to align by. They do not depend on a thermal range that the user chose."""
        return View(Pyramid(scale_infrared(self.infrared)), Pyramid(luminance(self.visible)))

    def tags(self) -> Matrix | None:
        """The camera's own placement, if the visible picture is its photo, at whatever size."""
        try:
            photo, placement = self.infrared.photo, self.infrared.placement
        except InputError:
            return None  # A damaged photo does no harm when another one is given.
        if photo is None or placement is None:
            return None
        if photo is not self.visible and not _same_view(photo, self.visible):
            return None
        return np.asarray(stretch(size_of(photo), size_of(self.visible)) @ placement)


def _same_view(first: Picture, second: Picture) -> bool:
    one, other = (
        cv2.resize(luminance(picture), (64, 64), interpolation=cv2.INTER_AREA).astype(np.float32)
        for picture in (first, second)
    )
    return bool(cv2.matchTemplate(one, other, cv2.TM_CCOEFF_NORMED)[0, 0] > 0.98)
