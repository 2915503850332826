import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlstruct.algos.online.adamb_plus import adamb_plus
from rlstruct.algos.online.shared.quadratics import climb, degrees, evaluate, expand, regress, restrict
from rlstruct.core.errors import InputError
from rlstruct.settings.shared.interaction import Task, task_of
from rlstruct.settings.shared.loop import Loop
from rlstruct.settings.shared.training import checkpoints

SEEDS = st.integers(0, 1000)


def terms(u):
    v = np.append(1.0, u)
    return np.outer(v, v)[np.tril_indices(len(v))]


@given(SEEDS, st.integers(0, 2), st.sampled_from([-0.5, 0.5]))
def test_a_half_inherits_the_same_function(seed, axis, centre):
    rng = np.random.default_rng(seed)
    theta, u = rng.standard_normal(10), rng.uniform(-1, 1, 3)
    outer = np.where(np.arange(3) == axis, centre + u / 2, u)
    expected = theta @ terms(outer)
    restrict(theta, 3, axis, centre)
    assert evaluate(theta, np.append(1.0, u)) == pytest.approx(expected)


@given(SEEDS)
def test_the_peak_over_one_action_axis_is_exact(seed):
    rng = np.random.default_rng(seed)
    theta, v = rng.standard_normal(6), np.array([1.0, rng.uniform(-1, 1), 0.7])
    best = max(theta @ terms([v[1], a]) for a in np.linspace(-1, 1, 101))
    climb(theta, v, 2)
    assert abs(v[2]) <= 1
    assert best - 1e-12 <= theta @ terms(v[1:]) <= best + 1e-3


@given(SEEDS, st.integers(0, 20))
def test_regression_is_the_bayesian_posterior_mean(seed, samples):
    rng = np.random.default_rng(seed)
    points, targets = rng.uniform(-1, 1, (samples, 2)), rng.standard_normal(samples)
    theta, freedom = rng.standard_normal(6), rng.random(6) * (degrees(2) <= seed % 3)
    design, prior = np.array([terms(u) for u in points]).reshape(samples, 6), np.diag(freedom**2)
    gain = prior @ design.T @ np.linalg.inv(design @ prior @ design.T + np.eye(samples))
    expected = theta + gain @ (targets - design @ theta)
    squares = ((targets - design @ expected) ** 2).sum()
    features, gram = np.empty((6, samples)), np.empty((6, 6))
    expand(np.ascontiguousarray(np.vstack([np.ones(samples), points.T])), features, gram)
    assert regress(features, gram, targets, freedom, theta, np.empty((7, 6))) == pytest.approx(squares)
    np.testing.assert_allclose(theta, expected, atol=1e-10)


class Game:
    """Random starts. The next state is the action, and `pay(h, x, a)` gives the reward and any ending."""

    def __init__(self, pay, horizon=1, dims=(1, 1), reward_range=(0, 1)):
        self.pay, self.horizon, self.reward_range = pay, horizon, reward_range
        self.state_dim, self.action_dim = dims

    def reset(self, rng):
        return rng.random(self.state_dim)

    def step(self, h, x, a, rng):
        return np.resize(a, self.state_dim), *self.pay(h, x, a)


def final_reward(env, episodes=600, seed=0, **params):
    task, rng = task_of(env, episodes), np.random.default_rng(seed)
    agent = adamb_plus(task, rng, **params)
    loop = Loop(env, agent, task, np.random.default_rng(seed + 1), rng, checkpoints(episodes))
    loop.play(episodes)
    return loop.log[-1, 0] / (episodes / 10), agent.partition()


@pytest.mark.parametrize("dims", [(1, 1), (3, 1), (1, 3)])
def test_it_learns_a_policy_that_depends_on_the_state_and_its_boxes_tile_the_cube(dims):
    reward, partition = final_reward(Game(lambda h, x, a: (1 - ((a - x[0]) ** 2).mean(),), dims=dims))
    assert reward > 0.995  # the best fixed action earns 11/12
    assert (partition.high - partition.low).prod(axis=1).sum() == pytest.approx(1)
    assert partition.visits.sum() <= 600


@pytest.mark.parametrize(("low", "span"), [(0, 1), (-1000, 50)])
def test_it_gives_up_reward_now_for_more_later_in_any_units(low, span):
    env = Game(lambda h, x, a: (low + span * (x[0] if h else (1 - a[0]) / 2),), 2, reward_range=(low, low + span))
    assert (final_reward(env)[0] - 2 * low) / span > 0.97  # greed earns 1/2


@pytest.mark.parametrize(("ending", "value"), [((True, False), 1), ((False, True), 2)])
def test_only_termination_takes_away_the_value_to_go(ending, value):
    env = Game(lambda h, x, a: (1, *(ending if h == 0 and x[0] < 0.5 else ())), horizon=2)
    partition = final_reward(env)[1]
    early = (partition.step == 0) & (partition.high[:, 0] <= 0.5) & (partition.visits > 5)
    assert np.median(partition.q[early]) == pytest.approx(value, abs=0.05)


def test_it_finds_a_higher_hill_that_the_slopes_hide():
    env = Game(lambda h, x, a: (max(0.3 - abs(a[0] - 0.5), 1 - 10 * abs(a[0] - 0.9), 0),))
    assert min(final_reward(env, 15_000, seed)[0] for seed in range(3)) > 0.35  # the near hill pays 0.3 at most


def test_no_seed_locks_onto_a_bad_policy(run):
    """A few seeds stall for some hundreds of episodes, and none may still be stalled in the second half."""
    table = run("online", "env=oil_shift,oil_noisy", "algo=adamb_plus", "episodes=2000", "seeds=40", "figures={}")
    regret = table.pivot_table(index=["env", "seed"], columns="episode", values="regret")
    assert ((regret[2000] - regret[1000]) / 1000).max() < 0.15  # random play loses 0.6 or more per episode


@pytest.mark.parametrize(("dim", "episodes", "message"), [(17, 10, "32 dimensions"), (2, 10**8, "500,000,000 trans")])
def test_too_large_a_task_is_refused(dim, episodes, message):
    with pytest.raises(InputError, match=message):
        adamb_plus(Task(5, dim, dim, episodes, (0, 1)), np.random.default_rng(0))
