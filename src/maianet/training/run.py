"""A whole training run: from folders of pairs to a model file."""

import hashlib
import json
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from lightning_fabric import Fabric

from maianet.errors import InputError, ModelError, OutputError
from maianet.fusion.modelfile import SUFFIX, ModelFile, read_model, write_model
from maianet.networks.base import Network
from maianet.networks.catalogue import build, restore
from maianet.training.data import Example, checksum, read_examples, split, training_folder
from maianet.training.graphs import pack
from maianet.training.loop import Progress, Stage, fit
from maianet.training.recipe import Recipe
from maianet.training.stages import Stages


@dataclass(frozen=True)
class Hardware:
    """`devices` is the number of processes on each of `nodes` machines."""

    device: str = "cpu"
    devices: int = 1
    nodes: int = 1

    def launch(self) -> Fabric:
        if self.device == "cuda" and torch.cuda.device_count() < self.devices:
            found = torch.cuda.device_count()
            raise InputError(f"PyTorch finds {found} CUDA devices. Ask for fewer, or --device cpu.")
        if self.nodes == 1 and sys.platform == "linux":
            os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
        strategy = "ddp" if self.devices * self.nodes > 1 else "auto"
        fabric = Fabric(
            accelerator=self.device, strategy=strategy, devices=self.devices, num_nodes=self.nodes
        )
        fabric.launch()
        return fabric


def train(
    data: Sequence[Path],
    folder: Path,
    recipe: Recipe,
    start: str | None = None,
    hardware: Hardware = Hardware(),  # noqa: B008
    progress: Progress = lambda *_: None,
) -> Path:
    """Run both stages in `folder`, or go on with them, and return the model file.

    `start` is a model to fine-tune; its network takes the place of the recipe's.
    """
    parent = read_model(start) if start else None
    if parent and parent.geometry.output == "daylight":
        raise ModelError(f"{start}: only tells day from night. Give a fusion model.")
    _check_folder(folder, start)
    _check_batches(recipe, hardware.devices * hardware.nodes)
    trained, held, sets = _read(data, recipe)
    fabric = hardware.launch()
    stages = Stages(fabric, recipe, trained, held, folder)
    record: dict[str, Any] = {
        "recipe": recipe.model_dump(),
        "data": sets,
        "started from": parent and parent.identity,
    }
    # Defaults are left out, so that a setting added by a later release does not end a run.
    facts = [recipe.model_dump(exclude_defaults=True), record["started from"], checksum(trained)]
    run = hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()

    def finish(stage: Stage, network: Network, settings: dict[str, Any], name: str) -> Path:
        state = fit(fabric, stage, folder, run, progress)
        path = folder / f"{name}{SUFFIX}"
        if fabric.is_global_zero:
            outcome = {"seconds": round(state.seconds), "validation": state.history[-1]}
            write_model(path, pack(network, settings, record | outcome, trained))
        return path

    torch.manual_seed(recipe.seed)
    if recipe.illumination and {True, False} <= {example.day for example in trained}:
        illumination = build({"kind": "illumination"})
        stage = stages.illumination(illumination, recipe.illumination)
        finish(stage, illumination, {"kind": "illumination"}, "illumination")
    else:
        illumination = restore(read_model("illumination"))

    torch.manual_seed(recipe.seed)
    network, settings = _network(recipe, parent)
    return finish(stages.fusion(network, illumination), network, settings, "model")


def _network(recipe: Recipe, parent: ModelFile | None) -> tuple[Network, dict[str, Any]]:
    if parent:
        return restore(parent), parent.network
    return build(recipe.network.model_dump()), recipe.network.model_dump()


def _read(
    data: Sequence[Path], recipe: Recipe
) -> tuple[list[Example], list[Example], list[dict[str, Any]]]:
    trained, held, sets = [], [], []
    for folder in map(training_folder, data):
        kept, out = split(read_examples(folder), recipe.validation.share)
        trained += kept
        held += out
        place = folder.resolve()
        name = place.parent.name if place.name == "train" else place.name
        sets.append({"name": name, "trained on": len(kept), "held out": len(out)})
    return trained, held, sets


def _check_folder(folder: Path, start: str | None) -> None:
    """A run writes files of fixed names, so it needs a folder of its own."""
    if start and Path(start).resolve() == (folder / f"model{SUFFIX}").resolve():
        raise OutputError(f"{start}: is the starting model, which is never replaced. Change -o.")
    names = [path.name for path in folder.iterdir()] if folder.exists() else []
    is_run = any(name.endswith(".checkpoint") for name in names)
    if not is_run and any(not name.startswith(".") and not name.endswith(".log") for name in names):
        raise OutputError(f"{folder}: holds other files. Give a new folder for the run.")


def _check_batches(recipe: Recipe, processes: int) -> None:
    for schedule in filter(None, [recipe.illumination, recipe.fusion]):
        if schedule.batch // schedule.group < processes:
            raise InputError(f"A batch of {schedule.batch} is too small for {processes} devices.")
