import io

import cv2
import numpy as np
import pytest
from PIL import Image

from maianet import InputError, read_infrared
from maianet.fusion.palettes import PALETTES, opencv_colours, palette_colours
from maianet.io.falsecolour import find_reader
from maianet.io.pictures import read_visible
from tests.io.camera_files import encoded

NOISE = np.random.default_rng(2).integers(0, 256, (6, 8, 3), np.uint8)
PHOTO = cv2.resize(NOISE, (320, 240))
HEAT = PHOTO[..., 0].copy()
COLOURFUL = [name for name in PALETTES if not name.endswith("-hot")]


def compressed(picture):
    return Image.open(io.BytesIO(encoded(picture, "JPEG", quality=85)))


@pytest.mark.parametrize("palette", COLOURFUL)
def test_known_palettes_are_inverted(palette):
    picture = palette_colours(palette)[HEAT]
    assert np.abs(read_infrared(picture).counts - HEAT.astype(int)).max() <= 1
    assert np.abs(read_infrared(compressed(picture)).counts - HEAT.astype(int)).mean() < 2


def test_later_frames_need_no_evidence_of_their_own():
    colours = palette_colours("jet")
    assert (find_reader(colours[HEAT], "clip")(colours[HEAT * 0 + 200]) == 200).all()


def test_grey_saved_as_rgb():
    picture = np.dstack([HEAT] * 3)
    assert (read_infrared(picture).counts == HEAT).all()
    picture[100:110, 100:110] = (255, 0, 0)
    assert (read_infrared(picture).counts[100:110, 100:110] == 255).all()
    celsius = np.where(HEAT > 30, HEAT / 7 - 10, np.nan)
    assert np.array_equal(read_infrared(np.dstack([celsius] * 3)).counts, celsius, equal_nan=True)


@pytest.mark.parametrize(
    "picture",
    [
        PHOTO,
        PHOTO // 8,
        PHOTO / 255.1,
        opencv_colours(cv2.COLORMAP_OCEAN)[HEAT],
        opencv_colours(cv2.COLORMAP_CIVIDIS)[HEAT // 3],
        np.full((9, 9, 3), (255, 0, 0), np.uint8),
    ],
)
def test_other_colour_pictures_are_refused(picture):
    with pytest.raises(InputError, match=r"no known palette.*give it second"):
        read_infrared(picture)


@pytest.mark.parametrize("levels", [HEAT, 255 - HEAT])
def test_a_run_of_hues_has_no_known_hot_end(levels):
    with pytest.raises(InputError, match="which end is hot"):
        read_infrared(opencv_colours(cv2.COLORMAP_RAINBOW)[levels])


def test_real_displayed_pictures_follow_their_raw_data(data):
    for name in ("03_Thermal*", "18_Steam*", "ax8*", "flir_example*"):
        [path] = (data / "camera").glob(name)
        counts = read_infrared(path).counts
        heat = cv2.resize(read_infrared(read_visible(path)).counts, counts.shape[::-1])
        ranks = [values.ravel().argsort().argsort() for values in (heat, counts)]
        assert np.corrcoef(*ranks)[0, 1] > 0.85, name


def test_real_photos_are_refused_even_at_night(data):
    paths = sorted((data / "msrs/train/vi").iterdir())[::25]
    assert paths
    for path in paths:
        with pytest.raises(InputError, match="is in colour"):
            read_infrared(path)
