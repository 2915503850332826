"""The finite instances, against their closed forms."""

import numpy as np
import pytest

from rlstruct import FiniteMDP, InputError, evaluate_average, solve_average
from rlstruct.envs.finite.gap_copies import gap_copies
from rlstruct.envs.finite.garnet import garnet
from rlstruct.envs.finite.jin_sidford_hard import jin_sidford_hard
from rlstruct.envs.finite.queue import queue
from rlstruct.envs.finite.riverswim import riverswim
from rlstruct.envs.finite.wang_gap import wang_gap
from rlstruct.envs.finite.wang_hard import wang_hard
from rlstruct.mdp import minorization_time, mixing_time


def geometric(ratio, states):
    weights = ratio ** np.arange(states)
    return weights / weights.sum()


@pytest.mark.parametrize(("t", "t_mix"), [(10, 7), (100, 69), (1000, 693)])
def test_wang_hard(t, t_mix):
    mdp = wang_hard(t_minorize=t)
    solution = solve_average(mdp)
    assert solution.gain == pytest.approx([0.5, 0.5])
    assert np.ptp(solution.bias) == pytest.approx(t)
    assert (minorization_time(mdp).value, mixing_time(mdp).value) == pytest.approx((t, t_mix))


@pytest.mark.parametrize("gap", [-0.5, -1e-6, 0.01, 0.5])
@pytest.mark.parametrize("t", [2, 16, 128])
def test_the_wrong_action_on_wang_gap_costs_the_gap(t, gap):
    mdp = wang_gap(t_minorize=t, gap=gap)
    gains = [evaluate_average(mdp, np.array([action, 0]))[0] for action in (0, 1)]
    assert gains == pytest.approx([0.5, 0.5 + gap], abs=1e-12)
    assert minorization_time(mdp).value == pytest.approx(t)
    assert mixing_time(mdp).value == np.ceil(np.log(3 / 8) / np.log(1 - 1 / t))


@pytest.mark.parametrize(("decisions", "actions"), [(1, 2), (2, 3), (7, 4)])
def test_jin_sidford_hard(decisions, actions):
    t, gap = 5, 0.3
    mdp = jin_sidford_hard(np.random.default_rng(0), decisions=decisions, actions=actions, t_minorize=t, gap=gap)
    solution, go_on = solve_average(mdp), 1 - 1 / t

    def gain(hold):  # one step in t is a decision, and the paying state then lasts a geometric time
        return go_on / t / (1 - go_on * hold)

    assert mdp.allowed.sum(axis=1).tolist() == [actions] * decisions + [1] * (2 * decisions * actions)
    assert solution.gain == pytest.approx(gain(go_on + gap / t))
    wrong = solution.policy.copy()
    wrong[:decisions] = (wrong[:decisions] + 1) % actions
    assert evaluate_average(mdp, wrong) == pytest.approx(gain(go_on))


def test_jin_sidford_hard_has_the_minorization_time_that_it_is_given():
    assert minorization_time(jin_sidford_hard(np.random.default_rng(0), t_minorize=7)).value == pytest.approx(7)


@pytest.mark.parametrize("states", [2, 20, 100])
@pytest.mark.parametrize(("action", "rate", "cost"), [(0, 0.3, 0), (2, 0.425, 0.075), (4, 0.55, 0.3)])
def test_a_queue_at_a_fixed_rate_has_a_geometric_length(states, action, rate, cost):
    length = geometric(0.4 / rate, states) @ np.arange(states)
    gain = evaluate_average(queue(states=states), np.full(states, action))
    assert gain == pytest.approx(1 - 0.7 * length / states - cost)


@pytest.mark.parametrize("states", [2, 6, 40])
def test_riverswim_is_best_swum(states):
    mdp = riverswim(states=states)
    solution = solve_average(mdp)
    assert solution.policy.all()
    assert solution.gain == pytest.approx(geometric(3.0, states)[-1])
    assert evaluate_average(mdp, np.zeros(states, int)) == pytest.approx(0.005)


@pytest.mark.parametrize(("states", "branching"), [(1, 1), (5, 5), (60, 3)])
def test_garnet_has_its_branching_and_favours_no_successor(states, branching):
    support = garnet(np.random.default_rng(0), states=states, actions=200, branching=branching).P > 0
    assert (support.sum(axis=2) == branching).all()
    assert support.mean(axis=(0, 1)) == pytest.approx(branching / states, rel=0.2)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["env=garnet", "env.branching=21"], "cannot exceed"),
        (["env=garnet", "env.states=1e9"], "the limit is"),
        (["env=queue", "env.states=1e9"], "the limit is"),
        (["env=gap_copies", "env.copies=1e5"], "the limit is"),
        (["env=queue", "env.arrival=0.6"], "env.arrival"),
        (["env=jin_sidford_hard", "env.decisions=1e5"], "the limit is"),
    ],
)
def test_misfits_are_refused(run, overrides, message):
    with pytest.raises(InputError, match=message):
        run("average_reward", *overrides)


@pytest.mark.parametrize("stay", [1, 3, 63])
def test_stay_moves_only_the_stationary_distribution_of_wang_gap(stay):
    mdp = wang_gap(t_minorize=2, gap=0.1, stay=stay)
    assert [evaluate_average(mdp, np.array([action, 0]))[0] for action in (0, 1)] == pytest.approx([0.5, 0.6])
    assert minorization_time(mdp).value == pytest.approx(2)
    idle = FiniteMDP(mdp.P, [[0, 0], [1, 1]])
    assert evaluate_average(idle, np.array([1, 0]))[0] == pytest.approx(1 / (1 + stay))


@pytest.mark.parametrize(("copies", "actions"), [(1, 2), (3, 5), (40, 2)])
def test_the_wrong_actions_of_gap_copies_cost_the_gap(copies, actions):
    mdp = gap_copies(copies=copies, actions=actions, t_switch=7, gap=0.1)
    assert mdp.r.shape == (2 * copies, actions)
    gains = [evaluate_average(mdp, np.full(2 * copies, action))[0] for action in range(actions)]
    assert gains == pytest.approx([0.5] * (actions - 1) + [0.6])


@pytest.mark.parametrize("t_copy", [4, 64])
@pytest.mark.parametrize("t_switch", [1e3, 1e5])
def test_gap_copies_has_its_span_apart_from_its_mixing_time(t_copy, t_switch):
    mdp = gap_copies(t_copy=t_copy, t_switch=t_switch, gap=0.01)
    assert np.ptp(solve_average(mdp).bias) == pytest.approx(0.765 * t_copy)
    assert mixing_time(mdp).value == pytest.approx(np.log(2) * t_switch, rel=0.01)
