import json

import cv2
import numpy as np
import pytest
from PIL import Image

from maianet import InputError, read_infrared
from tests.io.camera_files import PLANCK, dji, encoded, flir, jpeg, scene

PHOTO = cv2.resize(np.random.default_rng(0).integers(0, 256, (9, 12, 3), np.uint8), (160, 120))


@pytest.fixture
def read(tmp_path):
    def read(data):
        (tmp_path / "shot.png").write_bytes(data)  # The suffix must not matter.
        return read_infrared(tmp_path / "shot.png")

    return read


def signal(celsius):
    return PLANCK["r1"] / PLANCK["r2"] / (np.exp(PLANCK["b"] / (celsius + 273.15)) - 1) + 7261


def test_real_files_give_the_expected_values(data):
    for name, expected in json.loads((data / "camera/expected.json").read_text()).items():
        frame = read_infrared(data / "camera" / name)
        counts = frame.counts
        assert counts.shape == (expected["raw_height"], expected["raw_width"]), name
        assert (counts.min(), counts.max()) == (expected["raw_min"], expected["raw_max"]), name
        assert counts.mean() == pytest.approx(expected["raw_mean"], abs=1e-3), name
        assert (frame.celsius is not None) == (expected["kind"] == "flir"), name
        if expected["flyr"]["reads"]:
            ends = [expected["flyr"]["celsius_min"], expected["flyr"]["celsius_max"]]
            assert [frame.celsius.min(), frame.celsius.max()] == pytest.approx(ends, abs=1e-3)
        if size := expected.get("photo_size"):
            assert frame.photo.shape == (size[1], size[0], 3)
            matrix = np.array(expected["tag_matrix_thermal_to_photo"])
            assert frame.placement[:2] == pytest.approx(matrix, abs=1e-3), name
        else:
            assert frame.photo is None and frame.placement is None
        assert frame.turns == (expected["model"] == "FLIR C2"), name


@pytest.mark.parametrize("directory", "<>")
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("png", [False, True])
def test_flir_in_every_byte_order(read, directory, order, png):
    frame = read(flir(scene(), PHOTO, directory, order, png))
    assert frame.counts.dtype == np.uint16 and (frame.counts == scene()).all()
    assert signal(frame.celsius.astype(float)) == pytest.approx(scene(), abs=0.1)
    # 40 raw pixels span half of 160, and their centre is 6 right of and 4 above the photo's.
    assert frame.placement @ [19.5, 14.5, 1] == pytest.approx([85.5, 55.5, 1])
    assert frame.placement[0, 0] == 2


def test_celsius_allows_for_reflection_and_a_window(read):
    leaving = 0.6 * signal(80) + 0.4 * signal(-10)
    counts = np.full((4, 4), round(0.7 * leaving + 0.3 * signal(30)), np.uint16)
    camera = {"emissivity": 0.6, "reflected": 263.15, "window": 0.7}
    assert read(flir(counts, camera=camera)).celsius == pytest.approx(80, abs=0.02)


def test_celsius_is_absent_where_it_is_not_known(read):
    assert read(flir(scene(), camera={"r1": 0})).celsius is None
    assert read_infrared(np.linspace(-5, 30, 12).reshape(3, 4)).celsius is None
    counts = scene()
    counts[0, 0] = 0
    assert np.isnan(read(flir(counts)).celsius).sum() == 1


@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_moves_raw_photo_and_placement_alike(read, orientation):
    counts, photo = scene(), np.zeros((120, 160, 3), np.uint8)
    counts[5, 30] = 30000
    photo[36:38, 106:108] = 255  # Where the tags put that raw pixel.
    frame = read(flir(counts, photo, orientation=orientation))
    assert frame.counts.shape == ((40, 30) if orientation > 4 else (30, 40))
    row, column = np.argwhere(frame.counts == 30000)[0]
    spot = np.argwhere(frame.photo[..., 1] > 128).mean(0)[::-1]
    assert (frame.placement @ [column, row, 1])[:2] == pytest.approx(spot)
    assert frame.turns == 0


@pytest.mark.parametrize("turns", [0, 1, 3])
def test_a_turned_display_tells_how_the_camera_was_held(read, turns):
    displayed = np.rot90(255 - (scene() - 14000) // 20, turns).astype(np.uint8)
    assert read(flir(scene(), PHOTO, displayed=displayed)).turns == turns


def test_zoom_counts_only_above_one(read):
    assert read(flir(scene(), PHOTO, zoom=1.5)).placement[0, 0] == 3
    assert read(flir(scene(), PHOTO, zoom=0.2)).placement[0, 0] == 2


def test_a_png_photo_holds_ycbcr(read):
    stored = encoded(np.asarray(Image.fromarray(PHOTO).convert("YCbCr")), "PNG")
    assert np.abs(read(flir(scene(), stored)).photo - PHOTO.astype(int)).max() <= 3


def test_damage_matters_only_in_the_part_that_is_used(read):
    data = flir(scene(), PHOTO)
    frame = read(data[: len(data) - 3000])
    assert (frame.counts == scene()).all()
    with pytest.raises(InputError, match=r"shot\.png: the photo inside it is cut off"):
        _ = frame.photo
    with pytest.raises(InputError, match=r"shot\.png: the raw thermal data is cut off"):
        read(data[:2000])


def test_stray_bytes_between_segments_hide_nothing(read):
    data = flir(scene())
    start = data.index(b"FLIR\0\1\0") - 4
    assert (read(data[:start] + b"\0\0\xff" + data[start:]).counts == scene()).all()


def test_a_lost_flir_segment_is_not_closed_up(read):
    data = flir(scene(), PHOTO)
    start = data.index(b"FLIR\0\1\1") - 4
    with pytest.raises(InputError, match="cut off or corrupt"):
        read(data[:start] + data[start + 1512 :])


@pytest.mark.parametrize(("marker", "size"), [(0xE3, 640), (0xE4, 640), (0xE3, 1280)])
def test_dji(read, marker, size):
    counts = scene(size, size * 4 // 5)
    data = dji(counts, marker)
    frame = read(data[:-20])  # Some cameras leave the displayed picture unfinished.
    assert (frame.counts == counts).all()
    assert (frame.celsius, frame.photo, frame.unit) == (None, None, "Model counts")
    for length in (50_000, 400_000):
        with pytest.raises(InputError, match="cut off or corrupt"):
            read(data[:length])


def test_a_plain_jpeg_is_no_camera_file(read):
    frame = read(jpeg([(0xE3, bytes(1000))], make="DJI"))
    assert frame.camera is None and (frame.counts == 90).all()
