import io
import struct
import subprocess
import sys
import zlib

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from maianet import InputError, OutputError, read_infrared
from maianet.io.pictures import read_pixels, read_visible, write_picture
from tests.io.camera_files import encoded, exif, scene

RGB = cv2.resize(np.random.default_rng(1).integers(0, 256, (3, 4, 3), np.uint8), (40, 30))
GREY = RGB[..., 0].copy()
OPAQUE = np.full_like(GREY, 255)


@pytest.fixture
def saved(tmp_path):
    def save(data):
        path = tmp_path / "熱 [é].dat"
        path.write_bytes(data)
        return path

    return save


def tiff(pixels, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, pixels, **options)
    return file.getvalue()


def opencv(suffix, pixels):
    return cv2.imencode(suffix, pixels)[1].tobytes()


@pytest.mark.parametrize(
    ("kind", "mode"),
    [("PNG", mode) for mode in ("1", "L", "LA", "P", "RGB", "RGBA")]
    + [("TIFF", mode) for mode in ("1", "L", "LA", "P", "RGB", "RGBA", "CMYK")]
    + [("LZW", mode) for mode in ("L", "LA", "P", "RGB", "RGBA", "CMYK")]
    + [("JPEG", "L"), ("JPEG", "RGB"), ("JPEG", "CMYK"), ("WEBP", "RGB"), ("WEBP", "RGBA")]
    + [("BMP", "L"), ("BMP", "P"), ("BMP", "RGB")],
)
def test_every_format_and_mode(saved, kind, mode):
    image = Image.fromarray(RGB).convert(mode)
    expected = np.asarray(image.convert("L" if mode in ("1", "L", "LA") else "RGB"))
    options = {"JPEG": {"quality": 100, "subsampling": 0}, "WEBP": {"lossless": True}}
    options["LZW"] = {"compression": "tiff_lzw"}
    path = saved(encoded(image, kind.replace("LZW", "TIFF"), **options.get(kind, {})))
    for source in (path, str(path), image):
        picture = read_visible(source)
        assert picture.shape == expected.shape and picture.flags.c_contiguous
        assert np.abs(picture - expected.astype(int)).max() <= (4 if kind == "JPEG" else 0)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "TIFF", "LZW"])
def test_orientation_is_applied_once(saved, kind, orientation):
    options = {"exif": exif(orientation=orientation), "lossless": True}
    if kind == "LZW":
        kind, options = "TIFF", {"compression": "tiff_lzw", "tiffinfo": {274: orientation}}
    path = saved(encoded(RGB, kind, **options))
    with Image.open(path) as image:
        expected = np.asarray(ImageOps.exif_transpose(image))
    assert expected.shape[0] == (40 if orientation > 4 else 30)
    with Image.open(path) as image:
        assert (read_visible(image) == expected).all()
    assert (read_visible(path) == expected).all()


@pytest.mark.parametrize(
    "save",
    [
        lambda counts: opencv(".png", counts),
        lambda counts: opencv(".png", np.dstack([counts] * 3)),
        lambda counts: opencv(".png", np.dstack([counts] * 3 + [counts * 0 + 65535])),
        lambda counts: opencv(".tif", np.dstack([counts] * 3)),
        lambda counts: encoded(counts.astype(np.float32), "TIFF", compression="tiff_lzw"),
        lambda counts: tiff(counts, byteorder=">"),
        lambda counts: tiff(counts, bigtiff=True, compression="zlib", predictor=True),
        lambda counts: tiff(counts.astype(np.int32), tile=(16, 16)),
        lambda counts: tiff(counts.astype(np.float64)),
        lambda counts: tiff(np.stack([counts] * 3), photometric="rgb", planarconfig="separate"),
    ],
)
def test_deep_infrared_keeps_every_bit(saved, save):
    assert np.array_equal(read_infrared(saved(save(scene()))).counts, scene())


def test_a_tiff_whose_zero_is_white(saved):
    assert (read_visible(saved(tiff(255 - GREY, photometric="miniswhite"))) == GREY).all()


@pytest.mark.parametrize("picture", [GREY, RGB, RGB[:1, :1], GREY[:4, :1]])
def test_one_picture_in_any_number_type(picture):
    wide = picture.astype(np.uint16)
    for same in (wide * 257, wide << 8, picture / 255, picture / np.float32(255), wide * 1.0):
        assert np.array_equal(read_visible(same), picture)
    assert np.array_equal(read_visible(picture.astype(int)), picture)


