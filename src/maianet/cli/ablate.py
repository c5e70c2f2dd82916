"""`maianet ablate`."""

from pathlib import Path
from typing import Annotated

import typer

from maianet.cli import scores
from maianet.cli.train import Folders, Steps, training_bars
from maianet.errors import needs_extra
from maianet.reports.formats import check_outputs, table_paths, write_table
from maianet.reports.paper import quoted_rows
from maianet.reports.table import Table


def ablate(
    data: Folders,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="Takes the runs and the table. Runs go on.")
    ],
    test: Annotated[
        Path | None, typer.Option(help="Pairs to score on, such as TNO.  [default: validation]")
    ] = None,
    recipe: Annotated[
        str, typer.Option(metavar="NAME|FILE", help="The network and budget of every run.")
    ] = "ablation",
    steps: Steps = None,
    seeds: Annotated[int, typer.Option(min=1, help="Runs of each variant.")] = 2,
    device: scores.Device = "cpu",
    overwrite: scores.Overwrite = False,
) -> None:
    """Redo the MAIANet paper's Table 8: train a network with and without each of its parts."""
    with needs_extra("train"):
        from maianet.training import ablation
        from maianet.training.hardware import Hardware
        from maianet.training.recipe import read_recipe

    settings = read_recipe(recipe, {"fusion": {"steps": steps}} if steps else {})
    check_outputs(table_paths(output / "ablation"), (), overwrite)
    with training_bars() as progress:
        rows = ablation.ablate(data, output, settings, seeds, test, Hardware(device), progress)
    network = settings.network
    budget = f"{network.kind} at width {network.width}, {settings.fusion.steps} steps"
    note = f"Mean ± standard deviation over {seeds} seeds, on {'test' if test else 'validation'}."
    table = Table(f"Ablation: {budget}", rows, [note])
    scores.print_table(table)
    write_table(table, output / "ablation")
    if network.kind == "paper" and test:
        typer.echo()
        scores.print_table(Table("The paper's Table 8, on TNO", quoted_rows(8), ranked=False))
