"""One trial of an interactive setting: what the agent is told, how it is scored, and what it leaves behind."""

import json
import math
import pickle
from dataclasses import replace

import numba
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rlstruct import InputError, KernelAgent, KernelEnvironment, kernel
from rlstruct.core import clock
from rlstruct.core.registry import lookup
from rlstruct.core.trial import Cell, Choice, Trial
from rlstruct.envs.continuous.oil import oil
from rlstruct.settings.shared.training import regret_label, train

LEARNERS = ["adaql", "adamb", "unif_ql", "unif_mb", "adamb_plus"]


def trained(algo, env, length, episodic=True, keeps_policy=False, scored=True, **params):
    """`algo` is a name, or a function of (task, rng). Gives the trained agent, and the table of its scores."""
    component = lookup("algo", algo) if isinstance(algo, str) else replace(lookup("algo", "random"), function=algo)
    game = replace(lookup("setting", "online"), function=lambda trial: train(trial, length, episodic))
    setting = Choice(game, {}, "", "", "", {})
    trial = Trial(Cell(setting, setting, Choice(component, params, "", "", "", {}), "", "", keeps_policy), 0, env)
    trial.scored = scored
    table = pd.DataFrame({name: np.atleast_1d(value) if length == 1 else value for name, value in trial.play().items()})
    return trial.result, table


class Game:
    """Random states. `pay(x, a, rng)` gives the reward, and perhaps the rest of an outcome."""

    state_dim = action_dim = 1

    def __init__(self, pay, horizon=2, **facts):
        vars(self).update(facts, pay=pay, horizon=horizon)

    def reset(self, rng):
        return rng.random()

    def step(self, h, x, a, rng):
        outcome = self.pay(x[0], a[0], rng)
        return rng.random(), *(outcome if isinstance(outcome, tuple) else [outcome])


class Fixed:
    def __init__(self, task, rng, action=1):
        self.action = action

    def act(self, h, x):
        return self.action

    def learn(self, *step):
        pass


@pytest.mark.parametrize("offset", [0, -1, 50])
@pytest.mark.parametrize(("algo", "params"), [*((name, {}) for name in LEARNERS), ("adaql", {"start": "unscaled"})])
def test_play_does_not_depend_on_the_unit_of_reward(algo, params, offset):
    """Powers of 2 change no rounding, and so no tie."""

    def rewards(unit):
        table = trained(algo, Game(lambda x, a, rng: unit * (offset + 1 - abs(x - a))), 150, **params)[1]
        assert not table.told_exact.any()
        assert table.reward_high[0] / unit == pytest.approx(offset + 1, abs=0.01)
        assert table.reward_low[0] / unit == pytest.approx(offset, abs=0.05)
        return (table.total_reward / unit).tolist()

    assert rewards(1024) == rewards(1) == rewards(1 / 1024)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_reward_that_random_play_misses_sets_the_unit_once_the_agent_meets_it(sign):
    def played(unit):
        env = Game(lambda x, a, rng: unit * (a == 0.375) * (1 + x), horizon=1)
        table = trained("unif_ql", env, 300, points=4)[1]
        assert 1 <= (table.reward_low + table.reward_high)[0] / unit <= 2
        return (table.total_reward / unit).tolist()

    assert played(sign * 1024) == played(sign / 1024)


def test_an_environment_that_never_pays_can_be_played():
    table = trained("adaql", Game(lambda x, a, rng: 0.0), 5)[1]
    assert table[["total_reward", "reward_low", "reward_high", "told_exact"]].iloc[-1].tolist() == [0, 0, 1, False]


@pytest.mark.parametrize("pay", [lambda x, a, rng: 1000 * x, lambda x, a, rng: (0.5, False, False, -2.0 * (x > 0.9))])
def test_a_range_that_play_contradicts_is_refused(pay):
    with pytest.raises(InputError, match=r"reward_range is \(0, 1\), but it paid from"):
        trained(Fixed, Game(pay, reward_range=(0, 1)), 100)


