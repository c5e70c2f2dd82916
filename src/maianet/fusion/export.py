"""One self-contained ONNX graph of a model, from an 8-bit pair to an 8-bit colour picture."""

import onnx
import onnx.parser
from onnx import helper, numpy_helper

from maianet.errors import ModelError
from maianet.fusion.modelfile import ModelFile

# What `TrainedMethod` does around a network. The luma weights are OpenCV's.
_AROUND = """
maianet (uint8[height, width] infrared, uint8[height, width, 3] visible)
    => (uint8[height, width, 3] fused)
<
    float[3] luma = {{0.29901123046875, 0.587005615234375, 0.113983154296875}},
    float black = {{0}}, float half = {{0.5}}, float one = {{1}},
    float middle = {{127.5}}, float white = {{255}},
    int64[2] outer = {{0, 1}}, int64[2] sides = {{2, 3}}, int64[1] last = {{2}},
    int64[2] zeros = {{0, 0}}, int64 reduction = {{{reduction}}}, int64 cell = {{{cell}}}
>
{{
    colour = Cast <to = 1> (visible)
    exact_grey = MatMul (colour, luma)
    raised_grey = Add (exact_grey, half)
    grey = Floor (raised_grey)
    heat = Cast <to = 1> (infrared)
    heat_plane = Unsqueeze (heat, outer)
    grey_plane = Unsqueeze (grey, outer)
    levels = Concat <axis = 1> (heat_plane, grey_plane)
    {padded_levels}
    means = AveragePool <kernel_shape = [{reduction}, {reduction}],
                         strides = [{reduction}, {reduction}]> (levels_padded)
    raised_means = Add (means, half)
    small = Floor (raised_means)
    {padded_small}
    halves = Div (small_padded, middle)
    pictures = Sub (halves, one)

    {output}
    scaled = Mul (signed, middle)
    unrounded = Add (scaled, middle)
    rounded = Round (unrounded)
    fused_plane = Clip (rounded, black, white)
    fused_grey = Squeeze (fused_plane, outer)
    change = Sub (fused_grey, grey)
    changes = Unsqueeze (change, last)
    recoloured = Add (colour, changes)
    saturated = Clip (recoloured, black, white)
    fused = Cast <to = 2> (saturated)
}}
"""

_PADDED = """
    {0}_size = Shape <start = 2> ({0})
    {0}_negative = Neg ({0}_size)
    {0}_missing = Mod ({0}_negative, {1})
    {0}_pads = Concat <axis = 0> (zeros, {0}_missing)
    {0}_padded = Pad <mode = "edge"> ({0}, {0}_pads, , sides)
"""

_OUTPUTS = {
    "picture": "signed = Identity (result)",
    "coefficients": """
    planes = Shape <end = 2> (result)
    pictures_size = Shape <start = 2> (pictures)
    full_size = Mul (pictures_size, reduction)
    full_shape = Concat <axis = 0> (planes, full_size)
    enlarged = Resize <mode = "linear"> (result, , , full_shape)
    maps = Slice (enlarged, zeros, levels_size, sides)
    a, b, c = Split <axis = 1, num_outputs = 3> (maps)
    pair_halves = Div (levels, middle)
    pair = Sub (pair_halves, one)
    first, second = Split <axis = 1, num_outputs = 2> (pair)
    from_infrared = Mul (a, first)
    from_visible = Mul (b, second)
    signed = Sum (from_infrared, from_visible, c)
    """,
}


def standalone(model: ModelFile) -> onnx.ModelProto:
    """The model's stages joined again, with their weights and the steps before and after."""
    geometry = model.geometry
    if geometry.output not in _OUTPUTS:
        raise ModelError(f"{model.name}: is not a fusion model. Give a run's model.maianet.")
    text = _AROUND.format(
        reduction=int(geometry.reduction),
        cell=geometry.multiple // geometry.reduction,
        padded_levels=_PADDED.format("levels", "reduction"),
        padded_small=_PADDED.format("small", "cell"),
        output=_OUTPUTS[geometry.output],
    )
    graph = onnx.parser.parse_graph(text)
    stages = [onnx.load_from_string(stage.onnx) for stage in model.stages]
    place = 1 + next(n for n, node in enumerate(graph.node) if "pictures" in node.output)
    nodes = list(graph.node[:place])
    for number, stage in enumerate(stages):
        nodes += stage.graph.node
        if number < len(stages) - 1:
            features = stage.graph.output[-1].name
            nodes.append(helper.make_node("ReduceMean", [features, "sides"], [f"mean{number}"]))
    nodes += graph.node[place:]
    tensors = {
        one.name: one for part in (graph, *(s.graph for s in stages)) for one in part.initializer
    }
    for name in tensors.keys() & model.weights.keys():
        tensors[name] = numpy_helper.from_array(model.weights[name], name)
    used = {name for node in nodes for name in node.input}
    constants = [tensor for name, tensor in tensors.items() if name in used]
    whole = helper.make_graph(nodes, graph.name, graph.input, graph.output, constants)
    return helper.make_model_gen_version(whole, opset_imports=stages[0].opset_import)
