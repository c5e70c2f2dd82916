"""Scoring one fused picture, whatever form the three pictures come in."""

from collections.abc import Iterable
from typing import cast

import cv2
import numpy as np

from maianet.arrays import Picture
from maianet.errors import InputError
from maianet.fusion.thermal import scale_infrared
from maianet.io.infrared import Infrared, read_infrared
from maianet.io.pictures import Source, name_of, read_visible
from maianet.metrics.catalogue import METRICS, PEOPLE, choose
from maianet.metrics.people import PERSON, contrast_kept, read_mask
from maianet.metrics.triple import Triple

_LUMA = np.array([[299, 587, 114]], np.float32)
_BAND_PIXELS = 32768


def evaluate(
    infrared: Source | Infrared,
    visible: Source,
    fused: Source,
    metrics: str | Iterable[str] | None = None,
    *,
    mask: Source | None = None,
    person: int = PERSON,
) -> dict[str, float]:
    """Score `fused` against its sources: arrays, paths or Pillow images, all of one size.

    `metrics` is a list or comma-separated text of names, or "all"; the default is the MAIANet
    paper's six. A score that is undefined for these pictures is NaN. With `mask` (true on people,
    or labels among which `person` marks them) the result also holds "People".

    >>> evaluate("ir.png", "vi.png", "fused.png", "Qabf,VIF")
    {'Qabf': 0.6702..., 'VIF': 0.9485...}
    """
    names = choose(metrics)
    heat, picture = read_sources(infrared, visible)
    result = grey(read_like(heat, fused, "the fused picture"))
    scores = score(heat, grey(picture), result, names)
    if mask is not None:
        scores[PEOPLE] = contrast_kept(heat, result, read_mask(mask, heat.shape, person))
    return scores


def score(
    infrared: Picture, visible: Picture, fused: Picture, names: Iterable[str]
) -> dict[str, float]:
    """The named metrics of three grey pictures of one size."""
    triple = Triple(infrared, visible, fused)
    with np.errstate(all="ignore"):  # 0/0 is how most definitions say "undefined"
        return {
            name: METRICS[name].measure(triple)
            if min(fused.shape) >= METRICS[name].smallest
            else np.nan
            for name in names
        }


def read_sources(infrared: Source | Infrared, visible: Source) -> tuple[Picture, Picture]:
    """The infrared scaled to 8 bits as `fuse` scales it, and the visible, which may be RGB."""
    heat = scale_infrared(read_infrared(infrared))
    return heat, read_like(heat, visible, "the visible picture")


def read_like(infrared: Picture, source: Source, role: str) -> Picture:
    """Read an 8-bit picture that must have the size of `infrared`."""
    picture = read_visible(source, role)
    if picture.shape[:2] != infrared.shape:
        raise InputError(
            f"{name_of(source, role)}: is {picture.shape[1]}×{picture.shape[0]}, but the infrared "
            f"is {infrared.shape[1]}×{infrared.shape[0]}. Scores need aligned pictures of one size."
        )
    return picture


def grey(picture: Picture) -> Picture:
    """0.299 R + 0.587 G + 0.114 B rounded exactly, halves up. OpenCV's own can be one level off."""
    if picture.ndim == 2:
        return picture
    bands = np.array_split(picture, min(len(picture), picture.size // _BAND_PIXELS + 1))
    return np.concatenate([_exact_luma(band) for band in bands])


def _exact_luma(band: Picture) -> Picture:
    thousandths = cv2.transform(band.astype(np.float32), _LUMA)
    return cast(Picture, cv2.convertScaleAbs(thousandths, alpha=0.001, beta=0.0005))
