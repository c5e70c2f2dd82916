"""The training loop of either stage."""

import math
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import torch
from lightning_fabric import Fabric
from torch import Tensor, nn

from maianet.errors import ModelError
from maianet.training.checkpoint import State, load_checkpoint, save_checkpoint
from maianet.training.curves import write_history
from maianet.training.optimizers import optimizers
from maianet.training.patches import Patches

CHECKPOINT_SECONDS = 30
CURVE_POINTS = 200

type Progress = Callable[[str, int, int, dict[str, float]], None]
"""Is told the stage, its steps done, its steps in all, and new validation scores if any."""


@dataclass(frozen=True)
class Stage:
    """`losses` gives the weighted terms for a batch of `patches`."""

    name: str
    network: nn.Module
    patches: Patches
    losses: Callable[[nn.Module, Tensor, list[int]], dict[str, Tensor]]
    validate: Callable[[int], dict[str, float]]


def fit(
    fabric: Fabric, stage: Stage, folder: Path, run: str, validations: int, progress: Progress
) -> State:
    """Train `stage.network` in place, going on from the stage's checkpoint in `folder` if any."""
    network, schedule = stage.network, stage.patches.schedule
    network.to(fabric.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    steppers = optimizers(network, schedule.optimizer, schedule.rate)
    path = folder / f"{stage.name}.checkpoint"
    state = load_checkpoint(path, run, network, steppers) if path.exists() else State(run)
    wrapped = fabric.setup_module(network)
    recent: dict[str, list[float]] = defaultdict(list)
    saved_at = time.monotonic()

    def save() -> None:
        nonlocal saved_at
        state.seconds += time.monotonic() - saved_at
        saved_at = time.monotonic()
        if fabric.is_global_zero:
            save_checkpoint(path, state, network, steppers)

    def reached(times: int) -> bool:
        return state.step * times // schedule.steps > (state.step - 1) * times // schedule.steps

    for pair, numbers in stage.patches.batches(state.step, fabric.device):
        terms = stage.losses(wrapped, pair, numbers)
        own = torch.stack(list(terms.values()))
        fabric.backward(own.sum())
        size = nn.utils.clip_grad_norm_(network.parameters(), schedule.clip or math.inf)
        values = fabric.strategy.all_reduce(own.detach().clone()).tolist()
        if not math.isfinite(sum(values) + size.item()):
            raise ModelError(
                f"{folder}: the {stage.name} loss is not finite at step {state.step + 1}. "
                "The last good checkpoint is kept. Lower the recipe's rate, or set clip."
            )
        # Only now are these weights known to be good.
        if reached(validations) or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
            save()
        for stepper in steppers:
            stepper.param_groups[0]["lr"] = schedule.rate_at(state.step)
            stepper.step()
        network.zero_grad()
        state.step += 1

        for name, value in zip(["loss", *terms], [sum(values), *values], strict=True):
            recent[name].append(value)
        if fabric.is_global_zero:
            scores = stage.validate(state.step) if reached(validations) else {}
            if scores or reached(CURVE_POINTS):
                means = {name: fmean(values) for name, values in recent.items()}
                state.history.append({"step": state.step, **means, **scores})
                recent.clear()
            if scores:
                write_history(folder, stage.name, state.history)
            progress(stage.name, state.step, schedule.steps, scores)
        if state.step == schedule.steps:
            save()
    fabric.barrier()
    return state
