"""FMI_pixel: mutual information of 3 × 3 windows of binary edge maps (Haghighat et al. 2011)."""

import numpy as np
from numpy.typing import NDArray

from maianet.metrics.triple import Triple, energy
from maianet.metrics.windows import Doubles, runs

# A window is a 9-bit number, so each pair of windows is scored once in a process. Threads that
# meet the same new pair write the same value.
_SCORES = np.full(1 << 18, np.nan)
BATCH = 256


def feature_information(triple: Triple) -> float:
    """The mean score of all windows of both sources against the fused picture's."""
    *sources, fused = (_window_codes(edge_map(triple.slopes[:, k])) for k in range(3))
    shortfall = 0.0
    for source in sources:
        differing = np.flatnonzero(source != fused)
        pairs = source.take(differing).astype(np.intp) << 9 | fused.take(differing)
        new = np.unique(pairs[np.isnan(_SCORES[pairs])])
        for start in range(0, len(new), BATCH):
            batch = new[start : start + BATCH]
            _SCORES[batch] = window_scores(batch >> 9, batch & 511)
        shortfall += (1 - _SCORES[pairs]).sum()
    return float(1 - shortfall / (2 * fused.size))


def edge_map(slopes: NDArray[np.int16]) -> NDArray[np.bool_]:
    """MATLAB's default `edge`: strong Sobel responses, thinned along the steeper axis."""
    gx, gy = np.abs(slopes)
    strength = np.concatenate([energy(run) for run in runs(slopes)]).reshape(gx.shape)
    across, down = gx >= gy, gy >= gx
    for peak, values in ((across, strength), (down.T, strength.T)):
        rising = values[:, 1:] >= values[:, :-1]
        peak[:, 1:] &= rising
        peak[:, :-1] &= ~rising
    # Energies are whole numbers, so rounding the threshold down keeps the comparison exact.
    threshold = 4 * int(strength.sum(dtype=np.float64)) // strength.size
    edges: NDArray[np.bool_] = (across | down) & (strength > threshold)
    return edges


def window_scores(source: NDArray[np.intp], fused: NDArray[np.intp]) -> Doubles:
    """Normalised mutual information of unequal windows; bit k of a code is the window's entry k."""
    (p, running_p, spread_p), (q, running_q, spread_q) = map(_distribution, (source, fused))
    centred_p, centred_q = p - 1 / 9, q - 1 / 9
    norms = np.sqrt((centred_p**2).sum(1) * (centred_q**2).sum(1))
    dot = (centred_p * centred_q).sum(1)
    rho = np.where(np.abs(dot) > 1e-12, dot / norms, 0)
    rows, columns = running_p[:, :, None], running_q[:, None, :]
    extreme = np.where(
        (rho >= 0)[:, None, None], np.minimum(rows, columns), np.maximum(rows + columns - 1, 0)
    )
    spreads = spread_p * spread_q
    phi = np.where(rho * spreads != 0, rho * spreads / (extreme - rows * columns).sum((1, 2)), 0)
    independent = p[:, :, None] * q[:, None, :]
    joint = independent + phi[:, None, None] * (np.diff(np.diff(extreme), axis=1) - independent)
    apart = entropy(p) + entropy(q)
    return np.where(apart != 0, 2 * (apart - entropy(joint.reshape(-1, 81))) / apart, 0)


def entropy(shares: Doubles) -> Doubles:
    """−Σ v log₂|v| over the non-zero entries of the last axis."""
    bits: Doubles = 0 - (shares * np.log2(np.abs(shares) + (shares == 0))).sum(-1)
    return bits


def _window_codes(edges: NDArray[np.bool_]) -> NDArray[np.int16]:
    bits = edges.astype(np.int16)
    columns = bits[:-2] + 2 * bits[1:-1] + 4 * bits[2:]
    codes: NDArray[np.int16] = columns[:, :-2] + 8 * columns[:, 1:-1] + 64 * columns[:, 2:]
    return codes


def _distribution(codes: NDArray[np.intp]) -> tuple[Doubles, Doubles, Doubles]:
    """Each window as shares, their running sums from 0, and the spread of the position."""
    position = np.arange(9)
    bits = np.where(codes == 0, 511, codes)[:, None] >> position & 1
    shares = bits / bits.sum(1, keepdims=True)
    running = np.pad(shares.cumsum(1), ((0, 0), (1, 0)))
    return shares, running, np.sqrt((shares * position**2).sum(1) - (shares * position).sum(1) ** 2)
