import numpy as np
import pytest

import rlstruct
from rlstruct.core.errors import InputError
from rlstruct.envs.finite.garnet import garnet
from rlstruct.mdp.horizon_model import FiniteHorizonMDP
from rlstruct.settings.finite_horizon import with_horizon


def two_payments():
    return FiniteHorizonMDP(np.ones((3, 1, 2, 1)), np.tile([1.0, 3.0], (3, 1, 1)))


def scripted_answer(sim, rng, *, form="both"):
    """Its Q is off by 1000 / sqrt(budget), and its own policy is the worst."""
    Q = np.array([[[7.0, 9.0]], [[4.0, 6.0]], [[1.0, 3.0]]]) + 1000 / sim.budget**0.5
    policy = np.zeros((3, 1), dtype=int)
    return {"both": (policy, Q), "policy": policy, "Q": Q}[form]


@pytest.fixture(autouse=True)
def _register():
    rlstruct.environment("finite_horizon")(two_payments)
    rlstruct.algorithm("finite_horizon")(scripted_answer)


SCRIPTED = ("finite_horizon", "env=two_payments", "algo=scripted_answer", "seeds=1")


def test_each_form_of_answer_is_scored(run):
    table = run(*SCRIPTED, "budget=1e6", "algo.form=both,policy,Q")
    assert table.policy_loss.tolist() == [6, 6, 0]
    np.testing.assert_array_equal(table.q_error, [1, np.nan, 1])


def test_a_finite_mdp_has_the_values_that_the_planner_gives():
    mdp = garnet(np.random.default_rng(0), states=40)
    np.testing.assert_allclose(
        with_horizon(mdp, 7).optimal_values()[:7], rlstruct.solve_finite_horizon(mdp, 7).values[:7]
    )


def test_a_horizon_cannot_contradict_the_instance():
    with pytest.raises(InputError, match=r"env\.horizon"):
        with_horizon(two_payments(), 4)


def test_a_small_budget_is_infeasible_and_never_rounded_up(run):
    table = run("finite_horizon", "env=garnet", "horizon=3", "algo=evi", "budget=239,240,479", "seeds=1")
    assert table.infeasible.tolist() == [True, False, False]
    assert table.samples.tolist()[1:] == [240, 240]


@pytest.fixture
def search(run, write):
    path = write("search.yaml", "sweep: {setting: samples_needed, seeds: 1}")
    return lambda *overrides: run(path, *SCRIPTED[1:], *overrides).needed


def test_the_search_finds_the_crossing_from_any_start(search):
    np.testing.assert_allclose(search("target=0.1", "start=1,9e7,1e15"), 1e8)


def test_a_target_out_of_reach_needs_an_infinite_budget(search):
    assert search("target=1", "score=policy_loss").tolist() == [np.inf]
