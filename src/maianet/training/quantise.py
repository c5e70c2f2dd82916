"""int8 copies of a network's heavy stages."""

import logging
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnx

from maianet.arrays import Floats
from maianet.fusion.runtime import onnxruntime
from maianet.training.data import Example
from maianet.training.patches import Patches
from maianet.training.recipe import Schedule

HEAVY_WEIGHTS = 50_000
"""A convolution with fewer weights is cheap, and has too few channels to average rounding out."""

MOST_LEVELS = 0.75
"""int8 stages whose results are further than this from float32's, on average, are not kept."""

Values = dict[str, Floats]


def quantised(
    stages: Sequence[onnx.ModelProto], examples: Sequence[Example]
) -> list[onnx.ModelProto] | None:
    """The stages in int8, or None if they are all light or would lose too much."""
    if not any(map(_heavy_span, stages)):
        return None
    patches = Patches(examples, Schedule(steps=1, batch=40, patch=48), seed=0, augment=True)
    pairs = patches(0)[0].numpy()[:, None]
    exact = _traces(stages, pairs)
    rough = [_quantised(stage, exact) for stage in stages]
    errors = [
        np.abs(one["result"] - other["result"]).mean()
        for one, other in zip(exact, _traces(rough, pairs), strict=True)
    ]
    return rough if 127.5 * np.mean(errors) <= MOST_LEVELS else None


def _heavy_span(stage: onnx.ModelProto) -> list[str]:
    """The nodes from the first heavy convolution to the activation of the last."""
    heavy = {one.name for one in stage.graph.initializer if math.prod(one.dims) >= HEAVY_WEIGHTS}
    nodes = list(stage.graph.node)
    places = [place for place, node in enumerate(nodes) if heavy & set(node.input)]
    return [node.name for node in nodes[places[0] : places[-1] + 3]] if places else []


def _traces(stages: Sequence[onnx.ModelProto], pairs: Floats) -> list[Values]:
    """For each pair, every value that passes between the stages."""
    traces = [{"pictures": pair} for pair in pairs]
    for number, stage in enumerate(stages):
        session = onnxruntime.InferenceSession(stage.SerializeToString())
        for values in traces:
            results = session.run(None, _inputs(stage, values))
            values.update(zip((one.name for one in stage.graph.output), results, strict=True))
            values[f"mean{number}"] = results[-1].mean((2, 3), keepdims=True)
    return traces


def _inputs(stage: onnx.ModelProto, values: Values) -> Values:
    return {one.name: values[one.name] for one in stage.graph.input}


class _Reader:
    def __init__(self, feeds: Iterator[Values]) -> None:
        self.feeds = feeds

    def get_next(self) -> Values | None:
        return next(self.feeds, None)


def _quantised(stage: onnx.ModelProto, traces: Sequence[Values]) -> onnx.ModelProto:
    from onnxruntime import quantization  # after `runtime`, which turns telemetry off

    if not (nodes := _heavy_span(stage)):
        return stage
    reader: Any = _Reader(_inputs(stage, values) for values in traces)
    with TemporaryDirectory() as folder:
        source, target = Path(folder, "float32.onnx"), Path(folder, "int8.onnx")
        onnx.save(stage, source)
        logging.disable(logging.WARNING)  # its advice, on the root logger, is not for our users
        try:
            quantization.quantize_static(
                source,
                target,
                reader,
                quant_format=quantization.QuantFormat.QOperator,
                per_channel=True,
                activation_type=quantization.QuantType.QUInt8,
                nodes_to_quantize=nodes,
            )
        finally:
            logging.disable(logging.NOTSET)
        return onnx.load(target)
