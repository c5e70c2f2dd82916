import csv
import subprocess
import sys

import cv2
import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import maianet
from maianet.fusion.modelfile import read_model
from maianet.networks.catalogue import restore
from maianet.training import run, stages
from maianet.training.ablation import ablate
from maianet.training.hardware import Hardware
from maianet.training.recipe import changed, fine_tuning, read_recipe
from maianet.training.validation import fuse_grey

RECIPE = """
base = "two-core"
precision = "float32"
network.width = 2
illumination = {steps = 4, batch = 4, patch = 32, group = 1}
fusion = {steps = 40, batch = 4, patch = 16, group = 2, rate = 0.01, warmup = 2}
validation = {share = 0.25, pairs = 2, times = 2}
"""


def write_pairs(folder, names):
    random = np.random.default_rng(0)
    for kind in ("ir", "vi"):
        (folder / kind).mkdir(parents=True)
        for name in names:
            picture = cv2.resize(random.integers(0, 256, (6, 8), np.uint8), (64, 48))
            cv2.imwrite(str(folder / kind / f"{name}.png"), picture)
    return folder


@pytest.fixture(scope="module")
def msrs(tmp_path_factory):
    """Laid out as MSRS is. Reading its test/ would fail."""
    folder = tmp_path_factory.mktemp("MSRS")
    write_pairs(folder / "train", [f"{n:05}{'DN'[n % 2]}" for n in range(8)])
    (folder / "test/ir").mkdir(parents=True)
    (folder / "test/ir/00009D.png").write_text("not a picture")
    (folder / "tiny.toml").write_text(RECIPE)
    return folder


@pytest.fixture(scope="module")
def recipe(msrs):
    return read_recipe(msrs / "tiny.toml")


@pytest.fixture(scope="module")
def finished(msrs, recipe, tmp_path_factory):
    return run.train([msrs], tmp_path_factory.mktemp("run"), recipe)


@pytest.fixture
def unpacked(monkeypatch):
    """Skip the export to ONNX, which takes longer than these runs."""
    monkeypatch.setattr(run, "pack", lambda *_: None)
    monkeypatch.setattr(run, "write_model", lambda *_: None)


def weights(folder):
    tensors = load_file(folder / "fusion.checkpoint")
    return torch.cat([tensors[name].ravel() for name in sorted(tensors) if "network/" in name])


def test_a_run_learns_and_leaves_a_model_that_fuses(finished):
    folder = finished.parent
    for name in ("illumination.maianet", "illumination.png", "fusion.png", "samples/000040.jpg"):
        assert (folder / name).stat().st_size > 0
    with (folder / "fusion.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert float(rows[-1]["loss"]) < 0.7 * float(rows[0]["loss"])
    assert 0 < float(rows[-1]["Qabf"]) < 1
    model = read_model(finished)
    assert model.record["data"][0]["held out"] == 2
    assert str(folder.parent).encode() not in finished.read_bytes()
    assert b".py" not in b"".join(graph.onnx for graph in model.stages)
    pair = np.random.default_rng(0).integers(0, 256, (2, 21, 34), np.uint8)
    fused = maianet.fuse(*pair, model=finished)
    assert np.abs(fused.astype(int) - fuse_grey(restore(model), pair)).max() <= 1


@pytest.mark.usefixtures("unpacked")
def test_a_stopped_run_resumes_exactly(msrs, recipe, finished, tmp_path):
    def stop(stage, step, *_):
        if (stage, step) == ("fusion", 27):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run.train([msrs], tmp_path, recipe, progress=stop)
    steps = []
    run.train([msrs], tmp_path, recipe, progress=lambda _, step, *__: steps.append(step))
    assert steps == list(range(21, 41))
    assert torch.equal(weights(tmp_path), weights(finished.parent))


@pytest.mark.usefixtures("unpacked")
def test_a_loss_that_is_not_finite_keeps_the_last_checkpoint(msrs, recipe, tmp_path, monkeypatch):
    def spoil(stage, step, *_):
        if (stage, step) == ("fusion", 25):
            monkeypatch.setattr(stages, "paper_losses", lambda *a: {"x": a[2].mean() * np.nan})

    with pytest.raises(maianet.ModelError, match="not finite at step 26"):
        run.train([msrs], tmp_path, recipe, progress=spoil)
    assert weights(tmp_path).isfinite().all()


def test_another_runs_folder_is_left_alone(msrs, recipe, finished):
    before = finished.read_bytes()
    with pytest.raises(maianet.ModelError, match="another recipe"):
        run.train([msrs], finished.parent, changed(recipe, {"seed": 1}))
    with pytest.raises(maianet.OutputError, match="starting model"):
        run.train([msrs], finished.parent, recipe, str(finished))
    with pytest.raises(maianet.OutputError, match="holds other files"):
        run.train([msrs], msrs, recipe)
    assert finished.read_bytes() == before


@pytest.mark.usefixtures("unpacked")
def test_fine_tuning_fast_on_unlabelled_pairs_starts_from_its_weights(tmp_path):
    data = write_pairs(tmp_path / "mine", ["a", "b"])
    brief = {"fusion": {"steps": 2, "patch": 48}, "validation": {"times": 1}}
    run.train([data], tmp_path / "run", fine_tuning("fast", brief), "fast")
    shipped = read_model("fast").weights
    start = torch.cat([torch.tensor(shipped[name]).ravel() for name in sorted(shipped)])
    assert 0 < (weights(tmp_path / "run") - start).abs().max() < 0.01
    assert not (tmp_path / "run/illumination.checkpoint").exists()


def test_two_processes_train_as_one_does(msrs, finished, tmp_path):
    options = ["-o", tmp_path, "--recipe", msrs / "tiny.toml", "--devices", "2"]
    command = [sys.executable, "-m", "maianet", "train", msrs, *options]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    losses = []
    for folder in (tmp_path, finished.parent):
        with (folder / "fusion.csv").open() as file:
            losses.append([float(row["loss"]) for row in csv.DictReader(file)])
    assert losses[0][:5] == pytest.approx(losses[1][:5], rel=1e-3)
    assert read_model(tmp_path / "model.maianet").network["width"] == 2


def test_the_ablation_trains_every_variant_and_seed(msrs, recipe, tmp_path, monkeypatch):
    monkeypatch.setattr("maianet.training.loop.write_history", lambda *_: None)
    brief = changed(recipe, {"fusion": {"steps": 2}, "validation": {"times": 1}})
    rows = ablate([msrs], tmp_path, brief, 2, msrs / "train", Hardware(), lambda *_: None)
    assert len({row.scores["Qabf"] for row in rows}) == 5
    assert all(row.spreads["EI"] > 0 for row in rows)
    assert len(list(tmp_path.glob("*/fusion.checkpoint"))) == 10
