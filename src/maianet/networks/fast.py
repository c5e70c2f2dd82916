"""The real-time network: MAIANet's parts at an eighth of the size and less, steering a pyramid."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from maianet.fusion.modelfile import Geometry
from maianet.networks.base import Network
from maianet.networks.layers import MultiscaleExtraction, Pool, cmdaf, convolution, gap, leaky

CONTRAST = 8
"""How much more the first layers respond to contrast than to brightness."""


class Fast(Network):
    """Predicts no pixels, only how much of each band of each picture the result takes.

    So a flat pair stays flat, and nothing is drawn that neither picture shows. The numbers in the
    names are how many times smaller than the picture a map is.
    """

    geometry = Geometry(output="coefficients", margin=192, multiple=16, reduction=2)

    def __init__(
        self,
        width: int = 16,
        differential: bool = True,
        multiscale: bool = True,
        attention: bool = True,
    ) -> None:
        super().__init__()
        wide = 2 * width
        self.stem8 = Stem(2, wide, 4)
        self.encode8 = convolution(wide, width)
        self.encode16 = convolution(width, width, 2, stride=2)
        self.streams16 = nn.ModuleList(Stem(1, width, 2) for _ in range(2 * differential))
        self.join16 = convolution(width + width * differential, width, 1)
        self.multiscale = MultiscaleExtraction(width, width, merge=1) if multiscale else None
        self.summary = convolution(width + 3, wide, 1)
        self.attention = convolution(wide, width, 1, gain=0.3) if attention else None
        self.decode16 = convolution(width, width, 1, gain=0.7)
        self.decode8 = convolution(width, width, 1)
        self.level = convolution(wide, 2, 1, gain=0.05)
        self.gains16 = convolution(width, 2, 1, gain=0.1)
        self.gains8 = convolution(width, 2, 1, gain=0.1)
        self.gains4 = convolution(width, 16, gain=0.1)

    def forward(self, pair2: Tensor, pool: Pool = gap) -> Tensor:
        """The pair at half size to the maps a, b and c of a · infrared + b · visible + c."""
        pair4 = functional.avg_pool2d(pair2, 2)
        pair8 = functional.avg_pool2d(pair4, 2)
        pair16 = functional.avg_pool2d(pair8, 2)

        features8 = leaky(self.encode8(leaky(self.stem8(pair2))))
        features16 = leaky(self.encode16(features8))
        if self.streams16:
            infrared, visible = (leaky(self.streams16[n](pair8[:, n : n + 1])) for n in range(2))
            features16 = torch.cat([features16, cmdaf(infrared, visible, pool)[0]], 1)
        features16 = leaky(self.join16(features16))
        if self.multiscale is not None:
            features16 = self.multiscale(features16)
        disagreement = torch.tanh(CONTRAST * (pair16[:, :1] - pair16[:, 1:]).abs())
        means = pool(torch.cat([pair16, disagreement, features16], 1))
        summary = leaky(self.summary(means))
        if self.attention is not None:
            features16 = features16 * torch.sigmoid(self.attention(summary))
        features8 = leaky(self.decode8(features8 + _doubled(self.decode16(features16))))

        share, lift = torch.chunk(self.level(summary), 2, 1)
        fused = means[:, :1] + (0.6 + share) * (means[:, 1:2] - means[:, :1]) + lift
        fused = fused + _mixed(_gains(self.gains16(features16)), pair16 - means[:, :2])
        fused = _doubled(fused) + _mixed(_gains(self.gains8(features8)), pair8 - _doubled(pair16))
        band, finest = _shuffled(_gains(self.gains4(features8))).chunk(2, 1)
        fused = _doubled(fused) + _mixed(band, pair4 - _doubled(pair8))
        return torch.cat([finest, fused - _mixed(finest, pair4)], 1)


class Stem(nn.Module):
    """A first layer, which shrinks. Faint texture reaches it as strongly as brightness does."""

    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.layer = convolution(inputs, outputs, stride + 2, stride=stride)

    def forward(self, pictures: Tensor) -> Tensor:
        brightness = self.layer.weight.mean((2, 3), keepdim=True)
        weight = brightness + CONTRAST * (self.layer.weight - brightness)
        padded = functional.pad(pictures, (1, 1, 1, 1), "replicate")
        return functional.conv2d(padded, weight, self.layer.bias, self.layer.stride)


def _gains(scores: Tensor) -> Tensor:
    """From -0.4 to 1.6."""
    return 0.6 + torch.tanh(scores.contiguous())


def _mixed(gains: Tensor, pair: Tensor) -> Tensor:
    products = gains * pair
    return products[:, :1] + products[:, 1:]


def _shuffled(maps: Tensor) -> Tensor:
    """`pixel_shuffle` by 2, as two transposes, which ONNX Runtime runs three times as fast."""
    _, channels, height, width = maps.shape
    columns = maps.reshape(-1, 2, height * width).transpose(1, 2)
    rows = columns.reshape(-1, 2, height, 2 * width).transpose(1, 2)
    return rows.reshape(-1, channels // 4, 2 * height, 2 * width)


def _doubled(maps: Tensor) -> Tensor:
    return functional.interpolate(maps, scale_factor=2, mode="bilinear")
