"""Everything that decides what a fused picture looks like."""

import os
from dataclasses import dataclass
from typing import Literal, get_args

from maianet.alignment.policy import Align
from maianet.errors import InputError
from maianet.fusion.catalogue import DEFAULT_MODEL

type Extent = Literal["full", "overlap"]
type Style = Literal["natural", "heat", "edges"]


@dataclass(frozen=True)
class Options:
    """The options of `Fuser`, which are those of `maianet fuse`. See docs/python.md."""

    model: str | os.PathLike[str] = DEFAULT_MODEL
    device: str = "cpu"
    threads: int | None = None
    precision: str = "float32"
    align: Align = None
    extent: Extent = "full"
    style: Style = "natural"
    palette: str | None = None
    colour_bar: bool = False
    range: tuple[float, float] | None = None
    range_counts: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        for name, alias in ("extent", Extent), ("style", Style):
            choices = get_args(alias.__value__)
            if (value := getattr(self, name)) not in choices:
                raise InputError(f"Unknown {name} {value!r}. Choose from {', '.join(choices)}.")
        if self.range and self.range_counts:
            raise InputError("Give --range or --range-counts, not both.")
        if len(ends := self.range or self.range_counts or (0, 1)) != 2:
            raise InputError(f"A range is two numbers, the lower first. Got {ends}.")
