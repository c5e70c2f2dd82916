import numpy as np
import pytest
import torch

import maianet
from maianet.fusion import trained
from maianet.networks.mixed import has_bfloat16
from tests.scenes import scene


@pytest.mark.skipif(not has_bfloat16(torch.device("cpu")), reason="this processor has no bfloat16")
@pytest.mark.parametrize("whole_pixels", [10**6, 0])
def test_bfloat16_is_close_to_float32_whole_and_in_tiles(whole_pixels, monkeypatch):
    pair = scene(0, (90, 70))
    exact = maianet.Fuser("paper")(*pair)
    monkeypatch.setitem(trained.WHOLE_PIXELS, "picture", whole_pixels)
    monkeypatch.setitem(trained.TILE_SIDE, "picture", 48)
    rough = maianet.Fuser("paper", precision="bfloat16")(*pair)
    assert 0 < np.abs(rough.astype(int) - exact).mean() < 0.6


def test_bfloat16_is_refused_where_it_would_not_be_used(monkeypatch):
    monkeypatch.setattr("maianet.networks.mixed.has_bfloat16", lambda _: False)
    with pytest.raises(maianet.ModelError, match="no bfloat16"):
        maianet.Fuser("paper", precision="bfloat16")


def test_fast_can_be_compared_with_a_model_in_bfloat16():
    pair = scene(0, (90, 70))
    assert (maianet.Fuser(precision="bfloat16")(*pair) == maianet.Fuser()(*pair)).all()
