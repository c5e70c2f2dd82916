"""Which photo on a DJI drone's card goes with which thermal picture."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from maianet.errors import InputError
from maianet.io.decoding import open_image, reading
from maianet.io.tags import CameraTags

# DJI_20230405123456_0007_T.JPG; older cameras leave out the time, and missions add a remark.
_NAME = re.compile(r"DJI_(?:(\d{14})_)?(\d{4})_([TWVZS])(?:_.*)?", re.IGNORECASE)
_PHOTOS = "WVZS"
"""Wide, visible and zoom; S is a copy of the pilot's screen, and is never used."""
_MOST_SECONDS_APART = 3
_FILM_DIAGONAL = 43.27


class _Shot(NamedTuple):
    name: PurePosixPath
    number: tuple[PurePosixPath, str]
    time: datetime
    lens: str


def dji_shots(
    infrared: Mapping[PurePosixPath, Path], visible: Mapping[PurePosixPath, Path]
) -> Iterator[tuple[PurePosixPath, PurePosixPath, list[PurePosixPath]]]:
    """Each thermal file that has photos, the best of them, and all of them."""
    photos = defaultdict(list)
    for shot in _parse(visible, _PHOTOS):
        photos[shot.number].append(shot)
    for thermal in _parse(infrared, "T"):
        same = [
            photo
            for photo in photos[thermal.number]
            if abs((photo.time - thermal.time).total_seconds()) <= _MOST_SECONDS_APART
        ]
        if all(photo.lens == "S" for photo in same):
            continue
        photos[thermal.number] = [photo for photo in photos[thermal.number] if photo not in same]
        # Where tags cannot decide, the wide lens is the one that is sure to cover.
        same.sort(key=lambda photo: _PHOTOS.index(photo.lens))
        names = [photo.name for photo in same if photo.lens != "S"]
        best = _narrowest_cover(infrared[thermal.name], [visible[name] for name in names])
        yield thermal.name, names[best], [photo.name for photo in same]


def is_dji_photo(name: PurePosixPath) -> bool:
    """Whether this is the name of a DJI drone's visible picture."""
    return any(_parse([name], _PHOTOS))


def _parse(files: Iterable[PurePosixPath], lenses: str) -> Iterator[_Shot]:
    for name in files:
        if (found := _NAME.fullmatch(name.stem)) and found[3].upper() in lenses:
            with suppress(ValueError):
                time = datetime.strptime(found[1], "%Y%m%d%H%M%S") if found[1] else datetime.min
                yield _Shot(name, (name.parent, found[2]), time, found[3].upper())


def _narrowest_cover(thermal: Path, photos: list[Path]) -> int:
    """The index of the narrowest photo that covers the thermal view, or else of the widest."""
    if len(photos) == 1 or not (needed := _view(thermal, zoomed=False)):
        return 0
    covers = {
        index: min(view[0] / needed[0], view[1] / needed[1])
        for index, photo in enumerate(photos)
        if (view := _view(photo, zoomed=True))
    }
    enough = [index for index, cover in covers.items() if cover >= 1]
    if enough:
        return min(enough, key=covers.__getitem__)
    return max(covers, key=covers.__getitem__) if len(covers) == len(photos) else 0


def _view(path: Path, zoomed: bool) -> tuple[float, float] | None:
    """The width and height of the view at unit distance, if the file tells.

    Digital zoom narrows a photo, but raw data is always the whole sensor's.
    """
    try:
        with reading(path), path.open("rb") as file:
            image = open_image(file, path)
    except InputError:
        return None
    tags = CameraTags.parse([image.info.get("exif", b"")])
    if not tags.focal_length:
        return None
    width, height = image.size
    per_pixel = _FILM_DIAGONAL / tags.focal_length / (width**2 + height**2) ** 0.5
    per_pixel /= max(tags.zoom, 1) if zoomed else 1
    return width * per_pixel, height * per_pixel
