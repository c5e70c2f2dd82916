"""Reading the thermal picture: a camera's raw data where there is some, or else the pixels."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from maianet.arrays import Floats, Picture
from maianet.errors import InputError
from maianet.io.decoding import Pixels, reading, upright
from maianet.io.dji import dji_counts
from maianet.io.falsecolour import find_reader
from maianet.io.flir import FlirFile
from maianet.io.pictures import Source, name_of, read_pixels, read_visible
from maianet.io.segments import APP1, read_segments
from maianet.io.tags import CameraTags

type Matrix = NDArray[np.float64]


class _Photo(NamedTuple):
    picture: Picture | None = None
    placement: Matrix | None = None
    turns: int = 0


@dataclass(frozen=True, eq=False)
class Infrared:
    """A thermal picture, with its EXIF orientation applied."""

    counts: Pixels = field(repr=False)
    """Height × width, rising with heat: a camera's raw values, or a plain picture's own."""
    name: str = "the infrared picture"
    celsius: Floats | None = field(default=None, repr=False)
    """Degrees for each count, where the file carries its calibration."""
    camera: str | None = None
    """The camera's name if `counts` is a camera file's raw data, and None otherwise."""
    _load_photo: Callable[[], _Photo] = field(default=_Photo, repr=False)

    @property
    def unit(self) -> str:
        """Pictures with the same unit can share a range. Each camera's counts are its own."""
        if self.celsius is not None:
            return "Celsius"
        return f"{self.camera or self.counts.dtype} counts"

    @property
    def photo(self) -> Picture | None:
        """The visible picture inside a FLIR file. It is decoded, and may fail, on first use."""
        return self._photo.picture

    @property
    def placement(self) -> Matrix | None:
        """The 3×3 map from `counts` to `photo` pixels by the camera's tags: a starting point."""
        return self._photo.placement

    @property
    def turns(self) -> int:
        """Quarter turns to the left that stand `photo` up as the camera displayed it."""
        return self._photo.turns

    @cached_property
    def _photo(self) -> _Photo:
        return self._load_photo()


def read_infrared(source: Source | Infrared) -> Infrared:
    """Read a FLIR or DJI radiometric JPEG, or any grey or known false-colour picture or array.

    >>> frame = read_infrared("FLIR0001.jpg")
    >>> frame.counts.dtype, frame.celsius.max()
    (dtype('uint16'), 62.3)
    """
    if isinstance(source, Infrared):
        return source
    if isinstance(source, str | os.PathLike) and (raw := _read_camera_file(Path(source))):
        return raw
    name = name_of(source, Infrared.name)
    pixels = read_pixels(source, name)
    return Infrared(pixels if pixels.ndim == 2 else find_reader(pixels, name)(pixels), name)


def _read_camera_file(path: Path) -> Infrared | None:
    with reading(path, "the raw thermal data"), path.open("rb") as file:
        if file.read(2) != b"\xff\xd8":
            return None
        name, segments = str(path), read_segments(file)
        tags = CameraTags.parse(segments[APP1])
        if flir := FlirFile.parse(name, segments[APP1]):
            counts = upright(flir.counts(), tags.orientation)
            photo = partial(_flir_photo, flir, counts, tags)
            return Infrared(counts, name, flir.celsius(counts), tags.model or "FLIR", photo)
        if (raw := dji_counts(segments, tags.make == "DJI")) is not None:
            return Infrared(upright(raw, tags.orientation), name, camera=tags.model or "DJI")
    return None


def _flir_photo(flir: FlirFile, counts: Pixels, tags: CameraTags) -> _Photo:
    if not flir.has_photo:
        return _Photo()
    height, width = counts.shape
    raw_size = (height, width) if 5 <= tags.orientation <= 8 else (width, height)
    with reading(flir.name, "the photo inside it"):
        photo, placement = flir.photo(), flir.placement(raw_size, tags.zoom)
    if placement is not None:
        turn_raw = _turn(raw_size, tags.orientation)
        turn_photo = _turn((photo.shape[1], photo.shape[0]), tags.orientation)
        placement = turn_photo @ placement @ np.linalg.inv(turn_raw)
    return _Photo(upright(photo, tags.orientation), placement, _display_turns(flir.name, counts))


def _display_turns(path: str, counts: Pixels) -> int:
    """Some cameras turn only the displayed picture when held on end. Its edges tell which way."""

    def edges(picture: Pixels) -> Floats:
        small = cv2.resize(picture.astype(np.float32), (48, 48), interpolation=cv2.INTER_AREA)
        slopes = np.linalg.norm(np.gradient(np.atleast_3d(small), axis=(0, 1)), axis=0).sum(2)
        strength: Floats = np.sqrt(slopes[6:-6, 6:-6])  # Readings and logos line the border.
        strength -= strength.mean()
        return strength

    with suppress(InputError):
        displayed = read_visible(path)
        if np.subtract(*displayed.shape[:2]) * np.subtract(*counts.shape) < 0:
            shown, raw = edges(displayed), edges(counts)
            return max((1, 3), key=lambda turns: float((np.rot90(raw, turns) * shown).sum()))
    return 0


def _turn(size: tuple[int, int], orientation: int) -> Matrix:
    """Where `upright` moves the pixels of a picture of this width and height."""
    corners = np.array([[[0, 0], [size[0] - 1, 0]], [[0, size[1] - 1], np.add(size, -1)]])
    (origin, right), (below, _) = upright(corners, orientation)
    back = np.column_stack([np.sign(right - origin), np.sign(below - origin), origin])
    return np.linalg.inv(np.vstack([back, [0, 0, 1]]))
