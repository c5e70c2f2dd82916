"""FLIR's radiometric JPEG: raw counts, Celsius, the embedded photo and where the two meet.

The layout is that of ExifTool's tag documentation. A damaged record raises whatever the decoder
does; callers wrap these functions in `decoding.reading`.
"""

import io
import struct
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from maianet.arrays import Floats, Picture
from maianet.io.decoding import open_image
from maianet.io.segments import find

_RAW, _PHOTO, _CAMERA, _OVERLAY = 0x01, 0x0E, 0x20, 0x2A
_PICTURE_HEADER = 32
_ZERO_CELSIUS = 273.15


@dataclass(frozen=True)
class FlirFile:
    """The records of one file, by type."""

    name: str
    records: dict[int, bytes]

    @classmethod
    def parse(cls, name: str, app1: list[bytes]) -> FlirFile | None:
        """Join the APP1 segments and split them into records. None if there are none."""
        parts = find(app1, b"FLIR\0")
        if not parts:
            return None
        # Each part has its number and the last one's. Nothing after a lost part can be placed.
        data = b"".join(part[3:] for part in _in_order(parts))
        if not data.startswith((b"FFF\0", b"AFF\0")):
            raise ValueError("no FFF header")
        order = ">" if data[20:22] == b"\0\0" else "<"  # The version there is about 100.
        start, count = struct.unpack_from(order + "2I", data, 24)
        view, records = memoryview(data), {}
        for entry in range(start, start + 32 * count, 32):
            kind, offset, length = struct.unpack_from(order + "H10x2I", data, entry)
            if kind in (_RAW, _PHOTO, _CAMERA, _OVERLAY) and kind not in records:
                whole = offset + length <= len(data)
                records[kind] = bytes(view[offset : offset + length]) if whole else b""
        return cls(name, records)

    @property
    def has_photo(self) -> bool:
        return _PHOTO in self.records

    def counts(self) -> NDArray[np.uint16]:
        """The sensor's values."""
        record = self.records[_RAW]
        order = _byte_order(record)
        width, height = struct.unpack_from(order + "2H", record, 2)
        body = record[_PICTURE_HEADER:]
        if body.startswith(b"\x89PNG"):
            image = open_image(io.BytesIO(body), self.name)
            if image.size != (width, height) or not image.mode.startswith("I"):
                raise ValueError("the PNG is not the raw picture that its header describes")
            # The camera hands its own bytes to the PNG encoder as if they were big-endian.
            body = np.asarray(image).astype(">u2").tobytes()
        if not width * height or len(body) // 2 // height != width:
            raise ValueError("the raw data is not of the size that its header gives")
        values = np.frombuffer(body, order + "u2", width * height)
        return values.reshape(height, width).astype(np.uint16)

    def celsius(self, counts: NDArray[np.uint16]) -> Floats | None:
        """The object's temperature, with reflection, air and a window allowed for.

        None for a camera without calibration. NaN where a count is below anything possible.
        """
        if _CAMERA not in self.records:
            return None
        record = self.records[_CAMERA]
        order = _byte_order(record)

        def floats(offset: int, count: int) -> NDArray[np.float64]:
            return np.array(struct.unpack_from(f"{order}{count}f", record, offset))

        emissivity, distance, reflected, air, window, clarity, _, humidity = floats(0x20, 8)
        r1, b, f = floats(0x58, 3)
        alpha1, alpha2, beta1, beta2, mix = floats(0x70, 5)
        offset, r2 = struct.unpack_from(order + "if", record, 0x308)
        if not (r1 > 0 and r2 > 0 and b > 0 and 0 < emissivity <= 1 and 0 < clarity <= 1):
            return None

        def radiance(kelvin: float) -> float:
            return float(r1 / (r2 * (np.exp(b / kelvin) - f)))

        with np.errstate(all="ignore"):
            humidity = humidity / 100 if humidity > 2 else humidity
            powers = (6.8455e-7, -2.7816e-4, 6.939e-2, 1.5587)
            water = np.sqrt(humidity * np.exp(np.polyval(powers, air - _ZERO_CELSIUS)))
            # The window is taken to stand half way, with the same air on both sides.
            path = np.sqrt(distance / 2)
            half = mix * np.exp(-path * (alpha1 + beta1 * water))
            half += (1 - mix) * np.exp(-path * (alpha2 + beta2 * water))
            through = half * clarity * half
            stray = (1 - half) * (1 + half * clarity) * radiance(air)
            stray += half * (1 - clarity) * radiance(window)
            stray += through * (1 - emissivity) * radiance(reflected)
            lowest = int(counts.min())
            own = (np.arange(lowest, int(counts.max()) + 1.0) + offset - stray) / through
            kelvin = b / np.log(r1 * emissivity / (r2 * own) + f)
            table = np.where((own > 0) & (kelvin > 0) & (kelvin < 1e4), kelvin, np.nan)
        if np.isnan(table).all():
            return None
        return np.asarray(table - _ZERO_CELSIUS, np.float32)[counts - lowest]

    def photo(self) -> Picture:
        """The visible picture taken with the thermal one."""
        image = self._open_photo()
        if image.format == "PNG" and image.mode == "RGB":
            image = Image.merge("YCbCr", image.split())
        return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))

    def placement(self, raw_size: tuple[int, int], zoom: float) -> NDArray[np.float64] | None:
        """The 3×3 map from raw to photo pixels that the camera's tags give."""
        if _OVERLAY not in self.records:
            return None
        photo_size = self._open_photo().size
        # This record has no sign of its byte order, but only one gives a possible ratio.
        for order in "<>":
            ratio, *shift = struct.unpack_from(order + "f2h", self.records[_OVERLAY])
            if 0.2 < ratio < 50 and (np.abs(shift) < photo_size).all():
                scale = photo_size[0] * max(zoom, 1) / ratio / raw_size[0]
                x, y = (np.add(photo_size, -1) - scale * np.add(raw_size, -1)) / 2 + shift
                return np.array([[scale, 0, x], [0, scale, y], [0, 0, 1]])
        return None

    def _open_photo(self) -> Image.Image:
        body = self.records[_PHOTO][_PICTURE_HEADER:]
        if not body.startswith((b"\x89PNG", b"\xff\xd8\xff")):
            raise ValueError("the photo is neither JPEG nor PNG")
        return open_image(io.BytesIO(body), self.name)


def _in_order(parts: list[bytes]) -> list[bytes]:
    lost = (number for number, part in enumerate(parts) if part[1] != number % 256)
    return parts[: next(lost, None)]


def _byte_order(record: bytes) -> str:
    """A record opens with a small 16-bit number, in the record's own byte order."""
    return ">" if record[0] == 0 else "<"
