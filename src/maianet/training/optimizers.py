"""The Muon optimizer, for convolutions."""

import math
from collections.abc import Iterable

import torch
from torch import Tensor, nn


class Muon(torch.optim.Optimizer):
    """Momentum made orthogonal (Jordan, 2024), scaled so that it takes Adam's learning rate.

    `torch.optim.Muon` takes only 2-D weights, which leaves out convolutions.
    """

    def __init__(self, weights: Iterable[nn.Parameter], lr: float) -> None:
        super().__init__(weights, {"lr": lr})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                momentum.lerp_(weight.grad, 0.05)
                update = _orthogonal(weight.grad.lerp(momentum, 0.95).flatten(1))
                rate = group["lr"] * 0.2 * math.sqrt(max(update.shape))
                weight.sub_(update.view(weight.shape), alpha=rate)


def optimizers(network: nn.Module, name: str, rate: float) -> list[torch.optim.Optimizer]:
    """Adam for everything, or Muon with Adam for the biases and the thin layers."""
    weights = list(network.parameters())
    if name == "adam":
        return [torch.optim.Adam(weights, rate)]
    wide = [weight for weight in weights if _is_wide(weight)]
    thin = [weight for weight in weights if not _is_wide(weight)]
    return [Muon(wide, rate), torch.optim.Adam(thin, rate, betas=(0.9, 0.99), fused=True)]


def _is_wide(weight: Tensor) -> bool:
    return min(len(weight), weight[0].numel()) >= 8


def _orthogonal(matrix: Tensor) -> Tensor:
    """Push all singular values towards 1 by Newton-Schulz steps."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T.contiguous()
    matrix = matrix / (matrix.norm() + 1e-12)
    # Iterating on the small Gram matrix touches the wide one only twice.
    gram = matrix @ matrix.T
    total = identity = torch.eye(len(gram), device=gram.device)
    for _ in range(5):
        factor = 3.4445 * identity - 4.7750 * gram + 2.0315 * gram @ gram
        total, gram = factor @ total, factor @ gram @ factor
    return total @ matrix
