"""Every pair of one or two folders, fused into a folder, going on where an earlier run stopped."""

import errno
import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from maianet.alignment.policy import resolve
from maianet.alignment.rig import Rig
from maianet.errors import MaianetError, OutputError
from maianet.fuser import Fuser
from maianet.fusion.thermal import Span, find_span, join_spans
from maianet.io.atomic import make_folder, sweep
from maianet.io.decoding import SUFFIXES
from maianet.io.geotiff import is_geotiff
from maianet.io.infrared import read_infrared
from maianet.io.outputs import is_finished, make_stamp, same_file
from maianet.io.pairing import Pair, pair_folders
from maianet.jobs.pair import Saving, fuse_pair
from maianet.jobs.workers import cores, opencv_threads, run_each
from maianet.options import Options


class FolderJob:
    """The work that two folders hold, or one folder of camera files.

    `problems` names the files that are left out. With `shared_range`, all raw pictures in one unit
    get one thermal range; by default they do in the styles that show heat as colour.
    """

    def __init__(
        self,
        infrared: Path,
        visible: Path | None,
        output: Path,
        options: Options,
        saving: Saving = Saving(),  # noqa: B008 - frozen
        *,
        shared_range: bool | None = None,
        scheduler: str | None = None,
        workers: int | None = None,
    ) -> None:
        if scheduler:
            infrared, output = infrared.absolute(), output.absolute()
            visible = visible and visible.absolute()
            options = _with_absolute_paths(options)
        self._folders = [folder for folder in (infrared, visible) if folder]
        if any(same_file(output, folder) for folder in self._folders):
            raise OutputError(f"{output}: is an input folder. Choose another for the results.")
        if output.suffix.lower() in SUFFIXES and not output.is_dir():
            raise OutputError(f"{output}: is a picture's name. Give a folder for the results.")
        pairing = pair_folders(infrared, visible, skip=output)
        self.pairs, self.problems = pairing.pairs, pairing.problems
        self._output, self._saving = output, saving
        self._scheduler, self._workers = scheduler, workers
        self._shared_range = options.style != "natural" if shared_range is None else shared_range
        # One pair a core wastes less than all cores on one pair.
        together = max(1, min(workers or cores(), len(self.pairs)))
        self._options = replace(options, threads=1 if scheduler else max(1, cores() // together))

    def run(self) -> Iterator[bool | MaianetError]:
        """For each pair: True if it was fused, False if its result was up to date, or its error."""
        # A cluster's client needs no GPU: it only plans.
        fuser = Fuser.from_options(
            replace(self._options, device="cpu") if self._scheduler else self._options
        )
        if not self.pairs:
            return
        targets = {pair: self._output / f"{pair.name}{self._saving.suffix}" for pair in self.pairs}
        make_folder(self._output)
        sweep(targets.values())
        for pair in self._aimed_at_inputs(targets):
            yield OutputError(f"{targets.pop(pair)}: lies among the inputs. Choose another output.")
        rig = fuser.folder_rig([(pair.infrared, pair.visible) for pair in self.pairs])
        spans = self._find_spans() if self._shared_range and not fuser.span else {}
        model = _Model(self._options.device, _describe(fuser), self._options)
        tasks = [
            _Task(pair, target, model, self._saving, rig, spans.get(pair))
            for pair, target in targets.items()
        ]
        with opencv_threads(self._options.threads or 1):
            for _, outcome in run_each(_fuse, tasks, self._scheduler, self._workers):
                if isinstance(outcome, OutputError) and _is_out_of_space(outcome):
                    raise OutputError(f"{outcome} Finished results are kept for the next run.")
                yield outcome

    def _aimed_at_inputs(self, targets: dict[Pair, Path]) -> list[Pair]:
        """Pairs whose result would land in an input folder, or on a file that an input links to."""
        output = self._output.resolve()
        folders = [f for f in map(Path.resolve, self._folders) if not output.is_relative_to(f)]
        files = (path for pair in self.pairs for path in (pair.infrared, pair.visible) if path)
        linked = {os.path.realpath(path) for path in files if path.is_symlink()}
        places = {pair: Path(os.path.realpath(target)) for pair, target in targets.items()}
        return [
            pair
            for pair, place in places.items()
            if str(place) in linked or any(map(place.is_relative_to, folders))
        ]

    def _find_spans(self) -> dict[Pair, Span]:
        """A file that cannot be read is passed over here, and reported when it is fused."""
        by_unit: defaultdict[str, dict[Pair, Span]] = defaultdict(dict)
        for pair, found in run_each(_own_span, self.pairs, self._scheduler, self._workers):
            if isinstance(found, tuple):
                by_unit[found[0]][pair] = found[1]
        spans: dict[Pair, Span] = {}
        for group in by_unit.values():
            spans |= dict.fromkeys(group, join_spans(group.values()))
        return spans


@dataclass(frozen=True)
class _Model:
    """Options that travel to a worker, which loads them anew only if the description changes."""

    device: str
    description: str
    options: Options = field(compare=False)


class _Task(NamedTuple):
    pair: Pair
    output: Path
    model: _Model
    saving: Saving
    rig: Rig | None
    span: Span | None

    def __str__(self) -> str:
        return str(self.pair)


def _fuse(task: _Task) -> bool:
    (_, infrared, visible), output, model, saving, rig, span = task
    fuser, description = _load(model)
    settings = description, saving.strip_metadata, rig and rig.to_json(), span
    stamp = make_stamp(filter(None, (infrared, visible)), *settings)
    if is_finished(output, stamp):
        return False
    fuse_pair(infrared, visible, output, fuser, saving, rig=rig, span=span, stamp=stamp)
    return True


@lru_cache(maxsize=1)
def _load(model: _Model) -> tuple[Fuser, str]:
    fuser = Fuser.from_options(model.options)
    return fuser, _describe(fuser)


def _describe(fuser: Fuser) -> str:
    """All that shapes this fuser's results. Files count by their content, not by their names."""
    align = fuser.align.to_json() if isinstance(fuser.align, Rig) else fuser.align
    options = replace(fuser.options, model=fuser.method.identity, align=align, threads=None)
    return f"{version('maianet')} {options}"


def _own_span(pair: Pair) -> tuple[str, Span] | None:
    """None for an 8-bit picture, which is scaled already, and for a mosaic, too large to read."""
    if is_geotiff(pair.infrared):
        return None
    infrared = read_infrared(pair.infrared)
    return None if infrared.counts.dtype == "uint8" else (infrared.unit, find_span(infrared))


def _with_absolute_paths(options: Options) -> Options:
    model, align = options.model, options.align
    if Path(model).is_file():
        model = Path(model).absolute()
    return replace(options, model=model, align=resolve(align))


def _is_out_of_space(error: OutputError) -> bool:
    cause = error.__cause__
    return isinstance(cause, OSError) and cause.errno in (errno.ENOSPC, errno.EDQUOT)
