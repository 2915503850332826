"""What a learner returns is checked, in every setting, and with or without a true model to score it."""

import json

import numpy as np
import pytest

import rlstruct
from rlstruct import Answer, FiniteMDP, GenerativeModel, InputError
from rlstruct.core.trial import Trial
from rlstruct.sweep.cells import Cells, cell_of
from rlstruct.sweep.library import Library

R = np.array([[1.0, 2.0], [0.0, -np.inf]])
MATRIX = FiniteMDP(np.full((2, 2, 2), 0.5), R)
FUNCTION = GenerativeModel(lambda state, action, rng: 0, R)
GAMES = [
    ("average_reward", MATRIX),
    ("average_reward", FUNCTION),
    ("discounted", MATRIX),
    ("discounted", FUNCTION),
    ("finite_horizon", MATRIX),
]
games = pytest.mark.parametrize(("setting", "model"), GAMES)


def trial_of(setting, model, answer, keeps_policy=False):
    @rlstruct.algorithm(setting)
    def scripted(sim, rng):
        sim.backup(*([0] if setting == "finite_horizon" else []), [0, 0], 2)
        return answer

    cells = Cells(Library())
    point = {"setting": setting, "env": "wang_gap", "algo": "scripted", "budget": 10, "horizon": 3}
    trial = Trial(cell_of(cells.choices(point, cells.presets(point)), "test"), 0, model)
    trial.keeps_policy = keeps_policy
    return trial


def each_step(setting, array):
    return np.array([array] * 3 if setting == "finite_horizon" else array, dtype=float)


@games
@pytest.mark.parametrize("field", ["policy", "gain", "values", "Q", "loss_bound", "certified"])
@pytest.mark.parametrize("wrong", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("scored", [True, False])
def test_a_number_that_is_not_finite_fails_the_trial(setting, model, field, wrong, scored):
    fields = {"policy": [1, 0], "values": [1, 1], "Q": R}
    fields = {name: each_step(setting, x) for name, x in fields.items()} | {"gain": np.ones(2)}
    if field in fields:
        fields[field].flat[0] = wrong
    else:
        fields[field] = wrong
    trial = trial_of(setting, model, Answer(**fields))
    trial.scored = scored
    with pytest.raises(ValueError, match=f"{field} must"):
        trial.play()


@games
@pytest.mark.parametrize("field", ["gain", "values", "Q", "loss_bound"])
@pytest.mark.parametrize("wrong", [np.ones(1), np.ones((2, 1)), np.ones((1, 2)), np.ones(0), "1", [1j, 1j], [None, 1]])
def test_an_estimate_that_would_broadcast_or_is_no_number_fails_the_trial(setting, model, field, wrong):
    with pytest.raises(ValueError, match=f"the learner's {field} must"):
        trial_of(setting, model, Answer(each_step(setting, [1, 0]), **{field: wrong})).play()


@games
def test_the_result_is_the_checked_answer_and_its_own_numbers_are_columns(setting, model):
    Q = each_step(setting, [[1, 2], [0, np.nan]])  # the missing action's entry is ignored
    trial = trial_of(setting, model, Answer(Q=Q, gain=1, loss_bound=0.5, extras={"iterations": 12}), keeps_policy=True)
    row, result, greedy = trial.play(), trial.result, each_step(setting, [1, 0]).tolist()
    assert (row["iterations"], row["samples"], row["loss_bound"], json.loads(row["policy"])) == (12, 6, 0.5, greedy)
    assert (result.policy.tolist(), result.samples, result.gain.tolist()) == (greedy, 6, [1, 1])
    assert (result.values, result.certified, result.extras) == (None, None, {"iterations": 12})
    assert result.Q.tolist() == each_step(setting, R).tolist()


@games
def test_the_policy_is_a_column_if_asked_for_or_if_nothing_else_could_show_it(setting, model):
    assert ("policy" in trial_of(setting, model, each_step(setting, [1, 0])).play()) == (model is FUNCTION)


@games
def test_a_trial_that_is_not_scored_solves_nothing(setting, model, monkeypatch):
    monkeypatch.setattr("rlstruct.settings.shared.scoring._Judge", None)
    monkeypatch.setattr("rlstruct.FiniteHorizonMDP.optimal_values", None)
    trial = trial_of(setting, model, each_step(setting, [1, 0]))
    trial.scored = False
    assert (trial.play(), trial.result.samples) == ({}, 6)


@pytest.mark.parametrize(
    ("setting", "model"),
    [
        ("finite_horizon", FUNCTION),
        ("finite_horizon", R),
        ("discounted", rlstruct.FiniteHorizonMDP([[[[1]]]], [[[0]]])),
    ],
)
def test_a_model_of_the_wrong_type_is_named(setting, model):
    with pytest.raises(InputError, match=f"the model must be a .*, not a {type(model).__name__}"):
        trial_of(setting, model, None).play()
