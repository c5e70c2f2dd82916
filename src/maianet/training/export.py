"""One self-contained ONNX graph of a model, from 8-bit pair to 8-bit colour picture."""

from pathlib import Path

import torch
from torch import Tensor, nn

from maianet.errors import ModelError
from maianet.fusion.modelfile import ModelFile
from maianet.io.atomic import write_bytes
from maianet.io.outputs import mark
from maianet.networks.base import Network, render
from maianet.networks.catalogue import restore
from maianet.training.graphs import to_onnx


class Standalone(nn.Module):
    """What `TrainedMethod` does around a network, as tensor operations."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, infrared: Tensor, visible: Tensor) -> Tensor:
        """uint8 H × W and H × W × 3, to uint8 H × W × 3."""
        colour = visible.float()
        red, green, blue = colour.unbind(2)
        grey = torch.floor((9798 * red + 19235 * green + 3735 * blue) / 2**15 + 0.5)  # as OpenCV
        pair = torch.stack([infrared.float(), grey]).unsqueeze(0) / 127.5 - 1
        fused = render(self.network, self.network.geometry, pair)[0, 0] * 127.5 + 127.5
        change = fused.round().clamp(0, 255) - grey
        return (colour + change.unsqueeze(2)).clamp(0, 255).to(torch.uint8)


def export_model(model: ModelFile, path: Path) -> None:
    if model.geometry.output == "daylight":
        raise ModelError(f"{model.name}: only tells day from night. Give a fusion model.")
    examples = [torch.zeros(shape, dtype=torch.uint8) for shape in ((101, 131), (101, 131, 3))]
    graph = to_onnx(Standalone(restore(model)), examples, (0, 1), ["infrared", "visible"], "fused")
    for value in (*graph.graph.input, *graph.graph.output):
        for side, name in zip(value.type.tensor_type.shape.dim, ("height", "width"), strict=False):
            side.dim_param = name
    del graph.graph.value_info[:]
    graph.doc_string = mark()
    write_bytes(path, graph.SerializeToString())
