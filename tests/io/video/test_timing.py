import numpy as np
import pytest

from maianet import InputError
from maianet.io.video.timing import Frame, Timing, clock, pair_by_time


def frames(times):
    return (Frame(float(time), object) for time in times)


@pytest.mark.parametrize("seed", range(20))
def test_every_visible_frame_gets_the_nearest_infrared(seed):
    random = np.random.default_rng(seed)
    infrared, visible = (np.cumsum(random.exponential(random.uniform(0.02, 0.3), 40)) for _ in "iv")
    offset = random.uniform(-2, 2)
    moments = list(pair_by_time(frames(infrared), frames(visible), 0.1, offset))
    nearest = np.abs(infrared + offset - visible[:, None]).argmin(1)
    assert [moment.visible.time for moment in moments] == list(visible)
    assert [moment.infrared.time for moment in moments] == list(infrared[nearest] + offset)


def test_an_old_infrared_frame_fades_out():
    weights = [m.weight for m in pair_by_time(frames([0]), frames([0.25, 0.375, 0.5]), period=0.1)]
    assert weights == pytest.approx([1, 0.5, 0])


@pytest.mark.parametrize(
    "options", [{"offset": np.nan}, {"fps": 0}, {"duration": 0}, {"reconnect": -1}]
)
def test_impossible_times_are_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        Timing(**options)


def test_clock_carries_into_minutes():
    assert [clock(2.5), clock(59.999), clock(3725)] == ["0:02.50", "1:00.00", "62:05.00"]
