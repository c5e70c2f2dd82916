"""`maianet export`."""

from pathlib import Path
from typing import Annotated

import typer

from maianet.cli import scores
from maianet.errors import needs_extra
from maianet.fusion.catalogue import DEFAULT_MODEL
from maianet.io.atomic import write_bytes
from maianet.io.outputs import check_output, mark


def export(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.onnx")],
    model: Annotated[
        str, typer.Option(metavar="NAME|FILE", help="fast, paper or a model file.")
    ] = DEFAULT_MODEL,
    overwrite: scores.Overwrite = False,
) -> None:
    """Write a model as one ONNX graph for other runtimes: uint8 pair in, uint8 RGB out."""
    from maianet.fusion.modelfile import read_model

    check_output(output, [Path(model)], overwrite)
    file = read_model(model)
    with needs_extra("export"):
        from maianet.fusion.export import standalone

    graph = standalone(file)
    graph.doc_string = mark()
    write_bytes(output, graph.SerializeToString())
