"""What the commands that print scores share: their options, and tables for the terminal."""

import math
import shutil
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from rich.cells import cell_len

from maianet.cli import warn
from maianet.errors import InputError
from maianet.metrics.results import Results
from maianet.reports.formats import heading
from maianet.reports.table import Cell, Table
from maianet.text import printable

Metrics = Annotated[
    str, typer.Option(metavar="A,B|all", help="Metrics by name, all, or the paper's six.")
]
Masks = Annotated[
    Path | None,
    typer.Option(metavar="PATH", help="Label pictures of the pairs: adds people contrast kept."),
]
Person = Annotated[int, typer.Option(metavar="N", min=0, help="The label of people in the masks.")]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace files that maianet did not write.")
]
Device = Annotated[Literal["cpu", "cuda"], typer.Option(help="Where the models run.")]
Precision = Annotated[Literal["float32", "bfloat16"], typer.Option(help="As for fuse.")]


def name_problems(results: Results) -> None:
    """Print a line for each file that was left out, and stop if nothing remains."""
    for problem in results.problems if results.pairs else results.problems[:-1]:
        warn(f"error: {problem}")
    if not results.pairs:
        raise InputError(results.problems[-1])


def print_table(table: Table) -> None:
    """Print a table with the best scores starred. What a terminal cannot hold goes on below."""
    cells = [table.cells(row) for row in table.rows]
    labels = _padded([table.heading, *(row.label for row in table.rows)], left=True)
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else math.inf
    blocks = [labels]
    for name, column in zip(table.columns, zip(*cells, strict=True), strict=True):
        texts = _padded([heading(name), *map(_cell_text, column)])
        if blocks[-1] is not labels and cell_len(blocks[-1][0] + texts[0]) + 2 > room:
            blocks.append(labels)
        blocks[-1] = [f"{line}  {text}" for line, text in zip(blocks[-1], texts, strict=True)]
    lines = [printable(table.title)] if table.title else []
    for head, *rows in blocks:
        lines += [head, "-" * cell_len(head), *rows, ""]
    starred = " * best." * any(cell.best for row in cells for cell in row)
    lines += [f"↑ higher is better, ↓ lower is better.{starred}", *table.remarks]
    typer.echo("\n".join(lines).encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))


def _cell_text(cell: Cell) -> str:
    """Marks go in front, so that the digits line up."""
    return (f"({cell.footnote}) " if cell.footnote else "*" * cell.best) + cell.text


def _padded(texts: list[str], left: bool = False) -> list[str]:
    width = max(map(cell_len, texts))
    gaps = ((text, " " * (width - cell_len(text))) for text in texts)
    return [text + gap if left else gap + text for text, gap in gaps]
