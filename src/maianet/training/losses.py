"""The paper's loss. Pictures are N × 1 × H × W in [-1, 1]."""

import torch
from torch import Tensor

from maianet.training.recipe import PaperLoss


def derivatives(picture: Tensor, centre: float = 2) -> tuple[Tensor, Tensor]:
    """Unnormalised Sobel gx and gy (Prewitt for `centre` 1), where the window is wholly inside."""
    across = picture[..., 2:] - picture[..., :-2]
    down = picture[..., 2:, :] - picture[..., :-2, :]
    return (
        across[..., :-2, :] + centre * across[..., 1:-1, :] + across[..., 2:, :],
        down[..., :-2] + centre * down[..., 1:-1] + down[..., 2:],
    )


def illumination_loss(infrared: Tensor, visible: Tensor, fused: Tensor, day: Tensor) -> Tensor:
    """L_illum. `day` holds P_day of each sample."""
    day = day.view(-1, 1, 1, 1)
    return ((1 - day) * (fused - infrared).abs() + day * (fused - visible).abs()).mean()


def auxiliary_loss(infrared: Tensor, visible: Tensor, fused: Tensor) -> Tensor:
    """L_aux."""
    return (fused - torch.maximum(infrared, visible)).abs().mean()


def texture_loss(infrared: Tensor, visible: Tensor, fused: Tensor) -> Tensor:
    """L_texture, with |∇| = |gx| + |gy|."""
    across, down = derivatives(torch.cat([infrared, visible, fused], 1))
    strength = across.abs() + down.abs()
    return (strength[:, 2] - strength[:, :2].amax(1)).abs().mean()


def paper_losses(weights: PaperLoss, pair: Tensor, fused: Tensor, day: Tensor) -> dict[str, Tensor]:
    """The three weighted terms, whose sum is the paper's loss."""
    infrared, visible = pair.chunk(2, 1)
    return {
        "illumination": weights.illumination * illumination_loss(infrared, visible, fused, day),
        "auxiliary": weights.auxiliary * auxiliary_loss(infrared, visible, fused),
        "texture": weights.texture * texture_loss(infrared, visible, fused),
    }
