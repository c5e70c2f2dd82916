import numpy as np
import pytest

from maianet.metrics.elementary import arctan, exp, log


@pytest.mark.parametrize(("kind", "bound"), [(np.float64, 1e-9), (np.float32, 5e-7)])
def test_arctan_is_right_from_zero_to_huge(kind, bound):
    values = np.random.default_rng(0).standard_cauchy(10_000)
    values = np.append(values, [0, 1, -1, 1e18, -1e18]).astype(kind)
    assert arctan(values).dtype == kind
    assert np.abs(arctan(values) - np.arctan(values, dtype=np.float64)).max() < bound


@pytest.mark.parametrize("shape", [(2, 1, 1), (2, 1, 2), (2, 64, 96)])
def test_log_and_exp_equal_numpys(shape):
    powers = np.random.default_rng(0).uniform(-100, 100, shape)
    np.testing.assert_allclose(exp(powers), np.exp(powers), rtol=1e-12, strict=True)
    np.testing.assert_allclose(log(np.exp(powers)), powers, rtol=1e-12, strict=True)
