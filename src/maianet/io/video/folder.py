"""Reading a folder of pictures as the frames of a video."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import partial
from pathlib import Path

from maianet.errors import InputError
from maianet.io.infrared import read_infrared
from maianet.io.pictures import read_visible
from maianet.io.video.timing import Frame


class FrameFolder:
    """The pictures `paths`, keyed by their frame numbers from 0, at `fps` frames a second."""

    def __init__(
        self, folder: Path, paths: Mapping[int, Path], fps: float | Fraction, infrared: bool
    ) -> None:
        if not paths:
            raise InputError(f"{folder}: holds no pictures to use as frames.")
        self.name = str(folder)
        self.rate = Fraction(fps).limit_denominator(1001)
        self.tick = 1 / self.rate
        self.duration = float((max(paths) + 1) * self.tick)
        self.problems: list[str] = []
        self._paths = sorted(paths.items())
        self._read = read_infrared if infrared else read_visible

    def frames(self, start: float = 0) -> Iterator[Frame]:
        for number, path in self._paths:
            if (time := float(number * self.tick)) >= start:
                yield Frame(time, partial(self._read, path))
