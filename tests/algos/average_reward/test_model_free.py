"""The compiled learners, against their update rules written out in full on the same draws."""

import math
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq

from rlstruct import FiniteMDP, Infeasible, InputError, evaluate_average, learn, solve_average, solve_discounted
from rlstruct.algos.average_reward import halpern, mirror_descent, pi_learning, vr_q_learning
from rlstruct.algos.average_reward.shared.sum_tree import draw_index, set_weight, sum_tree
from rlstruct.envs.finite.garnet import garnet
from rlstruct.envs.finite.wang_gap import wang_gap
from rlstruct.settings.shared.simulator import Simulator

MDP = garnet(np.random.default_rng(3), states=3, actions=2, branching=2)
UNIT = (MDP.r - MDP.r.min()) / np.ptp(MDP.r)


def recorded(learner, budget, look=lambda memory: None, **params):
    """The learner's policy; each draw as (s, a, s_next); and what `look` saw of its memory before each."""
    sim, draws, seen = Simulator.of(MDP, np.random.default_rng(0), budget), [], []
    interact = sim.interact

    def watched(step, memory, pair, following, uniform):
        draws.append((*divmod(pair, 2), following))
        seen.append(look(memory))
        return step(memory, pair, following, uniform)

    sim.interact = lambda step, *rest: interact(partial(watched, step), *rest)
    return learner(sim, np.random.default_rng(1), **params).policy, draws, seen


def surprise(hits, chances):
    """The largest z-score of how often each pair was drawn."""
    chances = np.array(chances)
    return np.abs((hits - chances.sum(axis=0)) / np.sqrt((chances * (1 - chances)).sum(axis=0) + 1)).max()


@pytest.mark.parametrize(("primal", "dual", "least_offset"), [(1, 1, False), (0.5, 2, True)])
def test_pi_learning_follows_its_rule(primal, dual, least_offset):
    """One step at a time, since dividing by mu makes rounding errors grow along a run."""

    def look(memory):
        memory = pi_learning.PiLearningIterate(*memory)
        return memory.weights[3:, None] / memory.weights[1] * memory.policy, memory.h.copy()

    T, t, floor = 2000, 0.1, 1 / (3 * 1.25)
    tuning = {"primal_scale": primal, "dual_scale": dual, "least_offset": least_offset}
    policy, draws, seen = recorded(pi_learning.pi_learning, T, look, mixing=t, tau=1.25**2, **tuning)
    mus, hs = map(np.array, zip(*seen, strict=True))
    beta, hits = math.sqrt(math.log(6) / (12 * T)) / t, np.zeros((3, 2))
    for k, (s, a, following) in enumerate(draws[:-1]):
        mu, h = mus[k].copy(), hs[k]
        hits[s, a] += 1
        M = 1 + (np.ptp(hs[: k + 1]) if least_offset else 4 * t)
        mu[s, a] *= math.exp(dual * beta * (UNIT[s, a] + h[following] - h[s] - M) / mu[s, a])
        w = mu.sum(axis=1)
        c = brentq(lambda c, w=w: np.maximum(floor, c * w).sum() - 1, 0, 100, xtol=1e-15)
        assert np.allclose(mus[k + 1], mu * (np.maximum(floor, c * w) / w)[:, None], rtol=0, atol=1e-12)
        h = h + primal * 3 * t**2 * beta * (np.eye(3)[s] - np.eye(3)[following])
        assert np.allclose(hs[k + 1], np.clip(h, -2 * t, 2 * t), rtol=0, atol=1e-12)
    assert (mus.sum(axis=2).min(), np.abs(hs).max()) == pytest.approx((floor, 2 * t))  # both limits were met
    assert policy == pytest.approx((mus / mus.sum(axis=2, keepdims=True)).mean(axis=0))
    assert surprise(hits, mus[:-1]) < 4


@pytest.mark.parametrize(("scale", "primal", "dual"), [(1, 1, 1), (10, 1, 1), (1, 0.1, 5)])
def test_mirror_descent_follows_its_rule(scale, primal, dual):
    T, M = 2000, 0.4
    tuning = {"step_scale": scale, "primal_scale": primal, "dual_scale": dual}
    policy, draws, _ = recorded(mirror_descent.mirror_descent, 2 * T + 1, mixing=M / 2, **tuning)
    eps = scale * math.sqrt(8 * math.log(6) * 36 * (M**2 + 1) * 6 / T)
    mu, h, hits, chances = np.full((3, 2), 1 / 6), np.zeros(3), np.zeros((2, 3, 2)), []
    for (s, a, s_next), (u, b, u_next) in zip(draws[::2], draws[1::2], strict=True):
        hits[0, s, a] += 1
        hits[1, u, b] += 1
        chances.append([mu.copy(), np.full((3, 2), 1 / 6)])
        mu[u, b] *= math.exp(dual * eps / (36 * (M**2 + 1)) * (UNIT[u, b] + h[u_next] - h[u]))
        mu /= mu.sum()
        h = np.clip(h + primal * eps / 8 * (np.eye(3)[s] - np.eye(3)[s_next]), -2 * M, 2 * M)
    total = np.sum(chances, axis=0)[0]
    assert policy == pytest.approx(total / total.sum(axis=1, keepdims=True), abs=1e-8)
    assert surprise(hits, chances) < 4


