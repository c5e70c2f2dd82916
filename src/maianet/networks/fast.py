"""The real-time network: MAIANet's parts at a quarter of the size and less, steering a pyramid."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from maianet.fusion.modelfile import Geometry
from maianet.networks.base import Network
from maianet.networks.layers import MultiscaleExtraction, cmdaf, convolution, gap, leaky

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
        self.stem8 = Stem(1 if differential else 2, wide)
        self.visible8 = Stem(1, wide) if differential else None
        self.encode8 = convolution(wide, width)
        self.encode16 = convolution(width, wide, 4, stride=2)
        self.multiscale = MultiscaleExtraction(wide, width) if multiscale else None
        self.summary = convolution(wide + 2, wide, 1)
        self.attention = convolution(wide, wide, 1, gain=0.3) if attention else None
        self.decode16 = convolution(wide, width)
        self.decode8 = convolution(width, width)
        self.stem4 = Stem(2, width)
        self.encode4 = convolution(width, width)
        self.decode4 = convolution(width, width)
        self.level = convolution(wide, 2, 1, gain=0.05)
        self.gains16 = convolution(width, 2, 1, gain=0.1)
        self.gains8 = convolution(width, 2, 1, gain=0.1)
        self.gains4 = convolution(width, 4, 1, gain=0.1)

    def forward(self, pair2: Tensor, group: int = 1) -> Tensor:
        """The pair at half size to the maps a, b and c of a · infrared + b · visible + c."""
        pair4 = functional.avg_pool2d(pair2, 2)
        pair8 = functional.avg_pool2d(pair4, 2)
        pair16 = functional.avg_pool2d(pair8, 2)

        features8 = leaky(self.encode8(self._exchange(pair4, group)))
        features16 = leaky(self.encode16(features8))
        if self.multiscale is not None:
            features16 = self.multiscale(features16)
        means = gap(torch.cat([pair16, features16], 1), group)
        summary = leaky(self.summary(means))
        if self.attention is not None:
            features16 = features16 * torch.sigmoid(self.attention(summary))
        features16 = leaky(self.decode16(features16))
        features8 = leaky(self.decode8(features8 + _doubled(features16)))
        features4 = leaky(self.encode4(leaky(self.stem4(pair2))) + _doubled(features8))
        features4 = leaky(self.decode4(features4))

        share, lift = self.level(summary).split(1, 1)
        fused = torch.lerp(means[:, :1], means[:, 1:2], 0.6 + share) + lift
        fused = fused + _mixed(_gains(self.gains16(features16)), pair16 - means[:, :2])
        fused = _doubled(fused) + _mixed(_gains(self.gains8(features8)), pair8 - _doubled(pair16))
        band, finest = _gains(self.gains4(features4)).split(2, 1)
        fused = _doubled(fused) + _mixed(band, pair4 - _doubled(pair8))
        return torch.cat([finest, fused - _mixed(finest, pair4)], 1)

    def _exchange(self, pair: Tensor, group: int) -> Tensor:
        if self.visible8 is None:
            return leaky(self.stem8(pair))
        return cmdaf(leaky(self.stem8(pair[:, :1])), leaky(self.visible8(pair[:, 1:])), group)[0]


class Stem(nn.Module):
    """A first layer that halves the size. Faint texture reaches it as strongly as brightness."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.layer = convolution(inputs, outputs, 4, stride=2)

    def forward(self, pictures: Tensor) -> Tensor:
        brightness = self.layer.weight.mean((2, 3), keepdim=True)
        weight = brightness + CONTRAST * (self.layer.weight - brightness)
        padded = functional.pad(pictures, (1, 1, 1, 1), "replicate")
        padded = padded.contiguous(memory_format=torch.channels_last)
        return functional.conv2d(padded, weight, self.layer.bias, stride=2)


def _gains(scores: Tensor) -> Tensor:
    """From -0.4 to 1.6."""
    return 0.6 + torch.tanh(scores.contiguous())


def _mixed(gains: Tensor, pair: Tensor) -> Tensor:
    products = gains * pair
    return products[:, :1] + products[:, 1:]


def _doubled(maps: Tensor) -> Tensor:
    return functional.interpolate(maps, scale_factor=2, mode="bilinear")
