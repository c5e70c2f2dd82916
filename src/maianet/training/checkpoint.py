"""Checkpoints: one safetensors file with everything that a stage needs to go on exactly."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import nn
from torch.optim import Optimizer

from maianet.errors import ModelError
from maianet.io.atomic import write_bytes

FORMAT = 1


@dataclass
class State:
    """Where a stage stands. `run` is a hash of the recipe, the data and the starting weights."""

    run: str
    step: int = 0
    seconds: float = 0
    history: list[dict[str, float]] = field(default_factory=list)


def save_checkpoint(
    path: Path, state: State, network: nn.Module, optimizers: Sequence[Optimizer]
) -> None:
    tensors = {f"network/{name}": value for name, value in network.state_dict().items()}
    for number, optimizer in enumerate(optimizers):
        for index, slots in optimizer.state_dict()["state"].items():
            tensors |= {f"{number}/{index}/{slot}": value for slot, value in slots.items()}
    packed = {name: value.cpu().contiguous() for name, value in tensors.items()}
    write_bytes(path, save(packed, {"format": str(FORMAT), "state": json.dumps(asdict(state))}))


def load_checkpoint(
    path: Path, run: str, network: nn.Module, optimizers: Sequence[Optimizer]
) -> State:
    """Restore `network` and `optimizers` in place."""
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if int(metadata["format"]) > FORMAT:
            raise ModelError(f"{path}: written by a later maianet. Upgrade maianet.")
        state = State(**json.loads(metadata["state"]))
    except (SafetensorError, KeyError, ValueError, TypeError) as error:
        raise ModelError(f"{path}: not a whole checkpoint. Delete it to start anew.") from error
    if state.run != run:
        raise ModelError(
            f"{path.parent}: holds a run with another recipe, data or starting model. "
            "Give the same options to resume it, or another folder."
        )
    network.load_state_dict({name: tensors[f"network/{name}"] for name in network.state_dict()})
    for number, optimizer in enumerate(optimizers):
        saved = optimizer.state_dict()
        for name, value in tensors.items():
            if name.startswith(f"{number}/"):
                _, index, slot = name.split("/")
                # Fused Adam needs its moments laid out in memory as the weight is.
                weight = optimizer.param_groups[0]["params"][int(index)].detach()
                laid_out = weight.clone().copy_(value) if value.shape == weight.shape else value
                saved["state"].setdefault(int(index), {})[slot] = laid_out
        optimizer.load_state_dict(saved)
    return state
