"""Reading the thermal picture: a camera's raw data where there is some, or else the pixels."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from maianet.arrays import Floats, Picture
from maianet.io.decoding import Pixels, reading, upright
from maianet.io.dji import dji_counts
from maianet.io.falsecolour import heat_of
from maianet.io.flir import FlirFile
from maianet.io.pictures import Source, name_of, read_pixels
from maianet.io.segments import APP1, read_segments
from maianet.io.tags import CameraTags

Matrix = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Infrared:
    """A thermal picture, upright."""

    counts: Pixels = field(repr=False)
    """Height × width, rising with heat: a camera's raw values, or a plain picture's own."""
    name: str = "the infrared picture"
    celsius: Floats | None = field(default=None, repr=False)
    """Degrees for each count, where the file carries its calibration."""
    camera: str | None = None
    """The camera's name if `counts` is a camera file's raw data, and None otherwise."""
    _load_photo: Callable[[], tuple[Picture, Matrix | None]] | None = field(
        default=None, repr=False
    )

    @property
    def photo(self) -> Picture | None:
        """The visible picture inside a FLIR file. It is decoded, and may fail, on first use."""
        return self._photo[0]

    @property
    def placement(self) -> Matrix | None:
        """The 3×3 map from `counts` to `photo` pixels by the camera's tags: a starting point."""
        return self._photo[1]

    @cached_property
    def _photo(self) -> tuple[Picture | None, Matrix | None]:
        return self._load_photo() if self._load_photo else (None, None)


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
    return Infrared(pixels if pixels.ndim == 2 else heat_of(pixels, name), name)


def _read_camera_file(path: Path) -> Infrared | None:
    with reading(path, "the raw thermal data"), path.open("rb") as file:
        if file.read(2) != b"\xff\xd8":
            return None
        name, segments = str(path), read_segments(file)
        tags = CameraTags.parse(segments.payloads[APP1])
        if flir := FlirFile.parse(name, segments.payloads[APP1]):
            counts = upright(flir.counts(), tags.orientation)
            photo = partial(_flir_photo, flir, counts.shape, tags) if flir.has_photo else None
            return Infrared(counts, name, flir.celsius(counts), tags.model or "FLIR", photo)
        if (raw := dji_counts(segments, tags.make == "DJI")) is not None:
            return Infrared(upright(raw, tags.orientation), name, camera=tags.model or "DJI")
    return None


def _flir_photo(
    flir: FlirFile, shape: tuple[int, ...], tags: CameraTags
) -> tuple[Picture, Matrix | None]:
    raw_size = (shape[0], shape[1]) if tags.orientation > 4 else (shape[1], shape[0])
    with reading(flir.name, "the photo inside it"):
        photo, placement = flir.photo(), flir.placement(raw_size, tags.zoom)
    if placement is not None:
        turn_raw = _turn(raw_size, tags.orientation)
        turn_photo = _turn((photo.shape[1], photo.shape[0]), tags.orientation)
        placement = turn_photo @ placement @ np.linalg.inv(turn_raw)
    return upright(photo, tags.orientation), placement


def _turn(size: tuple[int, int], orientation: int) -> Matrix:
    """Where `upright` moves the pixels of a picture of this width and height."""
    corners = np.array([[[0, 0], [size[0] - 1, 0]], [[0, size[1] - 1], np.add(size, -1)]])
    (origin, right), (below, _) = upright(corners, orientation)
    back = np.column_stack([np.sign(right - origin), np.sign(below - origin), origin])
    return np.linalg.inv(np.vstack([back, [0, 0, 1]]))