def test_mirror_descent_meets_an_accuracy_with_the_samples_that_theory_asks():
    mdp = wang_gap(t_minorize=1, gap=0.16)
    result = learn("mirror_descent_theory", mdp, epsilon=0.1)
    assert result.samples == 2 * math.ceil(8 * math.log(4) * 36 * 5 * 4 / 0.1**2)
    assert evaluate_average(mdp, result.policy)[0] > 0.66 - 0.02


@given(st.lists(st.sampled_from([0.0, 1e-9, 1.0, 2.5]), min_size=1, max_size=9), st.integers(0, 8))
def test_a_sum_tree_draws_in_proportion(weights, index):
    tree, weights = sum_tree(np.array(weights)), np.array(weights)
    set_weight(tree, index % len(weights), 3.0)
    weights[index % len(weights)] = 3
    drawn = [draw_index(tree, uniform)[0] for uniform in np.linspace(0, 1, 500)]
    assert weights[drawn].all()
    assert np.bincount(drawn, minlength=len(weights)) / 500 == pytest.approx(weights / weights.sum(), abs=0.005)


def test_two_steps_of_vr_q_learning_by_hand():
    Q, target, reference = np.array([[4.0], [0.0]]), np.array([[1.0], [2.0]]), np.array([2.0, 1.0])
    drawn = np.array([[1, 0], [0, 0]])
    vr_q_learning.descend(Q, target, reference, np.array([0, 1]), np.array([0, 0]), drawn, 0.5, 1)
    # Step 2/3 towards (1 - 1/2, 2 + 1) gives (5/3, 2). Step 1/2 towards (1 - 1/6, 2 - 1/6) follows.
    assert Q[:, 0] == pytest.approx([5 / 4, 23 / 12])


@given(st.integers(1, 10**4) | st.integers(1, 10**18), st.floats(1e-9, 1))
def test_the_epochs_of_vr_q_learning_spend_the_budget(n, d):
    steps, references = vr_q_learning.schedule(n, d, 8)
    assert min(references) >= 1
    assert steps * len(references) + sum(references) == n
    assert references[-1] >= 0.37 * n


def test_variance_reduction_gives_the_accuracy_of_the_reference_draws():
    best = solve_discounted(MDP, 0.9)
    result = learn("vr_q_learning", MDP, gamma=0.9, budget=1e14)  # in under 2,000 steps
    assert result.values == pytest.approx(best.values, abs=1e-5)


def test_halpern_is_anchored_value_iteration_when_sampling_is_exact():
    run = halpern.iterate(Simulator.of(MDP, np.random.default_rng(0), None), 20, lambda k, demand: 10**15)
    Q = np.zeros((3, 2))
    for k in range(1, 21):
        Q = k / (k + 2) * (UNIT + MDP.P @ Q.max(axis=1))
    assert pytest.approx(Q, abs=1e-5) == run.Q
    assert pytest.approx(UNIT + MDP.P @ Q.max(axis=1), abs=1e-5) == run.T


def test_halpern_draws_its_schedule():
    swap = FiniteMDP([[[0, 1]], [[1, 0]]], [[1], [0]])  # one iteration, in which h changes by (1/3, 0)
    eps, risk = 1 / 16, 0.05 * 6 / math.pi**2
    m = math.ceil(math.log(2 * 2 * 2 / risk) * 5 * 3 * math.log(3) ** 2 / 9 / eps**2)
    assert learn("halpern", swap, epsilon=1).samples == 2 * m


@pytest.mark.parametrize("epsilon", [0.1, 0.01])
def test_halpern_stops_within_its_target(epsilon):
    result = learn("halpern", wang_gap(t_minorize=3, gap=1.1 * epsilon), epsilon=epsilon)
    assert result.policy[0] == 1
    assert result.gain == pytest.approx(0.5 + 1.1 * epsilon, abs=epsilon)


def test_halpern_gives_up_where_gains_differ_by_state():
    with pytest.raises(Infeasible, match="stopping rule"):
        learn("halpern", FiniteMDP(np.eye(2), [[0], [1]]), epsilon=0.1, max_iterations=64)


@pytest.mark.parametrize("algo", ["pi_learning", "mirror_descent"])
def test_the_primal_dual_methods_solve_a_garnet(algo):
    mdp = garnet(np.random.default_rng(0), states=5, actions=3, branching=5)
    best = solve_average(mdp).gain[0]
    loss = best - evaluate_average(mdp, learn(algo, mdp, budget=2e5).policy)[0]
    assert loss < (best - evaluate_average(mdp, np.full((5, 3), 1 / 3))[0]) / 4


@pytest.mark.parametrize("algo", ["pi_learning", "mirror_descent", "vr_q_learning"])
def test_a_budget_of_hours_is_refused(algo):
    with pytest.raises(InputError, match="one by one"):
        learn(algo, MDP, budget=1e16)


def test_halpern_refuses_hours_of_iterations_on_a_large_model():
    with pytest.raises(InputError, match=r"lower algo\.max_iterations"):
        learn("halpern", garnet(np.random.default_rng(0), states=5000), budget=1e16)
