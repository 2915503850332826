"""The store and the run folders in format_1 were written by commit 43f71a7. They must open, whole, for ever."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import rlstruct
from rlstruct.output.cleaning import find_waste
from rlstruct.output.folder import run_folders
from rlstruct.sweep.store import Store

RELEASED = Path(__file__).with_name("format_1")


@pytest.fixture
def outputs(tmp_path):
    return Path(shutil.copytree(RELEASED, tmp_path / "outputs"))


def stored_rows(outputs):
    with closing(Store(outputs)) as store:
        return [pd.DataFrame(store.load(key, 100).columns) for key in {block.key for block in store.contents()}]


def test_every_table_and_verdict_is_read_back(outputs):
    online, tuned = run_folders(outputs)
    for folder in (online, tuned):
        written = pd.read_csv(folder.path / "results.csv", dtype={"case": str})
        pd.testing.assert_frame_equal(folder.table(), written, rtol=1e-14)
    saved = json.loads((tuned.path / "claims.json").read_bytes())
    assert [verdict.value for verdict in tuned.verdicts()] == [claim["value"] for claim in saved]
    assert [verdict.value for verdict in tuned.judged_again()] == pytest.approx([claim["value"] for claim in saved])


def test_the_store_holds_every_trial_of_the_tables(outputs):
    stored = pd.concat(stored_rows(outputs))
    for folder in run_folders(outputs):
        table = folder.table()
        scores = list(table.columns[list(table.columns).index("seed") :].drop("infeasible", errors="ignore"))
        assert len(table.merge(stored.drop_duplicates(scores), on=scores)) == len(table)


def test_every_command_reads_them(outputs, cli):
    assert "2 claims; 0 left" in cli("check").stdout
    assert cli("report").returncode == 0
    assert "The error falls fast." in (outputs / "report.html").read_text("utf-8")
    assert cli("plot", "outputs/tuned", "formats=svg").returncode == 0
    assert "Gain-estimate error" in (outputs / "tuned" / "error.svg").read_text("utf-8")
    assert len(rlstruct.plot(run_folders(outputs)[0].path).axes) == 3
    assert find_waste(outputs).blocks == []


def test_running_the_experiment_again_loses_neither_the_folder_nor_the_trials(outputs, run):
    before = len(stored_rows(outputs))
    assert run(outputs / "tuned.yaml").attrs["folder"] == outputs / "tuned"
    for file in (RELEASED / "tuned").iterdir():
        assert (outputs / "tuned-format1" / file.name).read_bytes() == file.read_bytes()
    assert len(stored_rows(outputs)) > before
    assert find_waste(outputs).blocks == []
