import os
import threading

import pytest

from maianet import InputError, MaianetError
from maianet.jobs.workers import ahead, run_each


def test_work_runs_side_by_side_and_comes_back_in_order():
    both = threading.Barrier(2, timeout=30)

    def work(number):
        both.wait()
        if number == 1:
            raise InputError("one")
        if number == 2:
            raise MemoryError
        return -number

    results = [str(result) for _, result in run_each(work, range(4), workers=2)]
    assert results == ["0", "one", "2: out of memory. Run fewer at a time, with --workers.", "-3"]


def test_processes_give_results_and_a_death_is_a_clear_error():
    assert list(run_each(abs, [-1, -2], workers=1, processes=True)) == [(-1, 1), (-2, 2)]
    with pytest.raises(MaianetError, match="died"):
        list(run_each(os._exit, [1], workers=1, processes=True))


def test_ahead_is_bounded_and_raises_in_its_turn():
    made = []

    def numbers():
        for number in range(20):
            made.append(number)
            yield number
        raise InputError("the end")

    with pytest.raises(InputError, match="the end"):
        for number in ahead(numbers(), depth=3):
            assert len(made) <= number + 4
    assert number == 19
