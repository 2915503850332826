"""Sampling by counts must have the law of drawing one transition at a time from the dense model."""

from itertools import product

import numpy as np
import pytest
from scipy import stats

from rlstruct.core.errors import Infeasible, InputError
from rlstruct.envs.horizon.oil_grid import oil_grid
from rlstruct.envs.horizon.rank_one_trap import rank_one_trap
from rlstruct.envs.horizon.tucker import tucker
from rlstruct.mdp.horizon_model import FiniteHorizonMDP
from rlstruct.settings.shared.horizon_simulator import HorizonSimulator


def rng(seed=0):
    return np.random.default_rng(seed)


def table(bernoulli=False):
    r = rng().random((3, 4, 3)) if bernoulli else rng().normal(0, 5, (3, 4, 3))
    return FiniteHorizonMDP(rng().dirichlet(np.ones(4), (3, 4, 3)), r, bernoulli=bernoulli)


def dense(mdp, h):
    r = mdp.backup(h, np.zeros(mdp.states))
    return np.stack([mdp.backup(h, unit) - r for unit in np.eye(mdp.states)], axis=2).clip(0), r


def simulator(mdp, budget=10**18):
    return HorizonSimulator(mdp, rng(1), budget)


def one_by_one(mdp, h, s, a, shape, generator):
    P, r = dense(mdp, h)
    rewards = (generator.random(shape) < r[s, a]) if mdp.all_bernoulli else np.broadcast_to(r[s, a], shape)
    return rewards.astype(float), (generator.random((*shape, 1)) > P[s, a].cumsum(axis=-1)[..., :-1]).sum(axis=-1)


def alike(ours, theirs):
    return stats.ks_2samp(ours.round(9), theirs.round(9), method="asymp").pvalue > 1e-4


MODELS = {"tucker": tucker(rng(), size=5, horizon=3), "oil": oil_grid(size=6, horizon=3), "table": table()}


@pytest.mark.parametrize("n", [1, 3, 20, 120])
@pytest.mark.parametrize("name", MODELS)
def test_a_backup_has_the_law_of_single_transitions(name, n):
    mdp, repeats = MODELS[name], 5000
    values = rng(2).normal(0, 3, mdp.states)
    rewards, arrived = one_by_one(mdp, 1, 3, 2, (repeats, n), rng(3))
    drawn = simulator(mdp).sample(1, values, np.full(repeats, n), (3, 2), groups=np.arange(mdp.states) % 2)
    assert alike(drawn.mean, (rewards + values[arrived]).mean(axis=1))
    assert alike(drawn.reward, rewards.mean(axis=1))
    assert alike(drawn.variance, rewards.var(axis=1) + values[arrived].var(axis=1))
    assert alike(drawn.arrivals[:, 1], (arrived % 2).sum(axis=1))


@pytest.mark.parametrize("n", [1, 60])
@pytest.mark.parametrize("name", MODELS)
def test_a_rollout_has_the_law_of_single_transitions(name, n):
    mdp, repeats, generator = MODELS[name], 4000, rng(3)
    sim = simulator(mdp)
    for policy in rng(2).integers(mdp.actions, size=(2, 3, mdp.states)):  # the second must not reuse the first's law
        s, returns = np.full((repeats, n), 1), 0
        for h in range(3):
            rewards, s = one_by_one(mdp, h, s, policy[h, s] if h else 2, s.shape, generator)
            returns += rewards
        assert alike(sim.rollout(0, policy, np.full(repeats, n), (1, 2)), returns.mean(axis=1))


@pytest.mark.parametrize("name", MODELS)
def test_huge_counts_give_the_model(name):
    mdp, n = MODELS[name], 10**15
    P, r = dense(mdp, 0)
    rewards, counts = simulator(mdp).transitions(0, n)
    assert (counts.sum(axis=1) == n).all()
    np.testing.assert_allclose(counts.toarray().reshape(P.shape) / n, P, atol=1e-6)
    np.testing.assert_allclose(rewards, r, atol=1e-6)
    policy = np.zeros((3, mdp.states), dtype=int)
    np.testing.assert_allclose(simulator(mdp).rollout(0, policy, n), mdp.backup(0, mdp.evaluate(policy)[1]), atol=1e-5)


def test_planning_agrees_with_trying_every_policy():
    P, r = rng().dirichlet(np.ones(2), (3, 2, 2)), rng().normal(size=(3, 2, 2))
    mdp, best = FiniteHorizonMDP(P, r), np.full(2, -np.inf)
    for policy in np.reshape(list(product(range(2), repeat=6)), (-1, 3, 2)):
        where, total = np.eye(2), 0
        for h in range(3):
            where, total = where @ P[h, [0, 1], policy[h]], total + where @ r[h, [0, 1], policy[h]]
        np.testing.assert_allclose(mdp.evaluate(policy)[0], total)
        best = np.maximum(best, total)
    np.testing.assert_allclose(mdp.optimal_values()[0], best)


def test_every_transition_is_charged_and_the_budget_is_never_passed():
    sim = simulator(table(), 100)
    sim.backup(0, np.zeros(4), 2)
    sim.rollout(0, np.zeros((3, 4), int), 5, ([0, 1], [2, 2]))
    sim.transitions(2, 1)
    assert sim.used == 24 + 30 + 12
    for n in (3, 10**18, 1e30):
        with pytest.raises(Infeasible, match="34 are left"):
            sim.backup(0, np.zeros(4), n)
    assert sim.remaining == 34


def test_missing_actions_are_free_and_unsampled_pairs_have_no_mean():
    sim = simulator(FiniteHorizonMDP(np.full((1, 2, 2, 2), 0.5), [[[1, -np.inf], [2, 3]]]))
    np.testing.assert_array_equal(sim.backup(0, [0, 0], [[4, 4], [0, 1]]), [[1, -np.inf], [np.nan, 3]])
    assert sim.used == 5


def test_a_forbidden_pair_is_refused_inside_rollouts_too():
    sim = simulator(rank_one_trap(rng(), horizon=4))
    with pytest.raises(Infeasible, match="forbids"):
        sim.backup(1, [0, 0], 1, (1, 1))
    with pytest.raises(Infeasible, match="forbids"):
        sim.rollout(0, np.ones((4, 2), int), 1, (0, 1))
    assert sim.used == 0
    assert sim.reward_range == (-0.25, 1)  # which says nothing of theta


@pytest.mark.parametrize(
    ("h", "values", "n"),
    [(3, [0] * 4, 1), (-1, [0] * 4, 1), (0, [0] * 3, 1), (0, [np.nan] * 4, 1), (0, [0] * 4, -1), (0, [0] * 4, 1.5)],
)
def test_a_bad_request_is_refused(h, values, n):
    with pytest.raises(ValueError, match="must"):
        simulator(table()).backup(h, values, n)


@pytest.mark.parametrize(
    ("P", "r", "message"),
    [
        (np.ones((1, 1, 1)), np.ones((1, 1)), "shape"),
        (np.full((1, 1, 1, 1), 0.5), np.ones((1, 1, 1)), "sum"),
        (np.ones((1, 1, 1, 1)), np.full((1, 1, 1), 2), "Bernoulli"),
        (np.ones((2, 1, 2, 1)), [[[0, 0]], [[0, -np.inf]]], "same actions"),
    ],
)
def test_a_bad_model_is_refused(P, r, message):
    with pytest.raises(InputError, match=message):
        FiniteHorizonMDP(P, r, bernoulli=True)
