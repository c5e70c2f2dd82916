import numpy as np
import pytest

from maianet import read_infrared
from maianet.fusion.steady import SteadySpan, SteadyStatistics
from maianet.fusion.thermal import find_span, scale_infrared

SCENE = np.random.default_rng(0).integers(29000, 31000, (48, 64)).astype(np.uint16)


def levels(frames, rate):
    """The mean grey of each frame's lower half."""
    follow = SteadySpan()
    spans = [follow(read_infrared(frame), number / rate) for number, frame in enumerate(frames)]
    return np.array([scale_infrared(*both)[24:].mean() for both in zip(frames, spans, strict=True)])


@pytest.mark.parametrize("rate", [9, 30])
@pytest.mark.parametrize("value", [0.5 * 29000, 33000, 60000])
def test_an_object_coming_and_going_moves_the_background_ten_levels_a_second(rate, value):
    hot = SCENE.copy()
    hot[:20] = value
    assert abs(scale_infrared(hot)[24:].mean() - scale_infrared(SCENE)[24:].mean()) > 50
    grey = levels([SCENE] * 3 + [hot] * rate + [SCENE] * rate, rate)
    assert 0 < np.abs(np.diff(grey)).max() <= 10.5 / rate


def test_a_lasting_change_is_followed():
    follow, warmer = SteadySpan(), read_infrared(SCENE + 500)
    follow(read_infrared(SCENE), 0)
    span = [follow(warmer, number / 5) for number in range(1, 75)][-1]
    assert (span.low, span.high) == pytest.approx((find_span(warmer).low, 31500), abs=15)


@pytest.mark.parametrize("first", [np.full_like(SCENE, 30000), SCENE - 9000])
def test_a_new_scene_is_caught_up_with_in_a_second(first):
    assert levels([first] + [SCENE] * 30, 30)[-1] == pytest.approx(127.5, abs=8)


def test_statistics_follow_by_time_and_not_by_calls():
    steady, one = SteadyStatistics(), np.ones(2, np.float32)
    assert (steady(0, 0 * one) == 0).all()
    steady.time = 1.5
    assert steady(0, one) == pytest.approx([1 - 1 / np.e] * 2)
    assert steady(0, one) == pytest.approx([1 - 1 / np.e] * 2)
    assert (steady(1, one) == 1).all()
