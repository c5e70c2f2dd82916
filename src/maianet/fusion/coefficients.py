"""The full-size step of a network that predicts a, b and c of a · infrared + b · visible + c."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np

from maianet.arrays import Floats, Picture
from maianet.fusion.colour import recolour

STRIP_PIXELS = 160_000
"""Enough to outweigh the set-up of each call, and few enough to stay in the cache."""


def apply_coefficients(
    maps: Floats, scale: int, infrared: Picture, grey: Picture, visible: Picture, threads: int
) -> Picture:
    """Enlarge `maps` (3 × h × w, for pictures in [-1, 1]) by `scale`, and apply them in strips."""
    height, width = grey.shape
    fused = np.empty(visible.shape, np.uint8)
    # In grey levels, c becomes 127.5 · (c + 1 − a − b).
    gains = maps[0] + maps[1]
    cv2.addWeighted(maps[2], 127.5, gains, -127.5, 127.5, dst=maps[2])
    step = max(STRIP_PIXELS // (width * scale), 4)
    last = maps.shape[1] - 1

    def apply(starts: range) -> None:
        for start in starts:
            # Map rows `start` to `end` decide the picture's rows between their centres.
            end = min(start + step, last)
            top = start * scale + scale // 2 if start else 0
            bottom = min(end * scale + scale // 2, height) if end < last else height
            if top >= bottom:
                return
            rows, inner = slice(top, bottom), slice(top - start * scale, bottom - start * scale)
            a, b, c = (
                cv2.resize(plane, None, fx=scale, fy=scale)[inner, :width]
                for plane in maps[:, start : end + 1]
            )
            cv2.accumulateProduct(a, infrared[rows].astype(np.float32), c)
            levels = cv2.add(cv2.multiply(b, grey[rows].astype(np.float32), b), c, dtype=cv2.CV_8U)
            recolour(levels, visible[rows], grey[rows], fused[rows])  # type: ignore[arg-type]

    starts = range(0, last, step)
    threads = max(min(threads, len(starts) // 4), 1)
    with ThreadPoolExecutor(threads) as pool:
        others = pool.map(apply, [starts[number::threads] for number in range(1, threads)])
        apply(starts[::threads])
        list(others)
    return fused
