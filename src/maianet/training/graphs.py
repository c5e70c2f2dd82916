"""Turning a trained network into a model file's ONNX stages."""

import logging
import warnings
from copy import deepcopy
from typing import Any

import onnx
import torch
from onnx.utils import Extractor

from maianet.fusion.modelfile import Graph, ModelFile
from maianet.networks.base import Network

OPSET = 18


def pack(network: Network, settings: dict[str, Any], record: dict[str, Any]) -> ModelFile:
    network = deepcopy(network).to("cpu", memory_format=torch.contiguous_format)  # type: ignore[call-overload]
    weights = {name: value.numpy() for name, value in network.state_dict().items()}
    stages = [_sharing(stage, set(weights)) for stage in cut(to_onnx(network))]
    return ModelFile(settings, network.geometry, weights, stages, record)


def to_onnx(network: Network) -> onnx.ModelProto:
    """Export for any size, without the source paths that the exporter notes."""
    channels = 1 if network.geometry.output == "daylight" else 2
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network.eval(),
            (torch.zeros(1, channels, 64, 96),),
            input_names=["pictures"],
            output_names=["result"],
            opset_version=OPSET,
            dynamic_shapes=(dict.fromkeys((2, 3), torch.export.Dim.DYNAMIC),),
            verbose=False,
        )
    model: onnx.ModelProto = program.model_proto  # type: ignore[union-attr]
    graph = model.graph
    parts = (*graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer)
    for part in (graph, *parts):
        part.ClearField("metadata_props")
    return model


def cut(model: onnx.ModelProto) -> list[onnx.ModelProto]:
    """Cut at every whole-picture mean.

    A stage's last output is a feature map, whose mean the later stages take as `mean<number>`.
    """
    graph = model.graph
    pools = [node for node in graph.node if node.op_type == "ReduceMean"]
    renamed = {pool.output[0]: f"mean{number}" for number, pool in enumerate(pools)}
    for node in graph.node:
        node.input[:] = [renamed.get(name, name) for name in node.input]
    for value in graph.value_info:
        value.name = renamed.get(value.name, value.name)
    targets = [*(pool.input[0] for pool in pools), graph.output[0].name]

    makers = {name: node for node in graph.node for name in node.output}
    constants = {"", *(tensor.name for tensor in graph.initializer)}
    made_in: dict[str, int] = {}
    taken: list[set[str]] = [set() for _ in targets]
    for stage, target in enumerate(targets):
        waiting = [target]
        while waiting:
            name = waiting.pop()
            if name in makers and name not in made_in:
                made_in |= dict.fromkeys(makers[name].output, stage)
                waiting += makers[name].input
            elif name not in constants and made_in.get(name) != stage:
                taken[stage].add(name)

    extractor = Extractor(model)
    stages = []
    for stage, target in enumerate(targets):
        passed = {name for names in taken for name in names if made_in.get(name) == stage}
        outputs = [*sorted(passed - {target}), target]
        stages.append(extractor.extract_model(sorted(taken[stage]), outputs))
    return stages


def _sharing(stage: onnx.ModelProto, shared: set[str]) -> Graph:
    """Leave the `shared` weights out of the graph. The runtime supplies them by name."""
    tensors = [tensor for tensor in stage.graph.initializer if tensor.name in shared]
    for tensor in tensors:
        tensor.ClearField("raw_data")
        tensor.data_location = onnx.TensorProto.EXTERNAL
        tensor.external_data.add(key="location", value="weights.safetensors")
    return Graph(stage.SerializeToString(), [tensor.name for tensor in tensors])
