"""DJI's radiometric JPEG: raw counts without a header, spread over APP3 or APP4 segments."""

import numpy as np
from numpy.typing import NDArray

from maianet.io.segments import APP3, APP4, Segments

_SENSORS = {2 * height * width: (height, width) for width, height in ((640, 512), (1280, 1024))}
_SMALLEST = 2 * 65536
"""Calibration tables use the same markers, but are smaller than this many bytes."""


def dji_counts(segments: Segments, from_dji: bool) -> NDArray[np.uint16] | None:
    """The sensor's values, or None if there are none. Raises ValueError if only some are there."""
    blocks = [segments[marker] for marker in (APP3, APP4)]
    sizes = [sum(map(len, block)) for block in blocks]
    for block, size in zip(blocks, sizes, strict=True):
        if size in _SENSORS:
            return np.frombuffer(b"".join(block), "<u2").reshape(_SENSORS[size]).astype(np.uint16)
    if from_dji and max(sizes) > _SMALLEST:
        raise ValueError("the raw data is of no sensor's size")
    return None
