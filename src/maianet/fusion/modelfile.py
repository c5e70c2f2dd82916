"""The model file: one zip of a JSON description, ONNX graphs and the weights that they share.

docs/models.md specifies the format.
"""

import hashlib
import io
import json
import os
import zipfile
import zlib
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError

from maianet.errors import ModelError
from maianet.io.atomic import write_bytes

FORMAT = 1
SUFFIX = ".maianet"
SHIPPED = Path(__file__).with_name("weights")
LARGEST_BYTES = 2**30


@dataclass(frozen=True)
class Geometry:
    """What a graph needs around it.

    The pair is padded to a `multiple` and shrunk by `reduction`. `margin` pixels around a window
    shape the result in it. The output is the fused picture, small maps of a, b and c in
    a · infrared + b · visible + c, or the scores of day and night.
    """

    output: Literal["picture", "coefficients", "daylight"]
    margin: int
    multiple: int = 1
    reduction: int = 1


@dataclass(frozen=True)
class Graph:
    """One stage of a network, and the names of the shared weights that it takes."""

    onnx: bytes
    weights: list[str]


@dataclass(frozen=True)
class ModelFile:
    """`stages` holds the network cut at its whole-picture means."""

    network: dict[str, Any]
    geometry: Geometry
    weights: dict[str, NDArray[Any]]
    stages: list[Graph]
    record: dict[str, Any] = field(default_factory=dict)
    name: str = "model"
    identity: str = ""


def read_model(source: str | os.PathLike[str]) -> ModelFile:
    """Read a shipped model by its name, or a model file."""
    shipped = SHIPPED / f"{source}{SUFFIX}"
    is_name = isinstance(source, str) and source.isalpha() and shipped.is_file()
    try:
        with zipfile.ZipFile(shipped if is_name else source) as archive:
            return _unpacked(archive, os.fspath(source))
    except (FileNotFoundError, IsADirectoryError) as error:
        raise ModelError(
            f"{source}: no such model. Give fast, paper, a classical method or a {SUFFIX} file."
        ) from error
    except PermissionError as error:
        raise ModelError(f"{source}: cannot be read. Check its permissions.") from error
    except _DAMAGE as error:
        raise ModelError(
            f"{source}: cut off, damaged or not a model. Give a {SUFFIX} file as `maianet train` "
            "wrote it."
        ) from error


_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, SafetensorError, EOFError, OSError, RuntimeError),
    *(LookupError, TypeError, ValueError, AttributeError),
)


def _unpacked(archive: zipfile.ZipFile, name: str) -> ModelFile:
    members = archive.infolist()
    if sum(member.file_size for member in members) > LARGEST_BYTES:
        raise ModelError(f"{name}: unpacks to more than 1 GB, the limit. Give a smaller model.")
    description = json.loads(archive.read("model.json"))
    if description["format"] > FORMAT:
        raise ModelError(f"{name}: written by a later maianet. Upgrade maianet.")
    stages = [Graph(archive.read(one["file"]), one["weights"]) for one in description["stages"]]
    checksums = [(member.filename, member.CRC) for member in members]
    return ModelFile(
        description["network"],
        Geometry(**description["geometry"]),
        safetensors.numpy.load(archive.read("weights.safetensors")),
        stages,
        description["record"],
        name,
        hashlib.sha256(repr(checksums).encode()).hexdigest()[:16],
    )


def write_model(path: Path, model: ModelFile) -> None:
    """Write `model` atomically. The same model always gives the same bytes."""
    members = {"weights.safetensors": safetensors.numpy.save(model.weights)}
    stages = []
    for number, graph in enumerate(model.stages):
        members[f"{number}.onnx"] = graph.onnx
        stages.append({"file": f"{number}.onnx", "weights": graph.weights})
    description = {
        "format": FORMAT,
        "network": model.network,
        "geometry": asdict(model.geometry),
        "record": model.record,
        "stages": stages,
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo("model.json"), json.dumps(description, indent=1))
        for file, data in members.items():
            archive.writestr(zipfile.ZipInfo(file), data)
    write_bytes(path, buffer.getvalue())
