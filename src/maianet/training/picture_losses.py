"""The loss of `fast`. Its terms take grey levels: `pair` N × 2 × H × W, `fused` N × 1 × H × W."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from maianet.training.losses import derivatives
from maianet.training.recipe import PictureLoss

C1, C2 = 2.55**2, 7.65**2
BAND_ROWS = 56


def picture_losses(
    weights: PictureLoss, pair: Tensor, fused: Tensor, day: Tensor
) -> dict[str, Tensor]:
    """The weighted terms, for pictures in [-1, 1]. `day` holds P_day of each sample."""
    pair, unclamped = pair * 127.5 + 127.5, fused * 127.5 + 127.5
    pair4, fused4 = (
        functional.avg_pool2d(pair, 4),
        functional.avg_pool2d(unclamped, 4).clamp(0, 255),
    )
    same = (pair[:, :1] == pair[:, 1:]).flatten(1).all(1).view(-1, 1, 1, 1)
    structure = _bands(_structure(pair4))[..., 1:-1, 1:-1]
    pair, unclamped = _bands(pair), _bands(unclamped)
    fused = unclamped.clamp(0, 255)
    terms = {
        "gradient": gradient_loss(pair, fused, weights.boost * ~same * structure),
        "noise": noise_loss(pair, fused, structure),
        "transfer": transfer_loss(pair, fused),
        "similarity": similarity_loss(pair, fused),
        "fidelity": fidelity_loss(pair, fused),
        "targets": target_loss(pair4[:, :1], fused4, weights.target_share),
        "lights": light_loss(pair4[:, 1:], fused4),
        "shade": shade_loss(pair4[:, 1:], fused4),
        "halo": halo_loss(pair4, fused4),
        "brightness": brightness_loss(pair4, fused4, day),
        "burn": burn_loss(pair, unclamped),
        "identity": (same * (unclamped - pair[:, :1]).abs()).mean() / 10,
    }
    return {name: getattr(weights, name) * term for name, term in terms.items()}


def gradient_loss(pair: Tensor, fused: Tensor, boost: Tensor) -> Tensor:
    """Distance to the stronger source's gradient, sign included, boosted unless steep."""
    across, down = derivatives(pair)
    strength = _length(across, down)
    strongest = torch.maximum(strength[:, :1], strength[:, 1:])
    gain = 1 + boost * (1 - _ramp(strongest, 250, 700))
    first = strength[:, :1] > strength[:, 1:]
    wanted = [gain * torch.where(first, part[:, :1], part[:, 1:]) for part in (across, down)]
    got = derivatives(fused)
    error = _length(got[0] - wanted[0], got[1] - wanted[1])
    miss = (_length(*got) - gain * strongest).abs()
    return _weighted_mean(error / 2 + miss, strongest + 8)


def noise_loss(pair: Tensor, fused: Tensor, structure: Tensor) -> Tensor:
    """Away from any structure, roughness beyond that of the rougher source."""
    roughness = (
        functional.avg_pool2d(pictures.diff(dim=3)[..., 1:-1, 1:].abs(), 9)
        for pictures in (pair, fused)
    )
    allowed, got = next(roughness).amax(1, keepdim=True), next(roughness)
    plain = (1 - functional.avg_pool2d(structure, 9)) ** 2
    return (plain * functional.relu(got - allowed)).mean()


def transfer_loss(pair: Tensor, fused: Tensor) -> Tensor:
    """1 − Qabf, with the angle wrapped so that it is smooth."""
    across, down = derivatives(pair)
    fused_across, fused_down = derivatives(fused)
    strength, fused_strength = _length(across, down), _length(fused_across, fused_down)
    ratio = torch.minimum(strength, fused_strength) / torch.maximum(strength, fused_strength)
    cross = (across * fused_down - down * fused_across).abs()
    dot = (across * fused_across + down * fused_down).abs()
    agreement = 1 - torch.atan2(cross, dot + 1) / (math.pi / 2)
    kept = torch.sigmoid(15 * (ratio - 0.5)) * torch.sigmoid(22 * (agreement - 0.8))
    return _weighted_mean((1 - kept) * strength, strength)


