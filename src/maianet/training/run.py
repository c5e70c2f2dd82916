"""A whole training run: from folders of pairs to a model file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from maianet.errors import ModelError, OutputError
from maianet.fusion.modelfile import SUFFIX, read_model, write_model
from maianet.networks.base import Network
from maianet.networks.catalogue import build, restore
from maianet.training.checkpoint import State
from maianet.training.data import read_data
from maianet.training.graphs import pack
from maianet.training.hardware import Hardware
from maianet.training.loop import Progress
from maianet.training.recipe import Recipe
from maianet.training.stages import Stages, check_folder


def train(
    folders: Sequence[Path],
    output: Path,
    recipe: Recipe,
    start: str | None = None,
    hardware: Hardware | None = None,
    progress: Progress = lambda *_: None,
) -> Path:
    """Run both stages in the folder `output`, or go on with them, and return the model file.

    `start` is a model to fine-tune; its network takes the place of the recipe's.
    """
    parent, path = read_model(start) if start else None, output / f"model{SUFFIX}"
    if parent and parent.geometry.output == "daylight":
        raise ModelError(f"{start}: only tells day from night. Give a fusion model.")
    if start and Path(start).resolve() == path.resolve():
        raise OutputError(f"{start}: is the starting model, which is never replaced. Change -o.")
    check_folder(output)
    data = read_data(folders, recipe.validation.share)
    fabric = (hardware or Hardware()).launch(recipe)
    origin = parent.identity if parent else None
    stages = Stages(fabric, recipe, data, output, progress, origin)

    def save(path: Path, network: Network, settings: dict[str, Any], state: State) -> None:
        record = {
            "recipe": recipe.model_dump(),
            "data": data.sets,
            "started from": origin,
            "validation": state.history[-1] if state.history else None,
        }
        if fabric.is_global_zero:
            write_model(path, pack(network, settings, record))

    if recipe.illumination and {True, False} <= {example.day for example in data.trained}:
        settings: dict[str, Any] = {"kind": "illumination"}
        illumination = build(settings, recipe.seed)
        state = stages.illumination(illumination, recipe.illumination)
        save(output / f"illumination{SUFFIX}", illumination, settings, state)
    else:
        illumination = restore(read_model("illumination"))

    settings = parent.network if parent else recipe.network.model_dump()
    network = restore(parent) if parent else build(settings, recipe.seed)
    save(path, network, settings, stages.fusion(network, illumination))
    return path
