import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlstruct.envs.finite.queue import queue
from rlstruct.envs.finite.wang_gap import wang_gap
from rlstruct.envs.finite.wang_hard import wang_hard
from rlstruct.mdp import FiniteMDP, minorization_time, mixing, mixing_time, solve_average
from rlstruct.mdp.classes import communicating_classes
from rlstruct.mdp.hardness import diameter, smallest_gap


@pytest.mark.parametrize("t", [10, 1000, 1e6])
def test_the_hard_instance_has_its_closed_forms(t):
    mdp = wang_hard(t_minorize=t)
    assert minorization_time(mdp) == (pytest.approx(t), "exact")
    assert mixing_time(mdp) == (math.ceil(math.log(2) / -math.log1p(-1 / t)), "exact")
    assert diameter(mdp) == (pytest.approx(2 * t), "exact")
    assert np.ptp(solve_average(mdp).bias) == pytest.approx(t)


@given(st.integers(0, 10**6))
def test_both_times_match_their_definitions_step_by_step(seed):
    P = np.random.default_rng(seed).dirichlet([0.3] * 3, (3, 2)) / 2 + 0.5 * np.eye(3)[:, None]
    P = 0.97 * P + 0.03 * np.roll(np.eye(3), 1, axis=1)[:, None]
    mixes, minorizes = [], []
    for policy in product(range(2), repeat=3):
        powers = [P[range(3), policy]]
        while len(powers) < 1000:
            powers.append(powers[-1] @ powers[0])
        powers = np.array(powers)
        mixes.append(1 + np.argmax(np.abs(powers - powers[-1, 0]).sum(axis=2).max(axis=1) <= 0.5))
        minorizes.append((np.arange(1, 1001) / powers.min(axis=1).sum(axis=1)).min())
    mdp = FiniteMDP(P, np.zeros((3, 2)))
    assert mixing_time(mdp) == (max(mixes), "exact")
    assert minorization_time(mdp) == (pytest.approx(max(minorizes)), "exact")


@pytest.mark.parametrize("chain", [np.eye(3), np.roll(np.eye(3), 1, axis=1), np.eye(2)[::-1], np.eye(700)])
def test_a_chain_that_never_mixes(chain):
    mdp = FiniteMDP(chain, np.zeros((len(chain), 1)))
    assert mixing_time(mdp) == minorization_time(mdp) == (math.inf, "exact")


@pytest.mark.parametrize("measure", [mixing_time, minorization_time])
def test_the_bounds_for_large_chains_are_below_the_truth_and_near_it(measure, wide, monkeypatch):
    chains = [mdp.under(solve_average(mdp).policy) for mdp in (queue(states=150), wide(150, 4))]
    truths = [measure(chain).value for chain in chains]
    monkeypatch.setattr(mixing, "POWER_WORK", 0)
    monkeypatch.setattr(mixing, "SQUARING_WORK", 0)
    for chain, truth in zip(chains, truths, strict=True):
        assert measure(chain).kind == "lower bound"
        assert truth / 3 <= measure(chain).value <= truth * 1.01


def test_the_diameter_takes_the_quickest_actions():
    ring = np.roll(np.eye(5), 1, axis=1)
    mdp = FiniteMDP(np.stack([np.eye(5), ring, 0.25 * ring.T + 0.75 * np.eye(5)], axis=1), np.zeros((5, 3)))
    assert diameter(mdp) == (pytest.approx(4), "exact")


def test_classes_and_an_unreachable_state():
    mdp = FiniteMDP([[0, 1, 0], [0.5, 0, 0.5], [0, 0, 1]], np.zeros((3, 1)))
    of_state, closed = communicating_classes(mdp)
    assert of_state[0] == of_state[1] != of_state[2]
    assert closed[of_state].tolist() == [False, False, True]
    assert diameter(mdp) == (math.inf, "exact")


def test_the_smallest_gap():
    gapped, tied = wang_gap(gap=0.01), wang_hard()
    assert smallest_gap(gapped, solve_average(gapped)) == pytest.approx(0.02)  # paid half of the time, it costs 0.01
    assert smallest_gap(tied, solve_average(tied)) == math.inf
