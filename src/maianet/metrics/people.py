"""People contrast kept: how far labelled people stand out, as a share of the infrared's."""

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from maianet.arrays import Picture
from maianet.errors import InputError
from maianet.io.decoding import Pixels, reading
from maianet.io.pictures import Source, name_of, read_pixels

type Mask = NDArray[np.bool_]

PERSON = 2
"""The label of people in MSRS and MFNet."""

FEWEST_PIXELS = 1000
"""A pair with fewer pixels of people than this is not scored."""

_REACH = np.ones((15, 15), np.uint8)


def contrast(grey: Picture, mask: Mask) -> float:
    """The mean over `mask` less the mean over the ring that a 15 × 15 dilation adds to it."""
    mask = mask.astype(np.bool_, copy=False)
    ring = (cv2.dilate(mask.astype(np.uint8), _REACH) > 0) & ~mask
    return float(grey[mask].mean() - grey[ring].mean()) if ring.any() else np.nan


def contrast_kept(infrared: Picture, fused: Picture, mask: Mask) -> float:
    """The result's contrast over the infrared's. A set's score is the mean by `people_weight`."""
    weight = people_weight(infrared, mask)
    return contrast(fused, mask) / weight if weight else np.nan


def people_weight(infrared: Picture, mask: Mask) -> float:
    """The infrared's own contrast, or 0 for a pair that is not scored."""
    return contrast(infrared, mask) if np.count_nonzero(mask) >= FEWEST_PIXELS else 0.0


def read_mask(source: Source, shape: tuple[int, ...], person: int = PERSON) -> Mask:
    """Where the people are: the white of a black-and-white picture, or else the label `person`."""
    name = name_of(source, "the mask")
    labels = read_pixels(source, name)
    if labels.ndim == 3:
        labels = _labels_of_colours(source, labels)
    if labels.shape != shape:
        raise InputError(
            f"{name}: a mask must be one channel of labels, {shape[1]}×{shape[0]} like its pair."
        )
    binary = labels.dtype == np.bool_ or ((labels == 0) | (labels == 255)).all()
    mask: Mask = labels != 0 if binary else labels == person
    return mask


def _labels_of_colours(source: Source, colours: Pixels) -> Pixels:
    """Labels saved as grey in three channels, or as a palette's indices."""
    if (colours == colours[..., :1]).all():
        return colours[..., 0]
    if isinstance(source, np.ndarray | Image.Image):
        return np.asarray(source)
    with reading(source), Image.open(source) as image:
        return np.asarray(image)


def hazed(visible: Picture) -> Picture:
    """The visible picture behind a veil of haze: 0.2 v + 160."""
    return np.rint(0.2 * np.arange(256) + 160).astype(np.uint8)[visible]
