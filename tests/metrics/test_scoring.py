import json
import math

import cv2
import numpy as np
import pytest
from PIL import Image

import maianet
from maianet.fusion.thermal import scale_infrared
from maianet.metrics import levels
from maianet.metrics.catalogue import METRICS, PAPER, PUBLISHED
from maianet.metrics.features import window_scores
from maianet.metrics.scoring import grey
from tests.metrics import oracle


def scene(shape, seed=0):
    """Three related pictures with edges, noise, a black patch and a patch where two agree."""
    random = np.random.default_rng(seed)
    coarse = random.uniform(20, 235, (2, shape[0] // 9 + 2, shape[1] // 9 + 2))
    a, b = (cv2.resize(x, shape[::-1], interpolation=cv2.INTER_NEAREST) for x in coarse)
    a, b = a + random.normal(0, 3, shape), b + random.normal(0, 8, shape)
    pictures = np.clip([a, b, 0.7 * a + 0.5 * b - 20], 0, 255).astype(np.uint8)
    pictures[:, : shape[0] // 4, : shape[1] // 4] = 0
    pictures[2, shape[0] // 2 + 1 :, shape[1] // 2 :] = pictures[
        1, shape[0] // 2 + 1 :, shape[1] // 2 :
    ]
    return pictures


def test_every_metric_equals_the_reference_values(reference):
    cases = json.loads((reference / "metrics/reference.json").read_text())
    assert len(cases) == 12
    for case, wanted in cases.items():
        files = (reference / "metrics/cases" / case / f"{n}.png" for n in ("ir", "vi", "fused"))
        got = maianet.evaluate(*files, "all")
        wanted = {name: math.nan if value is None else value for name, value in wanted.items()}
        assert list(got) == list(wanted)
        assert got == pytest.approx(wanted, rel=1e-6, abs=1e-12, nan_ok=True), case


# Around each metric's smallest size, and around the edges of blocks, tiles and runs.
SHAPES = [(2, 2), (3, 3), (2, 31), (11, 11), (12, 27), (41, 43), (44, 44), (74, 106), (75, 107)]


@pytest.mark.parametrize("shape", [*SHAPES, (151, 222), (128, 128), (300, 45)], ids=str)
def test_every_metric_equals_its_plain_definition(shape):
    pictures = scene(shape)
    got = maianet.evaluate(*pictures, "all")
    defined = [name for name in PUBLISHED if min(shape) >= METRICS[name].smallest]
    wanted = dict.fromkeys(PUBLISHED, math.nan) | oracle.evaluate(*pictures, defined)
    assert got == pytest.approx(wanted, rel=1e-6, abs=1e-12, nan_ok=True)
    assert all(type(value) is float for value in got.values())


def test_a_score_depends_neither_on_the_other_metrics_nor_on_the_order_of_the_sources():
    a, b, f = scene((60, 70))
    together = maianet.evaluate(a, b, f, "all")
    assert together == {name: maianet.evaluate(a, b, f, [name])[name] for name in PUBLISHED}
    assert maianet.evaluate(b, a, f, "all") == pytest.approx(together, rel=1e-6)


def test_identical_pictures_score_the_known_maxima():
    picture = scene((60, 70))[1]
    got = maianet.evaluate(picture, picture, picture, "all")
    wanted = {"Qabf": 0.97533, "FMI_pixel": 1, "Q_E": 1, "SSIM": 2, "VIF": 2, "CC": 1, "Nabf": 0}
    assert {name: got[name] for name in wanted} == pytest.approx(wanted, abs=1e-5)
    assert (got["PSNR"], got["Qcv"]) == (math.inf, 0)
    assert math.isnan(got["SCD"])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("level", "undefined"),
    [(0, {"Qabf", "VIF", "SCD", "CC", "Qcb", "Qcv"}), (255, {"VIF", "SCD", "CC", "Qcb", "Qcv"})],
)
def test_what_flat_pictures_leave_undefined_is_nan(level, undefined):
    got = maianet.evaluate(*np.full((3, 50, 50), level, np.uint8), "all")
    assert {name for name, value in got.items() if math.isnan(value)} == undefined
    assert (got["Q_E"], got["Q_E_piella"]) == pytest.approx((1, 1))
    assert str(got["EN"]) == str(got["SD"]) == "0.0"


def test_one_pixel_has_only_the_scores_of_levels():
    got = maianet.evaluate(*np.uint8([[[0]], [[10]], [[20]]]), "EI,SD,PSNR")
    wanted = {"EI": math.nan, "SD": 0, "PSNR": 10 * math.log10(255**2 / 250)}
    assert got == pytest.approx(wanted, nan_ok=True)


def test_fmi_windows_match_the_published_check_values():
    def codes(*windows):
        return np.array([int(window[::-1], 2) for window in windows])

    with np.errstate(all="ignore"):
        got = window_scores(
            codes(*["000111000"] * 4), codes("000110001", "111000000", "010010010", "000000000")
        )
    assert got == pytest.approx([0.23561359, 0.21030992, 0, 0], abs=1e-8)


@pytest.mark.parametrize(
    "convert",
    [
        lambda x: x.astype(np.uint16) * 257,
        lambda x: x.astype(np.uint16),
        lambda x: x.astype(np.float32) / 255,
        lambda x: x / 255,
        lambda x: x.astype(np.float64),
        lambda x: np.dstack([x] * 3),
        np.asfortranarray,
        Image.fromarray,
    ],
)
def test_one_picture_in_any_form_has_one_score(convert):
    pictures = scene((48, 64))
    assert maianet.evaluate(*map(convert, pictures)) == maianet.evaluate(*pictures)


def test_raw_infrared_is_scaled_as_fuse_scales_it():
    a, b, _ = scene((48, 64))
    raw = 29000 + 7 * a.astype(np.uint16)
    fused = maianet.fuse(raw, np.zeros_like(b), model="max", align="none")
    assert maianet.evaluate(raw, b, fused) == maianet.evaluate(scale_infrared(raw), b, fused)
    assert maianet.evaluate(raw, fused, fused, "PSNR") == {"PSNR": math.inf}


def test_grey_is_rounded_exactly():
    colours = np.random.default_rng(0).integers(0, 256, (300, 400, 3), np.uint8)
    assert (grey(colours) == (colours @ [299, 587, 114] + 500) // 1000).all()


def test_histograms_counted_in_bands_add_up(monkeypatch):
    pictures = scene((48, 64))
    whole = maianet.evaluate(*pictures, "MI,SCD,PSNR")
    monkeypatch.setattr(levels, "EXACT_COUNT", 1000)
    assert maianet.evaluate(*pictures, "MI,SCD,PSNR") == whole


def test_burnout_is_the_percentage_at_either_end():
    fused = np.uint8([[0, 1, 2, 128], [253, 254, 255, 9]])
    assert maianet.evaluate(fused, fused, fused, "burnout") == {"Burnout": 50}


def test_metrics_are_chosen_by_name():
    pictures = scene((16, 16))
    assert tuple(maianet.evaluate(*pictures)) == PAPER
    assert list(maianet.evaluate(*pictures, "sd, qabf,SD")) == ["SD", "Qabf"]
    for bad in ("VIFF", "", []):
        with pytest.raises(maianet.InputError, match=r"no metric.*MS_SSIM"):
            maianet.evaluate(*pictures, bad)


def test_pictures_of_different_sizes_are_refused():
    a, b, f = scene((16, 20))
    with pytest.raises(maianet.InputError, match=r"fused picture: is 20×15.*20×16"):
        maianet.evaluate(a, b, f[1:])
