"""`maianet evaluate`, `compare` and `tables`."""

import csv
import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

import maianet
from maianet.cli import main
from maianet.jobs import evaluation
from tests.folders import contents, load, make_pairs, save

FOLDERS = "set/ir set/vi theirs"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command beside three pairs and another tool's results: status, output, errors."""
    monkeypatch.chdir(tmp_path)
    make_pairs(Path("set"), "abc", (48, 48))
    for name in "abc":
        save(Path(f"theirs/fused_{name}.bmp"), load(f"set/ir/{name}.png") // 2)

    def command(line):
        with pytest.raises(SystemExit) as end:
            main(shlex.split(line))
        return end.value.code, *capsys.readouterr()

    return command


def rows(path):
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8").splitlines()))


def test_evaluate_gives_each_picture_and_the_mean(run):
    line = f"evaluate {FOLDERS} --metrics Qabf,Nabf --json s.json --csv s.csv"
    status, out, errors = run(line)
    wanted = {
        n: maianet.evaluate(
            f"set/ir/{n}.png", f"set/vi/{n}.png", f"theirs/fused_{n}.bmp", "Qabf,Nabf"
        )
        for n in "abc"
    }
    mean = np.mean([scores["Qabf"] for scores in wanted.values()])
    saved = json.loads(Path("s.json").read_text())
    assert (status, errors) == (0, "")
    assert saved["pictures"] == wanted
    assert saved["better"] == {"Qabf": "higher", "Nabf": "lower"}
    assert saved["mean"]["Qabf"] == pytest.approx(mean) == float(rows("s.csv")[-1]["Qabf"])
    assert [row["picture"] for row in rows("s.csv")] == ["a", "b", "c", "mean"]
    assert all(text in out for text in ("Qabf ↑", "Nabf ↓", f"{mean:.4f}"))
    assert run(line)[0] == 0  # its own files are replaced


def test_processes_give_the_same_scores_as_threads(run, monkeypatch):
    run("compare set -m pyramid -m x=theirs -o threads")
    monkeypatch.setattr(evaluation, "PAIRS_PER_PROCESS", 1)
    monkeypatch.setattr(evaluation, "cores", lambda: 2)
    monkeypatch.setattr(evaluation, "read_sources", None)  # new processes have their own
    assert run("compare set -m pyramid -m x=theirs -o processes")[0] == 0
    assert rows("processes/scores.csv") == rows("threads/scores.csv")


def test_undefined_and_infinite_scores_are_shown_as_such(run):
    shutil.copy("set/ir/a.png", "copy.png")
    _, out, _ = run("evaluate set/ir/a.png copy.png copy.png --metrics SCD,PSNR --json s.json")
    assert json.loads(Path("s.json").read_text())["mean"] == {"SCD": None, "PSNR": "inf"}
    assert out.splitlines()[2].split() == ["copy", "undefined", "inf"]


def test_missing_and_bad_files_are_named_and_the_rest_are_scored(run):
    Path("theirs/fused_a.bmp").unlink()
    Path("theirs/fused_b.bmp").write_bytes(b"BM")
    status, _, errors = run(f"evaluate {FOLDERS} --csv s.csv")
    first, second = errors.splitlines()
    assert status == 1
    assert "theirs: a is missing" in first
    assert "fused_b.bmp" in second
    assert [row["picture"] for row in rows("s.csv")] == ["c", "mean"]


def test_names_stay_text_in_a_narrow_terminal(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "50")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    shutil.copy("set/ir/a.png", "[red]\x1b[2J.png")
    _, out, _ = run("evaluate set/ir/a.png set/vi/a.png '[red]\x1b[2J.png' --metrics all")
    assert out.count(r"[red]\x1b[2J") > 3
    assert "Q_E_piella" in out
    assert max(map(len, out.splitlines())) <= 50


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("evaluate set/ir set/vi nowhere", "nowhere: does not exist"),
        ("evaluate set/ir set/vi theirs/fused_a.bmp", "all files or all folders"),
        ("evaluate set/ir/a.png set/ir/a.png theirs/fused_a.bmp", "given as both"),
        ("evaluate set/ir/a.png set/vi/a.png notes.csv", "notes.csv: is not a PNG"),
        ("evaluate set/ir set/vi mine", "mine: has no picture named like a pair"),
        (f"evaluate {FOLDERS} --metrics VIFF", "no metric 'VIFF'"),
        (f"evaluate {FOLDERS} --csv notes.csv", "--overwrite"),
        (f"evaluate {FOLDERS} --json set/ir/a.png --overwrite", "is an input"),
        (f"evaluate {FOLDERS} --json x --csv x", "both --json and --csv"),
        ("compare nowhere -m max -o r", "nowhere: is not a folder"),
        ("compare theirs -m max -o r", "holds no pairs"),
        ("compare set -m maxx -o r", "maxx: no such model"),
        ("compare set -m x=no/where -o r", "no such folder or model file"),
        ("compare set -m =theirs -o r", "NAME=FOLDER"),
        ("compare set -m max -m max=theirs -o r", "Two methods are called max"),
        ("compare set -m max -o set/ir/r", "among the inputs"),
        ("compare set -m max -o notes.csv", "is a file"),
        ("compare set -m max -o mine", "--overwrite"),
        ("tables set -m max", "no folder msrs/"),
    ],
)
def test_bad_input_is_one_line_and_changes_nothing(run, line, said):
    Path("notes.csv").write_text("picture,remark\n")
    Path("mine").mkdir()
    Path("mine/index.html").write_text("mine")
    before = contents(Path())
    status, out, errors = run(line)
    assert (status, out, len(errors.splitlines())) == (1, "", 1)
    assert said in errors
    assert contents(Path()) == before


