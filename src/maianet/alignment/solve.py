"""Search, refinement and the test of confidence, put together."""

from collections.abc import Sequence

import numpy as np

from maianet.alignment.edges import View
from maianet.alignment.geometry import Matrix, corner_distance, magnification, outline, transform
from maianet.alignment.refine import FINE, MIDDLE, ROUGH, Comparison, Estimate
from maianet.alignment.search import search

SURE = 8.5
"""The confidence at which the best of all placements is accepted."""
CERTAIN = 11.0
"""Below this, other scales are tried too: a few corners of a scene can match at a wrong one."""
PLAUSIBLE = 5.0
"""The same for a placement close to an expected one: among so few, chance reaches less."""
LEAD = 1.25
"""How many times more confident than any other place the best must be: patterns may repeat."""
SMALLEST = 24
"""Pictures with a shorter side have too few edges."""

_CLOSER_SIDE = 100
"""The last search, at twice the cost, sees pairs that share only fine detail."""
_NEAR = 0.07
"""Placements whose corners are closer, as a share of the thermal width, are one place."""
_OFF_ALONE, _OFF_TOGETHER, _OFF_PIXELS = 0.015, 0.008, 3
"""Off means by this share of the width, and these pixels. One pair needs more than several that
agree, as the motion between its two exposures shifts it even on a well-aligned rig."""


def solve(views: Sequence[View]) -> Estimate | None:
    """The placement of the thermal view, if it is sure."""
    if not _usable(views):
        return None
    full = views[0].visible.size[0] / views[0].infrared.size[0]
    usual = 0.45 * full, 1.06 * full, (-1, 0, 1)
    found = _best(views, search(views, *usual, 4))
    if found and found.confidence >= CERTAIN:
        return found
    # Less usual rigs: a wide-angle photo, cameras turned against each other, a zoomed photo.
    starts = search(views, 0.24 * full, 0.44 * full, (0,), 2)
    other = _best(views, starts + search(views, 0.45 * full, full, (-2, 2), 2))
    swapped = [View(visible, infrared) for infrared, visible in views]
    if zoomed := _best(swapped, search(swapped, 0.33 / full, 0.93 / full, (0,), 2), lens=False):
        zoomed = zoomed._replace(matrix=np.linalg.inv(zoomed.matrix))
    best = max(filter(None, (found, other, zoomed)), key=lambda one: one.confidence, default=None)
    return best or _best(views, search(views, *usual, 6, _CLOSER_SIDE))


def solve_near(views: Sequence[View], expected: Matrix) -> Estimate | None:
    """The placement at about the scale of `expected`, if it is close to that or else sure."""
    size = views[0].infrared.size
    scale = magnification(expected, size)
    if not (_usable(views) and 0.15 < scale * size[0] / views[0].visible.size[0] < 4):
        return None
    starts = [expected, *search(views, scale / 1.09, scale * 1.09, (0,), 3)]
    # Close-ups have more parallax than distortion, and a lens term would follow the parallax.
    return _best(views, starts, expected, lens=False)


def check(views: Sequence[View]) -> Estimate | None:
    """For pictures of one size: the identity if they line up, their placement if they are surely
    off by several pixels, and None if the pictures do not tell."""
    if not _usable(views):
        return None
    same = np.eye(3)
    nearby = Comparison(views, same, ROUGH).refine()
    if nearby.confidence >= PLAUSIBLE and not _is_off(views, nearby.matrix):
        return Estimate(same, nearby.confidence)
    found = _best(views, [nearby.matrix, *search(views, 0.45, 1.2, (-1, 0, 1), 3)])
    if found is None:
        return None
    # Parallax puts near things several pixels off even in a pair that is as good as it can be.
    as_it_is = support(views, same)
    if _is_off(views, found.matrix) and as_it_is < 0.4 * found.confidence:
        return found
    return Estimate(same, as_it_is)


def support(views: Sequence[View], matrix: Matrix, lens: float = 0) -> float:
    """The confidence of exactly this placement."""
    return Comparison(views, matrix, MIDDLE, lens).confidence() if _usable(views) else 0


def _is_near(first: Matrix, second: Matrix, size: tuple[int, int]) -> bool:
    return corner_distance(first, second, size) < _NEAR * size[0]


def _best(
    views: Sequence[View],
    starts: Sequence[Matrix],
    expected: Matrix | None = None,
    lens: bool = True,
) -> Estimate | None:
    size = views[0].infrared.size
    rough = [Comparison(views, start, ROUGH).refine() for start in starts]
    enough = max(0.7 * max(one.confidence for one in rough), 0.8 * PLAUSIBLE)
    closer = [
        Comparison(views, one.matrix, MIDDLE._replace(lens=lens)).refine()
        for one in rough
        if one.confidence >= enough
    ]
    if not closer:
        return None
    middle = max(closer, key=lambda one: one.confidence)
    rivals = [one.confidence for one in closer if not _is_near(one.matrix, middle.matrix, size)]
    needed = SURE
    if expected is not None and _is_near(expected, middle.matrix, size):
        needed, rivals = PLAUSIBLE, []
    if middle.confidence < max(0.9 * needed, LEAD * max(rivals, default=0)):
        return None
    fine = Comparison(views, middle.matrix, FINE._replace(lens=lens), middle.lens).refine()
    # A chance match rests on a few strong edges, and seldom holds for the faint ones too.
    confidence = (middle.confidence + fine.confidence) / 2
    return fine._replace(confidence=confidence) if confidence >= needed else None


def _is_off(views: Sequence[View], matrix: Matrix) -> bool:
    size = views[0].infrared.size
    corners = outline(size)
    inner = (corners + corners.mean(0)) / 2
    moved = np.linalg.norm(transform(matrix, inner) - inner, axis=1).mean()
    share = _OFF_ALONE if len(views) == 1 else _OFF_TOGETHER
    return bool(moved > max(share * size[0], _OFF_PIXELS))


def _usable(views: Sequence[View]) -> bool:
    return all(min(one.size) >= max(SMALLEST, max(one.size) / 6) for one in views[0])
