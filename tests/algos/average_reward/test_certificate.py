"""The bound, piece by piece. Whole runs are far inside it, so these tests press on it directly."""

import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import rel_entr, xlogy

from rlstruct.algos.average_reward.shared.certificate import SLACK, Anchor, Certificate, row_threshold, upper_mean
from rlstruct.algos.average_reward.shared.solved_model import solve_model
from rlstruct.envs.finite.garnet import garnet
from rlstruct.envs.finite.queue import queue
from rlstruct.mdp import FiniteMDP, evaluate_average, evaluate_discounted, solve_average, solve_discounted
from rlstruct.mdp.tally import Tally
from rlstruct.settings.shared.simulator import Simulator

counts_of_three = st.lists(st.integers(0, 30), min_size=3, max_size=3).filter(any)
SIMPLEX = np.array([(i, j, 300 - i - j) for i in range(301) for j in range(301 - i)]) / 300


@given(counts_of_three, st.lists(st.integers(-5, 5), min_size=3, max_size=3), st.floats(1, 20), st.booleans())
def test_the_upper_mean_is_just_above_the_best_row_in_the_kl_ball(counts, h, beta, on_grid):
    counts, h = np.array(counts), np.array(h, dtype=float)
    frequencies = counts / counts.sum()
    best = (SIMPLEX[counts.sum() * rel_entr(frequencies, SIMPLEX).sum(axis=1) <= beta] @ h).max()
    upper = upper_mean(Tally(counts[None]), h, beta, on_grid)[0][0]
    assert best - 1e-9 <= upper <= best + 0.3 * (best - frequencies @ h) + 0.01 * np.ptp(h) + 1e-9


def test_a_width_keeps_its_digits_at_the_largest_counts():
    upper = upper_mean(Tally(np.array([[5 * 10**16] * 2])), np.array([0.0, 1.0]), 20.0)[0][0]
    assert upper - 0.5 == pytest.approx(0.5 * math.sqrt(2 * 20 / 1e17), rel=1e-4)


@given(st.lists(st.integers(0, 1000), min_size=1, max_size=5).filter(any))
def test_the_threshold_covers_the_regret_of_the_mixture_in_the_proof(counts):
    states, n, seen = len(counts), sum(counts), set(np.flatnonzero(counts))
    arrangements = sum(math.lgamma(count + 1) for count in counts)
    terms = [
        math.lgamma(k) + arrangements - math.lgamma(n + k) - math.log(k * (k + 1) * math.comb(states, k))
        for k in range(1, states + 1)
        for support in combinations(range(states), k)
        if seen <= set(support)
    ]
    regret = xlogy(counts, np.array(counts) / n).sum() - np.logaddexp.reduce(terms)
    assert row_threshold(Tally(np.array([counts])), 0.1)[0] >= math.log(10) + regret - 1e-9


@pytest.mark.parametrize("row", [[0.5, 0.5, 0], [0.6, 0.39, 0.01], [0.999, 0, 0.001]])
def test_an_anchors_intervals_hold_for_all_pairs_however_often_we_look(row):
    rng, h, counts = np.random.default_rng(0), np.array([0.0, 1.0, 50.0]), np.zeros((200, 3), dtype=int)
    for draws in np.geomspace(1, 1e6, 100).astype(int):
        counts += rng.multinomial(draws, row, size=200)
        anchor = Anchor(h, 1, Tally(counts))
        assert -anchor.upper_mean(-1, 0.05).min() <= row @ h <= anchor.upper_mean(1, 0.05).min()


def bound_and_loss(mdp, policy, n, gamma, anchored, seed=0):
    sim = Simulator.of(mdp, np.random.default_rng(seed), None)
    tally, anchor = Tally(sim.sample(n)), None
    if anchored:
        fresh = sim.sample(n)
        anchor = Anchor(solve_model(tally.rows(tally.frequency), mdp.r, gamma, 0).h, 1, Tally(fresh))
        tally = tally.plus(fresh)
    bound = Certificate(tally, solve_model(tally.rows(tally.frequency), mdp.r, gamma, 0), 0.05, anchor).loss_bound(
        policy
    )
    if gamma == 1:
        return bound, (solve_average(mdp).gain - evaluate_average(mdp, policy)).max()
    return bound, (1 - gamma) * (solve_discounted(mdp, gamma).values - evaluate_discounted(mdp, policy, gamma)).max()


@given(st.integers(0, 10**6), st.integers(1, 3), st.integers(0, 10), st.sampled_from([0, 0.9, 1]), st.booleans())
def test_the_bound_holds_for_any_policy_even_with_cycles_and_several_classes(seed, branching, digits, gamma, anchored):
    rng = np.random.default_rng(seed)
    mdp = garnet(rng, states=6, actions=2, branching=branching)
    bound, loss = bound_and_loss(mdp, rng.integers(2, size=6), 10**digits, gamma, anchored, seed)
    assert loss <= bound + 1e-12


@pytest.mark.parametrize("anchored", [False, True])
@pytest.mark.parametrize("gamma", [0.9, 1])
@pytest.mark.parametrize("states", [8, 150])
def test_the_bound_closes_in_on_a_bad_policys_loss_from_above(states, gamma, anchored):
    bound, loss = bound_and_loss(queue(states=states), np.full(states, 4), 10**12, gamma, anchored)
    assert 0.1 < loss < bound < (1 + SLACK) * loss


@pytest.mark.parametrize("anchored", [False, True])
@pytest.mark.parametrize(("rewards", "other"), [([0.6, 0.5], 0.0), ([0.4, 0.5], 1.0)], ids=["trap", "jackpot"])
def test_a_transition_that_was_never_seen_is_allowed_for(rewards, other, anchored):
    """Action 0 seems to stay put. Once in a million steps it enters a state that lasts ten million."""
    P = [[[1 - 1e-6, 1e-6], [1, 0]], [[1e-7, 1 - 1e-7]] * 2]
    seems_best = np.array([np.argmax(rewards), 0])
    bound, loss = bound_and_loss(FiniteMDP(P, [rewards, [other] * 2]), seems_best, 1000, 1, anchored)
    assert 0.4 < loss <= bound
