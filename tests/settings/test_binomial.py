import numpy as np
import pytest
from scipy import stats

from rlstruct import FiniteHorizonMDP, FiniteMDP
from rlstruct.core.kernels import kernel
from rlstruct.mdp.sampling.binomial import binomial
from rlstruct.settings.shared.horizon_simulator import HorizonSimulator
from rlstruct.settings.shared.simulator import Simulator, sampler_of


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


@pytest.mark.parametrize(("n", "p"), [(10**17, 5e-16), (10**17, 5e-17), (10**18, 1e-19), (10**18, 1.3e-17)])
def test_a_tiny_chance_in_a_huge_count_is_poisson(n, p):
    assert_poisson(draws(n, p, 1_000_000), n * p)


@pytest.mark.parametrize("n", [2**53 + 1, 10**18])
def test_no_count_is_skipped_beyond_the_whole_numbers_of_a_float(n):
    assert stats.chisquare(np.bincount(draws(n, 0.5, 100_000) % 256, minlength=256)).pvalue > 1e-4


@pytest.mark.parametrize("p", [5e-16, 5e-17])
@pytest.mark.parametrize("rare", [0, 1, 2])
@pytest.mark.parametrize("way", ["dense", "sparse", "horizon"])
def test_every_simulator_draws_a_rare_successor_wherever_it_stands_in_its_row(way, rare, p):
    states, rng = 70 if way == "sparse" else 3, np.random.default_rng(0)
    P, r = np.zeros((states, 1, states)), np.zeros((states, 1))
    P[:, 0, :3] = np.roll([p, 1 - p, 0], rare)  # 1 - 5e-17 is stored as 1
    n, matrix = np.eye(states, 1, dtype=np.int64) * (10**17 + 1), sampler_of(FiniteMDP(P, r))
    if way == "horizon":
        steps = FiniteHorizonMDP([P], [r])
        sims = (HorizonSimulator(steps, rng, 10**18) for _ in range(4000))
        counts = np.array([sim.sample(0, r[:, 0], n, groups=range(3)).arrivals[0, 0] for sim in sims])
    else:
        counts = np.array([Simulator(matrix, rng, None).sample(n).sum(axis=0) for _ in range(4000)])
    assert (counts.sum(axis=1) == 10**17 + 1).all()
    assert_poisson(counts[:, rare], 1e17 * p)


def assert_poisson(counts, mean):
    edges = np.unique(stats.poisson.ppf(np.linspace(0.005, 0.995, 30), mean))
    expected = len(counts) * np.diff([0, *stats.poisson.cdf(edges, mean), 1])
    assert stats.chisquare(np.bincount(np.searchsorted(edges, counts), minlength=len(expected)), expected).pvalue > 1e-4


def test_certain_outcomes():
    assert not draws(10**18, 0.0, 10).any()
    assert (draws(10**18, 1.0, 10) == 10**18).all()
    assert not draws(0, 0.5, 10).any()
