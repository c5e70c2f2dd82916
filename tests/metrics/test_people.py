import math

import numpy as np
import pytest
from PIL import Image

import maianet
from maianet.metrics.people import contrast, hazed, read_mask

LABELS = np.zeros((80, 90), np.uint8)
LABELS[20:60, 30:60] = 2
LABELS[:4] = 1
PERSON = LABELS == 2


def test_contrast_is_against_a_ring_seven_pixels_wide():
    picture = np.full(LABELS.shape, 255, np.uint8)
    picture[13:67, 23:67] = 30
    picture[PERSON] = 130
    assert contrast(picture, PERSON) == 100
    picture[13] = 0
    assert contrast(picture, PERSON) > 100


def test_the_score_is_the_share_of_the_infrareds_contrast():
    infrared, fused = np.uint8(20 + 200 * PERSON), np.uint8(100 + 50 * PERSON)
    assert maianet.evaluate(infrared, fused, fused, "SD", mask=LABELS)["People"] == 0.25
    too_few = maianet.evaluate(infrared, fused, fused, "SD", mask=LABELS, person=1)
    assert math.isnan(too_few["People"])


def test_masks_are_read_however_they_were_saved(tmp_path):
    palette = Image.fromarray(LABELS)
    palette.putpalette([0, 0, 0, 64, 0, 128, 64, 64, 0])
    forms = [LABELS, PERSON, np.uint8(255 * PERSON), np.dstack([LABELS] * 3), np.uint16(LABELS)]
    for image in [palette, *map(Image.fromarray, forms)]:
        image.save(tmp_path / "mask.png")
        assert (read_mask(tmp_path / "mask.png", LABELS.shape) == PERSON).all(), image.mode
    for bad in (palette.convert("RGB"), LABELS[1:]):
        with pytest.raises(maianet.InputError, match="one channel of labels, 90×80"):
            read_mask(bad, LABELS.shape)


def test_haze_is_a_fifth_of_the_contrast_on_a_bright_veil():
    assert hazed(np.uint8([[0, 100, 255]])).tolist() == [[160, 180, 211]]
