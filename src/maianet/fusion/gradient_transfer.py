"""Gradient transfer fusion (Ma, Chen, Li and Huang, Information Fusion 31, 2016).

The result f lowers ‖f − infrared‖₁ + λ ‖∇f − ∇visible‖₁. With u = f − visible, that is total
variation denoising of infrared − visible. Published scores come from five rounds of reweighted
least squares (Rodríguez and Wohlberg 2009), which stop well short of the minimum, so the solver
and its constants are part of the method. Pictures are held as one long row.
"""

import cv2
import numpy as np

from maianet.arrays import Floats, Picture
from maianet.fusion.method import Steady

WEIGHT = 4.0
ROUNDS = 5
FIRST_MISFIT = 0.4 * 255
"""Stands in for |u − target| in the first round, where that is 0."""
RESIDUAL_CUT, MOST_STEPS = 5, 500


def gradient_transfer(infrared: Picture, visible: Picture, steady: Steady) -> Picture:
    """The infrared's brightness with the visible's gradients."""
    width = visible.shape[1]
    target = np.subtract(infrared, visible, dtype=np.float32).ravel()
    offset = target.copy()
    for turn in range(ROUNDS):
        misfit = np.abs(offset - target) if turn else np.full_like(target, FIRST_MISFIT)
        np.maximum(misfit, steady(2 * turn, _floor(misfit, 0.05, 1)) if turn else 0, out=misfit)
        slopes = np.zeros_like(target)
        slopes[:-1] = np.diff(offset) ** 2
        slopes[width - 1 :: width] = 0
        slopes[:-width] += (offset[width:] - offset[:-width]) ** 2
        np.maximum(slopes, steady(2 * turn + 1, _floor(slopes, 0.01, 0)), out=slopes)
        np.sqrt(slopes, out=slopes)
        _descend(offset, target, misfit, np.divide(WEIGHT, slopes, out=slopes), width)
    return np.asarray(np.rint(offset.reshape(visible.shape) + visible).clip(0, 255), np.uint8)


def _floor(values: Floats, share: float, bins_up: int) -> Floats:
    """Where reweighting stops: the bin, of 1000, that holds the lowest `share` of the values."""
    step = max(float(values.max()) / 999, 1e-6)
    lowest = round(float(np.quantile(values[:: values.size // 20_000 + 1], share)) / step)
    return np.array([step * max(lowest + bins_up, 1)], np.float32)


def _descend(offset: Floats, target: Floats, misfit: Floats, stiffness: Floats, width: int) -> None:
    """Move `offset` towards the u that minimises Σ (u − target)² / misfit + stiffness |∇u|².

    Conjugate gradients, preconditioned by `misfit`, until the residual has fallen to a fifth.
    """
    across = stiffness.copy()
    across[width - 1 :: width] = 0
    pull, flow = np.empty_like(offset), np.empty_like(offset)

    def apply(values: Floats) -> Floats:
        np.divide(values, misfit, out=pull)
        for gap, weights in ((1, across), (width, stiffness)):
            change = np.subtract(values[gap:], values[:-gap], out=flow[:-gap])
            change *= weights[:-gap]
            pull[:-gap] -= change
            pull[gap:] += change
        return pull

    residual = target / misfit - apply(offset)
    direction = residual * misfit
    size = float(residual @ direction)
    goal = max(size / RESIDUAL_CUT**2, 1e-9)
    for _ in range(MOST_STEPS):
        if size <= goal:
            return
        stride = size / float(direction @ apply(direction))
        cv2.scaleAdd(direction[None], stride, offset[None], offset[None])
        cv2.scaleAdd(pull[None], -stride, residual[None], residual[None])
        scaled = np.multiply(residual, misfit, out=flow)
        size, previous = float(residual @ scaled), size
        cv2.scaleAdd(direction[None], size / previous, scaled[None], direction[None])
