"""How much fine detail the fused picture has, wherever it came from: EI, SF and AG."""

import math

import cv2
import numpy as np

from maianet.metrics.triple import Triple, magnitude_sum


def edge_intensity(triple: Triple) -> float:
    """EI: the mean Sobel magnitude, with a replicated border."""
    return magnitude_sum(triple.slopes[:, 2]) / int(triple.planes[2].size)


def spatial_frequency(triple: Triple) -> float:
    """SF (Eskicioglu and Fisher 1995), divided by the number of pixels, not of neighbour pairs."""
    fused = triple.planes[2]
    across = cv2.norm(fused[:, 1:], fused[:, :-1], cv2.NORM_L2SQR)
    down = cv2.norm(fused[1:], fused[:-1], cv2.NORM_L2SQR)
    return math.sqrt((across + down) / fused.size)


def average_gradient(triple: Triple) -> float:
    """AG (Cui et al. 2015): central differences, summed over H × W, divided by (H−1)(W−1)."""
    # Mirroring through the border pixel turns its central difference into the one-sided one.
    padded = np.pad(triple.planes[2].astype(np.int16), 1, "reflect", reflect_type="odd")
    doubled = np.array([padded[1:-1, 2:] - padded[1:-1, :-2], padded[2:, 1:-1] - padded[:-2, 1:-1]])
    return magnitude_sum(doubled) / math.sqrt(8) / math.prod(n - 1 for n in doubled.shape[1:])
