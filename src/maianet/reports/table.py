"""A table of scores, with its best values and footnotes worked out once for every format."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from maianet.metrics.catalogue import LOWER_IS_BETTER
from maianet.metrics.results import Results
from maianet.text import printable

TIME = "ms"
"""The column that holds the time of a pair."""


@dataclass(frozen=True)
class Row:
    """A score that has a note in `doubts` gets a footnote, and is never marked as the best."""

    name: str
    scores: Mapping[str, float]
    quoted: bool = False
    """Whether the scores are copied from a publication, not measured."""
    doubts: Mapping[str, str] = field(default_factory=dict)
    spreads: Mapping[str, float] = field(default_factory=dict)
    """Shown after a ±, such as the spread over seeds."""

    @property
    def label(self) -> str:
        return printable(self.name) + " (quoted)" * self.quoted


class Cell(NamedTuple):
    """`footnote` is the letter of one of the table's footnotes, or empty."""

    text: str
    best: bool = False
    footnote: str = ""


@dataclass(frozen=True)
class Table:
    """The columns are the rows' metrics, in the order in which they first appear."""

    title: str
    rows: Sequence[Row]
    notes: Sequence[str] = ()
    ranked: bool = True
    heading: str = "method"

    @cached_property
    def columns(self) -> list[str]:
        columns = {column: 0 for row in self.rows for column in row.scores}
        return sorted(columns, key=lambda column: column == TIME)

    @cached_property
    def footnotes(self) -> dict[str, str]:
        """The letter of each doubt."""
        doubts = {doubt: 0 for row in self.rows for doubt in row.doubts.values()}
        return {doubt: chr(ord("a") + k % 26) * (k // 26 + 1) for k, doubt in enumerate(doubts)}

    @property
    def remarks(self) -> list[str]:
        """The lines that go under the table."""
        return [*self.notes, *(f"({letter}) {doubt}" for doubt, letter in self.footnotes.items())]

    def cells(self, row: Row) -> list[Cell]:
        """One cell for each column. A dash means that the row has no such score."""
        cells = []
        for column in self.columns:
            text = shown(row.scores[column], column) if column in row.scores else "–"
            best = column not in row.doubts and text == self._best.get(column)
            if column in row.spreads:
                text += f" ± {shown(row.spreads[column], column)}"
            cells.append(Cell(text, best, self.footnotes.get(row.doubts.get(column, ""), "")))
        return cells

    @cached_property
    def _best(self) -> dict[str, str]:
        """As text, so that scores which read the same are marked the same. It takes two to
        rank, and a column that is mostly in doubt has no best.
        """
        best = {}
        for column in self.columns if self.ranked else ():
            scores = [r.scores.get(column, math.nan) for r in self.rows if column not in r.doubts]
            rivals = [score for score in scores if not math.isnan(score)]
            doubted = len(self.rows) - len(scores)
            if len(rivals) > max(1, doubted):
                best[column] = shown((min if is_lower_better(column) else max)(rivals), column)
        return best


def is_lower_better(column: str) -> bool:
    return column in LOWER_IS_BETTER or column == TIME


def shown(score: float, column: str = "") -> str:
    """A score as people read it."""
    return "undefined" if math.isnan(score) else f"{score:.{1 if column == TIME else 4}f}"


def methods_table(results: Results, title: str) -> Table:
    """A row of means for each method. A mean over fewer pairs than its rivals' is not ranked."""
    methods, count = results.methods, len(results.pairs)
    most = {name: max(results.defined(m, name) for m in methods) for name in results.metrics()}
    rows = []
    for method in methods:
        scores = results.means(method)
        doubts = {
            name: f"The mean of the {defined} of {count} pairs on which it is defined; not ranked."
            for name in scores
            if 0 < (defined := results.defined(method, name)) < most[name]
        }
        if method in results.seconds:
            scores[TIME] = 1000 * results.seconds[method]
        rows.append(Row(method, scores, doubts=doubts))
    notes = [f"{name} is defined on {n} of {count} pairs." for name, n in most.items() if n < count]
    return Table(title, rows, notes)


def pictures_table(results: Results) -> Table:
    """A row for each pair of the one method, and then their mean."""
    (method,), count = results.methods, len(results.pairs)
    rows = [Row(pair.name, pair.scores[method]) for pair in results.pairs]
    if count > 1:
        rows.append(Row("mean", results.means(method)))
    notes = methods_table(results, "").notes if count > 1 else ()
    return Table("", rows, notes, ranked=False, heading="picture")
