"""The paper's two stages: what each feeds its network, and how it is judged."""

import hashlib
import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
from lightning_fabric import Fabric
from torch import Tensor, nn
from torch.nn import functional

from maianet.errors import OutputError
from maianet.io.atomic import make_folder
from maianet.networks.base import Network, render
from maianet.networks.layers import gap
from maianet.networks.mixed import mixed_precision
from maianet.training import validation
from maianet.training.checkpoint import State
from maianet.training.data import Data, Example
from maianet.training.loop import Progress, Stage, fit
from maianet.training.losses import paper_losses
from maianet.training.patches import Patches
from maianet.training.picture_losses import picture_losses
from maianet.training.recipe import Recipe, Schedule


@dataclass(frozen=True)
class Stages:
    """Each trains its network in place. `origin` is the identity of a model being fine-tuned."""

    fabric: Fabric
    recipe: Recipe
    data: Data
    folder: Path
    progress: Progress
    origin: str | None = None

    def illumination(self, network: Network, schedule: Schedule) -> State:
        """Stage 1: cross-entropy on the pairs whose names say day or night."""
        labelled = [example for example in self.data.trained if example.day is not None]
        judged = [example for example in self.data.held if example.day is not None] or labelled
        nights = torch.tensor([int(not example.day) for example in labelled])
        patches = self._patches(labelled, schedule, augment=False)

        def losses(wrapped: nn.Module, pair: Tensor, numbers: list[int]) -> dict[str, Tensor]:
            scores = wrapped(pair[:, 1:], partial(gap, group=schedule.group))
            truth = nights[numbers].to(scores.device, non_blocking=True)
            return {"cross-entropy": functional.cross_entropy(scores, truth)}

        def validate(_: int) -> dict[str, float]:
            return {"day or night right": validation.day_or_night_right(network, judged)}

        return self._fit(Stage("illumination", network, patches, losses, validate))

    def fusion(self, network: Network, illumination: Network) -> State:
        """Stage 2: the fusion loss, weighted by the frozen `illumination` network."""
        recipe, schedule, trained = self.recipe, self.recipe.fusion, self.data.trained
        patches = self._patches(trained, schedule, recipe.augment)
        judged = validation.spread(self.data.held or trained, recipe.validation.pairs)
        illumination.to(self.fabric.device)
        days: dict[int, Tensor] = {}

        @torch.no_grad()
        def daylight(pair: Tensor, numbers: list[int]) -> Tensor:
            if recipe.daylight == "none":
                return pair.new_full([len(pair)], 0.5)
            if recipe.daylight == "patch":
                scores: Tensor = illumination(pair[:, 1:])
                return scores.softmax(1)[:, 0]
            for number in set(numbers) - days.keys():
                days[number] = validation.daylight(illumination, [trained[number]])
            return torch.cat([days[number] for number in numbers])

        def losses(wrapped: nn.Module, pair: Tensor, numbers: list[int]) -> dict[str, Tensor]:
            with mixed_precision(pair.device, recipe.precision == "mixed"):
                fused = render(wrapped, network.geometry, pair, partial(gap, group=schedule.group))
            day = daylight(pair, numbers)
            if recipe.loss.kind == "paper":
                return paper_losses(recipe.loss, pair, fused, day)
            return picture_losses(recipe.loss, pair, fused, day)

        def validate(step: int) -> dict[str, float]:
            with mixed_precision(self.fabric.device, recipe.precision == "mixed"):
                scores = validation.score(network, judged, self.folder / f"samples/{step:06}.jpg")
                return scores | (validation.score_hard(network, judged) if recipe.augment else {})

        return self._fit(Stage("fusion", network, patches, losses, validate))

    def _patches(self, examples: Sequence[Example], schedule: Schedule, augment: bool) -> Patches:
        share = self.fabric.global_rank, self.fabric.world_size
        return Patches(examples, schedule, self.recipe.seed, augment, *share)

    def _fit(self, stage: Stage) -> State:
        # Defaults are left out, so that a setting added by a later release does not end a run.
        recipe = self.recipe.model_dump(exclude_defaults=True)
        facts = [recipe, self.origin, [zlib.crc32(one.pair.data) for one in self.data.trained]]
        run = hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()
        times = self.recipe.validation.times
        return fit(self.fabric, stage, self.folder, run, times, self.progress)


def check_folder(folder: Path) -> None:
    """A run writes files of fixed names, so it needs a folder of its own."""
    make_folder(folder)
    names = [path.name for path in folder.iterdir()]
    is_run = any(name.endswith(".checkpoint") for name in names)
    if not is_run and any(not name.startswith(".") and not name.endswith(".log") for name in names):
        raise OutputError(f"{folder}: holds other files. Give a new folder for the run.")
