import numpy as np
import pytest
from scipy import stats

from rlstruct.core.kernels import kernel
from rlstruct.mdp.sampling.binomial import binomial


@kernel
def draws(n, p, size):
    state, out = np.uint64(12345), np.empty(size, np.int64)
    for i in range(size):
        out[i], state = binomial(n, p, 1 - p, state)
    return out


@pytest.mark.parametrize(
    ("n", "p"),
    [(1, 0.3), (16, 0.8), (17, 0.5), (23, 0.5), (24, 0.5), (40, 0.68), (119, 0.1), (121, 0.1), (1000, 0.37),
     (10**6, 0.999), (10**9, 1e-10), (10**12, 2e-11), (10**12, 0.5)],
)  # fmt: skip
def test_the_law_is_binomial(n, p):
    size, law = 1_000_000, stats.binom(n, p)
    levels = stats.norm.cdf(np.linspace(-4, 4, 81))
    edges = np.unique(law.ppf(levels))
    edges = edges[law.sf(edges) > 1e-5]
    expected = size * np.diff([0, *law.cdf(edges), 1])
    seen = np.bincount(np.searchsorted(edges, draws(n, p, size)), minlength=len(expected))
    assert stats.chisquare(seen, expected).pvalue > 1e-4


def test_the_largest_count_is_still_normal():
    n, p = 10**18, 0.3
    assert stats.kstest((draws(n, p, 200_000) - 3 * 10**17) / np.sqrt(n * p * (1 - p)), "norm").pvalue > 1e-4


def test_certain_outcomes():
    assert not draws(10**18, 0.0, 10).any()
    assert (draws(10**18, 1.0, 10) == 10**18).all()
    assert not draws(0, 0.5, 10).any()
