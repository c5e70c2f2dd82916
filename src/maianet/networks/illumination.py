"""The illumination-aware (IA) network, which only training uses."""

from itertools import pairwise

from torch import Tensor, nn

from maianet.fusion.modelfile import Geometry
from maianet.networks.base import Network
from maianet.networks.layers import Pool, convolution, gap, leaky


class Illumination(Network):
    """Table 3 and Eq. 5. The hidden width, 128, is our choice."""

    geometry = Geometry(output="daylight", margin=15)

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            convolution(inputs, outputs, 4, stride=2)
            for inputs, outputs in pairwise([1, 16, 32, 64, 128])
        )
        self.hidden = nn.Linear(128, 128)
        self.head = nn.Linear(128, 2)

    def forward(self, visible: Tensor, pool: Pool = gap) -> Tensor:
        """Luminance (N × 1 × H × W in [-1, 1]) to N × 2 scores, whose softmax is P_day, P_night."""
        for layer in self.layers:
            visible = leaky(layer(visible))
        scores: Tensor = self.head(leaky(self.hidden(pool(visible).flatten(1))))
        return scores
