"""`maianet compare`."""

from pathlib import Path
from typing import Annotated

import typer

from maianet.cli import scores, warn
from maianet.cli.progress import progress_bar
from maianet.jobs.comparison import Contest, read_methods
from maianet.jobs.evaluation import Scorer
from maianet.metrics.catalogue import choose
from maianet.metrics.people import PERSON
from maianet.reports.table import methods_table


def compare(
    data: Annotated[
        Path, typer.Argument(help="A folder with ir/ and vi/, or test/ir and test/vi.")
    ],
    method: Annotated[
        list[str],
        typer.Option(
            "--method",
            "-m",
            metavar="NAME|MODEL_FILE|NAME=FOLDER",
            help="A method to run, or a folder of results. Give it once for each.",
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="REPORT", help="A folder, or NAME.html.")
    ],
    metrics: scores.Metrics = "paper",
    masks: scores.Masks = None,
    person: scores.Person = PERSON,
    device: scores.Device = "cpu",
    precision: scores.Precision = "float32",
    overwrite: scores.Overwrite = False,
) -> None:
    """Score and time several methods on one data set, and write tables and an HTML report."""
    from maianet.reports.page import Report

    names, contest = choose(metrics), Contest(read_methods(method), device, precision)
    found = contest.find_cases(data, masks)
    report = Report(output, list(contest.sources))
    scorer = Scorer(names, person, contest.load(threads=1), report.keep)
    report.check((case.name for case in found.cases), found.files, overwrite)
    with progress_bar("Scoring") as progress:
        results = scorer.run(found, progress)
    scores.name_problems(results)
    scored = {pair.name for pair in results.pairs}
    results.seconds = contest.time([case for case in found.cases if case.name in scored])
    folder = "/".join(data.resolve().parts[1:][-2 if data.resolve().name == "test" else -1 :])
    table = methods_table(results, f"{folder}: {len(scored)} pair{'s' * (len(scored) > 1)}")
    scores.print_table(table)
    report.write(results, table)
    warn(f"Open {report.page}")
    if results.problems:
        raise typer.Exit(1)
