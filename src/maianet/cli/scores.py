"""What the commands that print scores share: their options, and tables for the terminal."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from maianet.cli import warn
from maianet.errors import InputError

if TYPE_CHECKING:
    from maianet.metrics.results import Results
    from maianet.reports.table import Table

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
Precision = Annotated[Literal["auto", "float32", "int8"], typer.Option(help="As for fuse.")]


def name_problems(results: "Results") -> None:
    """Print a line for each file that was left out, and stop if nothing remains."""
    for problem in results.problems if results.pairs else results.problems[:-1]:
        warn(f"error: {problem}")
    if not results.pairs:
        raise InputError(results.problems[-1])


def print_table(table: "Table") -> None:
    """Print a table with the best scores starred. What is too wide goes on in a second block."""
    from rich import box
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table as Grid
    from rich.text import Text

    from maianet.reports.formats import heading
    from maianet.text import printable

    cells = [table.cells(row) for row in table.rows]
    columns = [
        [
            Text(heading(name)),
            *(Text("*" * c.best + c.text + c.footnote, "bold" * c.best) for c in column),
        ]
        for name, column in zip(table.columns, zip(*cells, strict=True), strict=True)
    ]
    labels = [Text(table.heading), *(Text(row.label) for row in table.rows)]
    console = Console(soft_wrap=True, highlight=False, markup=False, emoji=False)

    def width(block: list[list[Text]]) -> int:
        return sum(max(cell_len(text.plain) for text in column) + 2 for column in block)

    room = console.width if console.is_terminal else width([labels, *columns])
    blocks = [[labels, columns[0]]]
    for column in columns[1:]:
        if width([*blocks[-1], column]) > room:
            blocks.append([labels])
        blocks[-1].append(column)
    console.width = max(map(width, blocks))
    with console.capture() as captured:
        if table.title:
            console.print(printable(table.title), style="bold")
        for block in blocks:
            grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
            for number, column in enumerate(block):
                grid.add_column(column[0], justify="right" if number else "left", no_wrap=True)
            for row in list(zip(*block, strict=True))[1:]:
                grid.add_row(*row)
            console.print(grid, "")
        starred = " * best." * any(cell.best for row in cells for cell in row)
        console.print(f"↑ higher is better, ↓ lower is better.{starred}", *table.remarks, sep="\n")
    typer.echo(captured.get().encode(console.encoding, "replace"), nl=False)
