import json

import pytest
from typer.testing import CliRunner

from rlstruct.cli.main import app
from rlstruct.core.errors import InputError

# Resting pays 1 for ever. Working pays 0 and then 4 in turn.
MODEL = "state,action,next_state,probability,reward\nhome,rest,home,1,1\nhome,work,NA,1,0\nNA,007,home,1,4\n"


@pytest.fixture
def model(tmp_path):
    (tmp_path / "model.csv").write_text(MODEL)
    return tmp_path / "model.csv"


def printed(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--gamma", 0.2], {"policy": ["rest", "007"], "values": pytest.approx([1.25, 4.25])}),
        (["--average"], {"policy": ["work", "007"], "gain": [2, 2], "bias": [-1, 1]}),
        (["--horizon", 2], {"policy": [["work", "007"], ["rest", "007"]], "values": [[4, 5], [1, 4]]}),
    ],
)
def test_solve_answers_in_the_users_labels(model, options, expected):
    answer = json.loads(printed("solve", model, *options, "--json"))
    assert answer.pop("error_bound") < 1e-12
    assert answer == {"states": ["home", "NA"], **expected}


def test_solve_prints_a_table(model):
    assert printed("solve", model, "--horizon", 2).splitlines()[:2] == [
        "step  state  action  value",
        "0     home   work    4",
    ]


@pytest.mark.parametrize("options", [[], ["--average", "--gamma", 0.5]])
def test_solve_needs_one_criterion(model, options):
    with pytest.raises(InputError, match="choose one"):
        printed("solve", model, *options)


def test_inspect(model):
    report = json.loads(printed("inspect", model, "--json"))
    assert report["classes"] == [{"states": ["home", "NA"], "closed": True}]
    assert report["mixing_time"] == {"value": None, "kind": "exact"}
    assert [report[name]["value"] for name in ("bias_span", "diameter", "smallest_gap")] == [2, 1, 1]
    assert "some policy is periodic" in printed("inspect", model)


def test_a_faulty_file_exits_with_2_and_one_line(cli, model):
    model.write_text(MODEL.replace("1,4", "0.99,4"))
    done = cli("solve", model, "--average")
    assert done.returncode == 2
    assert done.stderr == f"error: {model}: state NA, action 007: the probabilities sum to 0.99, not 1\n"


def test_a_learner_runs_on_a_file_and_a_faulty_one_is_refused_first(run, model, tmp_path):
    words = ("average_reward", "env=file", f"env.path={model}", "algo=plug_in", "budget=100", "seeds=1")
    assert run(*words)[["policy_loss", "gain_error"]].to_numpy().tolist() == [[0, 0]]
    model.write_text(MODEL.replace("1,4", "1,"))
    with pytest.raises(InputError, match="line 4: the reward is missing"):
        run(*words, out=tmp_path / "refused")
    assert not list((tmp_path / "refused").rglob("*.csv"))