@pytest.mark.parametrize("episodes", [1, 20, 1000])
def test_noise_does_not_contradict_a_range(episodes):
    table = trained(Fixed, Game(lambda x, a, rng: rng.normal(0.5, 100), reward_range=(0, 1)), episodes)[1]
    assert table[["reward_low", "reward_high", "told_exact"]].iloc[-1].tolist() == [0, 1, True]


@kernel
def first_state(params, x, rng):
    x[0] = 0


@kernel
def toss(params, h, x, a, x_next, rng):
    x_next[0], chance = 0, params[int(a[0] > 0.5)]
    return 1.0 * (rng.random() < chance), chance, False, False


@kernel
def play_last(memory, h, x, a, rng):
    a[0] = 1


@kernel
def count_steps(memory, h, x, a, reward, x_next, terminated, truncated):
    memory[0][0] += 1


def always_last(task, rng):
    return KernelAgent(play_last, count_steps, (np.zeros(1),))


def coins(chances, horizon):
    sizes = {"horizon": horizon, "state_dim": 1, "action_dim": 1, "reward_range": (0, 1)}
    return KernelEnvironment(
        reset=first_state, step=toss, params=chances, optimal_value=horizon * max(chances), **sizes
    )


@settings(max_examples=20)
@given(st.floats(0.01, 0.99), st.integers(1, 300))
def test_the_better_coin_has_no_regret_at_all(chance, horizon):
    assert not trained(always_last, coins((0.0, chance), horizon), 10**6 // horizon)[1].regret.any()


def test_a_coin_that_is_barely_worse_has_its_regret():
    table = trained(always_last, coins((0.7 + 1e-12, 0.7), 3), 1000)[1]
    np.testing.assert_allclose(table.regret, 3e-12 * table.episode, rtol=1e-3)


def test_the_label_says_which_regret_it_is():
    def table(pay):
        return trained(Fixed, Game(pay, optimal_value=1), 10)[1]

    expected, realised = table(lambda x, a, rng: (x, False, False, x)), table(lambda x, a, rng: x)
    assert regret_label(expected) == "Cumulative expected regret"
    assert regret_label(realised) == "Cumulative realised regret"
    assert regret_label(pd.concat([realised, expected])) == "Cumulative expected or realised regret"
    assert regret_label(expected[["regret"]]) == "Cumulative regret"
    for name, kind in (("oil", "expected"), ("ambulance", "realised")):
        assert trained("random", lookup("env", name).function(), 1)[1].regret_kind.item() == kind


class Ring:
    """Action 1 moves on round three states, and pays 3 on leaving the last. Action 0 stays. The bias is the state."""

    states, actions, optimal_gain = 3, 2, 1.0

    def reset(self, rng):
        return 0

    def step(self, h, x, a, rng):
        assert (type(x), type(a)) == (int, int)
        return (x + a) % 3, 3.0 * (x + a == 3)


@kernel
def ring_step(params, h, x, a, x_next, rng):
    x_next[0], reward = (x[0] + a[0]) % 3, params[x[0], a[0]]
    return reward, reward, False, False


@kernel
def ring_gap(params, h, x, a):
    return 1 - a[0]


def kernel_ring(**facts):
    rewards = np.array([[0.0, 0], [0, 0], [0, 3]])
    return KernelEnvironment(reset=first_state, step=ring_step, params=rewards, states=3, actions=2, **facts)


class Dawdler:
    """It stays put on every fourth step."""

    def __init__(self, task, rng):
        self.steps, self.ends = [], []

    def act(self, h, x):
        return int(h % 4 > 0)

    def learn(self, *step):
        self.steps.append(step)

    def on_episode_end(self):
        self.ends.append(len(self.steps))


@kernel
def dawdle(memory, h, x, a, rng):
    a[0] = h % 4 > 0


@pytest.mark.parametrize("algo", [Dawdler, lambda task, rng: KernelAgent(dawdle, count_steps, (np.zeros(1),))])
@pytest.mark.parametrize("env", [Ring, lambda: kernel_ring(optimal_gain=1)])
def test_an_unending_run_on_a_finite_set_is_scored_against_the_gain(env, algo):
    result, table = trained(algo, env(), 1001, episodic=False)
    assert (result.task.states, result.task.actions, result.task.reward_range) == (3, 2, (0, 3))
    assert (result.task.steps_alike, result.task.episodic) == (True, False)
    assert table.step.iloc[-1] == 1001
    assert table.regret.tolist() == (table.step - 3 * (table.step // 4)).tolist()
    assert [result.act(h, 2) for h in (5000, 5001)] == [0, 1]


def test_a_plain_agent_sees_whole_numbers_and_no_end_of_an_unending_run():
    agent = trained(Dawdler, kernel_ring(), 5, episodic=False)[0].agent
    assert [step[:5] for step in agent.steps[2:]] == [(2, 1, 1, 0, 2), (3, 2, 1, 3, 0), (4, 0, 0, 0, 0)]
    assert {type(step[place]) for step in agent.steps for place in (1, 2, 4)} == {int}
    assert not any(step[5] or step[6] for step in agent.steps)
    assert agent.ends == []


@pytest.mark.parametrize("compiled", [False, True])
def test_regret_is_the_sum_of_the_gaps_where_the_environment_has_them(compiled):
    env = kernel_ring(action_gap=ring_gap) if compiled else Ring()
    if not compiled:
        env.action_gap = lambda h, x, a: 1 - a
    table = trained(Dawdler, env, 1001, episodic=False)[1]
    assert table.regret.tolist() == np.ceil(table.step / 4).tolist()
    assert set(table.regret_kind) == {"expected"}
    assert not trained(always_last, env, 1001, episodic=False)[1].regret.any()


def test_random_play_on_a_finite_set_is_uniform():
    table = trained("random", kernel_ring(action_gap=ring_gap), 10_000, episodic=False)[1]
    assert table.regret.iloc[-1] == pytest.approx(5000, abs=200)


@pytest.mark.parametrize(("action", "cause"), [(2, "is 2, and must be a whole number from 0 to 1"), (0.5, "not 0.5")])
def test_an_action_outside_a_finite_set_is_named(action, cause):
    with pytest.raises(ValueError, match=cause):
        trained(Fixed, Ring(), 5, episodic=False, action=action)


@pytest.mark.parametrize("algo", [*LEARNERS, "stable", "median"])
def test_an_agent_for_cubes_refuses_a_finite_set(algo):
    with pytest.raises(InputError, match="needs continuous states and actions"):
        trained(algo, kernel_ring(horizon=3), 5)


def test_the_agent_is_told_of_each_episodes_end_and_whether_the_steps_are_alike():
    env = Game(lambda x, a, rng: (x, x < 0.2, x > 0.8), horizon=3, steps_alike=True)
    result = trained(Dawdler, env, 50)[0]
    assert result.agent.ends == [number for number, step in enumerate(result.agent.steps, 1) if any(step[5:])]
    assert (len(result.agent.ends), result.task.steps_alike) == (50, True)
    assert [trained("random", oil(drift=drift), 1)[0].task.steps_alike for drift in (0, 0.1)] == [True, False]


@kernel
def every_third(memory):
    return memory[0][0] % 6 == 0


def test_a_kernel_agent_plans_when_its_hook_asks_and_its_numbers_become_columns():
    def planner(task, rng):
        hooks = {"on_episode_end": every_third, "plan": lambda memory: (memory[0], memory[1] + 1)}
        return KernelAgent(play_last, count_steps, (np.zeros(1), 0), extras=lambda m: {"plans": m[1]}, **hooks)

    table = trained(planner, coins((0.0, 0.5), 2), 100)[1]
    assert table.plans.tolist() == (table.episode // 3).tolist()


@pytest.mark.parametrize("episodes", [1, 100])
def test_a_plain_agents_numbers_are_read_at_each_checkpoint(episodes):
    class Counter(Dawdler):
        def on_episode_end(self):
            self.extras = {"steps": len(self.steps), "mood": "fine"} | ({"late": 0.5} if len(self.steps) > 20 else {})

    result, table = trained(Counter, Game(lambda x, a, rng: x), episodes)
    assert table.steps.tolist() == result.curve.steps.tolist() == (2 * table.episode).tolist()
    assert set(table.mood) == {"fine"}
    assert episodes == 1 or table.late.notna().tolist() == (table.episode > 10).tolist()


@pytest.mark.parametrize("algo", LEARNERS)
def test_a_trained_agent_acts_well_at_any_step_and_state_in_any_order(algo):
    env = Game(lambda x, a, rng: 1 - abs(x - a), reward_range=(0, 1), optimal_value=lambda: 1 / 0)
    result = trained(algo, env, 3000, scored=False)[0]
    assert result.curve.episode.iloc[-1] == 3000
    before, asked = result.partition(), [(h, [x]) for h in (0, 1) for x in np.linspace(0, 1, 21)]
    actions = [result.act(h, x).item() for h, x in asked]
    assert np.abs(np.subtract(actions, [x for _, (x,) in asked])).mean() < 0.13  # the best fixed action: 0.26
    copy = pickle.loads(pickle.dumps(result))
    assert [copy.act(h, x).item() for h, x in asked[::-1]] == actions[::-1]
    np.testing.assert_array_equal(result.partition().q, before.q)


def test_adaql_acts_at_the_centre_of_its_best_box():
    result = trained("adaql", oil(dim=1, noise=0.5), 500)[0]
    boxes = result.partition()
    for h, x in zip(np.arange(50) % 5, np.random.default_rng(0).random(50), strict=True):
        relevant = (boxes.step == h) & (boxes.low[:, 0] <= x) & (x < boxes.high[:, 0])
        best = relevant & (boxes.q == boxes.q[relevant].max())
        assert result.act(h, x).item() in (boxes.low + boxes.high)[best, 1] / 2


@pytest.mark.parametrize(
    ("h", "x", "cause"),
    [
        (5, [0.5], "from 0 to 4"),
        (-1, [0.5], "from 0 to 4"),
        (0.5, [0.5], "whole number"),
        (0, [0.5, 0.5], "length 1"),
        (0, "left", "length 1"),
        (0, [1.5], r"in \[0, 1\]"),
        (0, [math.nan], r"in \[0, 1\]"),
    ],
)
def test_a_trained_agent_refuses_what_is_no_step_or_state(h, x, cause):
    with pytest.raises(InputError, match=cause):
        trained("adaql", oil(), 1)[0].act(h, x)


@pytest.mark.parametrize(("dim", "horizon"), [(1, 5), (2, 5), (40, 1000)])
def test_a_policy_that_is_kept_is_small_and_in_the_last_row(dim, horizon):
    table = trained("stable", oil(dim=dim, horizon=horizon), 3, keeps_policy=True, scored=False)[1]
    assert table.policy.notna().tolist() == [False, False, True]
    policy = json.loads(text := table.policy.iloc[-1])
    assert len(text) < 100_000
    assert horizon > 5 or (policy["steps"], len(policy["states"])) == ([0, 1, 2, 3, 4], 16**dim)
    np.testing.assert_allclose(policy["actions"], [policy["states"]] * len(policy["steps"]), atol=1e-6)


PAY = 1


@pytest.mark.parametrize("algo", [Fixed, always_last])
def test_a_kernel_that_is_recompiled_in_place_is_played_as_it_now_is(algo, monkeypatch):
    @numba.njit
    def step(params, h, x, a, x_next, rng):
        return PAY, PAY, False, False

    env = replace(coins((0.0, 1.0), 1), step=step, reward_range=(0, 9))
    for pay in (1, 1, 7):
        monkeypatch.setitem(globals(), "PAY", pay)
        step.recompile()
        assert trained(algo, env, 10)[1].total_reward.iloc[-1] == 10 * pay


def test_seconds_leave_out_compiling():
    def plan(memory):
        return (numba.njit(lambda counts: np.sort(counts) + 1)(memory[0]),)

    def cold(task, rng):
        act = numba.njit(play_last.py_func)
        return KernelAgent(act, count_steps, (np.zeros(1),), on_episode_end=every_third, plan=plan)

    with clock.paused_for_loading():
        start = clock.paused.total
        seconds = trained(cold, coins((0.0, 0.5), 2), 3)[1].seconds.iloc[-1]
    assert seconds < (clock.paused.total - start) / 10
