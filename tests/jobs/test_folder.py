import errno
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from maianet import InputError, OutputError, fuse
from maianet.alignment.rig import Rig
from maianet.io.atomic import atomic_path
from maianet.jobs.pair import Saving
from tests.clips import names, run, wait_for
from tests.folders import PLAIN, contents, fuse_all, load, make_pairs, save


@pytest.fixture
def folders(tmp_path):
    return make_pairs(tmp_path, ["a", "b.1", "day/é"])


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_results_mirror_the_folders_and_equal_single_pairs(folders, out):
    assert fuse_all(folders, out) == [True] * 3
    assert set(contents(out)) == {"a.png", "b.1.png", "day/é.png"}
    for name in contents(out):
        alone = fuse(*(folder / name for folder in folders), model="max", align="none")
        assert (load(out / name)[..., ::-1] == alone).all()


def test_only_what_is_missing_cut_or_outdated_is_done_again(folders, out):
    fuse_all(folders, out)
    whole = contents(out)
    assert fuse_all(folders, out, workers=1) == [False] * 3
    (out / "a.png").unlink()
    os.truncate(out / "b.1.png", 200)
    assert fuse_all(folders, out) == [True, True, False]
    assert contents(out) == whole
    changed, before = folders[0] / "a.png", (folders[0] / "a.png").stat()
    save(changed, 255 - load(changed))
    os.utime(changed, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert fuse_all(folders, out) == [True, False, False]


@pytest.mark.parametrize("change", [{"model": "mean"}, {"style": "heat"}, {"range_counts": (0, 9)}])
def test_other_options_make_results_outdated(folders, out, change):
    fuse_all(folders, out)
    assert fuse_all(folders, out, replace(PLAIN, **change)) == [True] * 3


def test_an_edited_rig_or_stripping_makes_results_outdated(folders, out, tmp_path):
    options = replace(PLAIN, align=tmp_path / "rig.json")
    for shift in 1, 2:
        Rig(np.array([[1, 0, shift], [0, 1, 0], [0, 0, 1]])).save(options.align)
        assert fuse_all(folders, out, options) == [True] * 3
    assert fuse_all(folders, out, options) == [False] * 3
    assert fuse_all(folders, out, options, Saving(strip_metadata=True)) == [True] * 3


def test_a_bad_file_and_somebody_s_own_stop_nothing_else(folders, out):
    (folders[1] / "a.png").write_bytes(b"")
    theirs = save(out / "b.1.png", np.zeros((2, 2), np.uint8)).read_bytes()
    empty, taken, fused = fuse_all(folders, out)
    assert isinstance(empty, InputError)
    assert str(folders[1] / "a.png") in str(empty)
    assert "--overwrite" in str(taken)
    assert fused is True
    assert (out / "b.1.png").read_bytes() == theirs
    assert fuse_all(folders, out, PLAIN, Saving(overwrite=True))[1:] == [True, False]


def test_results_inside_an_input_folder_are_never_read(folders):
    assert fuse_all(folders, folders[0] / "out") == [True] * 3
    assert fuse_all(folders, folders[0] / "out") == [False] * 3


def test_no_result_lands_on_an_input(tmp_path):
    folders = make_pairs(tmp_path, ["a", "vi/a", "z"])
    (folders[0] / "z.png").rename(tmp_path / "a.png")
    (folders[0] / "z.png").symlink_to(tmp_path / "a.png")
    before = contents(tmp_path)
    with pytest.raises(OutputError, match="is an input folder"):
        fuse_all(folders, folders[1], PLAIN, Saving(overwrite=True))
    outcomes = fuse_all(folders, tmp_path, PLAIN, Saving(overwrite=True))
    assert ["among the inputs" in str(outcome) for outcome in outcomes] == [True, True, False]
    assert before.items() <= contents(tmp_path).items()


@pytest.mark.parametrize(
    ("style", "asked", "shared"),
    [
        ("edges", None, True),
        ("edges", False, False),
        ("natural", None, False),
        ("natural", True, True),
    ],
)
def test_a_shared_range_keeps_one_value_one_colour(tmp_path, out, style, asked, shared):
    for name, top in ("a", 31000), ("b", 36000):
        counts = np.tile(np.linspace(29000, top, 32).astype(np.uint16), (24, 1))
        counts[:8] = 30500
        save(tmp_path / f"ir/{name}.png", counts)
        save(tmp_path / f"vi/{name}.png", np.zeros((24, 32), np.uint8))
    options = replace(PLAIN, style=style)
    fuse_all((tmp_path / "ir", tmp_path / "vi"), out, options, shared_range=asked)
    assert np.array_equal(load(out / "a.png")[2], load(out / "b.png")[2]) == shared


def test_a_full_disk_ends_the_run_and_spares_earlier_results(folders, out, monkeypatch):
    def half(path, data):
        path.write_text("half")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    fuse_all(folders, out)
    before = contents(out)
    monkeypatch.setattr(Path, "write_bytes", half)
    with pytest.raises(OutputError, match=r"a\.png: cannot be written \(No space left"):
        fuse_all(folders, out, replace(PLAIN, model="mean"))
    assert contents(out) == before


def test_only_this_run_s_leftovers_are_swept(folders, out):
    writes = [atomic_path(out / name) for name in ("a.png", "another run's.png")]
    ours, other = (write.__enter__() for write in writes)
    ours.touch(), other.touch()
    fuse_all(folders, out)
    assert (ours.exists(), other.exists()) == (False, True)


def test_a_killed_run_goes_on(tmp_path, out):
    folders = make_pairs(tmp_path, range(300))
    process = run(*folders, "-o", out, "--align", "none")
    wait_for(lambda: (out / "10.png").exists())
    process.kill()
    process.communicate()
    assert {True, False} == set(fuse_all(folders, out))
    assert names(out) == names(folders[0])
    assert all(load(path).shape == (24, 32, 3) for path in out.iterdir())
