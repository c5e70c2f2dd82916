"""Which alignment a pair gets, from the `align` option and from what the files are."""

import os
from collections.abc import Sequence

from maianet.alignment.pair import Pair
from maianet.alignment.rig import Rig
from maianet.errors import AlignmentError

MODES = ("auto", "resize", "none")
Align = str | os.PathLike[str] | Rig | None


def resolve(align: Align) -> str | Rig | None:
    """The `align` option with a rig file, if it names one, read."""
    if align is None or isinstance(align, Rig) or (isinstance(align, str) and align in MODES):
        return align
    return Rig.load(align)


def choose_rig(pairs: Sequence[Pair], align: str | Rig | None) -> Rig:
    """The one rig of `pairs`, which all have the same sizes."""
    infrared, visible = pairs[0].sizes
    if isinstance(align, Rig) and align.fits(infrared, visible):
        return align
    if (tags := pairs[0].tags()) is not None:
        return Rig(tags, infrared, visible, source="tags")
    if align == "resize" or infrared == visible:
        return Rig.resizing(infrared, visible)
    raise AlignmentError(f"{pairs[0].name}: the sizes differ. Give --align resize.")
