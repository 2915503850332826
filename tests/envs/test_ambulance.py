"""The ambulance environment, its V*, and its two heuristics."""

from inspect import unwrap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rlstruct import InputError
from rlstruct.algos.online.median import BINS, median
from rlstruct.algos.online.stable import stable
from rlstruct.envs.continuous.ambulance import ambulance
from rlstruct.settings.shared.interaction import Task


def step(env, h, x, a, rng):
    x_next = np.empty(len(x))
    return x_next, unwrap(env.step)(env.params, h, np.array(x, float), np.array(a, float), x_next, rng)[0]


def test_the_nearest_unit_goes_to_the_call():
    env = ambulance(units=2, calls="shifting")
    (far, call), reward = step(env, 1, [0.5, 0.5], [0.9, 0.2], np.random.default_rng(0))
    assert far == 0.9
    assert 0.25 <= call <= 0.3
    assert reward == pytest.approx(-0.25 * (0.4 + 0.3) / 2 - 0.75 * (call - 0.2))


@pytest.mark.parametrize(
    ("calls", "h", "law"),
    [("beta", 0, stats.beta(5, 2)), ("uniform", 3, stats.uniform()), ("shifting", 7, stats.uniform(0.3, 0.2))],
)
def test_the_calls_follow_their_law(calls, h, law):
    env, rng = ambulance(calls=calls, horizon=8), np.random.default_rng(0)
    assert stats.kstest([step(env, h, [0], [0], rng)[0].item() for _ in range(2000)], law.cdf).pvalue > 0.001


@pytest.mark.parametrize(
    ("params", "known"),
    [
        ({"alpha": 1, "units": 2}, 0),
        ({"alpha": 0, "calls": "uniform"}, -5 / 4),
        ({"alpha": 0, "calls": "uniform", "units": 2}, -5 / 8),
        ({"alpha": 0, "calls": "shifting"}, -0.65 / 4),
        ({"alpha": 0}, -5 * stats.beta(5, 2).expect(lambda p: abs(p - stats.beta(5, 2).median()))),
        ({"alpha": 0.25, "calls": "uniform", "horizon": 1}, -7 / 24),  # the best station is 1/3
    ],
)
def test_known_optimal_values(params, known):
    optimum = ambulance(**params).problem.optimum()
    assert abs(optimum.value - known) <= optimum.error + 1e-6 < 2e-4


def test_the_greedy_policy_earns_the_optimum_with_two_units():
    env, rng, runs = ambulance(units=2), np.random.default_rng(0), 20_000
    solution, x, total = env.problem.solution(), np.zeros((runs, 2)), 0
    points = np.indices((33, 33)).reshape(2, -1).T / 32
    travel = np.abs(points[:, None] - points).sum(2) / 8
    for h in range(5):
        policy = points[(solution.q(h, points, points) - travel).argmax(1)]
        a, calls = policy[np.rint(32 * x).astype(int) @ [33, 1]], rng.beta(5, 2, (runs, 1))
        total -= np.abs(x - a).sum(1) / 8 + 0.75 * np.abs(a - calls).min(1)
        x = np.where(np.arange(2) == np.abs(a - calls).argmin(1)[:, None], calls, a)
    assert -0.003 < env.optimal_value() - total.mean() < 0.012


def test_many_units_run_without_a_regret(run):
    table = run("online", "env=ambulance", "env.units=30", "algo=median", "episodes=5", "seeds=1")
    assert table.regret.isna().all()
    assert (table.total_reward < 0).all()


@given(st.lists(st.floats(0.001, 1), min_size=1, max_size=60), st.integers(1, 4))
def test_median_stations_each_unit_at_its_blocks_median(calls, units):
    rng = np.random.default_rng(0)
    agent, a = median(Task(5, units, units, 1, (-1, 0)), rng), np.zeros(units)
    for number, call in enumerate(calls):
        agent.learn(agent.memory, 0, a, a, 0.0, call * np.eye(units)[number % units], False, False)
    agent.act(agent.memory, 0, np.zeros(units), a, rng)
    middles = np.sort(calls)[[len(calls) * (2 * unit + 1) // (2 * units) for unit in range(units)]]
    assert a == pytest.approx(middles, abs=0.51 / BINS)


def test_each_heuristic_is_optimal_at_its_end_of_alpha(run):
    table = run("online", "env=ambulance", "env.alpha=0,1", "algo=stable,median", "episodes=2000", "seeds=5")
    regret = table[table.episode == 2000].groupby(["algo", "env.alpha"]).regret.mean()
    assert regret["stable", 1] == 0
    assert abs(regret["median", 0]) < 20
    assert min(regret["stable", 0], regret["median", 1]) > 1000


@pytest.mark.parametrize("heuristic", [stable, median])
def test_the_heuristics_need_positions(heuristic):
    with pytest.raises(InputError, match="3 and 1 dimensions"):
        heuristic(Task(5, 3, 1, 1, (0, 1)), np.random.default_rng(0))
