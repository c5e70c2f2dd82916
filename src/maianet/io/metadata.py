"""The visible picture's EXIF, XMP and colour profile, less what would be wrong for the result."""

import re
from contextlib import suppress
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path
from typing import Any

from PIL import Image
from PIL.ExifTags import GPSTAGS, IFD, Base

from maianet.io.decoding import DAMAGED_EXIF, TIFF_SIGNATURES, open_image, reading
from maianet.io.segments import APP1, APP2, find, read_segments

# Of the first directory only these describe the scene; the rest describe how it was stored.
_KEPT = (
    *(Base.DocumentName, Base.ImageDescription, Base.Make, Base.Model, Base.Software),
    *(Base.DateTime, Base.Artist, Base.Copyright, Base.HostComputer, Base.Rating),
    *(Base.XResolution, Base.YResolution, Base.ResolutionUnit, Base.RatingPercent),
    *(Base.XPTitle, Base.XPComment, Base.XPAuthor, Base.XPKeywords, Base.XPSubject),
    *(Base.UniqueCameraModel, Base.CameraSerialNumber, Base.DateTimeOriginal),
)
_SUBJECT_AREA, _PADDING, _NOTE_SHIFT = 0x9214, 0xEA1C, 0xEA1D
# A maker note holds previews, and offsets that break when it moves.
_STALE = (
    *(Base.ExifImageWidth, Base.ExifImageHeight, Base.SubjectLocation, _SUBJECT_AREA),
    *(Base.MakerNote, Base.DeviceSettingDescription, IFD.Interop, _PADDING, _NOTE_SHIFT),
    *(Base.CompressedBitsPerPixel, Base.ComponentsConfiguration),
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
        image = _header(file, path)
        profile = image.info.get("icc_profile") or b""
        profile = profile if profile[16:20] == b"RGB " else b""
        if strip:
            return Metadata(profile=profile)
        xmp = image.info.get("xmp") or b""
        xmp = re.sub(_STALE_XMP, b"", xmp.encode() if isinstance(xmp, str) else xmp, flags=re.S)
        xmp = re.sub(rb"\s{200,}", b"\n", xmp).rstrip(b"\0")
        try:
            # Not the PNG plug-in's own method, which decodes all the pixels first.
            exif = portable_exif(Image.Image.getexif(image))
        except DAMAGED_EXIF:
            return Metadata(b"", xmp, profile)
        return Metadata(exif.tobytes() if exif else b"", xmp, profile)


def _header(file: BufferedReader, path: Path) -> Image.Image:
    """An image with the file's tags, whose pixels are decoded only if tags lie behind them."""
    image = Image.Image()
    if file.peek(2).startswith(b"\xff\xd8"):
        # A camera file is of use even where Pillow refuses its displayed picture.
        segments = read_segments(file)
        for key, signature in (("exif", b"Exif\0\0"), ("xmp", b"http://ns.adobe.com/xap/1.0/\0")):
            image.info[key] = next(iter(find(segments[APP1], signature)), b"")
        numbered = sorted(find(segments[APP2], b"ICC_PROFILE\0"))
        image.info["icc_profile"] = b"".join(part[2:] for part in numbered)
    elif file.peek(4).startswith(TIFF_SIGNATURES):
        from PIL.TiffImagePlugin import TiffImageFile

        with suppress(SyntaxError):  # A number type that Pillow does not know.
            image = TiffImageFile(file)
    else:
        image = open_image(file, path)
        rest = file.read() if image.format == "PNG" else b""
        if any(kind in rest for kind in (b"eXIf", b"XML:com.adobe.xmp", b"Raw profile type")):
            image.load()
    return image


def portable_exif(old: Image.Exif) -> Image.Exif:
    """The tags that hold for any picture of the same scene, in a form that Pillow writes back."""
    new = Image.Exif()
    new.update(_writable({tag: old[tag] for tag in _KEPT if tag in old}))
    for directory in (IFD.Exif, IFD.GPSInfo):
        tags = {tag: value for tag, value in old.get_ifd(directory).items() if tag not in _STALE}
        if directory == IFD.GPSInfo:  # Without a fix, some cameras point it at the other one.
            tags = {tag: value for tag, value in tags.items() if tag in GPSTAGS}
        if tags := _writable(tags, directory):
            new[directory] = tags
    return new


def _writable(tags: dict[int, Any], directory: int | None = None) -> dict[int, Any]:
    """Without the tags that a camera filled in against the standard, so that the rest survive."""
    kept = {}
    for tag, value in tags.items():
        if isinstance(value, str) and not value.isascii():
            value = value.encode("latin-1")  # The bytes as stored; Pillow would write "?".
        with suppress(Exception):
            trial = Image.Exif()
            trial.update({directory: {tag: value}} if directory else {tag: value})
            if value not in (b"", ()) and trial.tobytes():
                kept[tag] = value
    return kept
