import csv
import io
import math

import pytest

from maianet.metrics.results import Results, Scored
from maianet.reports import formats
from maianet.reports.paper import paper_table, quoted_rows
from maianet.reports.table import Row, Table, methods_table

TABLE = Table(
    "50% of a_set",
    [
        Row("=1+1", {"EI": 2.0, "Qcv": 5.0, "ms": 3.0}, spreads={"EI": 0.25}),
        Row(r"[x]|\input{y}<b>", {"EI": 1.0, "Qcv": 4.0, "SCD": math.nan}),
        Row("old", {"EI": 9.0}, quoted=True, doubts={"EI": "Misprint."}),
    ],
)


def best(table):
    cells = ((row, zip(table.columns, table.cells(row), strict=True)) for row in table.rows)
    return {column: row.name for row, line in cells for column, cell in line if cell.best}


def test_csv_keeps_numbers_whole_and_formulas_as_text():
    assert list(csv.reader(io.StringIO(formats.to_csv(TABLE)))) == [
        ["method", "source", "EI", "Qcv", "SCD", "ms", "EI_spread", "best", "notes"],
        ["'=1+1", "measured", "2.0", "5.0", "", "3.0", "0.25", "EI", ""],
        [r"[x]|\input{y}<b>", "measured", "1.0", "4.0", "nan", "", "", "Qcv", ""],
        ["old", "quoted", "9.0", "", "", "", "", "", "EI: Misprint."],
    ]
    assert formats.csv_text([["@a", " +b", "-c", "\td", -1.0]]) == "'@a,' +b,'-c,\\td,-1.0\r\n"


def test_markdown_marks_the_best_and_escapes_names():
    lines = formats.to_markdown(TABLE).splitlines()
    assert lines[2] == "| method | EI ↑ | Qcv ↓ | SCD ↑ | ms ↓ |"
    assert lines[4:9] == [
        "| =1+1 | **2.0000 ± 0.2500** | 5.0000 | – | 3.0 |",
        r"| \[x\]\|\\input{y}\<b\> | 1.0000 | **4.0000** | undefined | – |",
        "| old (quoted) | 9.0000 (a) | – | – | – |",
        "",
        "(a) Misprint.",
    ]


def test_latex_marks_the_best_and_escapes_names():
    text = formats.to_latex(TABLE)
    assert text.isascii()
    assert r"\caption{50\% of a\_set}" in text
    assert r"method & EI $\uparrow$ & Qcv $\downarrow$" in text
    name = r"{[x]\textbar{}\textbackslash{}input\{y\}\textless{}b\textgreater{}}"
    assert name + r" & 1.0000 & \textbf{4.0000} & undefined & -- \\" in text


def test_a_mean_over_fewer_pairs_is_not_ranked():
    pairs = [{"a": 9, "b": 1, "c": 2}, {"a": math.nan, "b": 1, "c": 2}]
    results = Results([Scored("", {m: {"SCD": v} for m, v in pair.items()}) for pair in pairs])
    table = methods_table(results, "")
    assert best(table) == {"SCD": "c"}
    assert "1 of 2 pairs" in table.remarks[0]


def test_each_flagged_misprint_is_a_copy_of_another_printed_value():
    msrs, tno, road, ablation = ({r.name: r for r in quoted_rows(n)} for n in (5, 6, 7, 8))
    flagged = [len(row.doubts) for rows in (msrs, tno, road, ablation) for row in rows.values()]
    assert sum(flagged) == 11
    assert all(tno[name].scores["Qabf"] == msrs[name].scores["Qabf"] for name in msrs)
    assert msrs["Dualbranch"].scores["FMI_pixel"] == msrs["Dualbranch"].scores["Q_E"]
    assert tno["SwinFusion"].scores["SF"] == tno["MAIANet"].scores["SF"]
    assert ablation["Baseline + ME-LCA"].scores == tno["MAIANet"].scores


def test_the_quoted_rows_are_those_of_the_papers_text(reference):
    text = (reference / "maianet-paper.txt").read_text(encoding="utf-8")
    for number in (5, 6, 7, 8):
        rows = quoted_rows(number)
        lines = text.split(f"\nTABLE {number} ")[1].splitlines()[3 : 3 + len(rows)]
        printed = [list(map(float, line.split("\t")[1:])) for line in lines]
        assert [list(row.scores.values()) for row in rows] == printed


@pytest.mark.parametrize(
    ("number", "count", "winner"), [(5, 361, "ours"), (5, 37, None), (6, 21, "ours"), (7, 40, None)]
)
def test_only_the_papers_own_pairs_are_ranked(number, count, winner):
    table = paper_table(
        number,
        Results([Scored("", {"ours": {"EI": 99, "Qabf": 0.5}, "other": {"Qabf": 0.4}})] * count),
    )
    assert best(table).get("EI") == winner
    assert bool(best(table)) == bool(winner)
    assert ("Qabf" in best(table)) == (count == 361)
    assert [row.quoted for row in table.rows] == [True] * 8 + [False] * 2
