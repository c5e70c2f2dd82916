import math

import numpy as np
import pytest

from maianet.metrics.results import Results, Scored, student_quantile


def results(metric, a, b, weights=None):
    rows = zip(a, b, weights or [0] * len(a), strict=True)
    return Results([Scored("", {"a": {metric: x}, "b": {metric: y}}, w) for x, y, w in rows])


@pytest.mark.parametrize(("freedom", "t"), [(1, 12.706), (4, 2.776), (20, 2.086), (5000, 1.960)])
def test_student_quantiles_match_the_printed_tables(freedom, t):
    assert student_quantile(freedom) == pytest.approx(t, abs=1e-3)


def test_the_interval_is_that_of_students_sleep_data():
    a = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4]
    b = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0]
    wanted = (1.58, 0.7001142, 2.4598858, 9, 10)
    assert results("EI", a, b).difference("a", "b", "EI") == pytest.approx(wanted, abs=1e-5)
    assert results("Qcv", a, b).difference("a", "b", "Qcv").wins == 0


def test_undefined_scores_are_left_out_of_means_and_differences():
    found = results("SCD", [1, math.nan, 3], [0, 1, math.nan])
    assert (found.means("a"), found.defined("a", "SCD")) == ({"SCD": 2}, 2)
    wanted = (1, math.nan, math.nan, 1, 1)
    assert found.difference("a", "b", "SCD") == pytest.approx(wanted, nan_ok=True)


def test_people_is_a_ratio_of_sums_whose_interval_covers_the_truth():
    assert results("People", [1, 0.5], [0, 0], [10, 90]).means("a") == {"People": 0.55}
    random, covered = np.random.default_rng(0), 0
    for _ in range(400):
        weights = random.uniform(5, 100, 40)
        gaps = 0.2 + random.normal(0, 5, 40) / weights
        found = results("People", gaps, [0] * 40, list(weights)).difference("a", "b", "People")
        covered += found.low < 0.2 < found.high
    assert 0.92 < covered / 400 < 0.98
