"""The shipped models against OpenCV's exposure fusion, eager PyTorch and any ONNX peers."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import torch

from benchmarks.timing import Row, command, peak_megabytes, race, seconds
from maianet import Fuser
from maianet.arrays import Picture
from maianet.fusion.colour import luminance, recolour
from maianet.fusion.modelfile import read_model
from maianet.fusion.runtime import onnxruntime
from maianet.io.pictures import write_picture
from maianet.jobs.comparison import find_pairs
from maianet.metrics.scoring import read_sources
from maianet.networks.catalogue import restore
from maianet.networks.mixed import has_bfloat16
from maianet.training.validation import fuse_grey

type Fuse = Callable[[Picture, Picture], Picture]


def run(data: Path, full: bool = False, peers: Sequence[Path] = ()) -> Iterator[Row]:
    source = read_sources(*find_pairs(data / "msrs").pairs[0][1:])
    fast = {"fast": Fuser(), "MergeMertens": mertens} | {path.stem: peer(path) for path in peers}
    network = restore(read_model("paper"))
    paper = {
        "paper": Fuser("paper"),
        "eager PyTorch": partial(coloured, partial(fuse_grey, network)),
    }
    if has_bfloat16(torch.device("cpu")):
        paper["paper in bfloat16"] = Fuser("paper", precision="bfloat16")
    races = [(fast, (640, 480), 41), (fast, (1920, 1080), 21), (paper, (200, 150), 3)]
    with TemporaryDirectory() as folder:
        for contestants, size, rounds in races + [(paper, (640, 480), 3)] * full:
            pair = [cv2.resize(picture, size) for picture in source]
            times = race({name: partial(fuse, *pair) for name, fuse in contestants.items()}, rounds)
            (model, ours), *others = times.items()
            arguments = *_saved(pair, Path(folder)), "--model", model
            typed = race({"": partial(command, *arguments)}, min(rounds // 3, 7))[""]
            note = "; ".join(f"{name} {time / ours:.2f}× as long" for name, time in others)
            yield Row(f"fuse with {model}", "{}×{}".format(*size), ours, typed, note)

        large = [("fast", (4000, 3000))] + [("fast", (12000, 8334)), ("paper", (1280, 720))] * full
        for model, size in large:
            pair = [cv2.resize(picture, size) for picture in source]
            yield _large(model, pair, Path(folder))
        for model in "fast", "paper":
            export = partial(command, "export", "--model", model, "-o", Path(folder, "out.onnx"))
            yield Row("export", model, None, seconds(export))


def mertens(infrared: Picture, visible: Picture) -> Picture:
    merged = cv2.createMergeMertens().process([cv2.cvtColor(infrared, cv2.COLOR_GRAY2RGB), visible])
    return cv2.convertScaleAbs(merged, alpha=255)


def peer(path: Path) -> Fuse:
    """A float graph in [0, 1] from infrared and luminance, as one input or two, to luminance."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = cv2.getNumberOfCPUs()
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(path, options)
    names = [value.name for value in session.get_inputs()]
    if session.get_inputs()[0].type == "tensor(uint8)":  # as `maianet export` writes
        return lambda *pair: session.run(None, dict(zip(names, pair, strict=True)))[0]

    def fuse(pair: Picture) -> Picture:
        inputs = np.split(pair[None] * np.float32(1 / 255), len(names), 1)
        fused = session.run(None, dict(zip(names, inputs, strict=True)))[0]
        return cv2.convertScaleAbs(fused[0, 0], alpha=255)

    return partial(coloured, fuse)


def coloured(fuse: Callable[[Picture], Picture], infrared: Picture, visible: Picture) -> Picture:
    """Give a grey method our own colour handling."""
    grey, fused = luminance(visible), np.empty_like(visible)
    recolour(fuse(np.stack([infrared, grey])), visible, grey, fused)
    return fused


def _large(model: str, pair: list[Picture], folder: Path) -> Row:
    arguments, peak = (*_saved(pair, folder), "--model", model), []
    typed = seconds(lambda: peak.append(peak_megabytes(*arguments)))
    python = seconds(partial(Fuser(model), *pair)) if model == "fast" else None
    size = "{1}×{0}".format(*pair[0].shape)
    return Row(f"fuse with {model}", size, python, typed, f"{peak[0]:.0f} MB")


def _saved(pair: list[Picture], folder: Path) -> list[object]:
    """The arguments that fuse `pair` from files."""
    paths = [folder / "infrared.png", folder / "visible.png"]
    for path, picture in zip(paths, pair, strict=True):
        write_picture(path, picture)
    return ["fuse", *paths, "-o", folder / "fused.png"]
