"""The ridge's V* is attained, and its states do not depend on the actions."""

import numpy as np
import pytest

import rlstruct


@pytest.mark.parametrize("dim", [1, 3])
def test_the_best_action_earns_one_and_the_next_state_ignores_it(dim):
    env, x = rlstruct.make("ridge", dim=dim, seed=3), np.full(dim, 0.3)
    actions, reached = np.linspace(0, 1, 201), np.empty((201, dim))
    rewards = [
        env.step(env.params, 0, x, np.array([a]), x_next, np.random.default_rng(0))[1]
        for a, x_next in zip(actions, reached, strict=True)
    ]
    assert max(rewards) == pytest.approx(env.optimal_value / env.horizon, abs=0.003)
    assert np.median(np.abs(np.diff(rewards))) == pytest.approx(0.005)
    assert (reached == reached[0]).all()