def test_compare_runs_some_methods_and_reads_others(run, tmp_path):
    line = f"compare {tmp_path}/set -m max -m mean -m 'Their net={tmp_path}/theirs' -o {tmp_path}/r"
    assert run(line)[0] == run(line)[0] == 0
    table = {row["method"]: row for row in rows("r/table.csv")}
    assert list(table) == ["max", "mean", "Their net"]
    assert float(table["max"]["ms"]) > 0
    assert table["Their net"]["ms"] == ""
    assert "EI" in max(table.values(), key=lambda row: float(row["EI"]))["best"].split()
    assert len(rows("r/scores.csv")) == 9
    assert not any(str(tmp_path).encode() in data for data in contents(Path("r")).values())

    run("evaluate set/ir set/vi r/pictures/1-max --csv again.csv")
    assert rows("again.csv")[-1]["Qabf"] == table["max"]["Qabf"]
    assert "among the inputs" in run("compare set -m max=r/pictures/1-max -o r")[2]


def test_a_pair_that_one_method_lacks_is_left_out_for_all(run):
    Path("theirs/fused_b.bmp").unlink()
    status, out, errors = run("compare set -m max -m x=theirs -o r.html")
    assert (status, out.splitlines()[0]) == (1, "set: 2 pairs")
    assert "b is missing" in errors
    assert [row["picture"] for row in rows("r_files/scores.csv")] == ["a", "c", "a", "c"]
    assert "missing or unusable: 1." in Path("r.html").read_text(encoding="utf-8")


def test_masks_add_people_clear_and_in_haze(run):
    person = np.pad(np.ones((32, 32), np.uint8), 8)
    for name in "abc":
        save(Path(f"set/ir/{name}.png"), 40 + 100 * person)
        save(Path(f"set/vi/{name}.png"), np.full_like(person, 90))
        save(Path(f"seg/{name}.png"), 5 * person * (name != "c"))
    _, out, _ = run("compare set -m max -m x=theirs --masks seg --person 5 --metrics SD -o r")
    ours, theirs = rows("r/table.csv")
    assert (ours["People"], ours["People_haze"], theirs["People_haze"]) == ("0.5", "0.0", "")
    assert "People is defined on 2 of 3 pairs" in out


def test_tables_put_measured_rows_under_the_quoted_ones(run):
    for name in ("MSRS/test", "tno", "RoadScene"):
        shutil.copytree("set", f"data/{name}")
        shutil.copytree("theirs", f"net/{name.removesuffix('/test')}")
    status, out, _ = run("tables data -m max -m net=net -o out")
    assert status == 0
    assert len(list(Path("out").iterdir())) == 9
    assert [row["source"] for row in rows("out/table6.csv")] == ["quoted"] * 8 + ["measured"] * 2
    assert out.count("SwinFusion (quoted)") == 3
    assert "Misprint" in out
