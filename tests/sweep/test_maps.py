"""An override changes only what it names."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from omegaconf import OmegaConf

from rlstruct import InputError
from rlstruct.api.session import Session
from rlstruct.output.restyle import changes_of, restyle
from rlstruct.sweep.maps import merged

PLUGIN = """
import rlstruct

@rlstruct.algorithm("average_reward")
def mine(sim, rng, *, options: dict | None = None, weights={"a": 1, "b": 2}, mode: str = "", fast: bool = False): ...
"""
SWEEP = "sweep:\n  setting: average_reward\n  env: wang_gap\n  algo: mine\n  budget: 100\n"
MAP = SWEEP + "  algo.options: {a: 1, deep: {b: 2}}\n"
TUNED = MAP + "select: [{over: {algo.options: [{c: 1}, {c: 2}]}, pick: lowest, by: policy_loss, seeds: 2}]\n"
FIGURE = SWEEP + "figures:\n  f.1: {y: policy_loss, labels: &same {mine: M, 1: One}}\n  g: {y: seed, labels: *same}\n"


@pytest.fixture
def plan(write, tmp_path):
    def plan(text, *overrides):
        session = Session(config_dirs=[tmp_path], plugins=[write("mine.py", PLUGIN)])
        return session.prepare(str(write("exp.yaml", text)), overrides).plan

    return plan


def played(plan, name="options"):
    return [option.cell.algo.params[name] for point in plan.points for option in point.options]


def maps(depth):
    values = st.integers(0, 3) if depth == 0 else maps(depth - 1)
    return st.dictionaries(st.sampled_from("abc"), values | st.none())


@given(maps(2), maps(2))
def test_maps_merge_as_in_hydra(old, new):
    assert merged(old, new) == OmegaConf.to_container(OmegaConf.merge(old, new))


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        (["algo.options={c:3}"], [{"a": 1, "deep": {"b": 2}, "c": 3}]),
        (["algo.options={deep:{c:3}}"], [{"a": 1, "deep": {"b": 2, "c": 3}}]),
        (["algo.options={a:5}", "algo.options={deep:0}"], [{"a": 5, "deep": 0}]),
        (["algo.options={a:5},{deep:0}"], [{"a": 5, "deep": {"b": 2}}, {"a": 1, "deep": 0}]),
        (["algo.options.deep.b=7,8"], [{"a": 1, "deep": {"b": 7}}, {"a": 1, "deep": {"b": 8}}]),
        (["algo.options.a=7,8", "algo.options={a:9}"], [{"a": 9, "deep": {"b": 2}}]),
        (["algo.options={a:9}", "algo.options.a=7"], [{"a": 7, "deep": {"b": 2}}]),
        (["algo.options.a==budget/4"], [{"a": 25, "deep": {"b": 2}}]),
        (["algo.options=null"], [None]),
    ],
)
def test_a_map_keeps_the_entries_that_are_not_named(plan, overrides, expected):
    assert repr(played(plan(MAP, *overrides))) == repr(expected)


def test_a_swept_entry_has_its_own_column(run, write):
    text = "sweep: {setting: online, env: gym, env.id: FrozenLake-v1, env.options: {desc: [SG]}, algo: random}"
    keys = "env.options.is_slippery=false,true env.horizon=1 env.reward_range=[0,1] episodes=20 seeds=1"
    table = run(write("lake.yaml", text), *keys.split())
    assert list(table["env.options.is_slippery"].unique()) == [False, True]
    assert set(table["env.options"]) == {"{'desc': ['SG']}"}


def test_only_a_map_has_entries(plan):
    with pytest.raises(InputError, match=r"unknown key 'algo\.mode\.a'"):
        plan(SWEEP, "algo.mode.a=1")


def test_the_maps_of_a_preset_and_of_the_code_are_kept(plan, write):
    write("algo/hers.yaml", "use: mine\noptions: {a: {0: 1}}\n")
    assert played(plan(SWEEP, "algo=hers", "algo.options={b:2}", "algo.options.a.0=5")) == [{"a": {0: 5}, "b": 2}]
    assert played(plan(SWEEP, "algo.weights.a=5"), "weights") == [{"a": 5, "b": 2}]


def test_an_override_is_merged_into_each_case(plan):
    text = MAP + "cases: {same: {}, other: {algo.options: {z: 0}}, entry: {algo.options.a: 4}}\n"
    expected = [{"a": 1, "deep": 0}, {"z": 0, "deep": 0}, {"a": 4, "deep": 0}]
    assert played(plan(text, "algo.options={deep:0}")) == expected
    assert played(plan(text, "cases.same.algo.options={deep:0}"))[:2] == [{"a": 1, "deep": 0}, {"z": 0}]
    assert played(plan(text, "cases.other.algo.options.y=[1,2]"))[1] == {"z": 0, "y": [1, 2]}


@pytest.mark.parametrize(
    ("override", "expected"),
    [
        ("algo.options={a:5}", [(5, 1), (5, 2)]),
        ("algo.options.a=5,6", [(5, 1), (5, 2), (6, 1), (6, 2)]),
        ("algo.options={c:9}", [(1, 9)]),
        ("algo.options.c=9", [(1, 9)]),
    ],
)
def test_an_override_fixes_only_the_tuned_entries_that_it_names(plan, override, expected):
    assert [(options["a"], options["c"]) for options in played(plan(TUNED, override))] == expected


def test_the_maps_of_a_figure_are_merged(plan):
    figures = plan(FIGURE, "figures.f.1.labels={x:X}", "figures.f.1.labels.1=Uno, 1").request.experiment.figures
    assert figures["f.1"].labels == {"mine": "M", "1": "Uno, 1", "x": "X"}
    assert figures["g"].labels == {"mine": "M", "1": "One"}
    assert restyle(figures, changes_of(["labels={y:Y}"]), {})["g"].labels == {"mine": "M", "1": "One", "y": "Y"}


def test_yes_and_off_are_what_the_parameter_takes(plan):
    found = plan(SWEEP + "  algo.mode: [on, NO]\n  algo.fast: yes\n  algo.options: {slippery: no, word: 'no'}\n")
    assert played(found, "mode") == ["on", "NO"]
    assert played(found, "fast") == [True, True]
    assert played(found)[0] == {"slippery": False, "word": "no"}
