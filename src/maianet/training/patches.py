"""Batches of patches. The seed and the step alone decide a batch, so a run resumes exactly."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from maianet.arrays import Picture
from maianet.training.augment import augmented
from maianet.training.data import Example
from maianet.training.recipe import Schedule

MOST_WORKERS = 4


def to_signed(levels: Tensor, device: torch.device) -> Tensor:
    """Grey levels to [-1, 1]."""
    return levels.to(device, non_blocking=True) / 127.5 - 1


@dataclass
class Patches(Dataset[tuple[Tensor, list[int]]]):
    """The share of process `rank`, one of `processes`, in each batch."""

    examples: Sequence[Example]
    schedule: Schedule
    seed: int
    augment: bool = False
    rank: int = 0
    processes: int = 1

    def batches(self, start: int, device: torch.device) -> Iterator[tuple[Tensor, list[int]]]:
        """From step `start` on, in [-1, 1]. A GPU outruns one core, so others cut ahead for it."""
        on_gpu = device.type == "cuda"
        loader = DataLoader(
            self,
            batch_size=None,
            sampler=range(start, self.schedule.steps),
            num_workers=min(MOST_WORKERS, cv2.getNumberOfCPUs() - 1) if on_gpu else 0,
            pin_memory=on_gpu,
            worker_init_fn=_use_one_thread,
        )
        return ((to_signed(levels, device), numbers) for levels, numbers in loader)

    def __getitem__(self, step: int) -> tuple[Tensor, list[int]]:
        """Levels, N × 2 × patch × patch, and the number of the example that each patch is from."""
        groups = self.schedule.batch // self.schedule.group
        patches, numbers = [], []
        for place in range(step * groups + self.rank, (step + 1) * groups, self.processes):
            random = np.random.default_rng([self.seed, 0, place])
            number, corners = self._corners(place, random)
            group = np.stack([self._cut(self.examples[number].pair, *corner) for corner in corners])
            patches.append(augmented(group, random) if self.augment else group)
            numbers += [number] * len(corners)
        return torch.from_numpy(np.ascontiguousarray(np.concatenate(patches))), numbers

    def _corners(self, place: int, random: np.random.Generator) -> tuple[int, list[Sequence[int]]]:
        if self.schedule.sampling == "grid":
            epoch, index = divmod(place, len(self._grid))
            number, *corner = self._grid[_shuffled(len(self._grid), self.seed, epoch)[index]]
            return number, [corner]
        number = int(random.integers(len(self.examples)))
        room = self._room(self.examples[number])
        return number, [random.integers(room).tolist() for _ in range(self.schedule.group)]

    def _room(self, example: Example) -> list[int]:
        return [max(side - self.schedule.patch, 0) + 1 for side in example.pair.shape[1:]]

    @cached_property
    def _grid(self) -> list[tuple[int, int, int]]:
        return [
            (number, top, left)
            for number, (rows, columns) in enumerate(map(self._room, self.examples))
            for top in range(0, rows, self.schedule.patch)
            for left in range(0, columns, self.schedule.patch)
        ]

    def _cut(self, pair: Picture, top: int, left: int) -> Picture:
        side = self.schedule.patch
        patch = pair[:, top : top + side, left : left + side]
        if patch.shape[1:] == (side, side):
            return patch
        return np.pad(patch, [(0, 0), *((0, side - got) for got in patch.shape[1:])], "symmetric")


def _use_one_thread(_worker: int) -> None:
    cv2.setNumThreads(0)


@lru_cache(maxsize=2)
def _shuffled(count: int, seed: int, epoch: int) -> NDArray[np.int64]:
    return np.random.default_rng([seed, 1, epoch]).permutation(count)
