"""The entry point, `maianet align` and `maianet demo`."""

import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from maianet.alignment.geometry import corner_distance
from maianet.cli import COMMANDS, main
from tests.scenes import placed, scene


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(arguments)
        return stop.value.code, "".join(capsys.readouterr())

    return run


@pytest.fixture
def truth(tmp_path):
    for seed in range(2):
        seen, matrix = placed(scene(seed)[0])
        for side, picture in (("ir", seen), ("vi", scene(seed)[1])):
            (tmp_path / side).mkdir(exist_ok=True)
            Image.fromarray(picture).save(tmp_path / side / f"{seed}.bmp")
    return matrix


def test_a_rig_from_folders_serves_fuse(run, truth, tmp_path):
    code, said = run("align", "ir", "vi", "-o", "rig.json")
    assert code == 0
    assert "2 pairs" in said
    rig = json.loads((tmp_path / "rig.json").read_text())
    assert corner_distance(truth, np.array(rig["matrix"]), (320, 240)) < 0.3
    assert (rig["infrared_size"], rig["visible_size"]) == ([320, 240], [640, 480])
    assert np.asarray(Image.open("rig-check.png")).std() > 20
    fuse = "fuse", "ir/0.bmp", "vi/0.bmp", "--model", "max", "--align", "rig.json", "-o", "out.png"
    assert run(*fuse, "--extent", "overlap")[0] == 0
    assert Image.open("out.png").size == pytest.approx((440, 324), abs=3)


def test_points_and_what_may_be_replaced(run, truth, tmp_path):
    (tmp_path / "p.csv").write_text("0,0,10,20\n100,100,210,220\n")
    command = "align", "ir/0.bmp", "vi/0.bmp", "--points", "p.csv", "-o", "rig.json"
    (tmp_path / "rig.json").write_text("mine")
    assert run(*command)[0] == 1
    assert (tmp_path / "rig.json").read_text() == "mine"
    assert run(*command, "--overwrite")[0] == run(*command)[0] == 0
    matrix = json.loads((tmp_path / "rig.json").read_text())["matrix"]
    assert np.allclose(matrix, [[2, 0, 10], [0, 2, 20], [0, 0, 1]])


def test_an_unsure_pair_writes_nothing(run, truth, tmp_path):
    code, said = run("align", "ir/0.bmp", "vi/1.bmp", "-o", "rig.json")
    assert (code, said.count("\n")) == (1, 1)
    assert "--points" in said
    assert not list(tmp_path.glob("rig*"))


def test_a_name_in_an_error_stays_text(run):
    code, said = run("align", "[red]\x1b[2J\n.png", "-o", "rig.json")
    assert (code, said.count("\n")) == (1, 1)
    assert r"[red]\x1b[2J\n.png" in said


def test_the_demo_shows_what_the_smoke_hides(run):
    assert run("demo", "-o", "out", "--model", "max")[0] == 0
    visible, fused = (
        np.asarray(Image.open(f"out/{n}.png").convert("L")) for n in ("visible", "fused")
    )
    chest, beside = (345, 233), (345, 200)
    assert abs(int(visible[chest]) - int(visible[beside])) < 10
    assert int(fused[chest]) - int(fused[beside]) > 40
    assert Image.open("out/side-by-side.png").width > 3 * 640
    assert run("demo", "-o", "out", "--model", "max")[0] == 0


def test_help_lists_every_command_and_loads_no_extra():
    script = (
        "import atexit, sys; from maianet.cli import main;"
        "atexit.register(lambda: print({'torch', 'av', 'rasterio', 'dask'} & set(sys.modules)));"
        "main(['--help'])"
    )
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert all(f"  {name} " in said for name in COMMANDS)
    assert said.endswith("set()\n")
