"""The slope regression, and negative controls which show that it can fail."""

import pytest


def statuses(table):
    return {claim.name: claim.status for claim in table.attrs["claims"]}


@pytest.mark.parametrize("experiment", ["wang_fig1a", "wang_fig1b"])
def test_figure_1_reproduces(run, experiment):
    claims = run(experiment).attrs["claims"]
    words = ["reproduced", "reproduced", "as expected", "as expected"]
    assert [(claim.status, claim.verdict) for claim in claims] == [("in band", word) for word in words]


def test_a_wrong_schedule_leaves_the_slope_band(run):
    assert statuses(run("wang_fig1a", "algo=wbg", "algo.power=3"))["wbg_slope"] == "left its band"


def test_a_wrong_constant_keeps_the_slope_but_not_the_level(run):
    found = statuses(run("wang_fig1a", "algo=wbg", "algo.budget_constant=4"))
    assert (found["wbg_slope"], found["wbg_level"]) == ("in band", "left its band")


@pytest.mark.parametrize(("budget", "slope"), [("180000", 0.48), ("=1800*env.t_minorize**2", -0.495)])
def test_figure_1b_is_flat_only_if_samples_grow_linearly(run, budget, slope):
    claim = run("wang_fig1b", "C=4500", f"budget={budget}").attrs["claims"][0]
    assert claim.status == "left its band"
    assert claim.value == pytest.approx(slope, abs=0.03)


@pytest.mark.parametrize("power", [3, 4])
def test_figure_1b_is_flat_under_a_slower_schedule_too(run, power):
    table = run("wang_fig1b", "C=4500", f"algo.power={power}", "seeds=30", "figures={}")
    assert table.attrs["claims"][0].verdict == "reproduced"


def test_the_noise_free_error_is_the_bias_of_the_schedule(run):
    """Discounting adds (1 - gamma) t / 2, and the better of two perturbations (1 - gamma) t / 6."""
    table = run("wang_schedules", "case=noise_free", "total=4e10", "figures={}", "claims={}")
    errors = table.groupby("algo").gain_error.mean()
    assert [errors.wbg, errors.jin_sidford] == pytest.approx([2 / 3 * 1e-9 ** (1 / 2), 2 / 3 * 1e-3], rel=0.03)