def test_deep_visible_keeps_its_brightness():
    for white in (1.0, 1023, 4095, 65535):
        deep = ((RGB + 0.3).clip(0, 255) / 255 * white).astype(float if white == 1 else np.uint16)
        assert np.abs(read_visible(deep) - RGB.astype(int)).max() <= 1
    assert read_visible(np.array([[-0.01, np.nan, 0.5001, 1.02]])).tolist() == [[0, 0, 128, 255]]
    with pytest.raises(InputError, match="values from -1 to 1"):
        read_visible(np.array([[-1.0, 1.0]]))


def test_what_was_erased_stays_hidden():
    alpha = OPAQUE.copy()
    alpha[:5], alpha[5:10] = 0, 100
    picture = read_visible(np.dstack([RGB, alpha]))
    assert not picture[:5].any() and (picture[5:] == RGB[5:]).all()
    assert (read_visible(np.dstack([RGB, 0 * alpha])) == RGB).all()


def test_a_ready_array_is_not_copied():
    assert read_visible(RGB) is RGB and read_infrared(GREY).counts is GREY


@pytest.mark.parametrize("source", [np.zeros((3, 30, 40)), np.zeros((0, 4)), None, [["a"]]])
def test_what_is_no_picture(source):
    with pytest.raises(InputError, match=r"^the visible picture: "):
        read_visible(source)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF", "BMP", "WEBP"])
def test_a_cut_off_file(saved, kind):
    data = encoded(cv2.resize(RGB, (200, 150)), kind)
    for length in (20, len(data) // 2, len(data) - 40):
        with pytest.raises(InputError, match=r"\[é\]\.dat: the picture is cut off"):
            read_pixels(saved(data[:length]))


def test_a_png_with_one_wrong_byte(saved):
    data = bytearray(encoded(RGB, "PNG", compress_level=0))
    data[500] ^= 1
    with pytest.raises(InputError, match="corrupt"):
        read_pixels(saved(data))


def test_other_files_name_their_fault(saved, tmp_path):
    for data, cause in ((b"", "is empty"), (b"<html>", "is not a PNG")):
        with pytest.raises(InputError, match=cause):
            read_infrared(saved(data))
    for path in (tmp_path, tmp_path / "absent.png"):
        with pytest.raises(InputError, match="cannot be read"):
            read_infrared(path)
    with pytest.raises(InputError, match="has 5 bands"):
        read_pixels(saved(tiff(np.zeros((8, 8, 5), "u2"), planarconfig="contig")))


def test_the_size_limit_is_read_from_the_header(saved):
    def claiming(side):
        data = bytearray(encoded(GREY, "PNG"))
        data[16:24] = struct.pack(">2I", side, side)
        data[29:33] = zlib.crc32(data[12:29]).to_bytes(4)
        return saved(data)

    with pytest.raises(InputError, match="over the limit of 170 megapixels"):
        read_visible(claiming(14000))
    with pytest.raises(InputError, match="cut off"):
        read_visible(claiming(10000))


def test_a_hundred_megapixels_draw_no_warning(saved):
    data = bytearray(encoded(GREY, "JPEG"))
    struct.pack_into(">2H", data, data.index(b"\xff\xc0") + 5, 10000, 10000)
    script = (
        "import sys; from maianet.io.decoding import open_image;"
        "print(open_image(open(sys.argv[1], 'rb'), 'photo').size)"
    )
    run = subprocess.run(
        [sys.executable, "-c", script, saved(data)], capture_output=True, text=True
    )
    assert (run.stdout, run.stderr) == ("(10000, 10000)\n", "")


@pytest.mark.parametrize("suffix", [".png", ".PNG", ".tif", ".bmp", ".webp", ".jpg"])
@pytest.mark.parametrize("picture", [RGB, GREY, RGB[:1, :1], RGB[::-1, ::2]])
def test_other_libraries_read_what_is_written(tmp_path, suffix, picture, capfd):
    path = tmp_path / "new" / f"é{suffix}"
    write_picture(path, picture)
    colour = picture if picture.ndim == 3 else np.dstack([picture] * 3)
    by_opencv = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR)[..., ::-1]
    with Image.open(path) as image:
        for back in (by_opencv, np.asarray(image.convert("RGB"))):
            assert np.abs(back - colour.astype(int)).max() <= (12 if suffix == ".jpg" else 0)
    assert not capfd.readouterr().err


def test_what_cannot_be_written(tmp_path):
    with pytest.raises(OutputError, match="must end in"):
        write_picture(tmp_path / "a.gif", RGB)
    for name in ("a.jpg", "a.webp"):
        with pytest.raises(OutputError, match="Write a PNG"):
            write_picture(tmp_path / name, np.zeros((1, 70000), np.uint8))
    assert not list(tmp_path.iterdir())
