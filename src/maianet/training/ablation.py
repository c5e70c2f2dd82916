"""Training a network with and without its parts, on equal budgets."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from maianet.fusion.modelfile import read_model
from maianet.metrics.catalogue import PAPER
from maianet.networks.catalogue import build, restore
from maianet.reports.table import Row
from maianet.training import validation
from maianet.training.data import read_data, read_examples, subset
from maianet.training.hardware import Hardware
from maianet.training.loop import Progress
from maianet.training.recipe import Recipe, changed
from maianet.training.stages import Stages, check_folder

VARIANTS: dict[str, dict[str, dict[str, Any]]] = {
    "paper": {
        "baseline": {"network": {"multiscale": False, "attention": False}},
        "ME": {"network": {"attention": False}},
        "LCA": {"network": {"multiscale": False}},
        "ME and LCA": {},
        "ME and LCA, other sign": {"network": {"opposite": True}},
    },
    "fast": {
        "whole": {},
        "no CMDAF": {"network": {"differential": False}},
        "no ME": {"network": {"multiscale": False}},
        "no LCA": {"network": {"attention": False}},
        "no illumination": {"daylight": "none"},
    },
}


def ablate(
    folders: Sequence[Path],
    output: Path,
    recipe: Recipe,
    seeds: int,
    test: Path | None,
    hardware: Hardware,
    progress: Progress,
) -> list[Row]:
    """A row for each variant: its mean and spread over seeds, on `test` or else on validation."""
    judged = read_examples(subset(test, "test")) if test else []
    data = read_data(folders, recipe.validation.share)
    fabric, illumination = hardware.launch(recipe), restore(read_model("illumination"))

    def score(name: str, variant: Recipe) -> dict[str, float]:
        label = f"{name}, seed {variant.seed}"
        folder = output / "-".join(label.replace(",", "").split())
        check_folder(folder)
        network = build(variant.network.model_dump(), variant.seed)
        stages = Stages(fabric, variant, data, folder, lambda _, *rest: progress(label, *rest))
        last = stages.fusion(network, illumination).history[-1]
        if judged:
            return validation.score(network, judged, folder / "test.jpg", PAPER)
        return {name: value for name, value in last.items() if name[0].isupper()}

    rows = []
    for name, changes in VARIANTS[recipe.network.kind].items():
        runs = [
            score(name, changed(recipe, changes | {"seed": recipe.seed + n})) for n in range(seeds)
        ]
        columns = {metric: [run[metric] for run in runs] for metric in runs[0]}
        means = {metric: fmean(values) for metric, values in columns.items()}
        rows.append(
            Row(name, means, spreads={m: stdev(v) for m, v in columns.items() if seeds > 1})
        )
    return rows
