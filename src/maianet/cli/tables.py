"""`maianet tables`."""

from pathlib import Path
from typing import Annotated

import typer

from maianet.cli import scores
from maianet.cli.progress import progress_bar
from maianet.errors import InputError
from maianet.jobs.comparison import Contest, read_methods, subfolder
from maianet.jobs.evaluation import Scorer
from maianet.reports.formats import check_outputs, table_paths, write_table
from maianet.reports.paper import DATA_SETS, paper_table


def tables(
    data: Annotated[Path, typer.Argument(help="A folder that holds msrs/, tno/ and roadscene/.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FOLDER", help="Also write CSV, Markdown and LaTeX."
        ),
    ] = None,
    table: Annotated[
        list[int] | None,
        typer.Option(min=5, max=7, help="Only Table 5 (MSRS), 6 (TNO) or 7 (RoadScene)."),
    ] = None,
    method: Annotated[
        list[str] | None,
        typer.Option(
            "--method", "-m", metavar="METHOD", help="As for compare.  [default: paper, fast]"
        ),
    ] = None,
    device: scores.Device = "cpu",
    precision: scores.Precision = "auto",
    overwrite: scores.Overwrite = False,
) -> None:
    """Redo the MAIANet paper's Tables 5 to 7: our rows measured, beside its rows quoted."""
    contest = Contest(read_methods(method or ["paper", "fast"]), device, precision)
    found = {n: contest.find_cases(_data_set(data, n)) for n in sorted(set(table or DATA_SETS))}
    if output:
        paths = [path for number in found for path in table_paths(output / f"table{number}")]
        check_outputs(paths, (), overwrite)
    scorer, failed = Scorer(methods=contest.load(threads=1)), False
    for number, cases in found.items():
        with progress_bar("Scoring") as progress:
            results = scorer.run(cases, progress)
        scores.name_problems(results)
        failed |= bool(results.problems)
        finished = paper_table(number, results)
        scores.print_table(finished)
        typer.echo()
        if output:
            write_table(finished, output / f"table{number}")
    if failed:
        raise typer.Exit(1)


def _data_set(data: Path, number: int) -> Path:
    name = DATA_SETS[number].name.lower()
    if data.is_dir() and (folder := subfolder(data, name)):
        return folder
    raise InputError(
        f"{data}: holds no folder {name}/ for Table {number}. Add it, or choose with --table."
    )
