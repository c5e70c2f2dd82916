"""A table as CSV, Markdown and LaTeX, and scores as JSON. Names stay text in all of them."""

import csv
import io
import json
import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from maianet.io.atomic import make_folder, sweep, write_bytes
from maianet.io.outputs import check_output, mark
from maianet.metrics.catalogue import METRICS
from maianet.metrics.results import Results
from maianet.reports.table import Table, is_lower_better
from maianet.text import printable

JSON_FORMAT = 1
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "–": "--", "±": r"$\pm$"}
)
# A CSV file has no place for maianet's mark, so ours are known by how they begin.
_OUR_CSV = re.compile(rf"(picture|\w+,source|method,picture),({'|'.join(METRICS)})[,\r]")


def heading(column: str) -> str:
    """A column's name, with an arrow that points the better way."""
    return f"{column} {'↓' if is_lower_better(column) else '↑'}"


def table_paths(stem: Path) -> list[Path]:
    """The files that `write_table` writes."""
    return [stem.with_name(stem.name + suffix) for suffix in (".csv", ".md", ".tex")]


def write_table(table: Table, stem: Path) -> None:
    """Write STEM.csv, STEM.md and STEM.tex. Call `check_outputs` before the work."""
    for path, form in zip(table_paths(stem), (to_csv, to_markdown, to_latex), strict=True):
        write_text(path, form(table))


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def check_outputs(outputs: Collection[Path], inputs: Sequence[Path], overwrite: bool) -> None:
    """Refuse to replace an input or a file that maianet did not write, and make the folders."""
    for path in outputs:
        check_output(path, inputs, overwrite or _is_our_csv(path))
    for folder in sorted({path.parent for path in outputs}):
        make_folder(folder)
    sweep(outputs)


def to_csv(table: Table) -> str:
    """Scores at full precision. `best` lists the columns that a row wins, `notes` its doubts."""
    spread = [column for column in table.columns if any(column in r.spreads for r in table.rows)]
    header = [table.heading, "source", *table.columns, *(f"{c}_spread" for c in spread)]
    lines: list[list[str | float | None]] = [[*header, "best", "notes"]]
    for row in table.rows:
        won = [c for c, cell in zip(table.columns, table.cells(row), strict=True) if cell.best]
        scores = [*map(row.scores.get, table.columns), *map(row.spreads.get, spread)]
        doubts = " ".join(f"{column}: {doubt}" for column, doubt in row.doubts.items())
        source = "quoted" if row.quoted else "measured"
        lines.append([row.name, source, *scores, " ".join(won), doubts])
    return csv_text(lines)


def scores_csv(results: Results) -> str:
    """A line for each picture. One method's ends with the mean; several get a `method` column."""
    metrics, several = results.metrics(), len(results.methods) > 1
    lines: list[list[str | float | None]] = [["method", "picture", *metrics]]
    for method in results.methods:
        rows = [(pair.name, pair.scores[method]) for pair in results.pairs]
        for name, scores in rows if several else [*rows, ("mean", results.means(method))]:
            lines.append([method, name, *map(scores.get, metrics)])
    return csv_text(line if several else line[1:] for line in lines)


def csv_text(lines: Iterable[Sequence[str | float | None]]) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [re.sub(r"^(?=\s*[-+=@])", "'", printable(v)) if isinstance(v, str) else v for v in line]
        for line in lines
    )
    return text.getvalue()


def scores_json(results: Results) -> str:
    """The one method's scores, their means, and which way is better."""
    (method,) = results.methods
    better = {name: "lower" if is_lower_better(name) else "higher" for name in results.metrics()}
    document = {
        "format": JSON_FORMAT,
        "written_by": mark(),
        "better": better,
        "mean": _json_scores(results.means(method)),
        "defined_on": {name: results.defined(method, name) for name in better},
        "pictures": {pair.name: _json_scores(pair.scores[method]) for pair in results.pairs},
    }
    return json.dumps(document, indent=1, allow_nan=False) + "\n"


def json_score(score: float) -> float | str | None:
    """JSON has neither NaN nor infinity: undefined is null, and infinite is "inf"."""
    return None if math.isnan(score) else score if math.isfinite(score) else str(score)


def to_markdown(table: Table) -> str:
    """The best scores are bold."""
    lines = [
        [table.heading, *map(heading, table.columns)],
        [":--", *["--:"] * len(table.columns)],
    ]
    for row in table.rows:
        cells = (
            (f"**{text}**" if best else text) + (f" ({footnote})" if footnote else "")
            for text, best, footnote in table.cells(row)
        )
        lines.append([_markdown(row.label), *cells])
    grid = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    remarks = map(_markdown, table.remarks)
    return "\n\n".join([_markdown(table.title), grid, *remarks, f"<!-- {mark()} -->\n"])


def to_latex(table: Table) -> str:
    """A float that needs no package. The best scores are bold."""
    arrows = (
        rf"{_latex(c)} $\{'down' if is_lower_better(c) else 'up'}arrow$" for c in table.columns
    )
    lines = [
        f"% {mark()}",
        r"\begin{table}\centering\footnotesize\setlength{\tabcolsep}{4pt}",
        rf"\caption{{{_latex(table.title)}}}",
        rf"\begin{{tabular}}{{l{'r' * len(table.columns)}}}\hline",
        " & ".join([table.heading, *arrows]) + r" \\ \hline",
    ]
    for row in table.rows:
        cells = (
            (rf"\textbf{{{_latex(text)}}}" if best else _latex(text))
            + (rf"\textsuperscript{{({footnote})}}" if footnote else "")
            for text, best, footnote in table.cells(row)
        )
        # The braces keep a name that begins with [ or * from joining the \\ before it.
        lines.append(" & ".join([f"{{{_latex(row.label)}}}", *cells]) + r" \\")
    lines.append(r"\hline\end{tabular}")
    lines += [rf"\par {_latex(remark)}" for remark in table.remarks]
    return "\n".join([*lines, "\\end{table}\n"])


def _is_our_csv(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open(encoding="latin-1", newline="") as file:
        return bool(_OUR_CSV.match(file.read(64)))


def _json_scores(scores: Mapping[str, float]) -> dict[str, float | str | None]:
    return {name: json_score(score) for name, score in scores.items()}


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$#!]", r"\\\g<0>", printable(text))


def _latex(text: str) -> str:
    return printable(text).translate(_LATEX)
