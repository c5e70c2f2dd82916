"""The paper's two stages: what each feeds its network, and how it is judged."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from lightning_fabric import Fabric
from torch import Tensor, nn
from torch.nn import functional

from maianet.networks.base import Network, render
from maianet.training import validation
from maianet.training.data import Example
from maianet.training.loop import Stage
from maianet.training.losses import paper_losses
from maianet.training.patches import Patches
from maianet.training.picture_losses import picture_losses
from maianet.training.recipe import Recipe, Schedule


@dataclass(frozen=True)
class Stages:
    """Where no pairs are `held` out, validation uses those trained on."""

    fabric: Fabric
    recipe: Recipe
    trained: Sequence[Example]
    held: Sequence[Example]
    folder: Path

    def illumination(self, network: Network, schedule: Schedule) -> Stage:
        """Stage 1: cross-entropy on the pairs whose names say day or night."""
        labelled = [example for example in self.trained if example.day is not None]
        judged = [example for example in self.held if example.day is not None] or labelled
        nights = torch.tensor([int(not example.day) for example in labelled])
        patches = self._patches(labelled, schedule, augment=False)

        def losses(wrapped: nn.Module, step: int) -> dict[str, Tensor]:
            pair, numbers = patches(step)
            scores = wrapped(pair[:, 1:].to(self.fabric.device), schedule.group)
            truth = nights[numbers].to(scores.device)
            return {"cross-entropy": functional.cross_entropy(scores, truth)}

        def validate(_: int) -> dict[str, float]:
            return {"day or night right": validation.day_or_night_right(network, judged)}

        times = self.recipe.validation.times
        return Stage("illumination", network, schedule, losses, validate, times)

    def fusion(self, network: Network, illumination: Network) -> Stage:
        """Stage 2: the fusion loss, weighted by the frozen `illumination` network."""
        recipe, schedule = self.recipe, self.recipe.fusion
        patches = self._patches(self.trained, schedule, recipe.augment)
        judged = validation.spread(self.held or self.trained, recipe.validation.pairs)
        illumination.to(self.fabric.device)
        days: dict[int, Tensor] = {}

        @torch.no_grad()
        def daylight(pair: Tensor, numbers: list[int]) -> Tensor:
            if recipe.daylight == "patch":
                scores: Tensor = illumination(pair[:, 1:])
                return scores.softmax(1)[:, 0]
            for number in set(numbers) - days.keys():
                days[number] = validation.daylight(illumination, [self.trained[number]])
            return torch.cat([days[number] for number in numbers])

        def losses(wrapped: nn.Module, step: int) -> dict[str, Tensor]:
            pair, numbers = patches(step)
            pair = pair.to(self.fabric.device)
            with self._precision():
                fused = render(wrapped, network.geometry, pair, schedule.group)
            day = daylight(pair, numbers.tolist())
            if recipe.loss.kind == "paper":
                return paper_losses(recipe.loss, pair, fused, day)
            return picture_losses(recipe.loss, pair, fused, day)

        def validate(step: int) -> dict[str, float]:
            with self._precision():
                scores = validation.score(network, judged, self.folder / f"samples/{step:06}.jpg")
                return scores | (validation.score_hard(network, judged) if recipe.augment else {})

        return Stage("fusion", network, schedule, losses, validate, recipe.validation.times)

    def _patches(self, examples: Sequence[Example], schedule: Schedule, augment: bool) -> Patches:
        share = self.fabric.global_rank, self.fabric.world_size
        return Patches(examples, schedule, self.recipe.seed, augment, *share)

    def _precision(self) -> torch.autocast:
        """bfloat16 where the recipe allows it and the processor has it.

        Fabric's own mixed precision would also round the input pictures.
        """
        kind = self.fabric.device.type
        if kind == "cuda":
            native = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
        return torch.autocast(kind, torch.bfloat16, native and self.recipe.precision == "mixed")
