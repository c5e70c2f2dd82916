"""Alignment: its speed (`run`), and its accuracy (`python -m benchmarks.alignment DATA`)."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

import maianet
from benchmarks.timing import Row, command, race, seconds
from maianet.alignment.geometry import (
    Matrix,
    about_centre,
    corner_distance,
    outline,
    stretch,
    transform,
    translation,
)
from maianet.arrays import Picture
from maianet.io.pairing import pair_folders
from maianet.io.pictures import read_visible, write_picture

GROUPS = {
    "MSRS day": ("msrs/test", "D"),
    "MSRS night": ("msrs/test", "N"),
    "RoadScene": ("roadscene/test", ""),
    "TNO": ("tno/test", ""),
}
TRIALS = 40
type Case = tuple[Picture, Picture, Matrix]


def run(data: Path, full: bool = False) -> Iterator[Row]:
    cases = [case for group in GROUPS for case in _cases(data, group, 3)]
    mean = sum(seconds(lambda case=case: _align(*case[:2])) for case in cases) / len(cases)
    with tempfile.TemporaryDirectory() as folder:
        infrared, visible, rig = (Path(folder, name) for name in ("t.png", "v.jpg", "rig.json"))
        thermal, photo, _ = cases[0]
        write_picture(infrared, thermal)
        for size in ((640, 480), (2048, 1536), (5184, 3888)):
            larger = cv2.resize(photo, size, interpolation=cv2.INTER_CUBIC)
            write_picture(visible, larger)
            fuser = maianet.Fuser(align=maianet.align(thermal, larger))
            times = race(
                {
                    "align": lambda larger=larger: maianet.align(thermal, larger),
                    "command": lambda: command("align", infrared, visible, "-o", rig),
                    "fuse": lambda larger=larger, fuser=fuser: fuser(thermal, larger),
                    "fuse command": lambda: command(
                        "fuse", infrared, visible, "--align", rig, "-o", Path(folder, "out.jpg")
                    ),
                },
                rounds=3,
            )
            name = f"320×240 in {size[0]}×{size[1]}"
            note = f"mean of {len(cases)} seeded pairs: {mean:.2f} s" if size[0] == 640 else ""
            yield Row("align", name, times["align"], times["command"], note)
            yield Row("fuse with a rig", name, times["fuse"], times["fuse command"])
        yield Row("demo", "640×480", None, seconds(lambda: command("demo", "-o", folder)))


def accuracy(data: Path) -> Iterator[str]:
    """The lines of the tables in docs/alignment.md."""
    cases = {group: list(_cases(data, group, TRIALS)) for group in GROUPS}
    errors = {group: [_error(*case) for case in cases[group]] for group in GROUPS}
    errors["All"] = [error for group in GROUPS for error in errors[group]]
    every = [case for group in GROUPS for case in cases[group]]
    errors["80 wide"] = [_error(*_shrunk(*case)) for case in every[::2]]
    for name, values in errors.items():
        kept = [value for value in values if value is not None]
        median, high, worst = np.percentile(kept, (50, 90, 100))
        yield f"| {name} | {len(kept)} of {len(values)} | {median:.2f} | {high:.2f} | {worst:.1f} |"

    # Scenes recur within a data set, so strangers come from two.
    strangers = [
        (every[i][0], every[(i + 2 * TRIALS) % len(every)][1]) for i in range(0, len(every), 2)
    ]
    accepted = sum(_align(*pair) is not None for pair in strangers)
    yield f"Unrelated pairs accepted: {accepted} of {len(strangers)}"

    fuser = maianet.Fuser("max")
    for folder in dict.fromkeys(folder for folder, _ in GROUPS.values()):
        pairs = pair_folders(data / folder / "ir", data / folder / "vi").pairs
        moved = [pair.name for pair in pairs if not fuser.find_rig([pair[1:]]).is_identity]
        yield f"{folder}, each pair on its own: {len(moved)} of {len(pairs)} moved {moved}"


def _cases(data: Path, group: str, count: int) -> Iterator[Case]:
    """Thermal views 320 wide, over 50 to 100% of the width, turned within 3°, anywhere inside."""
    folder, ending = GROUPS[group]
    pairs = pair_folders(data / folder / "ir", data / folder / "vi").pairs
    pairs = [pair for pair in pairs if pair.name.endswith(ending)]
    random = np.random.default_rng(list(GROUPS).index(group))
    for number in np.resize(random.permutation(len(pairs)), count):
        infrared = maianet.read_infrared(pairs[number].infrared).counts
        height, width = infrared.shape
        size, scale = (320, round(320 * height / width)), random.uniform(0.5, 1) * width / 320
        matrix = about_centre(size, scale, np.radians(random.uniform(-3, 3)))
        corners = transform(matrix, outline(size)) + 0.5
        low, high = -corners.min(0), (width, height) - corners.max(0)
        matrix = translation(*(low + (high - low) * random.random(2))) @ matrix
        soft = cv2.GaussianBlur(infrared, (0, 0), 0.4 * scale)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        seen = cv2.warpAffine(soft, matrix[:2], size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        yield seen, read_visible(pairs[number].visible), matrix


def _shrunk(infrared: Picture, visible: Picture, truth: Matrix) -> Case:
    size = 80, round(len(infrared) / 4)
    small = cv2.resize(infrared, size, interpolation=cv2.INTER_AREA)
    return small, visible, truth @ stretch(size, infrared.shape[::-1])


def _align(infrared: Picture, visible: Picture) -> maianet.Rig | None:
    try:
        return maianet.align(infrared, visible)
    except maianet.AlignmentError:
        return None


def _error(infrared: Picture, visible: Picture, truth: Matrix) -> float | None:
    rig = _align(infrared, visible)
    return rig and corner_distance(truth, rig.matrix, infrared.shape[::-1])


if __name__ == "__main__":
    for line in accuracy(Path(sys.argv[1])):
        print(line, flush=True)
