"""Cutting a large picture into windows that overlap."""

from dataclasses import dataclass
from itertools import pairwise, product

type Box = tuple[slice, slice]


@dataclass(frozen=True)
class Tile:
    """`window` is run, and its part `inner` gives the part `place` of the picture."""

    window: Box
    inner: Box
    place: Box


def tiles(height: int, width: int, side: int, margin: int, multiple: int) -> list[Tile]:
    """Tiles of about equal size, at most `side` long, whose windows start on a `multiple`.

    The last tiles reach to the picture's size rounded up to the multiple.
    """
    margin = round_up(margin, multiple)

    def spans(length: int) -> list[tuple[slice, slice, slice]]:
        count = -(-length // side)
        cuts = [round_up(length * number // count, multiple) for number in range(count + 1)]
        return [
            (slice(first, end + margin), slice(start - first, end - first), slice(start, end))
            for start, end in pairwise(cuts)
            for first in [max(start - margin, 0)]
        ]

    return [Tile(*zip(*both, strict=True)) for both in product(spans(height), spans(width))]


def round_up(length: int, multiple: int) -> int:
    return length + -length % multiple
