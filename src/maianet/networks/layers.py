"""Building blocks that the networks share. Features are batch × channels × height × width."""

import math
from collections.abc import Callable
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

type Pool = Callable[[Tensor], Tensor]
"""Takes the whole-picture mean of features, as `gap` does."""

SLOPE = 0.2
"""Of every Leaky ReLU. The paper does not give it."""


def leaky(features: Tensor) -> Tensor:
    return functional.leaky_relu(features, SLOPE)


def convolution(
    inputs: int, outputs: int, size: int = 3, *, stride: int = 1, dilation: int = 1, gain: float = 1
) -> nn.Conv2d:
    """A zero-padded convolution that divides the size by `stride`; He's variance × `gain`².

    Without a stride it starts as a rotation of the channels, with no blur to unlearn.
    """
    padding = (dilation * (size - 1) + 1 - stride) // 2
    layer = nn.Conv2d(inputs, outputs, size, stride, padding, dilation)
    with torch.no_grad():
        nn.init.kaiming_normal_(layer.weight, SLOPE).mul_(gain)
        if stride == 1 and size > 1:
            rotation = nn.init.orthogonal_(torch.empty(outputs, inputs))
            rotation *= layer.weight.norm() / rotation.norm()
            layer.weight.zero_()[..., size // 2, size // 2] = rotation
            nn.init.zeros_(cast(Tensor, layer.bias))
    return layer


def gap(features: Tensor, group: int = 1) -> Tensor:
    """Global average pooling, to batch × channels × 1 × 1.

    Each run of `group` samples shares one mean. In training those are patches of one picture, so
    that the network meets the means of whole pictures, as it will in use.
    """
    means = features.mean((2, 3), keepdim=True)
    if group == 1:
        return means
    return torch.unflatten(means, 0, (-1, group)).mean(1).repeat_interleave(group, 0)


def cmdaf(
    infrared: Tensor, visible: Tensor, pool: Pool = gap, *, opposite: bool = False
) -> tuple[Tensor, Tensor]:
    """Cross-modality differential aware fusion, Eq. 1.

    The two gates sum to 1, so Eq. 1 gives both branches the same value, which is computed once.
    `opposite` keeps the gates and adds the other difference, as PIAFusion's own code does.
    """
    difference = visible - infrared
    gated = torch.sigmoid(pool(difference)) * difference
    if opposite:
        return infrared - gated, visible + difference - gated
    merged = infrared + gated
    return merged, merged


class MultiscaleExtraction(nn.Module):
    """The ME unit (Figure 3). Its activations and its skip connection are our choices."""

    def __init__(self, channels: int, squeeze: int, merge: int = 3) -> None:
        super().__init__()
        self.squeeze = convolution(channels, squeeze, 1)
        self.branches = nn.ModuleList(
            convolution(squeeze, squeeze, dilation=dilation) for dilation in (1, 2, 3, 4)
        )
        self.merge = convolution(4 * squeeze, channels, merge, gain=0.2)

    def forward(self, features: Tensor) -> Tensor:
        squeezed = leaky(self.squeeze(features))
        scales = torch.cat([leaky(branch(squeezed)) for branch in self.branches], 1)
        return features + leaky(self.merge(scales))


class ChannelAttention(nn.Module):
    """Lightweight channel attention (LCA), with the kernel of Eq. 4 and ties rounded up."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        size = int(math.log2(channels) + 2) // 2 * 2 + 1
        self.across = nn.Conv1d(1, 1, size, padding=size // 2, bias=False)

    def forward(self, features: Tensor, pool: Pool = gap) -> Tensor:
        means = pool(features)
        scores = self.across(means.flatten(1).unsqueeze(1))
        return features * torch.sigmoid(scores).view_as(means)
