"""Short training runs, with reading the data, validation and writing the model."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import Row, command, seconds
from maianet.training.recipe import fine_tuning
from maianet.training.run import train


def run(data: Path, full: bool = False) -> Iterator[Row]:
    pairs = data / "roadscene"
    for steps in (100, 1000) if full else (10, 100):
        with TemporaryDirectory() as folder:
            recipe = fine_tuning("fast", {"fusion": {"steps": steps}})
            python = seconds(partial(train, [pairs], Path(folder, "python"), recipe, "fast"))
            options = "--from", "fast", "--steps", steps, "-o", Path(folder, "command")
            typed = seconds(partial(command, "train", pairs, *options))
        yield Row("fine-tune fast", f"{steps} steps", python, typed)
