"""The metrics against their plain definitions, the commands that score, and classical methods."""

import shutil
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

import maianet
from benchmarks.timing import Row, command, race, seconds
from maianet.fusion.classical import CLASSICAL
from maianet.io.pairing import Pair
from maianet.io.pictures import write_picture
from maianet.jobs.comparison import find_pairs
from maianet.jobs.evaluation import Scorer, find_triples
from maianet.jobs.workers import opencv_threads
from maianet.metrics.catalogue import PAPER, PUBLISHED
from maianet.metrics.scoring import grey, read_sources
from tests.metrics import oracle


def run(data: Path, full: bool = False) -> Iterator[Row]:
    pairs = find_pairs(data / "msrs").pairs
    with TemporaryDirectory() as folder:
        for width, height in ((640, 480), (2024, 1518)):
            yield from _one_pair(pairs[len(pairs) // 2], width, height, Path(folder))
    for count in (36, 361) if full else (6, 60):
        with TemporaryDirectory() as folder:
            yield from _folders(pairs[:count], Path(folder))
    tables = partial(command, "tables", data, "--table", 6, "--method", "max")
    yield Row("tables: Table 6 with max", "21 pairs", None, seconds(tables))


def _one_pair(pair: Pair, width: int, height: int, folder: Path) -> Iterator[Row]:
    size, rounds = f"{width}×{height}", 5 if width < 1000 else 1
    sources = read_sources(pair.infrared, pair.visible)
    infrared, visible = (cv2.resize(picture, (width, height)) for picture in sources)
    triple = infrared, grey(visible), grey(CLASSICAL["pyramid"](infrared, visible))
    files = [folder / f"{name}.png" for name in ("ir", "vi", "fused")]
    for path, picture in zip(files, triple, strict=True):
        write_picture(path, picture)

    for label, names in (("the six", PAPER), ("all 19", PUBLISHED)):
        ours = partial(maianet.evaluate, *triple, names)
        plain = partial(oracle.evaluate, *triple, names)
        note = ""
        if rounds > 1:
            ratios = sorted(_core_seconds(plain) / _core_seconds(ours) for _ in range(rounds))
            note = f"{ratios[rounds // 2]:.1f}× the plain version, per core"
        typed = seconds(partial(command, "evaluate", *files, "--metrics", ",".join(names)))
        yield Row(f"evaluate, {label}", size, race({"": ours}, rounds)[""], typed, note)

    times = race({n: partial(m, infrared, visible) for n, m in CLASSICAL.items()}, rounds)
    for name, python in times.items():
        typed = partial(command, "fuse", *files[:2], "--model", name, "-o", folder / "out.png")
        yield Row(f"fuse with {name}", size, python, seconds(typed))


def _folders(pairs: list[Pair], root: Path) -> Iterator[Row]:
    size, infrared, visible = f"{len(pairs)} pairs", root / "ir", root / "vi"
    infrared.mkdir(), visible.mkdir()
    for pair in pairs:
        shutil.copy(pair.infrared, infrared), shutil.copy(pair.visible, visible)
    compare = partial(command, "compare", root, "-m", "max", "-m", "mean", "-o", root / "report")
    yield Row("compare max and mean", size, None, seconds(compare))
    folders = infrared, visible, root / "report/pictures/1-max"
    python = seconds(lambda: Scorer().run(find_triples(*folders)))
    yield Row(
        "evaluate folders, the six", size, python, seconds(partial(command, "evaluate", *folders))
    )


def _core_seconds(work: Callable[[], object]) -> float:
    """Processor time on one thread."""
    with opencv_threads(1):
        start = time.process_time()
        work()
        return time.process_time() - start
