"""The scores of one or more methods on a set of pairs, and the statistics of them."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from maianet.metrics.catalogue import LOWER_IS_BETTER, PEOPLE_METRICS
from maianet.metrics.windows import Doubles

CONFIDENCE = 0.95


class Scored(NamedTuple):
    """One pair's scores by method and then by metric, and its weight in the People scores."""

    name: str
    scores: dict[str, dict[str, float]]
    people_weight: float = 0.0


class Difference(NamedTuple):
    """The mean of paired differences, its confidence interval, and the pairs won and compared."""

    mean: float
    low: float
    high: float
    wins: int
    pairs: int


@dataclass
class Results:
    """Every method is scored on the same pairs. `problems` has a line for what is left out."""

    pairs: list[Scored] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)
    """The median time of a pair, for the methods that were run and timed."""

    @property
    def methods(self) -> list[str]:
        return list(self.pairs[0].scores)

    def metrics(self, method: str | None = None) -> list[str]:
        """The metrics that `method` has, or that any method has."""
        methods = self.methods if method is None else [method]
        return list({name: 0 for m in methods for pair in self.pairs for name in pair.scores[m]})

    def values(self, method: str, metric: str) -> Doubles:
        """One score a pair, NaN where it is undefined."""
        return np.array([pair.scores[method].get(metric, np.nan) for pair in self.pairs])

    def defined(self, method: str, metric: str) -> int:
        """On how many pairs the score is defined."""
        return int(np.count_nonzero(~np.isnan(self.values(method, metric))))

    def means(self, method: str) -> dict[str, float]:
        """Each metric's mean over the pairs on which it is defined."""
        means = {}
        for metric in self.metrics(method):
            values = self.values(method, metric)
            known = ~np.isnan(values)
            means[metric] = _mean(values[known], self._weights(metric)[known])
        return means

    def difference(self, method: str, baseline: str, metric: str) -> Difference:
        """`method` less `baseline`, pair by pair, with Student's t interval for the mean."""
        with np.errstate(all="ignore"):
            gaps = self.values(method, metric) - self.values(baseline, metric)
            known = np.isfinite(gaps)
            gaps, weights, count = gaps[known], self._weights(metric)[known], int(known.sum())
            mean, reach = _mean(gaps, weights), np.nan
            if count > 1:
                # With equal weights this is the usual standard error; else that of a ratio of sums.
                error = np.std((gaps - mean) * weights / weights.mean(), ddof=1) / np.sqrt(count)
                reach = float(student_quantile(count - 1) * error)
        wins = np.count_nonzero(gaps < 0 if metric in LOWER_IS_BETTER else gaps > 0)
        return Difference(mean, mean - reach, mean + reach, int(wins), count)

    def _weights(self, metric: str) -> Doubles:
        return np.array([p.people_weight if metric in PEOPLE_METRICS else 1.0 for p in self.pairs])


def student_quantile(freedom: int) -> float:
    """The t within ± which `CONFIDENCE` of Student's distribution lies."""
    # With t = √freedom tan θ the density is cos θ to the power freedom − 1, on a finite range.
    angles = np.linspace(0, np.pi / 2, 4097)
    mass = np.r_[0, np.cumsum(np.cos((angles[1:] + angles[:-1]) / 2) ** (freedom - 1))]
    return float(np.sqrt(freedom) * np.tan(np.interp(CONFIDENCE * mass[-1], mass, angles)))


def _mean(values: Doubles, weights: Doubles) -> float:
    return float((values * weights).sum() / weights.sum()) if weights.sum() else np.nan
