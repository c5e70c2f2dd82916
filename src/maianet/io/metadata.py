"""The visible picture's EXIF, XMP and colour profile, less what would be wrong for the result."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from PIL import Image
from PIL.ExifTags import IFD, Base

from maianet.io.decoding import TIFF_SIGNATURES, open_image, reading

# Of the first directory only these describe the scene; the rest describe how it was stored.
_KEPT = (
    *(Base.DocumentName, Base.ImageDescription, Base.Make, Base.Model, Base.Software),
    *(Base.DateTime, Base.Artist, Base.Copyright, Base.HostComputer, Base.Rating),
    *(Base.XResolution, Base.YResolution, Base.ResolutionUnit, Base.RatingPercent),
    *(Base.XPTitle, Base.XPComment, Base.XPAuthor, Base.XPKeywords, Base.XPSubject),
    *(Base.UniqueCameraModel, Base.CameraSerialNumber, Base.DateTimeOriginal),
)
# A maker note holds previews, and offsets that break when it moves.
_STALE_EXIF = (
    *(Base.ExifImageWidth, Base.ExifImageHeight, Base.SubjectLocation, 0x9214),
    *(Base.MakerNote, Base.CompressedBitsPerPixel, IFD.Interop, 0xEA1C, 0xEA1D),
)
_STALE_NAME = (
    rb"(?:tiff:(?:Orientation|ImageWidth|ImageLength)|exif:Pixel[XY]Dimension|x[am]p:Thumbnails"
    rb"|xmpNote:HasExtendedXMP|G?Container:Directory|(?:hdrgm|GImage|GDepth):\w+"
    rb"|G?Camera:(?:MotionPhoto|MicroVideo)\w*)"
)
_STALE_XMP = (
    rb"\s" + _STALE_NAME + rb"""\s*=\s*(?:"[^"]*"|'[^']*')"""
    rb"|<(" + _STALE_NAME + rb")(?:\s[^<>]*?)?(?:/>|>.*?(?:</\1\s*>|\Z))"
)


@dataclass(frozen=True)
class Metadata:
    """What `write_picture` puts into a file beside the pixels."""

    exif: bytes = b""
    xmp: bytes = b""
    profile: bytes = b""


def read_metadata(path: Path, strip: bool = False) -> Metadata:
    """What a result made from this picture should carry. `strip` leaves only the colour profile."""
    with reading(path, "the metadata"), path.open("rb") as file:
        if file.peek(4).startswith(TIFF_SIGNATURES):
            from PIL.TiffImagePlugin import TiffImageFile

            try:
                image: Image.Image = TiffImageFile(file)
            except SyntaxError:
                return Metadata()
        else:
            image = open_image(file, path)
        profile = image.info.get("icc_profile") or b""
        profile = profile if profile[16:20] == b"RGB " else b""
        if strip:
            return Metadata(profile=profile)
        exif = b""
        with suppress(Exception):
            exif = _fresh_exif(image.getexif())
        xmp = re.sub(_STALE_XMP, b"", image.info.get("xmp") or b"", flags=re.DOTALL)
        return Metadata(exif, re.sub(rb"\s{200,}", b"\n", xmp).rstrip(b"\0"), profile)


def _fresh_exif(old: Image.Exif) -> bytes:
    new = Image.Exif()
    new.update({tag: old[tag] for tag in _KEPT if tag in old})
    for directory in (IFD.Exif, IFD.GPSInfo):
        tags = {
            tag: value for tag, value in old.get_ifd(directory).items() if tag not in _STALE_EXIF
        }
        if tags:
            new[directory] = tags
    return new.tobytes() if new else b""
