"""`maianet tables`."""

from pathlib import Path
from typing import Annotated

import typer

from maianet.cli import scores
from maianet.cli.progress import progress_bar
from maianet.errors import InputError
from maianet.jobs.comparison import Contest, find_pairs, read_methods, subfolder
from maianet.jobs.evaluation import Cases, Scorer, complete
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
    precision: scores.Precision = "float32",
    overwrite: scores.Overwrite = False,
) -> None:
    """Redo the MAIANet paper's Tables 5 to 7: our rows measured, beside its rows quoted."""
    contest = Contest(read_methods(method or ["paper", "fast"]), device, precision)
    numbers = sorted(set(table or DATA_SETS))
    found = {number: _find_cases(contest, data, number) for number in numbers}
    scorer, failed = Scorer(methods=contest.load(threads=1)), False
    if output:
        paths = [path for number in numbers for path in table_paths(output / f"table{number}")]
        check_outputs(paths, (), overwrite)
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


def _find_cases(contest: Contest, data: Path, number: int) -> Cases:
    """A folder of results may be divided by data set, as `data` is."""
    name = DATA_SETS[number].name.lower()
    if not (data.is_dir() and (pairs := subfolder(data, name))):
        raise InputError(
            f"{data}: holds no folder {name}/ for Table {number}. Add it, or choose with --table."
        )
    folders = {method: subfolder(path, name) or path for method, path in contest.folders.items()}
    return complete(find_pairs(pairs), folders)