def similarity_loss(pair: Tensor, fused: Tensor) -> Tensor:
    """1 − √Q_E."""
    edges, fused_edges = _length(*derivatives(pair, 1)), _length(*derivatives(fused, 1))
    mean, fused_mean, variance, fused_variance, covariance = _moments(edges, fused_edges, 1.5)
    similarity = (2 * mean * fused_mean + C1) / (mean**2 + fused_mean**2 + C1)
    similarity = similarity * (2 * covariance + C2) / (variance + fused_variance + C2)
    mixed = (similarity * variance).sum(1, keepdim=True) / variance.sum(1, keepdim=True)
    weight = variance.amax(1, keepdim=True)
    return _weighted_mean((1 - mixed) * weight, weight)


def fidelity_loss(pair: Tensor, fused: Tensor) -> Tensor:
    """How far VIF, at its finest scale, is below 2."""
    _, _, variance, fused_variance, covariance = _moments(pair - 128, fused - 128, 3.4)
    explained = functional.relu(covariance) ** 2 / variance
    kept = torch.log1p(explained / (functional.relu(fused_variance - explained) + 2))
    offered = torch.log1p(variance / 2)
    return 2 - (kept.mean((2, 3)) / (offered.mean((2, 3)) + 0.3)).sum(1).mean()


def target_loss(infrared: Tensor, fused: Tensor, share: float) -> Tensor:
    """How far small warm things fall short of `share` of their contrast. Needs no labels.

    Contrast is taken against a near and a far surround, so that a dark ring does not pay.
    """
    # A mostly bright infrared is black-hot, or a warm wall: there the dark things stand out.
    polarity = torch.where(infrared.mean((1, 2, 3), keepdim=True) > 175, -1, 1)
    infrared, fused = polarity * infrared, polarity * fused
    targets = _ramp(_prominence(infrared), 20, 50)
    loss = fused.new_zeros(())
    for size in (7, 21):
        surround = _blurred(1 - targets, size) + 1e-3
        wanted, got = (
            picture - _blurred((1 - targets) * picture, size) / surround
            for picture in (infrared, fused)
        )
        weight = targets * _ramp(surround, 0.02, 0.2) * _ramp(wanted, 15, 60)
        shortfall = weight * functional.relu(share * wanted - got)
        loss = loss + _weighted_mean(shortfall, weight * wanted + 1) / 2
    return loss


def light_loss(visible: Tensor, fused: Tensor) -> Tensor:
    """How far small bright things, such as lamps and signals, are dimmed."""
    lights = _ramp(_prominence(visible), 40, 80) * _ramp(visible, 150, 220)
    dimmed = lights * functional.relu(0.9 * visible - fused)
    return _weighted_mean(dimmed, lights * visible + 1)


def shade_loss(visible: Tensor, fused: Tensor) -> Tensor:
    """How far a clear visible is darkened, as a cold sky would be. Haze and glare may be."""
    clear = _ramp(visible.std((1, 2, 3), keepdim=True), 14, 28)
    return (clear * functional.relu(0.8 * visible - fused)).mean() / 10


def halo_loss(pair: Tensor, fused: Tensor) -> Tensor:
    """Slopes, at three coarse scales, that no mix of the sources' own slopes explains."""
    loss = fused.new_zeros(())
    for _ in range(3):
        for axis in (2, 3):
            slopes, slope = pair.diff(dim=axis), fused.diff(dim=axis)
            most = 1.2 * slopes.clamp_min(0).sum(1, keepdim=True)
            least = 1.2 * slopes.clamp_max(0).sum(1, keepdim=True)
            loss = loss + (functional.relu(slope - most) + functional.relu(least - slope)).mean()
        pair, fused = functional.avg_pool2d(pair, 2), functional.avg_pool2d(fused, 2)
    return loss / 6


