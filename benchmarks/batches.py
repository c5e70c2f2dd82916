"""`maianet fuse` on one pair and on folders, against reading and writing the files alone."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

from benchmarks.timing import Row, command, race, seconds
from maianet.io.pairing import Pair, pair_folders
from maianet.io.pictures import read_pixels, write_picture
from maianet.jobs.folder import FolderJob
from maianet.jobs.workers import run_each
from maianet.options import Options


def run(data: Path, full: bool = False) -> Iterator[Row]:
    pairs = pair_folders(data / "msrs/test/ir", data / "msrs/test/vi").pairs
    for count in (36, 361) if full else (12, 120):
        with TemporaryDirectory() as folder:
            yield from _rows(pairs[:count], Path(folder))


def _rows(pairs: list[Pair], root: Path) -> Iterator[Row]:
    infrared, visible, out = root / "ir", root / "vi", root / "out"
    infrared.mkdir(), visible.mkdir()
    for pair in pairs:
        shutil.copy(pair.infrared, infrared), shutil.copy(pair.visible, visible)

    def copy(pair: Pair) -> None:
        read_pixels(pair.infrared)
        write_picture(root / "copies" / f"{pair.name}.png", read_pixels(pair.visible))

    def copy_plainly(pair: Pair) -> None:
        cv2.imread(pair.infrared, cv2.IMREAD_UNCHANGED)
        cv2.imwrite(root / f"{pair.name}.png", cv2.imread(pair.visible))

    def go_on() -> None:
        list(FolderJob(infrared, visible, out, Options()).run())

    def afresh() -> None:
        shutil.rmtree(out, ignore_errors=True)
        go_on()

    copies = {"our codecs": copy, "OpenCV's": copy_plainly}
    alone = {name: lambda work=work: list(run_each(work, pairs)) for name, work in copies.items()}
    times = race({"fuse": afresh} | alone, rounds=3)
    fuse = partial(command, "fuse", infrared, visible, "-o", root / "command")
    size = f"{len(pairs)} pairs"
    ratios = ", ".join(f"{times['fuse'] / times[name]:.2f}× with {name}" for name in copies)
    note = f"against reading and writing alone: {ratios}"
    yield Row("fuse a folder", size, times["fuse"], seconds(fuse), note)
    yield Row("fuse a finished folder again", size, seconds(go_on), seconds(fuse))
