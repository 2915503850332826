"""Every learner on any finite MDP: periodic, multichain, with missing actions, and rewards of any sign or scale."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from rlstruct import FiniteMDP, evaluate_average, learn, solve_average
from rlstruct.envs.finite.jin_sidford_hard import jin_sidford_hard
from rlstruct.envs.finite.riverswim import riverswim

AVERAGE = ["wbg", "wang_wang_yang", "plug_in", "halpern", "vr_q_learning", "pi_learning", "mirror_descent"]
LEARNERS = [(algo, None) for algo in AVERAGE] + [(algo, 0.9) for algo in ("pmbp", "plug_in", "vr_q_learning")]


@st.composite
def models(draw):
    states, actions = draw(st.integers(1, 5)), draw(st.integers(1, 3))
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    rows = rng.multinomial(draw(st.sampled_from([1, 2, 8])), np.full(states, 1 / states), states * actions)
    rewards = rng.integers(-2, 3, (states, actions)) * draw(st.sampled_from([0, 1e-12, 1, 1e12]))
    missing = rng.random((states, actions)) < 0.4
    missing[np.arange(states), rng.integers(actions, size=states)] = False
    form = draw(st.sampled_from([np.asarray, csr_array]))
    return FiniteMDP(form(rows / rows.sum(axis=1, keepdims=True)), np.where(missing, -np.inf, rewards))


@pytest.mark.parametrize(("algo", "gamma"), LEARNERS)
@settings(max_examples=25)
@given(models(), st.sampled_from([1, 2, 3, 17, 400]), st.integers(0, 2))
def test_a_valid_answer_within_the_budget(algo, gamma, mdp, per_pair, spare):
    budget = per_pair * int(mdp.allowed.sum()) + spare
    result = learn(algo, mdp, budget=budget, gamma=gamma)
    assert result.samples <= budget
    assert np.isfinite(evaluate_average(mdp, result.policy)).all()
    assert all(np.isfinite(estimate).all() for estimate in (result.gain, result.values) if estimate is not None)


@pytest.mark.parametrize(("algo", "gamma"), LEARNERS)
@pytest.mark.parametrize(("scale", "shift"), [(2.0**40, -(2.0**42)), (2.0**-40, 0)])
def test_the_scale_and_sign_of_rewards_change_nothing(algo, gamma, scale, shift):
    mdp = jin_sidford_hard(np.random.default_rng(0), t_minorize=3, gap=0.5)
    usual, moved = (learn(algo, m, budget=2e4, gamma=gamma) for m in (mdp, FiniteMDP(mdp.P, mdp.r * scale + shift)))
    assert moved.policy == pytest.approx(usual.policy)
    if usual.gain is not None:
        assert (moved.gain - shift) / scale == pytest.approx(usual.gain)


@pytest.mark.parametrize("algo", ["wbg", "jin_sidford", "zurek_chen", "plug_in", "halpern", "vr_q_learning"])
def test_a_large_budget_finds_the_best_policy(algo):
    for mdp in (riverswim(), jin_sidford_hard(np.random.default_rng(1))):
        result, best = learn(algo, mdp, budget=3e7), solve_average(mdp)
        assert result.policy.tolist() == best.policy.tolist()
        assert result.gain == pytest.approx(best.gain, abs=0.15)
