"""The report of 361 pairs, opened and used in headless Chromium."""

import json
import re
import shutil
import subprocess
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pytest

from maianet.metrics.results import Results, Scored
from maianet.reports.page import Report
from maianet.reports.table import methods_table

METHODS = ["<b>one</b>", "</script><u>two & ü"]
FIRST = "sub/<b>#1?%20 \"ü'"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """The first method wins on Qabf. Its Qabf is lowest at pair 100, and its Qcv highest at 200."""
    report = Report(tmp_path_factory.mktemp("report") / "my report.html", METHODS)
    results = Results()
    for k in range(361):
        first = {"Qabf": 0.5 + abs(k - 100) / 1000, "Qcv": 900.0 - abs(k - 200), "SCD": np.nan}
        second = {"Qabf": 0.4, "Qcv": 100.0 if k else np.inf, "SCD": np.nan}
        scores = dict(zip(METHODS, (first, second), strict=True))
        results.pairs.append(Scored(str(k) if k else FIRST, scores))
        report.keep(results.pairs[-1].name, [np.zeros((6, 8), np.uint8)] * 4)
    report.write(results, methods_table(results, "</title><b>"))
    return report


@pytest.fixture(scope="module")
def seen(report):
    browser = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    if not browser:
        pytest.skip("Chromium is not installed")
    probe = Path(__file__).with_name("probe.js").read_bytes()
    page = report.page.with_name("probed.html")
    page.write_bytes(report.page.read_bytes() + b"<script>" + probe + b"</script>")
    flags = "headless no-sandbox disable-gpu disable-background-networking disable-component-update"
    offline = ["--host-resolver-rules=MAP * ~NOTFOUND", *(f"--{flag}" for flag in flags.split())]
    own = [f"--user-data-dir={page.parent / 'profile'}", "--enable-logging=stderr"]
    done = subprocess.run(
        [browser, *offline, *own, "--window-size=1400,900", "--dump-dom", page.as_uri()],
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    assert not re.findall(".*CONSOLE.*", done.stderr)
    return json.loads(unquote(re.search("<title>(.*?)</title>", done.stdout)[1]))


def test_the_page_is_small_and_needs_no_network(report):
    html = report.page.read_text(encoding="utf-8")
    assert len(html) < 100_000
    assert re.findall(r"\w+://[^\"]+", html) == ["http://www.w3.org/2000/svg"]


def test_it_opens_with_only_the_pictures_on_show(seen):
    assert seen["widths"] == [8] * 6
    assert seen["fetchedAtFirst"] <= 6 + 12


def test_names_stay_text(seen):
    assert (seen["methods"], seen["firstPair"], seen["injected"]) == (METHODS, FIRST, 0)


def test_plots_hold_every_finite_score_and_lead_to_the_viewer(seen):
    assert seen["lines"] == [361, 361, 361, 360]
    assert (seen["clicked"], seen["previous"]) == (0, 360)


def test_differences_follow_the_chosen_baseline(seen):
    assert seen["differences"] == [METHODS[0], "better", "worse", "–"]


def test_the_wipe_moves_and_all_panes_zoom_and_move_together(seen):
    assert seen["clip"] == "inset(0px 80% 0px 0px)"
    assert np.allclose(seen["zoomed"], [[4, 0.375]] * 6, atol=0.01)
    assert np.allclose(seen["dragged"], [[4, 0.5]] * 6, atol=0.01)


def test_the_worst_pairs_follow_each_metrics_direction(seen):
    assert seen["worst"] == [100, 200]
    assert seen["shown"] == "my%20report_files/pictures/1-_b_one_b_/200.png"
