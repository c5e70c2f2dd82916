import os
import resource
import signal
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
import rasterio
from PIL import Image

from maianet.cli import main
from tests.clips import names, run, write_clip
from tests.folders import contents, load, make_pairs

PAIR = "ir/a.png vi/a.png"


@pytest.fixture
def fuse(tmp_path, monkeypatch, capsys):
    """Runs the command among two folders of pairs, and returns its status and what it said."""
    monkeypatch.chdir(tmp_path)
    make_pairs(Path(), "ab")

    def command(line):
        with pytest.raises(SystemExit) as end:
            main(["fuse", "--model", "max", *line.split()])
        return end.value.code, capsys.readouterr().err

    before = signal.getsignal(signal.SIGTERM)
    yield command
    signal.signal(signal.SIGTERM, before)


def test_a_pair_is_fused_and_fused_again(fuse):
    assert fuse(f"{PAIR} -o new/out.png") == fuse(f"{PAIR} -o new/out.png") == (0, "")
    assert load(Path("new/out.png")).shape == (24, 32, 3)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("ir/a.png ir/../ir/a.png -o o.png", "both the infrared and the visible"),
        (f"{PAIR} -o vi/a.png --overwrite", "is an input"),
        (f"{PAIR} -o vi/b.png", "--overwrite"),
        (f"{PAIR} -o o.gif", "must end in"),
        (f"{PAIR} -o ir/b.png/o.png", "cannot be written"),
        (f"{PAIR} -o o.mp4", "is not a video"),
        (f"{PAIR} ir/b.png -o o.png", "Too many inputs"),
        (f"{PAIR} -o o.png --offset 1", "for video"),
        (f"{PAIR} -o o.png --workers 1", "for folders"),
        (f"{PAIR} -o {'o' * 300}.png", "too long"),
        ("ir/c.png vi/a.png -o o.png", "ir/c.png: does not exist"),
        ("ir/a.png -o o.png", "ir/a.png"),
        ("ir vi/a.png -o o", "two files or two folders"),
        ("ir vi -o ir/a.png", "Give a folder"),
        ("ir vi -o o.png", "Give a folder"),
        ("ir -o o.mp4", "two inputs"),
        ("ir vi -o o.avi", "video is written as .mp4"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(fuse, line, cause):
    before = contents(Path())
    status, said = fuse(line)
    assert (status, said.count("\n")) == (1, 1)
    assert cause in said
    assert contents(Path()) == before


def test_bad_files_are_named_and_the_rest_go_on(fuse):
    header = b"IHDR" + struct.pack(">2I2B3x", 60000, 60000, 8, 0)
    huge = (
        b"\x89PNG\r\n\x1a\n\0\0\0\x0d" + header + zlib.crc32(header).to_bytes(4) + b"\0\0\0\0IDAT"
    )
    make_pairs(Path(), ["empty", "huge", "lonely"])
    Path("ir/empty.png").write_bytes(b"")
    Path("ir/huge.png").write_bytes(huge)
    Path("ir/lonely.png").unlink()
    Path("ir/notes.txt").touch()
    status, said = fuse("ir vi -o out --format jpg")
    assert status == 1
    assert [line.split(": ")[1] for line in said.splitlines()] == [
        *("vi/lonely.png", "ir/empty.png", "ir/huge.png"),
        "2 fused, 3 left out.",
    ]
    assert names(Path("out")) == ["a.jpg", "b.jpg"]


def test_a_read_only_folder_is_refused_once(fuse, monkeypatch):
    Path("out").mkdir(0o555)
    if os.geteuid() == 0:  # root may write anywhere
        monkeypatch.setattr(os, "access", lambda *_: False)
    status, said = fuse("ir vi -o out")
    assert (status, said.count("\n")) == (1, 1)
    assert "read-only" in said


@pytest.mark.parametrize(("option", "make"), [("", "Acme"), ("--strip-metadata", None)])
def test_metadata_comes_from_the_visible(fuse, option, make):
    exif = Image.Exif()
    exif[271] = "Acme"
    Image.open("vi/a.png").save("photo.jpg", exif=exif)
    fuse(f"ir/a.png photo.jpg -o out.jpg {option}")
    assert Image.open("out.jpg").getexif().get(271) == make


def test_camera_files_alone_and_in_a_folder(fuse, data):
    Path("card").mkdir()
    Path("card/FLIR1.jpg").write_bytes((data / "camera/flir_example.jpg").read_bytes())
    assert fuse("card/FLIR1.jpg -o alone.png --style edges --range -5 60") == (0, "")
    assert fuse("card -o out --style edges --range -5 60") == (0, "out: 1 fused.\n")
    assert np.array_equal(load(Path("alone.png")), load(Path("out/FLIR1.png")))


def test_geotiffs_give_a_geotiff_and_are_not_fused_twice(fuse):
    for kind, step in ("ir", 2), ("vi", 1):
        Path("maps", kind).mkdir(parents=True)
        grid = {"crs": "EPSG:32633", "transform": rasterio.Affine(step, 0, 500, 0, -step, 900)}
        shape = {"width": 32, "height": 24, "count": 1, "dtype": "uint8"}
        with rasterio.open(f"maps/{kind}/a.tif", "w", **grid, **shape) as file:
            file.write(load(Path("ir/a.png")), 1)
    line = "maps/ir maps/vi -o out --format tif --style heat"
    assert [fuse(line)[1], fuse(line)[1]] == ["out: 1 fused.\n", "out: 1 already up to date.\n"]
    with rasterio.open("out/a.tif") as file:
        assert (file.crs, file.transform) == (grid["crs"], grid["transform"])


@pytest.mark.parametrize("line", [f"{PAIR} -o out.png", "ir.nut vi.nut -o out.mp4"])
def test_a_write_that_fails_midway_leaves_the_earlier_result(fuse, line):
    for name in "ir", "vi":
        write_clip(f"{name}.nut", [np.dstack([load(Path("ir/a.png"))] * 3)] * 3)
    assert fuse(line)[0] == 0
    before = contents(Path())
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (900, 900))  # noqa: E731
    process = run(
        *line.split(), preexec_fn=limit, env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    )
    said = process.communicate()[1].decode()
    assert (process.returncode, said.count("\n")) == (1, 1)
    assert f"{line.split()[-1]}: cannot be written (File too large)" in said
    assert contents(Path()) == before


def test_video_without_its_extra_names_the_install_command(fuse):
    code = "import sys; sys.modules['av'] = None; from maianet.cli import main; main()"
    arguments = [sys.executable, "-c", code, "fuse", "ir", "vi", "-o", "out.mp4"]
    said = subprocess.run(arguments, capture_output=True, text=True).stderr
    assert said.endswith("pip install '.[video]'\n")
