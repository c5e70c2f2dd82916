"""What the default model's pictures must be like, whatever its scores."""

import cv2
import numpy as np
import pytest

import maianet
from maianet.metrics.people import contrast, hazed
from tests.scenes import scene

fuse = maianet.Fuser()
SIZE = 240, 320


def flat(level):
    return np.full(SIZE, level, np.uint8)


def noisy(level, sigma, seed):
    return np.random.default_rng(seed).normal(level, sigma, SIZE).clip(0, 255).astype(np.uint8)


def figure():
    mask = np.zeros(SIZE, np.uint8)
    return cv2.ellipse(mask, (150, 130), (12, 40), 0, 0, 360, 1, -1) > 0


def with_figure(background, level):
    return cv2.GaussianBlur(np.where(figure(), level, background).astype(np.uint8), (0, 0), 1)


@pytest.mark.parametrize("infrared", [0, 60, 200, 255])
@pytest.mark.parametrize("visible", [0, 30, 140, 255])
def test_a_flat_pair_stays_flat(infrared, visible):
    assert np.ptp(fuse(flat(infrared), flat(visible))) <= 1


@pytest.mark.parametrize("seed", range(3))
def test_identical_pictures_come_back_close_to_themselves(seed):
    picture = scene(seed)[0]
    assert np.abs(fuse(picture, picture) - picture.astype(float)).mean() < 3


@pytest.mark.parametrize("sigma", [2, 5])
def test_night_noise_is_not_lifted(sigma):
    visible = noisy(20, sigma, 0)
    assert fuse(noisy(25, 1, 1), visible).std() < 1.15 * visible.std()


@pytest.mark.parametrize(
    "visible", [flat(0), noisy(30, 2, 0), hazed(scene(0, SIZE[::-1])[0]), flat(255)]
)
def test_a_person_stands_out_in_darkness_haze_and_glare(visible):
    infrared = with_figure(30, 130)
    assert contrast(fuse(infrared, visible), figure()) > 0.7 * contrast(infrared, figure())


@pytest.mark.parametrize("level", [20, 110, 190])
def test_a_person_has_no_dark_ring(level):
    fused = fuse(with_figure(30, 130), flat(level)).astype(float)
    away = cv2.distanceTransform((~figure()).astype(np.uint8), cv2.DIST_L2, 5)
    near, far = fused[(away > 3) & (away < 10)].mean(), fused[away > 50].mean()
    assert abs(near - far) < 0.1 * (fused[figure()].mean() - far)


def test_a_cold_spot_shows_on_a_bright_wall():
    infrared = with_figure(210, 90)
    assert contrast(fuse(infrared, flat(200)), figure()) < 0.7 * contrast(infrared, figure())
