"""The few EXIF tags that say which camera took a JPEG, and how."""

import math
from contextlib import suppress
from typing import NamedTuple

from PIL import Image
from PIL.ExifTags import IFD, Base

from maianet.io.segments import find


class CameraTags(NamedTuple):
    """A tag that is absent or unreadable has its default."""

    make: str = ""
    model: str = ""
    orientation: int = 1
    zoom: float = 1
    focal_length: float = 0
    """In millimetres, as on 35 mm film."""

    @classmethod
    def parse(cls, app1: list[bytes]) -> CameraTags:
        """Read them from a JPEG's APP1 segments."""
        for segment in find(app1, b"Exif\0\0"):
            with suppress(Exception):
                exif = Image.Exif()
                exif.load(segment)
                shot = exif.get_ifd(IFD.Exif)
                return cls(
                    str(exif.get(Base.Make, "")).strip("\0 "),
                    str(exif.get(Base.Model, "")).strip("\0 "),
                    int(exif.get(Base.Orientation, 1)),
                    _positive(shot.get(Base.DigitalZoomRatio, 0)) or 1,
                    _positive(shot.get(Base.FocalLengthIn35mmFilm, 0)),
                )
        return cls()


def _positive(value: float) -> float:
    return float(value) if 0 < float(value) < math.inf else 0
