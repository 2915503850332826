"""PMBP, the schedules of the reductions, and the plug-in method."""

import math

import numpy as np
import pytest
from scipy.stats import kstest

from rlstruct import FiniteMDP, Infeasible, InputError, learn
from rlstruct.algos.average_reward import reduction
from rlstruct.algos.average_reward.pmbp import pmbp
from rlstruct.envs.finite.wang_gap import wang_gap
from rlstruct.envs.finite.wang_hard import wang_hard
from rlstruct.settings.shared.answer import Answer
from rlstruct.settings.shared.simulator import Simulator


@pytest.fixture
def schedule(monkeypatch):
    """The (1 - gamma, zeta, n) with which a reduction calls PMBP, on wang_hard with t = 10."""

    def schedule(algo, **options):
        calls = []
        monkeypatch.setattr(reduction, "perturbed_planning", lambda *call: calls.append(call[2:]) or Answer([0, 0]))
        learn(algo, wang_hard(t_minorize=10), **options)
        ((gamma, zeta, n),) = calls
        return 1 - gamma, zeta, n

    return schedule


@pytest.mark.parametrize(("given", "zeta"), [({"zeta": 0.3}, 0.3), ({"mixing": 16}, 0.1)])
def test_pmbp_adds_an_independent_uniform_share_of_zeta_to_each_reward(given, zeta):
    rewards = np.linspace(-2, 3, 500)[:, None]  # each state leads to itself, so its value shows its reward
    values = learn(
        "pmbp", FiniteMDP(np.eye(500), rewards), budget=500 * 100, gamma=0.5, **given | {"mixing": 16}
    ).values
    added = (values / 2 - rewards[:, 0]) / 5
    assert 0 < added.min() < added.max() < zeta
    assert kstest(added / zeta, "uniform").pvalue > 1e-3


def test_the_perturbation_breaks_ties_evenly():
    tied, rng = FiniteMDP(np.ones((1, 2, 1)), [[1, 1]]), np.random.default_rng(0)
    chosen = [pmbp(Simulator.of(tied, rng, 2, 0.9), rng, mixing=1, zeta=1e-3).policy[0] for _ in range(400)]
    assert np.mean(chosen) == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize(("algo", "params"), [("pmbp", {"zeta": 0}), ("plug_in", {})])
def test_with_many_samples_the_values_are_the_closed_form(algo, params):
    lead = 0.5 / (1 - 0.9 * 0.9)
    assert learn(algo, wang_hard(), budget=1e16, gamma=0.9, **params).values == pytest.approx([5 + lead, 5 - lead])


@pytest.mark.parametrize(
    ("algo", "d"), [("wbg", 1e-4), ("zurek_chen", 1e-4), ("jin_sidford", 1e-3), ("wang_wang_yang", 1e-3)]
)
def test_the_schedule_for_a_budget(schedule, algo, d):
    assert schedule(algo, budget=4 * 10**7 + 3) == pytest.approx((d, d * 10 / 4, 10**7), rel=1e-9)


@pytest.mark.parametrize(
    ("algo", "constant", "power"),
    [("wbg", 19, 2), ("zurek_chen", 12, 2), ("jin_sidford", 9, 3), ("wang_wang_yang", 12, 3)],
)
def test_the_schedule_for_an_accuracy(schedule, algo, constant, power):
    epsilon, delta = 0.5, 0.1
    d = epsilon / (constant * 10)
    eta = d * 10 / 4 * delta * d / 72
    beta = 2 * math.log(96 * math.log2(1 / d) / (d**2 * eta * delta))
    n = 4 * 486**2 * beta * 10 * (constant / epsilon) ** power
    assert schedule(algo, epsilon=epsilon, delta=delta) == pytest.approx((d, epsilon / (4 * constant), n), rel=1e-9)


@pytest.mark.parametrize("perturbation", [1e-200, 1e-6, 2])
def test_the_log_term_has_the_perturbation_in_use(schedule, perturbation):
    (d, zeta, n), usual = schedule("wbg", epsilon=0.5, perturbation=perturbation), schedule("wbg", epsilon=0.5)
    assert zeta == pytest.approx(perturbation * 0.5 / 19, rel=1e-9, abs=0)
    assert n - usual[2] == pytest.approx(4 * 486**2 * 2 * math.log(usual[1] / zeta) / (d**2 * 10))


def test_no_number_of_samples_buys_an_accuracy_without_a_perturbation():
    with pytest.raises(InputError, match=r"algo\.perturbation must be above 0"):
        learn("wbg", wang_hard(), epsilon=0.5, perturbation=0)


def test_an_accuracy_is_met_and_is_in_the_units_of_the_rewards():
    mdp = wang_gap(gap=0.06)
    small, large = (learn("wbg", FiniteMDP(mdp.P, mdp.r * scale), epsilon=0.05 * scale) for scale in (1, 1024))
    assert small.policy[0] == large.policy[0] == 1
    assert small.samples == large.samples
    assert small.gain == pytest.approx(0.56, abs=0.05)


@pytest.mark.parametrize("epsilon", [0.1, 1e-300])
def test_an_accuracy_beyond_the_budget_is_infeasible(epsilon):
    with pytest.raises(Infeasible, match="left in the budget"):
        learn("wbg", wang_hard(), epsilon=epsilon, budget=1e6)


def test_a_short_horizon_prefers_the_wrong_action():
    # Discounting errs for gaps below d t / 8: here 1.25e-5 for Jin and Sidford, and 1.25e-7 for the optimal method.
    mdp = wang_gap(gap=5e-6)
    assert [learn(algo, mdp, budget=4e13, perturbation=0).policy[0] for algo in ("jin_sidford", "wbg")] == [0, 1]


def test_the_plug_in_gain_has_its_asymptotic_variance(run):
    errors = run("average_reward", "env=wang_hard", "algo=plug_in", "budget=4e8", "seeds=1000", "figures={}").gain_error
    # The gain is q / (p + q), where p is the lower and q the higher of two estimates of 1/20.
    variance, lift = 0.05 * 0.95 / 1e8 / 0.2**2, 1 / math.sqrt(math.pi)
    assert (errors**2).mean() == pytest.approx(variance * (2 * (1 - lift**2) + 4 * lift**2), rel=0.15)
