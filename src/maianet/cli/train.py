"""`maianet train`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from maianet.cli.scores import Device
from maianet.errors import needs_extra
from maianet.text import printable

Folders = Annotated[
    list[Path], typer.Argument(help="Folders with ir/ and vi/, or with train/ir and train/vi.")
]
Steps = Annotated[int | None, typer.Option(min=1, help="Steps of the fusion stage.")]


def train(
    data: Folders,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The run's folder. A stopped run goes on.")
    ],
    recipe: Annotated[
        str | None,
        typer.Option(
            metavar="NAME|FILE",
            help="paper, two-core, fast, fast-finish or a TOML file.  [default: two-core]",
        ),
    ] = None,
    start: Annotated[
        str | None, typer.Option("--from", metavar="NAME|FILE", help="A model to fine-tune.")
    ] = None,
    steps: Steps = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Instead of the recipe's.")] = None,
    device: Device = "cpu",
    devices: Annotated[int, typer.Option(min=1, help="Processes on each machine.")] = 1,
    nodes: Annotated[int, typer.Option(min=1, help="Machines.")] = 1,
) -> None:
    """Train a model, and leave OUTPUT/model.maianet for `fuse --model`."""
    with needs_extra("train"):
        from maianet.training import run
        from maianet.training.hardware import Hardware
        from maianet.training.recipe import fine_tuning, read_recipe

    changes: dict[str, Any] = {} if seed is None else {"seed": seed}
    if steps:
        changes["fusion"] = {"steps": steps}
    settings = (
        fine_tuning(start, changes)
        if start and not recipe
        else read_recipe(recipe or "two-core", changes)
    )
    hardware = Hardware(device, devices, nodes)
    with training_bars() as progress:
        model = run.train(data, output, settings, start, hardware, progress)
    typer.echo(printable(model))


@contextmanager
def training_bars() -> Iterator[Callable[[str, int, int, dict[str, float]], None]]:
    """A bar with the time left for each stage, and a line for each validation."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, TaskID

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bars = Progress(*columns, console=Console(stderr=True), speed_estimate_period=300)
    tasks: dict[str, TaskID] = {}

    def show(stage: str, done: int, total: int, scores: dict[str, float]) -> None:
        if stage not in tasks:
            bars.start()
            tasks[stage] = bars.add_task(stage, total=total, completed=done)
        bars.update(tasks[stage], completed=done)
        if scores:
            left = (bars.tasks[tasks[stage]].time_remaining or 0) / 60
            listed = "  ".join(f"{name} {value:.4g}" for name, value in scores.items())
            bars.console.out(f"{stage} {done}/{total}, {left:.0f} min left:  {listed}")

    try:
        yield show
    finally:
        if tasks:
            bars.stop()
