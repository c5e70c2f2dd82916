"""The metrics by name."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from maianet.errors import InputError
from maianet.metrics import (
    exposure,
    features,
    fidelity,
    levels,
    perception,
    sharpness,
    structure,
    transfer,
)
from maianet.metrics.triple import Triple


class Metric(NamedTuple):
    """A metric is undefined on pictures with a side below `smallest`."""

    measure: Callable[[Triple], float]
    smallest: int = 2


METRICS = {
    "EI": Metric(sharpness.edge_intensity),
    "SF": Metric(sharpness.spatial_frequency),
    "Qabf": Metric(transfer.edge_transfer),
    "FMI_pixel": Metric(features.feature_information, 3),
    "Q_E": Metric(structure.edge_quality, 11),
    "AG": Metric(sharpness.average_gradient),
    "EN": Metric(levels.level_entropy, 1),
    "SD": Metric(levels.deviation, 1),
    "MI": Metric(levels.mutual_information, 1),
    "VIF": Metric(fidelity.visual_fidelity, 41),
    "SCD": Metric(levels.difference_correlation, 1),
    "CC": Metric(levels.correlation, 1),
    "PSNR": Metric(levels.peak_ratio, 1),
    "SSIM": Metric(structure.ssim, 11),
    "MS_SSIM": Metric(exposure.multiscale_ssim, 44),
    "Nabf": Metric(transfer.artefacts, 3),
    "Qcb": Metric(perception.contrast_preservation),
    "Qcv": Metric(perception.perceived_error),
    "Q_E_piella": Metric(structure.piella_quality, 11),
    "Burnout": Metric(levels.burnout, 1),
}
PAPER = ("EI", "SF", "Qabf", "FMI_pixel", "Q_E", "AG")
PUBLISHED = tuple(name for name in METRICS if name != "Burnout")
PEOPLE, PEOPLE_IN_HAZE = PEOPLE_METRICS = ("People", "People_haze")
"""People contrast kept. It needs masks, so giving them asks for it."""
LOWER_IS_BETTER = frozenset({"Nabf", "Qcv", "Burnout"})

_NAMES = {name.lower(): (name,) for name in METRICS} | {"paper": PAPER, "all": PUBLISHED}


def choose(metrics: str | Iterable[str] | None) -> tuple[str, ...]:
    """Names as `METRICS` spells them, from a list or comma-separated text in any letter case."""
    if metrics is None:
        return PAPER
    chosen: list[str] = []
    for name in (metrics.split(",") if isinstance(metrics, str) else list(metrics)) or [""]:
        if name.strip().lower() not in _NAMES:
            raise InputError(
                f"There is no metric {name!r}. Choose from: all, paper, {', '.join(METRICS)}. "
                f"{PEOPLE} is added when masks are given."
            )
        chosen += _NAMES[name.strip().lower()]
    return tuple(dict.fromkeys(chosen))
