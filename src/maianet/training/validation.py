"""Scoring a network on whole pictures while it trains."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from maianet.arrays import Picture
from maianet.io.atomic import atomic_path
from maianet.metrics.people import FEWEST_PIXELS, contrast, hazed, read_mask
from maianet.metrics.scoring import evaluate
from maianet.networks.base import Network, render
from maianet.training import augment
from maianet.training.data import Example
from maianet.training.patches import to_signed

METRICS = ("EI", "SF", "AG", "Qabf", "Q_E", "VIF")
"""FMI_pixel is left out: it rewards pictures without edges, so nothing may be chosen on it."""

HARD = (augment.stretched, augment.dull, augment.black_hot, augment.soft, augment.blank)
SAMPLES = 4


def spread(examples: Sequence[Example], count: int) -> list[Example]:
    """At most `count` examples, evenly spaced."""
    count = min(count, len(examples))
    return [examples[(2 * place + 1) * len(examples) // (2 * count)] for place in range(count)]


@torch.no_grad()
def fuse_grey(network: Network, pair: Picture) -> Picture:
    fused = render(network, network.geometry, _batch(network, pair))
    levels = (fused[0, 0] * 127.5 + 127.5).round().clamp(0, 255)
    return np.asarray(levels.cpu(), np.uint8)


@torch.no_grad()
def daylight(illumination: Network, examples: Sequence[Example]) -> Tensor:
    """P_day of each whole visible picture."""
    scores = [illumination(_batch(illumination, example.pair[1:])) for example in examples]
    return torch.cat(scores).float().softmax(1)[:, 0]


def day_or_night_right(illumination: Network, examples: Sequence[Example]) -> float:
    days = (daylight(illumination, examples) > 0.5).tolist()
    return fmean(day == example.day for day, example in zip(days, examples, strict=True))


def score(
    network: Network, examples: Sequence[Example], samples: Path, metrics: Sequence[str] = METRICS
) -> dict[str, float]:
    """Mean scores. A few pairs are also drawn beside their results, in the file `samples`."""
    triples = [[*example.pair, fuse_grey(network, example.pair)] for example in examples]
    shown = [np.hstack(triple) for triple in triples[:: -(-len(triples) // SAMPLES)]]
    width = max(row.shape[1] for row in shown)
    sheet = np.vstack([np.pad(row, [(0, 0), (0, width - row.shape[1])]) for row in shown])
    with atomic_path(samples) as aside:
        Image.fromarray(sheet).save(aside, quality=92)
    return _means([evaluate(triple[0], triple[1], triple[2], metrics) for triple in triples])


def score_hard(network: Network, examples: Sequence[Example]) -> dict[str, float]:
    """Edges kept on pairs changed to look like other cameras', and people kept, clear and hazed."""
    rows, people = [], []
    for number, example in enumerate(examples):
        random = np.random.default_rng(number)
        pair = augment.changed(example.pair[None], HARD[number % len(HARD)], random)[0]
        scores = evaluate(pair[0], pair[1], fuse_grey(network, pair), ["Qabf", "Q_E"])
        rows.append({f"{name}_hard": value for name, value in scores.items()})
        infrared, visible = example.pair
        mask = read_mask(example.labels, infrared.shape) if example.labels else None
        if mask is not None and mask.sum() >= FEWEST_PIXELS:
            pairs = example.pair, np.stack([infrared, hazed(visible)])
            greys = [infrared, *(fuse_grey(network, pair) for pair in pairs)]
            people.append([contrast(grey, mask) for grey in greys])
    if not people:
        return _means(rows)
    source, clear, haze = np.sum(people, 0).tolist()
    return {**_means(rows), "People": clear / source, "People_haze": haze / source}


def _means(rows: list[dict[str, float]]) -> dict[str, float]:
    defined = {name: [row[name] for row in rows if np.isfinite(row[name])] for name in rows[0]}
    return {name: fmean(values) for name, values in defined.items() if values}


def _batch(network: Network, levels: Picture) -> Tensor:
    return to_signed(torch.tensor(levels)[None], next(network.parameters()).device)
