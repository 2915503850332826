"""Every way to draw, from every kind of model: the right law, and an exact count."""

import signal

import numpy as np
import pytest
from scipy.sparse import csr_array, issparse
from scipy.stats import chisquare

from rlstruct import FiniteMDP, GenerativeModel, Infeasible, InputError, kernel
from rlstruct.envs.finite.wang_gap import wang_gap
from rlstruct.settings.shared.simulator import Simulator

P = np.array([[[0.1, 0, 0.9], [0.5, 0.3, 0.2]], [[0, 1, 0], [1, 0, 0]], [[0.6, 0.4, 0], [0, 0.25, 0.75]]])
R = np.array([[1, -3], [0, -np.inf], [5, 2]])
ALLOWED = -np.inf < R
SUMS = P.cumsum(axis=2)


def sample(state, action, rng, size=None):
    return SUMS[state, action].searchsorted(rng.random(size), "right")


MODELS = {
    "dense": FiniteMDP(P, R),
    "sparse": FiniteMDP(csr_array(P.reshape(6, 3)), R),
    "function": GenerativeModel(sample, R),
    "batched": GenerativeModel(sample, R, batched=True),
}


@pytest.fixture(params=MODELS)
def sim(request):
    return simulator(MODELS[request.param], 100_000)


def simulator(model, budget):
    return Simulator.of(model, np.random.default_rng(0), budget)


def dense(counts):
    return counts.toarray() if issparse(counts) else counts


def tally(memory, pair, following, uniform):
    counts, pairs = memory
    counts[pair, following] += 1
    return pairs[int(uniform * len(pairs))]


compiled_tally = kernel(tally)


def by_counts(sim, n):
    return dense(sim.sample(n))


def by_arrays(sim, n):
    counts = np.zeros((6, 3))
    np.add.at(counts, (np.flatnonzero(ALLOWED), sim.draw(*np.nonzero(ALLOWED), n)), 1)
    return counts


def by_single_draws(sim, n):
    counts = np.zeros((3, 2, 3))
    for s, a in [*np.argwhere(ALLOWED)] * n:
        counts[s, a, sim.draw(s, a)] += 1
    return counts


def by_python_steps(sim, n, step=tally):
    sim.interact(step, (counts := np.zeros((6, 3)), np.flatnonzero(ALLOWED)), 0, 5 * n)
    return counts


def by_compiled_steps(sim, n):
    return by_python_steps(sim, n, compiled_tally)


WAYS = [by_counts, by_arrays, by_single_draws, by_python_steps, by_compiled_steps]


@pytest.mark.parametrize("way", WAYS)
def test_draws_follow_the_model_and_are_counted(sim, way):
    counts = way(sim, 1000).reshape(P.shape)
    assert counts.sum() == sim.used == 5000 == 100_000 - sim.remaining
    possible = (P > 0) & ALLOWED[:, :, None]
    assert not counts[~possible].any()
    expected = P * counts.sum(axis=2, keepdims=True)
    assert chisquare(counts[possible], expected[possible], ddof=4).pvalue > 1e-4


@pytest.mark.parametrize("way", WAYS)
def test_no_way_gets_past_the_budget(way):
    sim = simulator(MODELS["dense"], 14)
    way(sim, 2)
    with pytest.raises(Infeasible, match="left in the budget"):
        way(sim, 1)
    assert sim.used <= 14


def test_each_pair_may_have_its_own_number_of_draws(sim):
    counts = dense(sim.sample(np.array([[0, 7], [2, 9], [70_000, 1]])))
    assert counts.sum(axis=1).tolist() == [0, 7, 2, 0, 70_000, 1]
    assert sim.used == 70_010


def test_a_backup_is_the_mean_of_reward_and_next_value_at_the_pairs_asked_for(sim):
    values = np.array([0.0, 1.0, 2.0])
    np.testing.assert_allclose(sim.backup(values, 10_000), R + P @ values, atol=0.04)
    np.testing.assert_array_equal(sim.backup(values, [3, 3, 0], ([1, 1, 0], [0, 1, 0])), [1, -np.inf, np.nan])
    assert sim.used == 50_003


@pytest.mark.parametrize("states", [2, 12])
def test_huge_counts_are_exact_and_never_impossible(states):
    rows = np.zeros((states, 1, states))
    rows[:, 0, :2] = 1 - 1e-13, 1e-13
    sim = simulator(FiniteMDP(rows, np.zeros((states, 1))), 10**18)
    counts = sim.sample(n := sim.per_pair())
    assert (counts[:, :2].sum(axis=1) == n).all()
    assert counts[:, 1] == pytest.approx(n * 1e-13, rel=0.06)


def test_counts_have_binomial_variance():
    sim = simulator(wang_gap(t_minorize=1), None)
    assert np.var([sim.sample(10**12)[1, 1] for _ in range(2000)]) == pytest.approx(1e12 * 2 / 9, rel=0.12)


@pytest.mark.parametrize("n", [-1, 2.5, np.nan, np.full((3, 2), -1), np.full((3, 2), 0.5)])
def test_a_number_of_draws_is_whole(n):
    sim = simulator(MODELS["dense"], 100)
    with pytest.raises(ValueError, match="whole number"):
        sim.sample(n)
    assert sim.used == 0


@pytest.mark.parametrize("n", [2**62, 10**30, 1e30, np.full((3, 2), 2**62), np.full((3, 2), 1e30)])
def test_a_count_cannot_overflow_the_meter(n):
    with pytest.raises(Infeasible):
        simulator(MODELS["dense"], None).sample(n)


@pytest.mark.parametrize(("state", "action"), [(1, 1), (3, 0), (-1, 0)])
def test_a_missing_pair_is_refused(sim, state, action):
    memory = (np.zeros((6, 3)), np.array([2 * state + action]))
    for attempt in (
        lambda: sim.draw(state, action),
        lambda: sim.draw([0, state], [0, action]),
        lambda: sim.interact(compiled_tally, memory, 0, 2),
    ):
        with pytest.raises(ValueError, match="does not have"):
            attempt()


def test_a_learner_sees_the_rewards_and_cannot_change_the_model(sim):
    assert (sim.states, sim.actions, sim.pairs, sim.reward_span) == (3, 2, 5, 8)
    assert sim.unit_rewards.tolist() == [[0.5, 0], [0.375, -np.inf], [1, 0.625]]
    sim.rewards[:], sim.allowed[:] = 0, True
    assert dense(sim.sample(1)).sum() == 5
    assert MODELS["dense"].r[2, 0] == MODELS["function"].rewards[2, 0] == 5


def test_hours_of_single_draws_are_refused_at_once():
    sim = simulator(MODELS["dense"], 10**12)
    with pytest.raises(InputError, match="one by one"):
        by_compiled_steps(sim, 10**11)
    assert sim.used == 0


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
def test_a_signal_stops_the_compiled_loop_midway():
    sim, memory = simulator(MODELS["dense"], None), (np.zeros((6, 3)), np.flatnonzero(ALLOWED))
    sim.interact(compiled_tally, memory, 0, 1)
    usual = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
        with pytest.raises(KeyboardInterrupt):
            sim.interact(compiled_tally, memory, 0, 10**9)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, usual)
    assert memory[0].sum() < 10**8
