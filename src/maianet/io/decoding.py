"""From a picture file to an upright grey or RGB array, at the file's own bit depth."""

import io
import logging
import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from maianet.errors import InputError, MaianetError

type Pixels = NDArray[Any]
"""Grey or RGB, of any number type."""

MAX_PIXELS = 170_000_000
SUFFIXES = frozenset({".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".tif", ".tiff", ".bmp", ".webp"})
TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
DAMAGED_EXIF = (SyntaxError, ValueError, TypeError, LookupError, OSError, struct.error)
"""What Pillow raises for it. The picture is of use all the same."""

# Opening by plug-in spares importing all the others.
_PLUGINS = {rb"\x89PNG": "Png", rb"\xff\xd8\xff": "Jpeg", rb"RIFF....WEBP": "WebP", rb"BM": "Bmp"}

# The decoders remark on odd tags and large sizes. What matters of it is raised as an InputError.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning, append=True)
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.TiffImagePlugin")
logging.getLogger("tifffile").addHandler(logging.NullHandler())
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_FATAL)


@contextmanager
def reading(name: object, part: str = "the picture") -> Iterator[None]:
    """Turn whatever the system or a decoder raises into one line that names the file."""
    try:
        yield
    except MaianetError, MemoryError:
        raise
    except Image.DecompressionBombError as error:
        raise _too_large(name) from error
    except Exception as error:
        if isinstance(error, OSError) and error.filename:
            raise InputError(f"{name}: cannot be read ({error.strerror}).") from error
        raise InputError(
            f"{name}: {part} is cut off or corrupt. Copy the file again from its source."
        ) from error


def check_size(name: object, width: int, height: int) -> None:
    """Refuse a picture with no pixels, or with more than `MAX_PIXELS`."""
    if width * height > MAX_PIXELS:
        raise _too_large(name)
    if width * height == 0:
        raise InputError(f"{name}: has no pixels ({width}×{height}).")


def open_image(file: io.BufferedIOBase, name: object) -> Image.Image:
    """Read the header of a PNG, JPEG, WebP or BMP, found by content."""
    file.seek(0)
    head = file.read(12)
    file.seek(0)
    for signature, plugin in _PLUGINS.items():
        if re.match(signature, head, re.DOTALL):
            module = import_module(f"PIL.{plugin}ImagePlugin")
            image: Image.Image = getattr(module, f"{plugin}ImageFile")(file)
            check_size(name, *image.size)
            return image
    if not head:
        raise InputError(f"{name}: is empty. Copy the file again from its source.")
    raise InputError(f"{name}: is not a PNG, JPEG, TIFF, BMP or WebP picture. Save it as one.")


def decode_file(path: Path) -> Pixels:
    """Decode a file. Its size is checked from the header, before the rest is read."""
    with reading(path), path.open("rb") as file:
        if file.peek(4).startswith(TIFF_SIGNATURES):
            return _decode_tiff(file, path)
        image = open_image(file, path)
        if image.format == "PNG":
            image.verify()  # Decoding skips the checksums, and would make a picture of damage.
            image = open_image(file, path)
        # Pillow cuts 16-bit colour to 8 bits, and holds the interpreter lock through a WebP.
        deep_colour = image.format == "PNG" and re.match(r"(RGBA?|LA);16", _raw_mode(image))
        if not deep_colour and (image.format != "WEBP" or getattr(image, "is_animated", False)):
            return from_image(image)
        orientation = orientation_of(image)
        return upright(_decode_with_opencv(file), orientation)


def from_image(image: Image.Image) -> Pixels:
    """The pixels of a Pillow image in any mode, upright."""
    image.load()
    orientation = orientation_of(image)
    if image.mode == "CMYK" and (profile := image.info.get("icc_profile")):
        from PIL import ImageCms

        srgb = ImageCms.createProfile("sRGB")
        image = (
            ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
        )
    if image.mode == "1":
        image = image.convert("L")
    elif image.mode in ("P", "PA"):
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    elif image.mode not in ("L", "LA", "RGB", "RGBA", "F") and not image.mode.startswith("I"):
        image = image.convert("RGB")
    return upright(without_alpha(np.asarray(image)), orientation)


def without_alpha(pixels: Pixels) -> Pixels:
    """Grey or RGB from one to four channels. What is wholly transparent becomes 0."""
    if pixels.ndim == 3 and pixels.shape[2] in (2, 4):
        pixels, erased = pixels[..., :-1], pixels[..., -1] == 0
        if erased.any() and not erased.all():
            pixels = pixels.copy()
            pixels[erased] = 0
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    return np.ascontiguousarray(pixels, None if pixels.dtype.isnative else pixels.dtype.type)


def orientation_of(image: Image.Image) -> int:
    """The EXIF orientation. An absent or unreadable one counts as 1."""
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except DAMAGED_EXIF:
        return 1


def upright(pixels: Pixels, orientation: int) -> Pixels:
    """Turn and mirror stored pixels as an EXIF orientation says."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    return np.ascontiguousarray(pixels)


def _decode_tiff(file: io.BufferedIOBase, path: Path) -> Pixels:
    import tifffile

    with tifffile.TiffFile(cast(Any, file)) as tiff:
        page = tiff.pages.first
        check_size(path, page.imagewidth, page.imagelength)
        if max(np.add(page.dataoffsets, page.databytecounts)) > tiff.filehandle.size:
            raise EOFError
        if page.samplesperpixel > 4:
            raise InputError(
                f"{path}: has {page.samplesperpixel} bands. Save the one or three to use alone."
            )
        # tifffile reads every layout and number type, but has few codecs and no colour spaces.
        plain = page.photometric in (1, 2) and page.bitspersample in (8, 16, 32, 64)
        if not (plain and page.compression in (1, 8, 32946) and page.predictor in (1, 2)):
            return _decode_with_opencv(file)
        pixels = page.asarray(squeeze=False)[:, 0]
        pixels = np.moveaxis(pixels, 0, -1).reshape(page.imagelength, page.imagewidth, -1)
        return upright(without_alpha(pixels), page.tags.valueof("Orientation", 1))


def _decode_with_opencv(file: io.BufferedIOBase) -> Pixels:
    file.seek(0)
    pixels = cv2.imdecode(np.frombuffer(file.read(), np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise EOFError
    pixels = without_alpha(pixels)
    if pixels.ndim == 3 and pixels.dtype == np.uint8:
        return cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)
    return pixels if pixels.ndim == 2 else pixels[..., ::-1]


def _raw_mode(image: Image.Image) -> str:
    return str(cast(Any, image).tile[0][3])


def _too_large(name: object) -> InputError:
    return InputError(
        f"{name}: is over the limit of {MAX_PIXELS // 10**6} megapixels. "
        "Scale it down, or fuse it as a pair of GeoTIFFs."
    )
