"""What every fusion method, trained or classical, offers to the rest of the library."""

from collections.abc import Callable
from typing import Protocol

from maianet.arrays import Floats, Picture

type Steady = Callable[[int, Floats], Floats]
"""Given the number and value of a whole-picture statistic, returns the value to use instead.

A video passes one that follows the value slowly; a mosaic, one that returns a fixed value.
"""


class Method(Protocol):
    """Fuses an aligned 8-bit pair. Safe to call from several threads."""

    @property
    def identity(self) -> str:
        """Text that changes whenever the method's results would, such as a hash of its weights."""

    @property
    def margin(self) -> int:
        """How many pixels around a window, a multiple of 32, shape the result inside it."""

    def __call__(
        self, infrared: Picture, visible: Picture, steady: Steady | None = None
    ) -> Picture:
        """Fuse grey `infrared` with grey or RGB `visible` of the same size, to visible's shape."""
