"""One checklist for both shipped models."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache

import cv2
import numpy as np
import onnx
import pytest

import maianet
from maianet.cli.export import export
from maianet.fusion import trained
from maianet.fusion.modelfile import read_model
from maianet.fusion.runtime import onnxruntime
from maianet.networks.catalogue import restore
from maianet.training.validation import fuse_grey

pytestmark = pytest.mark.parametrize("model", ["fast", "paper"])

SIZES = [(1, 1), (1, 37), (35, 2), (16, 16), (47, 65)]
HAS_CUDA = "CUDAExecutionProvider" in onnxruntime.get_available_providers()


@cache
def fuser(model):
    return maianet.Fuser(model, align="none")


def scene(height, width):
    """Textured, with a dark left half and a bright right half."""
    random = np.random.default_rng([height, width])
    coarse = random.uniform(0, 110, (height // 7 + 2, width // 7 + 2, 4))
    planes = cv2.resize(coarse, (width, height)) + random.uniform(0, 8, (height, width, 4))
    planes[:, width // 2 :, 1:] += 135
    planes = planes.astype(np.uint8)
    return planes[..., 0], planes[..., 1:]


def distance(first, second):
    assert first.shape == second.shape
    return np.abs(first.astype(int) - second).max()


def test_the_runtime_agrees_with_pytorch_at_any_size(model):
    network = restore(read_model(model))
    for size in SIZES + [(403, 610)] * (model == "fast"):
        infrared, visible = scene(*size)
        pair = np.stack([infrared, visible[..., 1]])
        assert distance(fuser(model)(*pair), fuse_grey(network, pair)) <= 1


def test_the_exported_graph_agrees_with_the_runtime(model, tmp_path):
    export(tmp_path / "model.onnx", model)
    onnx.checker.check_model(tmp_path / "model.onnx", full_check=True)
    assert [path.name for path in tmp_path.iterdir()] == ["model.onnx"]
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    for size in SIZES:
        infrared, visible = scene(*size)
        (fused,) = session.run(None, {"infrared": infrared, "visible": visible})
        assert fused.dtype == np.uint8
        assert distance(fused, fuser(model)(infrared, visible)) <= 1


def test_tiles_agree_with_a_whole_run(model, monkeypatch):
    size, side = {"fast": ((901, 1103), 400), "paper": ((61, 90), 48)}[model]
    pair = scene(*size)
    whole = fuser(model)(*pair)
    output = fuser(model).method.geometry.output
    monkeypatch.setitem(trained.WHOLE_PIXELS, output, 0)
    monkeypatch.setitem(trained.TILE_SIDE, output, side)
    assert distance(fuser(model)(*pair), whole) <= 1


def test_threads_can_share_a_fuser(model):
    pairs = [scene(30 + n, 50 - n) for n in range(6)]
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(lambda pair: fuser(model)(*pair), pairs))
    for pair, fused in zip(pairs, together, strict=True):
        assert distance(fused, fuser(model)(*pair)) == 0


@pytest.mark.parametrize("colour", [(255, 0, 0), (0, 0, 255), (255, 255, 0)])
def test_saturated_colours_keep_their_hue(model, colour):
    infrared = np.tile(np.linspace(0, 255, 64).astype(np.uint8), (32, 1))
    fused = fuser(model)(infrared, np.full((32, 64, 3), colour, np.uint8)).astype(int)
    assert (fused[..., np.argmax(colour)] >= fused[..., np.argmin(colour)]).all()
    assert np.abs(np.diff(fused[8:-8, 8:-8], axis=1)).max() < 16


@pytest.mark.skipif(not HAS_CUDA, reason="needs onnxruntime-gpu and a GPU")
@pytest.mark.parametrize("size", [*SIZES, (480, 720)])
def test_cuda_agrees_with_the_cpu(model, size):
    on_gpu = maianet.Fuser(model, device="cuda", align="none")(*scene(*size))
    assert np.abs(on_gpu.astype(int) - fuser(model)(*scene(*size))).max() <= 1


@pytest.mark.skipif(HAS_CUDA, reason="this ONNX Runtime has CUDA")
def test_cuda_is_refused_where_it_would_not_be_used(model):
    with pytest.raises(maianet.ModelError, match="onnxruntime-gpu"):
        maianet.Fuser(model, device="cuda")
