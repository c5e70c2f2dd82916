import numpy as np
import pytest
import torch

from maianet.training import augment
from maianet.training.data import Example, split
from maianet.training.patches import Patches
from maianet.training.recipe import Schedule


def examples(count, height=40, width=56):
    pairs = np.random.default_rng(0).integers(0, 256, (count, 2, height, width), np.uint8)
    return [Example(f"{number:05}D", pair) for number, pair in enumerate(pairs)]


@pytest.mark.parametrize("count", [1, 5, 13, 30, 181, 752])
def test_validation_is_held_out_in_runs(count):
    trained, held = split(examples(count, 1, 1), 0.08)
    numbers = [int(example.name[:5]) for example in held]
    assert len(trained) + len(held) == count
    assert count * 0.08 - 6 < len(held) <= count * 0.08
    assert (np.diff(numbers) > 1).sum() <= max(1, len(held) // 12)


def test_an_epoch_on_the_grid_takes_every_patch_once():
    patches = Patches(examples(2), Schedule(steps=9, batch=4, patch=16, sampling="grid"), seed=0)
    epochs = [torch.cat([patches[step][0] for step in range(n, n + 3)]) for n in (0, 3)]
    assert len(epochs[0].unique(dim=0)) == 2 * 2 * 3
    assert torch.equal(epochs[0].unique(dim=0), epochs[1].unique(dim=0))
    assert not torch.equal(*epochs)


def test_processes_share_out_one_batch():
    given = examples(5), Schedule(steps=9, batch=8, patch=48, group=2), 3, True
    whole = Patches(*given)[4][0]
    shares = torch.cat([Patches(*given, rank, 2)[4][0] for rank in range(2)])
    assert whole.shape == (8, 2, 48, 48)
    assert torch.equal(whole.unique(dim=0), shares.unique(dim=0))


@pytest.mark.parametrize("change", [change for row in augment.CHOICES for change in row])
def test_each_change_alters_a_copy(change):
    group = examples(1)[0].pair[None]
    before = group.copy()
    results = [augment.changed(group, change, np.random.default_rng(seed)) for seed in range(4)]
    assert all(result.shape == group.shape and result.dtype == np.uint8 for result in results)
    assert any((result != before).any() for result in results)
    assert (group == before).all()
