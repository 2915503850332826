"""What a learner is told is in the table, and is marked."""

from typing import Literal

import numpy as np
import pytest

import rlstruct
from rlstruct import FiniteMDP
from rlstruct.envs.finite.garnet import garnet
from rlstruct.settings.shared.prior_knowledge import MixingTime

QUIET = ("seeds=1", "budget=1e4", "figures={}")


def told(table):
    return table[["told", "told_exact", "told_as"]].to_numpy(dtype=object, na_value=-1).tolist()


def test_each_quantity_is_named_and_a_given_number_is_neither_exact_nor_estimated(run):
    table = run("average_reward", "env=wang_hard", "algo=wbg", "algo.mixing=t_minorize,t_mix,bias_span,3", *QUIET)
    ten = pytest.approx(10)
    assert told(table) == [[ten, 1, "t_minorize"], [7, 1, "t_mix"], [ten, 1, "bias_span"], [3, -1, "algo.mixing"]]


def test_a_learner_that_is_told_nothing_has_empty_cells(run):
    assert told(run("average_reward", "env=wang_hard", "algo=plug_in,pi_learning_theory", *QUIET)) == [
        [-1, -1, -1],
        [7, 1, "t_mix"],
    ]
    assert run("discounted", "env=wang_hard", "algo=plug_in", *QUIET).told.isna().all()


def test_a_time_from_a_search_among_the_policies_is_an_estimate(run):
    @rlstruct.environment("finite")
    def many_policies():
        return garnet(np.random.default_rng(0), states=12, branching=12)

    row = run("average_reward", "env=many_policies", "algo=wbg", *QUIET).iloc[0]
    assert (row.told, row.told_exact) == pytest.approx((rlstruct.minorization_time(many_policies()).value, 0))


def test_a_sweep_over_sizes_is_told_one_growing_quantity(run):
    table = run("average_reward", "env=riverswim", "env.states=7,8,9", "algo=wbg", *QUIET)
    assert table.told_as.tolist() == ["t_minorize"] * 3
    assert (table.told.to_numpy()[1:] / table.told.to_numpy()[:-1]).tolist() == pytest.approx([3, 3], rel=0.1)


def test_the_bias_span_is_seen_to_stand_in_where_a_policy_never_mixes(run):
    @rlstruct.environment("finite")
    def corridor():  # stay, or step right; only the last state pays
        return FiniteMDP([np.eye(4)[[s, min(s + 1, 3)]] for s in range(4)], [[0, 0]] * 3 + [[50, 50]])

    table = run("average_reward", "env=corridor", "algo=wbg,pi_learning_theory,zurek_chen", *QUIET)
    assert told(table) == [[pytest.approx(3), exact, "bias_span"] for exact in (0, 0, 1)]


@pytest.mark.parametrize("setting", ["finite_horizon", "step_errors"])
def test_the_rank_is_recorded_too(run, write, setting):
    path = write("ranks.yaml", f"sweep: {{setting: {setting}, env: garnet, horizon: 1, algo: [evi, lr_evi]}}")
    assert told(run(path, *QUIET)) == [[-1, -1, -1], [3, -1, "algo.rank"]]


def test_only_a_parameter_that_asks_for_a_time_is_given_one(run):
    @rlstruct.algorithm("average_reward")
    def curious(
        sim,
        rng,
        *,
        label="t_mix",
        rule: Literal["t_mix", "bias_span"] = "bias_span",
        mixing: float | str = "t_mix",
        span: MixingTime = "bias_span",
    ):
        return rlstruct.Answer([0, 0], extras={"got": f"{label} {rule} {mixing:.0f} {span:.0f}"})

    @rlstruct.algorithm("average_reward")
    def blender(sim, rng, *, mixing: float = 0.5):
        return [0, 0]

    table = run("average_reward", "env=wang_hard", "algo=curious,blender", *QUIET)
    assert told(table) == [[7, 1, "t_mix"], [-1, -1, -1]]
    assert (table.got[0], table.told_span[0]) == ("t_mix bias_span 7 10", pytest.approx(10))
