"""Reading the pairs to train on, and holding some out for validation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from maianet.arrays import Picture
from maianet.errors import InputError, MaianetError
from maianet.fusion.colour import luminance
from maianet.fusion.thermal import scale_infrared
from maianet.io.infrared import read_infrared
from maianet.io.pairing import Pair, find_partners, pair_folders
from maianet.io.pictures import read_visible
from maianet.jobs.workers import run_each

LONGEST_RUN = 12


@dataclass(frozen=True)
class Example:
    """`pair` is the infrared and the visible's luminance, 2 × H × W. `labels` marks people."""

    name: str
    pair: Picture
    labels: Path | None = None

    @property
    def day(self) -> bool | None:
        """By MSRS's naming: 00001D was taken by day, and 00004N by night."""
        label = re.search(r"\d([DN])$", self.name)
        return label[1] == "D" if label else None


@dataclass(frozen=True)
class Data:
    """`sets` says how many pairs each folder gave, for the model's record."""

    trained: list[Example]
    held: list[Example]
    sets: list[dict[str, str | int]]


def read_data(folders: Sequence[Path], share: float) -> Data:
    """Read each folder, or its train/, and hold out `share` of its pairs."""
    data = Data([], [], [])
    for folder in folders:
        trained, held = split(read_examples(subset(folder, "train")), share)
        data.trained.extend(trained)
        data.held.extend(held)
        name = subset(folder, "train").resolve()
        name = name.parent if name.name == "train" else name
        data.sets.append({"name": name.name, "trained on": len(trained), "held out": len(held)})
    return data


def subset(folder: Path, name: str) -> Path:
    """The folder `name` in `folder` if there is one, or else `folder`."""
    return folder / name if (folder / name).is_dir() else folder


def read_examples(folder: Path) -> list[Example]:
    """Every pair of `folder`'s ir/ and vi/, in order of name. One bad file stops it."""
    if not ((folder / "ir").is_dir() and (folder / "vi").is_dir()):
        raise InputError(f"{folder}: has no ir/ and vi/ folders. Give the folder that holds them.")
    pairing = pair_folders(folder / "ir", folder / "vi")
    if pairing.problems:
        raise InputError(pairing.problems[0])
    labels: dict[str, Path] = {}
    for name in ("seg", "Segmentation_labels"):
        if (folder / name).is_dir():
            labels |= find_partners(pairing.pairs, folder / name)[0]
    examples = []
    for _, example in run_each(partial(_read, labels), pairing.pairs):
        if isinstance(example, MaianetError):
            raise example
        examples.append(example)
    return examples


def _read(labels: dict[str, Path], pair: Pair) -> Example:
    infrared = scale_infrared(read_infrared(pair.infrared))
    visible = luminance(read_visible(pair.visible or pair.infrared))
    if infrared.shape != visible.shape:
        raise InputError(f"{pair.visible}: differs in size from its infrared. Align them first.")
    return Example(pair.name, np.stack([infrared, visible]), labels.get(pair.name))


def split(examples: Sequence[Example], share: float) -> tuple[list[Example], list[Example]]:
    """Training and validation pairs. Neighbours are near copies, so whole runs are held out."""
    count = int(len(examples) * share)
    runs = min(count, max(2, count // LONGEST_RUN))
    held = {
        (2 * run + 1) * len(examples) // (2 * runs) - count // runs // 2 + offset
        for run in range(runs)
        for offset in range(count // runs)
    }
    return (
        [example for number, example in enumerate(examples) if number not in held],
        [example for number, example in enumerate(examples) if number in held],
    )
