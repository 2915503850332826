import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from rlstruct import InputError
from rlstruct.cli.main import app


@pytest.fixture
def call(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(app, list(words), catch_exceptions=False)


@pytest.mark.parametrize("setting", ["average_reward", "discounted", "finite_horizon", "online"])
@pytest.mark.parametrize("part", ["algo", "env", "experiment"])
def test_a_new_file_runs_as_it_says(call, tmp_path, part, setting):
    command = shlex.split(call("new", part, "mine", "--setting", setting).stdout.splitlines()[-1])
    done = call(*command[1:], "--jobs", "1", *(["seeds=2"] if part != "experiment" else []))
    assert done.exit_code == 0, done.output
    (table,) = tmp_path.glob("outputs/*/results.csv")
    assert list(table.parent.glob("*.pdf"))
    if part != "experiment":
        mine = pd.read_csv(table).query(f"{part} == 'mine'")
        assert mine["regret" if setting == "online" else "policy_loss"].max() >= 0
        assert call("verify", "mine.py").exit_code == 0


@pytest.mark.parametrize("name", ["../up", "my-algo", "class", "mine"])
def test_new_refuses_a_bad_name_and_never_overwrites(call, write, name):
    hers = write("mine.py", "precious")
    with pytest.raises(InputError):
        call("new", "algo", name)
    assert hers.read_text() == "precious"


def test_the_tutorial(cli, write, tmp_path):
    """Save each of its files and run each of its commands, in an empty folder."""
    page = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text()
    for language, block in re.findall(r"```(\w+)\n(.*?)```", page, re.S):
        if language in ("python", "yaml"):
            write(block.partition("\n")[0].removeprefix("# "), block)
        for line in block.splitlines() if language == "sh" else ():
            done = cli(*shlex.split(line, comments=True)[1:])
            assert done.returncode == 0, line + done.stdout + done.stderr
    assert "Two stages" in (tmp_path / "outputs" / "rivals" / "rivals.svg").read_text()
    assert (tmp_path / "outputs" / "report.html").exists()
