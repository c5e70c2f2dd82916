"""A stage's losses and validation scores, as a table and as curves."""

import csv
import math
from pathlib import Path

from matplotlib.figure import Figure

from maianet.io.atomic import atomic_path

COLUMNS = 4


def write_history(folder: Path, stage: str, history: list[dict[str, float]]) -> None:
    """Write STAGE.csv and STAGE.png."""
    step, *names = dict.fromkeys(name for row in history for name in row)
    with atomic_path(folder / f"{stage}.csv") as aside, aside.open("w", newline="") as file:
        writer = csv.DictWriter(file, [step, *names])
        writer.writeheader()
        writer.writerows(history)

    rows = math.ceil(len(names) / COLUMNS)
    figure = Figure(figsize=(3.4 * COLUMNS, 2.4 * rows), dpi=80)
    figure.subplots_adjust(0.05, 0.2 / rows, 0.98, 1 - 0.15 / rows, wspace=0.3, hspace=0.45)
    for place, name in enumerate(names, 1):
        steps, values = zip(
            *((row[step], row[name]) for row in history if name in row), strict=True
        )
        figure.add_subplot(rows, COLUMNS, place, title=name).plot(steps, values, ".-", markersize=3)
    with atomic_path(folder / f"{stage}.png") as aside:
        figure.savefig(aside)
