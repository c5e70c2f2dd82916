import numpy as np
import pytest

from maianet import Infrared, InputError
from maianet.fusion.thermal import Span, find_span, join_spans, scale_infrared

RAMP = np.tile(np.linspace(0, 1, 64), (48, 1))


def known(celsius):
    return Infrared(np.zeros(celsius.shape, np.uint16), "a.jpg", celsius.astype("f4"), "FLIR")


@pytest.mark.parametrize(
    ("values", "faults"),
    [
        ((29000 + 2000 * RAMP).astype(np.uint16), (0, 65535)),
        ((29000 + 2000 * RAMP).astype(np.uint16), (3, 60000)),
        ((-15 + 40 * RAMP).astype(np.float32), (np.nan, np.inf)),
        ((-15 + 40 * RAMP).astype(np.float16), (-np.inf, 900)),
        ((-900 + 2000 * RAMP).astype(np.int16), (-32768, 32767)),
        (293.15 + RAMP / 1000, (-1e300, 1e300)),
    ],
)
@pytest.mark.filterwarnings("error")
def test_dead_and_hot_pixels_cost_no_contrast(values, faults):
    values[0, 0], values[0, 1] = faults
    levels = scale_infrared(values)
    assert np.abs(levels - 255 * RAMP)[1:].max() <= 3
    assert levels[0, :2].tolist() == [0, 255]


@pytest.mark.parametrize("fill", [0, -9999, np.nan, -3.4e38])
def test_a_wide_empty_border_costs_none(fill):
    values = 300.5 + 20 * RAMP
    values[:30] = fill
    assert np.abs(scale_infrared(values) - 255 * RAMP)[30:].max() <= 1


def test_a_small_fire_leaves_the_scene_visible():
    values = 10.5 + 20 * RAMP
    values[:3, :3] = 600
    assert np.ptp(scale_infrared(values)[10]) > 200


def test_an_eight_bit_picture_is_kept_in_any_number_type():
    picture = (20 + 90 * RAMP).astype(np.uint8)
    assert scale_infrared(picture) is picture
    for same in (picture * np.uint16(257), picture / 255, picture * 1.0, picture.astype(int)):
        assert (scale_infrared(same) == picture).all()
        assert (scale_infrared(same, find_span(same)) == picture).all()
    assert np.ptp(scale_infrared(np.rint(18 + 19 * RAMP))) == 255


@pytest.mark.parametrize("shape", [(1, 1), (4, 1), (48, 64)])
def test_a_flat_picture_is_grey(shape):
    levels = scale_infrared(np.full(shape, 30001, np.uint16))
    assert levels.shape == shape and set(levels.flat) <= {127, 128}


def test_no_values_at_all():
    with pytest.raises(InputError, match="only NaN"):
        scale_infrared(np.full((3, 3), np.nan))


def test_known_temperatures_stretch_neither_noise_nor_the_sky():
    assert np.ptp(scale_infrared(known(20 + 0.1 * RAMP))) <= 14
    assert find_span(known(np.where(RAMP < 0.3, -60, 20 * RAMP))).low == -20


def test_a_given_range():
    levels = scale_infrared(known(np.array([[0, 10, 15, 30, 99.0]])), Span(10, 30, celsius=True))
    assert levels.tolist() == [[0, 0, 64, 255, 255]]
    with pytest.raises(InputError, match="--range-counts"):
        scale_infrared(RAMP, Span(10, 30, celsius=True))
    with pytest.raises(InputError, match="empty"):
        Span(30, 30)


def test_a_joined_span_gives_one_temperature_one_level():
    cool, warm = known(63 * RAMP), known(20 + 63 * RAMP)
    span = join_spans(map(find_span, (cool, warm)))
    assert (span.low, span.high, span.celsius) == (0, 83, True)
    assert (scale_infrared(cool, span)[:, 20:] == scale_infrared(warm, span)[:, :44]).all()
