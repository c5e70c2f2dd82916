"""Which alignment a pair gets, from the `align` option and from what the files are."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from maianet.alignment.geometry import Size, corner_distance
from maianet.alignment.pair import Pair, Sources
from maianet.alignment.refine import Estimate
from maianet.alignment.rig import Rig
from maianet.alignment.solve import PLAUSIBLE, SURE, check, solve, solve_near, support
from maianet.errors import AlignmentError, InputError
from maianet.io.geotiff import is_geotiff

type Align = str | os.PathLike[str] | Rig | None
MODES = ("auto", "resize", "none")
FOLDER = "folder"
"""The source of a rig that some pairs of a folder share. Each other pair may overrule it."""

_FOLDER_SAMPLES = 5
_HINTED = 3.0
"""The confidence that one pair must give to a rig which was fixed without it."""


def resolve(align: Align) -> str | Rig | None:
    """The `align` option with a rig file, if it names one, read."""
    if align is None or isinstance(align, Rig) or (isinstance(align, str) and align in MODES):
        return align
    return Rig.load(align)


def choose_rig(pairs: Sequence[Pair], align: str | Rig | None, rig: Rig | None = None) -> Rig:
    """The one rig of `pairs`, which have the same sizes. `rig` is one that was found before."""
    pair = pairs[0]
    hint = rig if rig and rig.source == FOLDER else None
    given = align if hint or not rig else rig
    if isinstance(given, Rig):
        if not given.fits(*pair.sizes):
            wanted = _sizes(
                given.infrared_size or pair.sizes[0], given.visible_size or pair.sizes[1]
            )
            raise AlignmentError(
                f"{pair.name}: the rig does not fit. It is for {wanted} pixels, and these have "
                f"{_sizes(*pair.sizes)}. Make one for these pictures with `maianet align`."
            )
        return given
    if given == "none" and pair.sizes[0] != pair.sizes[1]:
        raise AlignmentError(
            f"{pair.name}: differ in size ({_sizes(*pair.sizes)}), so --align none cannot be "
            "used. Give --align auto, resize or a rig file."
        )
    if given in ("none", "resize"):
        return Rig.resizing(*pair.sizes)
    return _automatic(pairs, hint, only_if_off=given is None and pair.may_be_aligned)


def folder_rig(sources: Sequence[Sources], align: str | Rig | None) -> Rig | None:
    """What a few pairs say about a whole folder: that it is aligned, or is of one rig."""
    if isinstance(align, Rig) or align in ("resize", "none") or len(sources) < 2:
        return None
    pairs = []
    for infrared, visible in spread(sources, _FOLDER_SAMPLES):
        if visible is not None and not (isinstance(visible, Path) and is_geotiff(visible)):
            with suppress(InputError):  # It is reported when its turn comes.
                pairs.append(Pair.read(infrared, visible))
    with suppress(InputError):
        plain = [pair for pair in pairs if pair.may_be_aligned and align is None]
        moved = sum(not choose_rig([pair], None).is_identity for pair in plain)
        # One stray among the samples is the motion of that moment, and no fault of the rig.
        allowed = 1 if len(sources) > len(plain) == _FOLDER_SAMPLES else 0
        if plain and moved <= allowed and choose_rig(commonest(plain), None).is_identity:
            return Rig(np.eye(3), source=FOLDER)
        if len(pairs := commonest(pairs)) > 1 and not (rig := shared_rig(pairs, align)).is_identity:
            return replace(rig, source=FOLDER)
    return None


def shared_rig(pairs: Sequence[Pair], align: str | None = "auto") -> Rig:
    """The rig of all `pairs`, solved jointly. A few strays are outvoted; more are an error."""
    rig = choose_rig(pairs, align)
    strays = [
        pair.name
        for pair in pairs
        if len(pairs) > 1
        and support([pair.view], rig.matrix, rig.lens) < _HINTED
        and (own := solve([pair.view]))
        and corner_distance(own.matrix, rig.matrix, pair.sizes[0]) > 0.025 * pair.sizes[0][0]
    ]
    if len(strays) > len(pairs) / 4:
        raise AlignmentError(
            f"{strays[0]}: line up differently from the other pairs, so these are not of one rig. "
            "Give pairs taken with the cameras fixed to each other, at one zoom."
        )
    return rig


def spread(sources: Sequence[Sources], count: int) -> list[Sources]:
    """Up to `count` of `sources`, evenly spaced from the first to the last."""
    places = np.linspace(0, len(sources) - 1, min(count, len(sources)))
    return [sources[round(place)] for place in places]


def commonest(pairs: Sequence[Pair]) -> list[Pair]:
    """Those of `pairs` that have the most usual sizes."""
    counts = Counter(pair.sizes for pair in pairs)
    return [pair for pair in pairs if pair.sizes == counts.most_common(1)[0][0]]


def _automatic(pairs: Sequence[Pair], hint: Rig | None, only_if_off: bool) -> Rig:
    pair = pairs[0]
    same_view = Rig.resizing(*pair.sizes)
    if hint and hint.infrared_size is None and only_if_off:
        return same_view
    hint = hint if hint and (hint.infrared_size, hint.visible_size) == pair.sizes else None
    views = [pair.view for pair in pairs]
    backing = support(views, hint.matrix, hint.lens) if hint else 0
    # One rig keeps a series steady. A camera's shots differ in parallax, so each tries alone first.
    if hint and backing >= PLAUSIBLE and not pair.infrared.camera:
        return hint

    def rig(found: Estimate, source: str = "pictures") -> Rig:
        return Rig(found.matrix, *pair.sizes, round(found.confidence, 1), source, found.lens)

    if only_if_off:
        found = check(views)
        if found and not (hint and backing > support(views, found.matrix, found.lens)):
            return rig(found)
        return hint or same_view
    if (tags := pair.tags()) is not None:
        found = solve_near(views, tags)
        return rig(found) if found else rig(Estimate(tags, support(views, tags)), "tags")
    found = solve(views)
    resized = Estimate(same_view.matrix, support(views, same_view.matrix))
    if resized.confidence >= (found.confidence if found else SURE):
        found = resized
    if found:
        return rig(found)
    if hint and backing >= _HINTED:
        return hint
    raise AlignmentError(
        f"{pair.name}: cannot be aligned with confidence (sizes {_sizes(*pair.sizes)}). "
        "If both show the same view, give --align resize. Otherwise make a rig with `maianet "
        "align`, from other pairs of these cameras or from --points, and give --align rig.json."
    )


def _sizes(infrared: Size, visible: Size) -> str:
    return " and ".join(f"{width}×{height}" for width, height in (infrared, visible))
