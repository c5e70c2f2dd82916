"""Several methods on one data set: finding them and its pairs, and timing them."""

import statistics
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from maianet.errors import InputError
from maianet.fusion.catalogue import load_method
from maianet.fusion.method import Method
from maianet.io.pairing import Pairing, pair_folders
from maianet.jobs.evaluation import Case, Cases, complete
from maianet.metrics.scoring import read_sources

TIMED_PAIRS = 5


@dataclass(frozen=True)
class Contest:
    """By name, each method's model (a name or a file, as text) or its folder of results."""

    sources: Mapping[str, str | Path]
    device: str = "cpu"
    precision: str = "float32"

    @property
    def folders(self) -> dict[str, Path]:
        return {name: source for name, source in self.sources.items() if isinstance(source, Path)}

    def load(self, threads: int | None) -> dict[str, Method | None]:
        """The methods, with None for those that are folders."""
        return {
            name: load_method(source, self.device, threads, self.precision)
            if isinstance(source, str)
            else None
            for name, source in self.sources.items()
        }

    def find_cases(self, data: Path, masks: Path | None = None) -> Cases:
        return complete(find_pairs(data), self.folders, masks)

    def time(self, cases: Sequence[Case]) -> dict[str, float]:
        """Median seconds of a pair, on a few, with each method in turn having all the cores."""
        methods = {name: method for name, method in self.load(None).items() if method}
        laps: dict[str, list[float]] = {name: [] for name in methods}
        for lap in range(TIMED_PAIRS if methods else 0):
            case = cases[lap * len(cases) // TIMED_PAIRS]
            pair = read_sources(case.infrared, case.visible)
            for name, method in methods.items():
                start = time.perf_counter()
                method(*pair)
                laps[name].append(time.perf_counter() - start)
        return {name: statistics.median(seconds) for name, seconds in laps.items()}


def read_methods(arguments: Iterable[str]) -> dict[str, str | Path]:
    """`Contest.sources` from texts of the form NAME, MODEL_FILE, NAME=MODEL_FILE or NAME=FOLDER."""
    sources: dict[str, str | Path] = {}
    for argument in arguments:
        name, named, source = argument.partition("=")
        path = Path(source if named else argument)
        if not named or Path(argument).is_file():
            path, source = Path(argument), argument
            # Every training run calls its file "model", so the run's folder names it better.
            name = path.absolute().parent.name if path.stem == "model" else path.stem
        if not name or not source:
            raise InputError(f"--method {argument}: give NAME, MODEL_FILE or NAME=FOLDER.")
        if name in sources:
            raise InputError(f"Two methods are called {name}. Rename one with --method NAME=...")
        if named and not source.isalpha() and not path.exists():
            raise InputError(f"{source}: there is no such folder or model file. Check the name.")
        is_folder = path.is_dir() and (bool(named) or not source.isalpha())
        sources[name] = path if is_folder else source
    return sources


def find_pairs(data: Path) -> Pairing:
    """The pairs in ir/ and vi/ of `data` or of its test/, or else those marked by name in it."""
    if not data.is_dir():
        raise InputError(f"{data}: is not a folder. Give one that holds ir/ and vi/.")
    for root in (data, subfolder(data, "test") or data):
        infrared = subfolder(root, "ir", "infrared", "thermal")
        visible = subfolder(root, "vi", "vis", "visible")
        if infrared and visible:
            return pair_folders(infrared, visible)
    pairing = pair_folders(data)
    if not any(pair.visible for pair in pairing.pairs):
        raise InputError(f"{data}: holds no pairs. Give a folder with ir/ and vi/ in it.")
    return pairing


def subfolder(folder: Path, *names: str) -> Path | None:
    """The folder in `folder` that has one of these names, in any letter case."""
    found = (path for path in sorted(folder.iterdir()) if path.name.lower() in names)
    return next((path for path in found if path.is_dir()), None)
