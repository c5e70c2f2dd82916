"""Damaged files give a result or one line, and print nothing. MAIANET_FUZZ sets the rounds."""

import os

import cv2
import numpy as np
import pytest

from maianet import InputError, read_infrared
from maianet.fusion.thermal import scale_infrared
from maianet.io.metadata import read_metadata
from maianet.io.pictures import write_picture
from tests.io.camera_files import dji, encoded, exif, flir, scene

ROUNDS = int(os.environ.get("MAIANET_FUZZ", "100"))
GREY = (scene() // 20).astype(np.uint8)
RGB = np.dstack([GREY] * 3)
TAGS = {"exif": exif("Make", 6, 2.0, 24)}
SEEDS = {
    "flir": lambda: flir(scene(8, 6), RGB),
    "flir png": lambda: flir(scene(8, 6), encoded(RGB, "PNG"), "<", ">", png=True, orientation=6),
    "dji": lambda: dji(scene(640, 512)),
    "jpeg": lambda: encoded(RGB, "JPEG", xmp=b'<x tiff:Orientation="6"/>', **TAGS),
    "png": lambda: encoded(RGB, "PNG", **TAGS),
    "deep png": lambda: cv2.imencode(".png", np.dstack([scene()] * 3))[1].tobytes(),
    "tiff": lambda: encoded(scene(8, 6), "TIFF", **TAGS),
    "lzw tiff": lambda: encoded(scene(8, 6), "TIFF", compression="tiff_lzw"),
    "webp": lambda: encoded(RGB, "WEBP", lossless=True, **TAGS),
    "bmp": lambda: encoded(GREY, "BMP"),
}


def damaged(data, random):
    data = bytearray(data)
    for _ in range(random.integers(1, 5)):
        # Half of the damage goes to the first bytes, where the sizes and offsets are.
        at = random.integers(min(len(data), random.choice([450, len(data)])) or 1)
        match random.integers(8):
            case 0:
                del data[at:]
            case 1:
                del data[at : at + random.integers(1, 40)]
            case 2 | 3:
                data[at : at + 4] = [b"\0" * 4, b"\xff" * 4, b"\x7f\xff\xff\x7f"][at % 3]
            case _:
                data[at : at + 1] = random.bytes(1)
    return data


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:::PIL.TiffImagePlugin")
@pytest.mark.parametrize("kind", SEEDS)
def test_damaged_files(kind, tmp_path, capfd):
    random, seed, path = np.random.default_rng(0), SEEDS[kind](), tmp_path / "damaged"
    refused = 0
    for attempt in range(ROUNDS):
        path.write_bytes(damaged(seed, random))
        try:
            frame = read_infrared(path)
            picture = scale_infrared(frame)
            assert picture.shape == frame.counts.shape and picture.dtype == np.uint8
            assert frame.placement is None or np.isfinite(frame.placement).all()
            output = tmp_path / f"out.{('png', 'jpg', 'tif', 'webp')[attempt % 4]}"
            write_picture(output, GREY, read_metadata(path))
        except InputError as error:
            assert str(error).startswith(f"{path}: ") and "\n" not in str(error)
            refused += 1
    assert refused
    assert capfd.readouterr() == ("", "")
