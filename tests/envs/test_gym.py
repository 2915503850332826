"""Gymnasium's environments under our agents."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlstruct import InputError
from rlstruct.envs.continuous.gym import gym
from rlstruct.envs.shared.spaces import cube_of

gymnasium = pytest.importorskip("gymnasium")
spaces = gymnasium.spaces


class Stops(gymnasium.Env):
    """Pays 1 a step, and stops after two."""

    observation_space = action_space = spaces.Discrete(1)

    def __init__(self, ending):
        self.ending = ending

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return 0, {}

    def step(self, action):
        self.steps += 1
        return 0, 1, *(self.steps == 2 and self.ending == kind for kind in ("terminated", "truncated")), {}


@pytest.fixture(autouse=True)
def _registered(monkeypatch):
    monkeypatch.setitem(gymnasium.registry, "Stops-v0", gymnasium.envs.registration.EnvSpec("Stops-v0", Stops))


def final_rewards(run, *overrides):
    table = run("online", "env=gym", "figures={}", *overrides)
    assert table.regret.isna().all()
    return table[table.episode == table.episodes].groupby("algo").reward.mean()


@pytest.mark.parametrize(("ending", "value"), [("terminated", 1), ("truncated", 4)])
def test_only_termination_ends_the_value(ending, value):
    from rlstruct.algos.online.unif_ql import unif_ql
    from rlstruct.settings.online import task_of
    from rlstruct.settings.shared.loop import Loop

    env, rng = gym(id="Stops-v0", options={"ending": ending}, horizon=5), np.random.default_rng(0)
    agent = unif_ql(task := task_of(env, 10), rng, scaling=0, points=1)
    (loop := Loop(env, agent, task, rng, rng, np.array([10]))).play(10)
    assert loop.log[0, 0] == 20
    learned = agent.partition()
    assert learned.q[learned.step == 1].item() == pytest.approx(value)


def test_adaql_crosses_the_frozen_lake(run):
    keys = "env.id=FrozenLake-v1 env.options={is_slippery:false} env.horizon=8 env.reward_range=[0,1] seeds=2"
    rewards = final_rewards(run, *keys.split(), "algo=adaql,random", "algo.scaling=0.01", "episodes=3000")
    assert rewards["adaql"] > 0.9 > 0.05 > rewards["random"]


def test_adamb_learns_on_the_pendulum(run):
    rewards = final_rewards(run, "env.horizon=10", "algo=adamb,random", "algo.scaling=0.03", "episodes=3000", "seeds=1")
    assert rewards["adamb"] > rewards["random"] + 3


def test_adaql_learns_to_order_for_the_newsvendor(run):
    pytest.importorskip("or_gym_inventory")
    keys = "env.id=or_gym_inventory/Newsvendor-v0 env.keep=[4] env.horizon=10 episodes=500 seeds=1 algo=adaql,random"
    rewards = final_rewards(run, *keys.split(), "algo.scaling=0.01")
    assert rewards["adaql"] > rewards["random"] / 2 > rewards["random"]


def test_a_seed_repeats_its_episodes_and_the_rewards_range_is_found():
    env = gym(horizon=20)
    first, again = (env.reset(np.random.default_rng(3)) for _ in range(2))
    assert first.tolist() == again.tolist() != env.reset(np.random.default_rng(4)).tolist()
    assert -16.28 < env.reward_range[0] < -12  # the true lowest is −π² − 6.4 − 0.004
    assert env.reward_range[1] == 0


@given(st.integers(-5, 5), st.integers(1, 50))
def test_each_whole_number_gets_an_equal_interval(start, count):
    cube = cube_of(spaces.Discrete(count, start=start), "action", "env.action_", None, None)
    assert [cube.out_of(cube.into(n)) for n in range(start, start + count)] == list(range(start, start + count))
    assert cube.into(start).item() == pytest.approx(0.5 / count)
    assert [cube.out_of(np.array([end])) for end in (0.0, 1.0)] == [start, start + count - 1]


@given(st.lists(st.floats(0, 1), min_size=4, max_size=4))
def test_every_action_lies_in_its_space(unit):
    for space in (spaces.Box(-0.1, 0.7, (2, 2)), spaces.Box(-2, 9, (4,), int), spaces.MultiDiscrete([2, 3, 4, 5])):
        assert space.contains(cube_of(space, "action", "env.action_", None, None).out_of(np.array(unit)))


def test_bounds_and_a_projection():
    cube = cube_of(spaces.Box(-np.inf, np.inf, (3,)), "observation", "env.", -1, [3, 1], [2, 0])
    assert cube.into(np.array([7, 0, 0])).tolist() == [0.25, 1]


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ("env.id=CartPole-v1", r"unbounded in coordinates \[1,3\].*env.low and env.high.*env.keep"),
        ("env.most_dims=3", "3 observed and 1 action dimensions.*env.keep"),
        ("env.id=Blackjack-v1", "is a Tuple"),
        ("env.id=Pendulm-v1", "Did you mean"),
        ("env.id=CliffWalking-v1", "env.horizon"),
        ("env.id=this:Zen-v0", "--plugin"),
        ("env.options={colour:red}", "colour"),
        ("env.keep=[3]", "0 to 2"),
        ("env.low=[0,0]", "each of the 3"),
        ("env.low=2", "must not exceed"),
        ("env.action_high=3", "within the action space"),
        ("env.reward_range=[1,0]", "lowest, highest"),
    ],
)
def test_refusals_say_what_to_give(run, overrides, cause):
    with pytest.raises(InputError, match=cause):
        run("online", "env=gym", overrides)


PLUGIN = """
import gymnasium

class Pays(gymnasium.Env):
    observation_space = action_space = gymnasium.spaces.Discrete(1)

    def reset(self, *, seed=None, options=None):
        return 0, {}

    def step(self, action):
        return 0, PAY, True, False, {}

gymnasium.register("Pays-v0", Pays, max_episode_steps=1)
"""


def test_an_edit_to_the_simulator_renews_its_results(run, tmp_path):
    plugin = tmp_path / "pays.py"
    for pay in (1, 20):
        plugin.write_text(PLUGIN.replace("PAY", str(pay)))
        table = run("online", "env=gym", "env.id=Pays-v0", "algo=random", "episodes=1", "seeds=1", plugins=[plugin])
        assert table.total_reward.item() == pay
