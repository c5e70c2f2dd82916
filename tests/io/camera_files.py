"""Camera files built from their formats' descriptions, for tests that need no real data."""

import io
import struct

import numpy as np
from PIL import Image
from PIL.ExifTags import IFD, Base

PLANCK = {"r1": 14906.216, "b": 1396.5, "f": 1.0, "o": -7261, "r2": 0.010956882}


def scene(width=40, height=30):
    """Counts with a slope and one hot block, alike under no turn or mirror."""
    counts = 14000 + 20 * np.arange(width) + 9 * np.arange(height)[:, None]
    counts[height // 5 : height // 5 * 2, width // 5 : width // 2] += 3000
    return counts.astype(np.uint16)


def encoded(pixels, kind, **options):
    file = io.BytesIO()
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(
        file, kind, **options
    )
    return file.getvalue()


def exif(make="", orientation=1, zoom=1.0, focal_length=0):
    tags = Image.Exif()
    tags.update({Base.Make: make, Base.Model: "Model", Base.Orientation: orientation})
    tags[IFD.Exif] = {Base.DigitalZoomRatio: zoom, Base.FocalLengthIn35mmFilm: focal_length}
    return tags.tobytes()


def jpeg(segments=(), displayed=None, **tags):
    displayed = np.full((30, 40), 90, np.uint8) if displayed is None else displayed
    extra = b"".join(
        bytes([0xFF, marker]) + (len(data) + 2).to_bytes(2) + data for marker, data in segments
    )
    return encoded(displayed, "JPEG", exif=exif(**tags), extra=extra)


def dji(counts, marker=0xE3, **tags):
    raw = counts.astype("<u2").tobytes()
    other = [(0xE3 + 0xE4 - marker, bytes(32768))]
    parts = [(marker, raw[at : at + 65532]) for at in range(0, len(raw), 65532)]
    return jpeg(other + parts, make="DJI", **tags)


def flir(counts, photo=None, directory=">", order="<", png=False, camera=None, **options):
    """`directory` and `order` are the byte orders of the record list and of the records."""
    height, width = counts.shape
    raw = counts.astype(order + "u2")
    body = encoded(raw.view(">u2").astype(np.uint16), "PNG") if png else raw.tobytes()
    records = {
        0x01: struct.pack(order + "3H26x", 2, width, height) + body,
        0x20: _camera_record(order, **(camera or {})),
    }
    if photo is not None:
        records[0x2A] = struct.pack(order + "f2h56x", 2.0, 6, -4)
        stored = photo if isinstance(photo, bytes) else encoded(photo, "JPEG", quality=95)
        records[0x0E] = struct.pack(order + "H30x", 3) + stored
    data = b"FFF\0" + struct.pack(directory + "16x3I32x", 100, 64, len(records))
    offset = 64 + 32 * len(records)
    for kind, record in records.items():
        data += struct.pack(directory + "H10x2I12x", kind, offset, len(record))
        offset += len(record)
    data += b"".join(records.values())
    starts = range(0, len(data), 1500 if len(data) < 300_000 else 65000)
    parts = [
        b"FLIR\0\1" + bytes([number, len(starts) - 1]) + data[at : at + starts.step]
        for number, at in enumerate(starts)
    ]
    return jpeg([(0xE1, part) for part in parts], **options)


def _camera_record(order, emissivity=1.0, distance=0.0, reflected=293.15, window=1.0, r1=None):
    record = bytearray(0x400)
    struct.pack_into(order + "H", record, 0, 2)
    surroundings = (emissivity, distance, reflected, 293.15, 303.15, window, 0, 0.5)
    struct.pack_into(order + "8f", record, 0x20, *surroundings)
    r1 = PLANCK["r1"] if r1 is None else r1
    struct.pack_into(order + "3f", record, 0x58, r1, PLANCK["b"], PLANCK["f"])
    struct.pack_into(order + "5f", record, 0x70, 0.006569, 0.01262, -0.002276, -0.00667, 1.9)
    struct.pack_into(order + "if", record, 0x308, PLANCK["o"], PLANCK["r2"])
    return bytes(record)