def brightness_loss(pair: Tensor, fused: Tensor, day: Tensor) -> Tensor:
    """The illumination-aware term: the visible's brightness by day, the brighter one's by night."""
    day = day.view(-1, 1, 1, 1)
    wanted = day * pair[:, 1:] + (1 - day) * pair.amax(1, keepdim=True)
    return functional.huber_loss(fused, wanted, delta=20) / 2000


def burn_loss(pair: Tensor, fused: Tensor) -> Tensor:
    """Levels nearer to white or black than the brighter source is."""
    brighter = pair.amax(1, keepdim=True)
    over, under = fused - brighter.clamp_min(249), brighter.clamp_max(4) - fused
    return (functional.relu(over) + functional.relu(under)).mean()


def _structure(pair4: Tensor) -> Tensor:
    """At full size: 0 where there is only noise, which shrinking removes, and 1 on real detail."""
    strength = _length(*derivatives(functional.pad(pair4, (1, 1, 1, 1), "replicate")))
    detail = _ramp(strength.amax(1, keepdim=True), 8, 24)
    return functional.interpolate(detail, scale_factor=4)


def _length(across: Tensor, down: Tensor) -> Tensor:
    return (across * across + down * down + 0.25).sqrt()


def _ramp(values: Tensor, start: float, end: float) -> Tensor:
    return ((values - start) / (end - start)).clamp(0, 1)


def _weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    """Σ values / Σ weights, midway between all samples counting alike and the busy ones ruling."""
    roots = weights.mean((1, 2, 3)).sqrt()
    return (values.mean((1, 2, 3)) / roots).sum() / roots.sum()


def _bands(maps: Tensor) -> Tensor:
    """Some rows of each sample. Full-size terms cost most, and further rows add little."""
    room = max(maps.shape[2] - BAND_ROWS, 0)
    tops = torch.linspace(0, room, len(maps)).int().tolist()
    return torch.stack([one[:, top : top + BAND_ROWS] for one, top in zip(maps, tops, strict=True)])


def _prominence(maps: Tensor) -> Tensor:
    """How far each pixel is above its background: a top-hat."""
    return maps - _dilated(-_dilated(-maps, 17), 17)


def _dilated(maps: Tensor, size: int) -> Tensor:
    rows = functional.max_pool2d(maps, (size, 1), 1, (size // 2, 0))
    return functional.max_pool2d(rows, (1, size), 1, (0, size // 2))


def _moments(pair: Tensor, fused: Tensor, sigma: float) -> tuple[Tensor, ...]:
    """Means, variances and covariances in Gaussian windows that lie 2 `sigma` apart."""
    step = round(2 * sigma)
    mean, square, fused_mean, fused_square, product = (
        _filtered(maps, sigma, slice(step, -step, step))
        for maps in (pair, pair * pair, fused, fused * fused, pair * fused)
    )
    variance = (square - mean**2).clamp_min(0) + 0.01
    return mean, fused_mean, variance, fused_square - fused_mean**2, product - mean * fused_mean


def _blurred(maps: Tensor, size: int) -> Tensor:
    return _filtered(maps, size / 3.5, slice(None))


def _filtered(maps: Tensor, sigma: float, kept: slice) -> Tensor:
    """A Gaussian blur as two matrix products, far quicker to train through than a convolution."""

    def matrix(length: int) -> Tensor:
        places = torch.arange(length, device=maps.device)
        distance = (places[kept, None] - places) / sigma
        weights = torch.where(distance.abs() < 3.5, torch.exp(-(distance**2) / 2), 0)
        return weights / weights.sum(1, keepdim=True)

    return matrix(maps.shape[2]) @ (maps @ matrix(maps.shape[3]).T)
