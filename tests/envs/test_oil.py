"""The oil environments, and their V* against closed forms, brute force and simulation."""

import itertools
import math
from inspect import unwrap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlstruct.envs.continuous.oil import oil
from rlstruct.envs.continuous.oil_shift import oil_shift
from rlstruct.envs.shared.oil_values import OilValues
from rlstruct.envs.shared.optimum import best_move


def step(env, h, x, a, rng=None):
    x_next = np.empty(len(x))
    outcome = unwrap(env.step)(
        env.params, h, np.array(x, float), np.array(a, float), x_next, rng or np.random.default_rng(0)
    )
    return x_next, *outcome[:2]


def test_a_step_by_hand():
    x_next, reward, _ = step(oil(dim=2, alpha=0.5), 3, [0.5, 0.25], [0.4, 0.35])
    assert x_next.tolist() == [0.4, 0.35]
    assert reward == pytest.approx(math.exp(-1 / 6 - 1 / 12) - 0.1)
    assert step(oil(survey="quadratic", sharpness=2, alpha=0), 0, [0.5], [1])[1] == 0.5
    assert step(oil(alpha=5), 0, [0], [1])[1] == 0


def test_the_noise_has_the_stated_size_and_is_not_clipped_from_rewards():
    env, rng = oil(dim=2, alpha=0, noise=0.05, reward_noise=0.3), np.random.default_rng(1)
    moves, rewards, expected = zip(*(step(env, 0, [0, 0], [0.6, 0.8], rng) for _ in range(4000)), strict=True)
    assert np.std(moves, axis=0) == pytest.approx([0.05, 0.05], rel=0.05)
    assert set(expected) == {1}
    assert (np.mean(rewards), np.std(rewards)) == pytest.approx((1, 0.3), abs=0.02)


@pytest.mark.parametrize(("dim", "alpha"), [(1, 0), (1, 0.5), (2, 0.1), (3, 0.5), (40, 0.01)])
def test_following_the_deposit_is_optimal_when_travel_is_cheap(dim, alpha):
    assert oil(dim=dim, alpha=alpha).optimal_value() == pytest.approx(5 - 4 * alpha * dim / 9, abs=1e-12)


@given(st.floats(0, 4), st.floats(0.2, 20), st.sampled_from(["laplace", "quadratic"]), st.sampled_from([0, 0.5, 1]))
def test_the_diagonal_is_as_good_as_any_path_in_the_plane(alpha, sharpness, survey, start):
    env = oil(dim=2, horizon=3, alpha=alpha, sharpness=sharpness, survey=survey, start=start, deposit=0.25, drift=0.25)
    points = np.array(list(itertools.product(np.linspace(0, 1, 17), repeat=2)))
    values = np.zeros(len(points))
    for deposit in (0.75, 0.5, 0.25):
        offsets = np.abs(points - deposit)
        found = np.exp(-sharpness * offsets.sum(1)) if survey == "laplace" else 1 - sharpness * (offsets**2).sum(1)
        values = (np.clip(found[:, None] - alpha * np.abs(points[:, None] - points).sum(2), 0, 1) + values).max(1)
    brute = values[(points == start).all(1)].item()
    rounding = 0 if survey == "laplace" else 4 * sharpness / 32**2
    assert -1e-6 <= env.optimal_value() - brute <= rounding + 1e-12


def test_each_seed_draws_its_own_deposit():
    envs = [oil_shift(np.random.default_rng(seed), dim=2, alpha=0.5) for seed in range(50)]
    starts, drifts = np.array([(env.problem.start, np.diff(env.problem.deposits).mean()) for env in envs]).T
    assert 0 <= starts.min() < 0.1 < 0.4 < starts.max() <= 0.5
    assert 0.08 <= drifts.min() < 0.09 < 0.11 < drifts.max() <= 0.12
    assert [env.optimal_value() for env in envs] == pytest.approx(5 - 4 * drifts)


def test_the_stated_error_covers_a_finer_grid():
    field = oil(alpha=0.5, noise=0.5).problem
    optimum = field.optimum()
    assert abs(optimum.value - OilValues(field, 20).at_start()) < optimum.error < 3e-4


def test_the_greedy_policy_earns_the_noisy_optimum():
    """The dynamics are written out afresh here, so the grid's Gaussian means are checked by sampling."""
    env, rng, runs = oil(dim=2, alpha=0.1, noise=0.5), np.random.default_rng(0), 20_000
    solution, x, total = OilValues(env.problem, 2), np.zeros((runs, 2)), np.zeros(runs)
    points = solution.points
    pairs = points.repeat(len(points), axis=0), np.tile(points, (len(points), 1))
    for h in range(5):
        policy = points[solution.q(h, *pairs).reshape(len(points), -1).argmax(1)]
        a = policy[np.rint(18 * x).astype(int) @ [19, 1]] if h < 4 else x
        total += np.clip(np.exp(-np.abs(x - h / 9).sum(1)) - 0.1 * np.abs(x - a).sum(1), 0, 1)
        x = np.clip(a + np.linalg.norm(x + a, axis=1, keepdims=True) / 2 * rng.standard_normal(x.shape), 0, 1)
    assert -0.008 < env.optimal_value() - total.mean() < 0.025  # 3 standard errors, and the coarse policy's loss


def test_where_no_grid_is_affordable_regret_is_empty(run):
    table = run("online", "env=oil_noisy", "env.dim=6", "algo=random", "episodes=5", "seeds=1")
    assert table.regret.isna().all()
    assert table.total_reward.notna().all()


def test_the_table_of_optimal_values(run):
    table = run("optimal_values", "env=oil", "env.dim=2", "env.alpha=0.1")
    assert table.v_star.item() == pytest.approx(5 - 0.8 / 9)
    assert table.v_star_error.item() == 0


@given(st.integers(0, 1000), st.integers(1, 3), st.floats(0, 5))
def test_the_best_move_is_that_of_a_full_search(seed, dim, price):
    rng = np.random.default_rng(seed)
    grid, worth = np.sort(rng.random(4)), rng.random((4,) * dim)
    points = np.array(list(itertools.product(grid, repeat=dim)))
    searched = (worth.ravel() - price * np.abs(points[:, None] - points).sum(2)).max(1)
    assert best_move(worth, grid, price).ravel() == pytest.approx(searched)
