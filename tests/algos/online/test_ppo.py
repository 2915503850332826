"""PPO in our episode loop. Skipped without the extra."""

import numpy as np
import pytest

from rlstruct.algos.online.ppo import ppo
from rlstruct.settings.shared.interaction import Task

pytest.importorskip("stable_baselines3")


def test_it_learns_and_a_seed_repeats(run, tmp_path):
    keys = ("online", "env=ambulance", "env.alpha=0", "algo=ppo", "episodes=800", "seeds=1", "figures={}")
    table = run(*keys)
    assert table.reward.iloc[-1] > -1  # the optimum is −0.64, and random play earns −1.6
    assert table.total_reward.equals(run(*keys, out=tmp_path / "again").total_reward)


@pytest.mark.parametrize("truncated", [False, True])
def test_returns_stop_at_termination_and_go_on_through_truncation(truncated):
    agent = ppo(Task(5, 1, 1, 2, (0, 2)), np.random.default_rng(0), rollout=4)
    agent.model.train = lambda: None
    x = np.array([0.9])
    for h in (0, 1, 0, 1):
        agent.learn(h, x, agent.act(h, x), 2.0, x, h == 1 and not truncated, h == 1 and truncated)
    ahead = agent._value(agent._observation(2, x)).item()
    assert abs(ahead) > 0.01
    assert agent.model.rollout_buffer.returns[[1, 3], 0] == pytest.approx(1 + truncated * ahead, abs=1e-5)
    assert agent.model.num_timesteps == 4
