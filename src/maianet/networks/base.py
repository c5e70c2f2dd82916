"""What all networks have in common."""

from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from maianet.fusion.modelfile import Geometry
from maianet.networks.layers import Pool, gap


class Network(nn.Module):
    """`forward(pictures, pool)` is the graph that a model file holds.

    Pictures are in [-1, 1]. `geometry` says what must be done before and after the graph.
    """

    geometry: ClassVar[Geometry]


def render(network: nn.Module, geometry: Geometry, pair: Tensor, pool: Pool = gap) -> Tensor:
    """Fuse N × 2 × H × W of any size to N × 1 × H × W, unclamped, as `TrainedMethod` does."""
    if geometry.output == "picture":
        fused: Tensor = network(pair, pool)
        return fused
    height, width = pair.shape[2:]
    # The runtime shrinks the 8-bit pictures, which rounds halves up.
    levels = functional.avg_pool2d(_padded(pair, geometry.reduction), geometry.reduction)
    small = torch.floor(levels * 127.5 + 128.01) / 127.5 - 1
    small = _padded(small, geometry.multiple // geometry.reduction)
    size = [geometry.reduction * side for side in small.shape[2:]]
    maps = functional.interpolate(network(small, pool).contiguous(), size, mode="bilinear")
    infrared_gain, visible_gain, offset = maps[..., :height, :width].unbind(1)
    return (infrared_gain * pair[:, 0] + visible_gain * pair[:, 1] + offset).unsqueeze(1)


def _padded(pictures: Tensor, multiple: int) -> Tensor:
    rows, columns = (
        (side + multiple - 1) // multiple * multiple - side for side in pictures.shape[2:]
    )
    return functional.pad(pictures, (0, columns, 0, rows), "replicate")
