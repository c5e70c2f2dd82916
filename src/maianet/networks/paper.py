"""The paper's fusion network."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from maianet.fusion.modelfile import Geometry
from maianet.networks.base import Network
from maianet.networks.layers import (
    ChannelAttention,
    MultiscaleExtraction,
    Pool,
    cmdaf,
    convolution,
    gap,
    leaky,
)


class MAIANet(Network):
    """Encoder (Table 1), ME unit, LCA and decoder (Table 2). The paper's `width` is 16.

    The paper leaves the width of ME's squeeze open. Ours is 2 × `width`.
    """

    geometry = Geometry(output="picture", margin=13)

    def __init__(
        self,
        width: int = 16,
        multiscale: bool = True,
        attention: bool = True,
        opposite: bool = False,
    ) -> None:
        super().__init__()
        joined = 16 * width
        self.opposite = opposite
        self.infrared = _branch(width)
        self.visible = _branch(width)
        self.multiscale = MultiscaleExtraction(joined, 2 * width) if multiscale else None
        self.attention = ChannelAttention(joined) if attention else None
        self.decoder = _chain([joined, joined, 8 * width, 4 * width, 2 * width])
        self.head = convolution(2 * width, 1, 1, gain=0.2)

    def forward(self, pair: Tensor, pool: Pool = gap) -> Tensor:
        """Infrared and visible luminance, N × 2 × H × W, to fused luminance, N × 1 × H × W."""
        infrared, visible = pair[:, :1], pair[:, 1:]
        # The narrow layers carry grey levels, which need more bits than mixed precision has.
        with torch.autocast(infrared.device.type, enabled=False):
            for depth in range(3):
                infrared, visible = self._exchange(depth, infrared, visible, pool)
        infrared, visible = self._exchange(3, infrared, visible, pool)
        features = torch.cat(
            [leaky(self.infrared[4](infrared)), leaky(self.visible[4](visible))], 1
        )
        if self.multiscale is not None:
            features = self.multiscale(features)
        if self.attention is not None:
            features = self.attention(features, pool)
        for layer in self.decoder[:-1]:
            features = leaky(layer(features))
        with torch.autocast(infrared.device.type, enabled=False):
            return torch.tanh(self.head(leaky(self.decoder[-1](features.to(pair.dtype)))))

    def _exchange(
        self, depth: int, infrared: Tensor, visible: Tensor, pool: Pool
    ) -> tuple[Tensor, Tensor]:
        infrared = leaky(self.infrared[depth](infrared))
        visible = leaky(self.visible[depth](visible))
        return cmdaf(infrared, visible, pool, opposite=self.opposite)


def _chain(widths: list[int]) -> nn.ModuleList:
    return nn.ModuleList(convolution(inputs, outputs) for inputs, outputs in pairwise(widths))


def _branch(width: int) -> nn.ModuleList:
    layers = _chain([width, width, 2 * width, 4 * width, 8 * width])
    layers.insert(0, convolution(1, width, 1, gain=0.7))
    return layers
