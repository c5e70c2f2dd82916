import numpy as np
import pytest

import maianet
from maianet.fusion.classical import CLASSICAL

RANDOM = np.random.default_rng(0)
A, B = RANDOM.integers(0, 256, (2, 40, 50), np.uint8)


def test_max_and_mean_are_exact_for_every_pair_of_levels():
    a, b = np.indices((256, 256))
    assert (CLASSICAL["max"](np.uint8(a), np.uint8(b)) == np.maximum(a, b)).all()
    assert (CLASSICAL["mean"](np.uint8(a), np.uint8(b)) == (a + b + 1) // 2).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", CLASSICAL)
class TestEveryMethod:
    @pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (2, 2, 3), (33, 17, 3)])
    def test_gives_the_visibles_shape(self, name, shape):
        infrared, visible = (RANDOM.integers(0, 256, s, np.uint8) for s in (shape[:2], shape))
        fused = maianet.fuse(infrared, visible, model=name, align="none")
        assert (fused.shape, fused.dtype) == (shape, np.uint8)

    def test_returns_a_picture_fused_with_itself(self, name):
        assert (CLASSICAL[name](A, A) == A).all()

    def test_keeps_a_flat_pair_flat(self, name):
        assert np.ptp(CLASSICAL[name](np.full_like(A, 200), np.full_like(A, 30))) == 0


def test_the_pyramid_keeps_the_detail_of_both_at_full_strength():
    infrared, visible = np.full((2, 128, 128), 100, np.uint8)
    infrared[30, 30], visible[100, 100] = 200, 0
    fused = CLASSICAL["pyramid"](infrared, visible)
    assert [fused[30, 30], fused[100, 100], fused[30, 100]] == pytest.approx([200, 0, 100], abs=1)


def test_the_pyramids_margin_covers_its_reach():
    method, (a, b) = CLASSICAL["pyramid"], RANDOM.integers(0, 256, (2, 40, 320), np.uint8)
    part = method(a[:, 32:288].copy(), b[:, 32:288].copy())
    inside = np.s_[:, method.margin : -method.margin]
    assert (part[inside] == method(a, b)[:, 32:288][inside]).all()


def test_gtf_has_the_infrareds_brightness_and_the_visibles_texture():
    infrared = np.full((64, 64), 60, np.uint8)
    infrared[:, 32:] = 190
    texture = RANDOM.integers(-10, 11, infrared.shape)
    fused = CLASSICAL["gtf"](infrared, np.uint8(120 + texture))
    for half in (np.s_[:, :24], np.s_[:, 40:]):
        assert fused[half].mean() == pytest.approx(infrared[half].mean(), abs=4)
        assert np.corrcoef(fused[half].ravel(), texture[half].ravel())[0, 1] > 0.95
