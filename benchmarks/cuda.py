"""The shipped models on a GPU against the same machine's CPU. Without CUDA there are no rows."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2

from benchmarks.timing import Row, race
from maianet import Fuser
from maianet.fusion.runtime import onnxruntime
from maianet.jobs.comparison import find_pairs
from maianet.metrics.scoring import read_sources


def run(data: Path, full: bool = False) -> Iterator[Row]:
    if "CUDAExecutionProvider" not in onnxruntime.get_available_providers():
        return
    source = read_sources(*find_pairs(data / "msrs").pairs[0][1:])
    for model, rounds in ("fast", 21), ("paper", 3):
        fusers = {"CUDA": Fuser(model, device="cuda"), "CPU": Fuser(model)}
        if model == "paper":
            fusers["CUDA in bfloat16"] = Fuser(model, device="cuda", precision="bfloat16")
        for size in (640, 480), (1920, 1080):
            pair = [cv2.resize(picture, size) for picture in source]
            contestants = {name: partial(fuse, *pair) for name, fuse in fusers.items()}
            if model == "paper" and size != (640, 480) and not full:
                del contestants["CPU"]
            (_, ours), *others = race(contestants, rounds).items()
            note = "; ".join(f"{name} {time / ours:.2f}× as long" for name, time in others)
            yield Row(f"fuse with {model} on CUDA", "{}×{}".format(*size), ours, None, note)
