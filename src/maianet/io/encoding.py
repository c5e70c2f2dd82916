"""Writing a result as PNG, JPEG, TIFF, WebP or BMP, with its metadata and maianet's mark."""

import io
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from isal import isal_zlib
from PIL import Image
from PIL.ExifTags import Base

from maianet.arrays import Picture
from maianet.errors import OutputError
from maianet.io.atomic import write_bytes
from maianet.io.metadata import Metadata, portable_exif
from maianet.io.outputs import mark

_Marker = Callable[[int], bytes]
"""Gives the mark for a file of this many bytes."""


def write_picture(
    path: Path, picture: Picture, metadata: Metadata | None = None, stamp: str | None = None
) -> None:
    """Write grey or RGB `picture` atomically, in the format that the suffix names."""
    check_format(path)
    metadata = metadata or Metadata()
    if picture.ndim == 2:
        metadata = Metadata(metadata.exif, metadata.xmp)
    encode = _ENCODERS[path.suffix.lower()]
    try:
        data = encode(picture, metadata, lambda size: mark(stamp, size).encode())
    except (OSError, ValueError) as error:
        raise OutputError(f"{path}: does not fit this format ({error}). Write a PNG.") from error
    write_bytes(path, data)


def check_format(path: Path) -> None:
    """Refuse a name that `write_picture` would, before the work is done."""
    if path.suffix.lower() not in _ENCODERS:
        raise OutputError(f"{path}: the name must end in one of {', '.join(_ENCODERS)}.")


def _png(picture: Picture, metadata: Metadata, marker: _Marker) -> bytes:
    """Batches are bound by writing, and ISA-L deflates five times as fast as libpng's zlib."""
    height, width = picture.shape[:2]
    rows = picture.reshape(height, -1)
    filtered = np.empty((height, 1 + rows.shape[1]), np.uint8)
    filtered[:, 0] = 2  # Each row less the one above.
    filtered[0, 1:] = rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    header = struct.pack(">2I2B3x", width, height, 8, 0 if picture.ndim == 2 else 2)
    head = b"\x89PNG\r\n\x1a\n" + _chunk(b"IHDR", header)
    rest = []
    if metadata.profile:
        rest.append(_chunk(b"iCCP", b"profile\0\0" + isal_zlib.compress(metadata.profile)))
    if metadata.exif:
        rest.append(_chunk(b"eXIf", metadata.exif.removeprefix(b"Exif\0\0")))
    if metadata.xmp:
        rest.append(_chunk(b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0" + metadata.xmp))
    rest += [_chunk(b"IDAT", isal_zlib.compress(filtered.data, 1)), _chunk(b"IEND", b"")]
    # The case of "maIA" tells an editor to drop the chunk, so an edited result is not ours.
    size = len(head) + len(_chunk(b"maIA", marker(0))) + sum(map(len, rest))
    return b"".join([head, _chunk(b"maIA", marker(size)), *rest])


def _chunk(kind: bytes, data: bytes) -> bytes:
    checksum = isal_zlib.crc32(data, isal_zlib.crc32(kind))
    return b"".join([len(data).to_bytes(4), kind, data, checksum.to_bytes(4)])


def _jpeg(picture: Picture, metadata: Metadata, marker: _Marker) -> bytes:
    if max(picture.shape) > 65500:
        raise ValueError("JPEG ends at 65,500 pixels a side")
    segment = b"\xff\xef" + (2 + len(marker(0))).to_bytes(2) + marker(0)
    data = _save(picture, "JPEG", metadata, quality=95, subsampling=0, extra=segment)
    return data.replace(marker(0), marker(len(data)), 1)


def _tiff(picture: Picture, metadata: Metadata, marker: _Marker) -> bytes:
    """Uncompressed, as Pillow cannot write GPS tags into a compressed one."""
    stored = Image.Exif()
    stored.load(metadata.exif)
    tags = portable_exif(stored)
    tags[Base.ProcessingSoftware] = marker(0).decode()
    if metadata.xmp:
        tags[Base.XMLPacket] = metadata.xmp
    data = _save(picture, "TIFF", Metadata(profile=metadata.profile), tiffinfo=dict(tags))
    return data.replace(marker(0), marker(len(data)), 1)


def _webp(picture: Picture, metadata: Metadata, marker: _Marker) -> bytes:
    body = _save(picture, "WEBP", metadata, lossless=True, method=0, quality=20)[8:]
    length = len(marker(0)) + len(marker(0)) % 2
    size = 8 + len(body) + 8 + length
    chunk = struct.pack(f"<4sI{length}s", b"MAIA", length, marker(size))
    return struct.pack("<4sI", b"RIFF", size - 8) + body + chunk


def _bmp(picture: Picture, metadata: Metadata, marker: _Marker) -> bytes:
    data = _save(picture, "BMP", metadata)
    size = len(data) + len(marker(0))
    return b"BM" + size.to_bytes(4, "little") + data[6:] + marker(size)


def _save(picture: Picture, kind: str, metadata: Metadata, **options: Any) -> bytes:
    tags = {"exif": metadata.exif, "xmp": metadata.xmp, "icc_profile": metadata.profile}
    file = io.BytesIO()
    Image.fromarray(picture).save(file, kind, **(tags | options))
    return file.getvalue()


_ENCODERS = {
    ".png": _png,
    ".jpg": _jpeg,
    ".jpeg": _jpeg,
    ".tif": _tiff,
    ".tiff": _tiff,
    ".webp": _webp,
    ".bmp": _bmp,
}
