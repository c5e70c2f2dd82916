"""`maianet evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from maianet.cli.progress import progress_bar
from maianet.cli.scores import Masks, Metrics, Overwrite, Person, name_problems, print_table
from maianet.errors import OutputError
from maianet.jobs.evaluation import Scorer, find_triples
from maianet.metrics.catalogue import choose
from maianet.metrics.people import PERSON
from maianet.reports.formats import check_outputs, scores_csv, scores_json, write_text
from maianet.reports.table import pictures_table


def evaluate(
    infrared: Annotated[Path, typer.Argument(help="A thermal picture, or a folder of them.")],
    visible: Annotated[Path, typer.Argument(help="The visible picture, or a folder.")],
    fused: Annotated[Path, typer.Argument(help="Any tool's result, or a folder.")],
    metrics: Metrics = "paper",
    json: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write JSON.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write CSV.")] = None,
    masks: Masks = None,
    person: Person = PERSON,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Score fused pictures against their sources."""
    scorer = Scorer(choose(metrics), person)
    if scheduler:  # its workers have working folders of their own
        infrared, visible, fused = infrared.absolute(), visible.absolute(), fused.absolute()
        masks = masks and masks.absolute()
    found = find_triples(infrared, visible, fused, masks)
    if json and csv and json.resolve() == csv.resolve():
        raise OutputError(f"{csv}: is given for both --json and --csv. Give two files.")
    outputs = {path: form for path, form in ((json, scores_json), (csv, scores_csv)) if path}
    check_outputs(outputs, found.files, overwrite)
    with progress_bar("Scoring") as progress:
        results = scorer.run(found, progress, scheduler)
    name_problems(results)
    try:
        for path, form in outputs.items():
            write_text(path, form(results))
    finally:  # a full disk must not cost the scores
        print_table(pictures_table(results))
    if results.problems:
        raise typer.Exit(1)
