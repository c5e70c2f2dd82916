"""Scoring a set of pairs: results that are files already, and methods that are run on the spot."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from maianet.arrays import Picture
from maianet.errors import InputError, MaianetError
from maianet.fusion.classical import Classical
from maianet.fusion.method import Method
from maianet.io.outputs import check_distinct
from maianet.io.pairing import Pairing, find_partners, pair_folders
from maianet.jobs.workers import cores, run_each
from maianet.metrics.catalogue import PAPER, PEOPLE, PEOPLE_IN_HAZE
from maianet.metrics.people import PERSON, contrast_kept, hazed, people_weight, read_mask
from maianet.metrics.results import Results, Scored
from maianet.metrics.scoring import grey, read_like, read_sources, score

FUSED = "fused"
"""The name of the one method in a plain evaluation."""

PAIRS_PER_PROCESS = 12

type Progress = Callable[[int, int], None]


class Case(NamedTuple):
    """One pair's files. `results` holds those of the methods that are not run here."""

    name: str
    infrared: Path
    visible: Path
    results: Mapping[str, Path]
    mask: Path | None = None

    def __str__(self) -> str:
        return str(self.infrared)


@dataclass
class Cases:
    """The pairs that have every file, and a line for each file that is missing."""

    cases: list[Case]
    problems: list[str] = field(default_factory=list)

    @property
    def files(self) -> list[Path]:
        listed = ((c.infrared, c.visible, c.mask, *c.results.values()) for c in self.cases)
        return [path for paths in listed for path in paths if path]


@dataclass(frozen=True)
class Scorer:
    """Scores one case. A method of None is read from the case's files."""

    metrics: Sequence[str] = PAPER
    person: int = PERSON
    methods: Mapping[str, Method | None] = field(default_factory=lambda: {FUSED: None})
    keep: Callable[[str, list[Picture]], None] | None = None
    """Gets each pair's name, and its infrared, visible and fused pictures."""

    def __call__(self, case: Case) -> Scored:
        infrared, visible = read_sources(case.infrared, case.visible)
        mask = read_mask(case.mask, infrared.shape, self.person) if case.mask else None
        weight = 0.0 if mask is None else people_weight(infrared, mask)
        pictures, scores, visible_grey = [infrared, visible], {}, grey(visible)
        for name, method in self.methods.items():
            pictures.append(
                method(infrared, visible)
                if method
                else read_like(infrared, case.results[name], name)
            )
            fused = grey(pictures[-1])
            scores[name] = score(infrared, visible_grey, fused, self.metrics)
            if mask is None:
                continue
            scores[name][PEOPLE] = contrast_kept(infrared, fused, mask)
            if method:
                in_haze = grey(method(infrared, hazed(visible))) if weight else fused
                scores[name][PEOPLE_IN_HAZE] = contrast_kept(infrared, in_haze, mask)
        if self.keep:
            self.keep(case.name, pictures)
        return Scored(case.name, scores, weight)

    def run(
        self, found: Cases, progress: Progress | None = None, scheduler: str | None = None
    ) -> Results:
        """Score every case, on all cores or on Dask. A bad one is named, and the rest go on."""
        results = Results(problems=list(found.problems))
        # Scoring is many small NumPy calls, so threads queue for the interpreter lock. Processes
        # are worth starting for a batch, unless a loaded network, which cannot be sent, is in it.
        portable = all(m is None or isinstance(m, Classical) for m in self.methods.values())
        workers = min(cores(), len(found.cases) // PAIRS_PER_PROCESS) if portable else 1
        outcomes = run_each(
            self, found.cases, scheduler, workers if workers > 1 else None, processes=workers > 1
        )
        for done, (_, outcome) in enumerate(outcomes, 1):
            if isinstance(outcome, MaianetError):
                results.problems.append(str(outcome))
            else:
                results.pairs.append(outcome)
            if progress:
                progress(done, len(found.cases))
        return results


def find_triples(infrared: Path, visible: Path, fused: Path, masks: Path | None = None) -> Cases:
    """The cases of three files, or of three folders. `masks` is of the same kind."""
    given = [path for path in (infrared, visible, fused, masks) if path]
    for path in given:
        if not path.exists():
            raise InputError(f"{path}: does not exist. Check the name.")
        if path.is_dir() != infrared.is_dir():
            raise InputError(f"{infrared} and {path}: give all files or all folders, not a mix.")
    if infrared.is_dir():
        return complete(pair_folders(infrared, visible, skip=fused), {FUSED: fused}, masks)
    check_distinct(infrared, visible)
    return Cases([Case(fused.stem, infrared, visible, {FUSED: fused}, masks)])


def complete(pairing: Pairing, folders: Mapping[str, Path], masks: Path | None = None) -> Cases:
    """Add each method's result, and the mask, to the pairs. One with a file missing is left out."""
    pairs = [pair for pair in pairing.pairs if pair.visible]
    lone = [f"{pair}: has no partner." for pair in pairing.pairs if not pair.visible]
    found = Cases([], pairing.problems + lone)
    partners = {}
    for folder in dict.fromkeys([*folders.values(), *([masks] if masks else [])]):
        partners[folder], problems = find_partners(pairs, folder)
        if pairs and not partners[folder]:
            raise InputError(
                f"{folder}: has no picture named like a pair, such as {pairs[0].name}."
            )
        found.problems += problems
    for name, infrared, visible in pairs:
        if visible and all(name in files for files in partners.values()):
            results = {method: partners[folder][name] for method, folder in folders.items()}
            mask = partners[masks][name] if masks else None
            found.cases.append(Case(name, infrared, visible, results, mask))
    return found
