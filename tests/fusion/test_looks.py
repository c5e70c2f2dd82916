import numpy as np
import pytest

from maianet import InputError
from maianet.fusion.colourbar import _ticks, draw_colour_bar
from maianet.fusion.looks import apply_style, check_look
from maianet.fusion.palettes import PALETTES, palette_colours
from maianet.fusion.thermal import Span, find_span

SPAN = Span(0, 255)
RAMP = np.tile(np.arange(256, dtype=np.uint8), (8, 1))
NOISE = np.random.default_rng(4).integers(0, 256, (160, 200, 3), np.uint8)


@pytest.mark.parametrize("palette", PALETTES)
def test_edges_shows_the_palette_whatever_the_visible_brightness(palette):
    colours = palette_colours(palette)
    assert colours.shape == (256, 3) and len(np.unique(colours, axis=0)) > 240
    for brightness in (0, 200):
        flat = np.full_like(RAMP, brightness)
        assert (apply_style(flat, RAMP, flat, "edges", palette, SPAN) == colours).all()


@pytest.mark.parametrize(("ground", "line"), [(200, 100), (30, 8)])
def test_edges_draws_a_line_of_a_bright_or_dim_photo(ground, line):
    visible, infrared = np.full((40, 40), ground, np.uint8), np.full((40, 40), 150, np.uint8)
    visible[:, 20] = line
    picture = apply_style(visible, infrared, visible, "edges", "white-hot", SPAN)
    assert picture[9, 20, 0] < 110 and (picture[:, :12] == 150).all()


def test_heat_tints_only_what_is_warm_or_cold():
    infrared = np.full(NOISE.shape[:2], 110, np.uint8)
    infrared[:20], infrared[-20:] = 240, 0
    picture = apply_style(NOISE, infrared, NOISE, "heat", None, find_span(infrared))
    assert (picture[20:-20] == NOISE[20:-20]).all()
    warm, cold = picture[:20].mean((0, 1)), picture[-20:].mean((0, 1))
    assert warm[0] > warm[2] + 100 and cold[2] > cold[0] + 100


@pytest.mark.parametrize("style", ["heat", "edges"])
def test_a_window_gives_what_the_whole_picture_does(style):
    def styled(part):
        return apply_style(part, part[..., 0].copy(), part, style, None, SPAN, thermal_pixel=50)

    assert (styled(NOISE[:, :100].copy())[:, :68] == styled(NOISE)[:, :68]).all()


@pytest.mark.parametrize("style", ["heat", "edges"])
@pytest.mark.parametrize("shape", [(1, 1), (4, 1), (1, 3), (1, 1, 3), (3, 1, 3)])
def test_the_smallest_pictures(style, shape):
    def styled(shape):
        visible = np.full(shape, 70, np.uint8)
        return apply_style(visible, np.full(shape[:2], 220, np.uint8), visible, style, None, SPAN)

    assert styled(shape).shape == (*shape[:2], 3) and (styled(shape) == styled((9, 9))[0, 0]).all()


def test_the_colour_bar_runs_from_hot_down_to_cold_at_the_right_edge():
    picture = np.full((480, 640, 3), 200, np.uint8)
    draw_colour_bar(picture, "edges", "jet", Span(-5, 40, celsius=True))
    assert (picture[:, :550] == 200).all()
    bar = picture[:, np.ptp(picture, axis=2).sum(0).argmax()]
    bar = bar[np.ptp(bar, axis=1) > 0]
    assert (bar[[0, -1]] == palette_colours("jet")[[255, 0]]).all()
    with pytest.raises(InputError, match="no room"):
        draw_colour_bar(picture[:20], "edges", None, SPAN)


def test_the_colour_bar_labels():
    assert list(_ticks(Span(-4.2, 31.7), 6).values()) == ["-4", "0", "10", "20", "32"]
    assert list(_ticks(Span(20, 22), 4).values()) == ["20.00", "20.50", "21.00", "21.50", "22.00"]


def test_options_that_would_do_nothing_are_refused():
    with pytest.raises(InputError, match="--style"):
        check_look("natural", "iron", False)
    with pytest.raises(InputError, match="Choose from iron"):
        check_look("edges", "rust", False)
