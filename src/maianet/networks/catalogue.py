"""Building a network from its settings, or from a model file."""

from collections.abc import Callable
from typing import Any

import torch

from maianet.errors import ModelError
from maianet.fusion.modelfile import ModelFile
from maianet.networks.base import Network
from maianet.networks.fast import Fast
from maianet.networks.illumination import Illumination
from maianet.networks.paper import MAIANet

KINDS: dict[str, Callable[..., Network]] = {
    "fast": Fast,
    "illumination": Illumination,
    "paper": MAIANet,
}


def build(settings: dict[str, Any], seed: int = 0) -> Network:
    """A new network. `settings` holds its `kind` and that class's arguments."""
    arguments = dict(settings)
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        return KINDS[arguments.pop("kind")](**arguments)


def restore(model: ModelFile) -> Network:
    """The network that `model` holds, with its weights."""
    try:
        network = build(model.network)
        network.load_state_dict(
            {name: torch.tensor(value) for name, value in model.weights.items()}
        )
    except (KeyError, TypeError, RuntimeError) as error:
        raise ModelError(
            f"{model.name}: its network is not known here. Upgrade maianet."
        ) from error
    return network
