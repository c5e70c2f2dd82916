import cv2
import numpy as np
import pytest
import torch

import maianet
from maianet.training import picture_losses as picture
from maianet.training.losses import paper_losses
from maianet.training.recipe import PaperLoss, PictureLoss


def test_the_papers_loss_follows_its_equations():
    infrared, visible, fused = np.random.default_rng(0).uniform(-1.2, 1.2, (3, 2, 12, 15))
    day = np.array([0.9, 0.2])

    def strength(pictures):
        sobels = [[cv2.Sobel(one, -1, *d) for d in ((1, 0), (0, 1))] for one in pictures]
        return np.abs(sobels).sum(1)[:, 1:-1, 1:-1]

    distances = [np.abs(fused - source).mean((1, 2)) for source in (infrared, visible)]
    sharpest = np.maximum(strength(infrared), strength(visible))
    expected = {
        "illumination": 3 * np.mean((1 - day) * distances[0] + day * distances[1]),
        "auxiliary": 7 * np.abs(fused - np.maximum(infrared, visible)).mean(),
        "texture": 50 * np.abs(strength(fused) - sharpest).mean(),
    }
    tensors = map(torch.tensor, (np.stack([infrared, visible], 1), fused[:, None], day))
    got = paper_losses(PaperLoss(), *tensors)
    assert {name: term.item() for name, term in got.items()} == pytest.approx(expected)


def levels(*pictures):
    return torch.tensor(np.stack(pictures), dtype=torch.float32)[None]


@pytest.mark.parametrize("share", [0.1, 0.5])
def test_the_edge_terms_track_their_metrics(share):
    noise = np.random.default_rng(1).normal(0, 250, (2, 200, 200))
    window = np.outer(np.hanning(200), np.hanning(200)) ** 0.5  # the metrics' borders are zeros
    infrared, visible = (
        ((cv2.GaussianBlur(one, (0, 0), 2) + 128) * window).clip(0, 255).astype(np.uint8)
        for one in noise
    )
    fused = cv2.addWeighted(infrared, share, visible, 1 - share, 0)
    scores = maianet.evaluate(infrared, visible, fused, ["Qabf", "Q_E"])
    tensors = levels(infrared, visible), levels(fused)
    assert 1 - picture.transfer_loss(*tensors).item() == pytest.approx(scores["Qabf"], abs=0.04)
    similarity = 1 - picture.similarity_loss(*tensors).item()
    assert similarity**2 == pytest.approx(scores["Q_E"], abs=0.02)


def test_a_dark_ring_does_not_pay_for_a_lost_target():
    infrared = np.full((48, 48), 30)
    infrared[20:28, 22:26] = 130
    lost = np.full_like(infrared, 180)
    ringed = lost.copy()
    ringed[18:30, 20:28], ringed[20:28, 22:26] = 80, 180
    kept, ring, none = (
        picture.target_loss(levels(infrared), levels(fused), 0.85).item()
        for fused in (infrared + 90, ringed, lost)
    )
    assert kept == 0
    assert none > ring > 0.25 * none


def test_a_clear_sky_and_a_lamp_must_stay_bright_but_haze_need_not():
    clear, hazy, lamp = np.full((3, 48, 48), [[[200]], [[200]], [[40]]])
    clear[24:], lamp[20:24, 20:24] = 60, 250
    assert picture.shade_loss(levels(clear), levels(clear / 2)) == pytest.approx(0.3 * 130 / 10)
    assert picture.shade_loss(levels(hazy), levels(hazy / 2)) == 0
    assert picture.light_loss(levels(lamp), levels(lamp)) == 0
    assert picture.light_loss(levels(lamp), levels(lamp.clip(0, 40))) > 0.4


@pytest.mark.parametrize("level", [-1.0, 0.0, 1.0])
def test_flat_pairs_give_finite_gradients(level):
    fused = torch.full((2, 1, 32, 32), level, requires_grad=True)
    pair = torch.full((2, 2, 32, 32), level)
    terms = picture.picture_losses(PictureLoss(kind="picture"), pair, fused, torch.ones(2))
    sum(terms.values()).backward()
    assert fused.grad.isfinite().all()
