"""Timers shared by the benchmarks."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple


class Row(NamedTuple):
    """One line of the results table. `note` holds ratios, memory and the like."""

    feature: str
    size: str
    python_seconds: float | None = None
    command_seconds: float | None = None
    note: str = ""


def seconds(work: Callable[[], object]) -> float:
    """Wall time of one call."""
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def race(contestants: Mapping[str, Callable[[], object]], rounds: int = 5) -> dict[str, float]:
    """Median wall time of each contestant, run in turn so that all meet the same conditions."""
    laps = [{name: seconds(work) for name, work in contestants.items()} for _ in range(rounds)]
    return {name: statistics.median(lap[name] for lap in laps) for name in contestants}


def command(*arguments: object) -> None:
    """Run `maianet ARGUMENTS` in a new process."""
    subprocess.run(_argv(arguments), check=True, capture_output=True)


def peak_megabytes(*arguments: object) -> float:
    """Peak resident memory of `maianet ARGUMENTS` (Linux)."""
    # A child's peak starts at its parent's, so a small process in between does the measuring.
    probe = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, capture_output=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(subprocess.check_output([sys.executable, "-c", probe, *_argv(arguments)])) / 1024


def _argv(arguments: tuple[object, ...]) -> list[str]:
    return [sys.executable, "-m", "maianet", *map(str, arguments)]
