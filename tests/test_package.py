import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import rlstruct
from rlstruct.core.sources import PACKAGE, sources_of

LAYERS = ["core", "mdp", "settings", "envs algos", "measures", "analysis", "figures", "sweep", "output", "api", "cli"]


@pytest.mark.parametrize("name", rlstruct.__all__)
def test_a_public_name_loads_and_counts_as_a_dependency(name):
    home = Path(sys.modules[getattr(rlstruct, name).__module__].__file__)
    assert home in sources_of(rlstruct.__file__).files


def test_imports_run_one_way():
    rank = {folder: number for number, layer in enumerate(LAYERS) for folder in layer.split()}
    for folder, own in rank.items():
        for file in (PACKAGE / folder).rglob("*.py"):
            imported = re.findall(r"from rlstruct\.(\w+)", file.read_text())
            assert [name for name in imported if rank.get(name, -1) > own] == [], file


def test_the_wheel_runs_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=PACKAGE.parent, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    for words in (["run", "wang_fig1a"], ["new", "algo", "mine"]):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        subprocess.run([sys.executable, "-m", "rlstruct", *words], cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "outputs" / "wang_fig1a" / "wang_fig1a.pdf").stat().st_size > 5000
    assert '"commit": null' in (tmp_path / "outputs" / "wang_fig1a" / "manifest.json").read_text()


def test_links_in_the_manual_lead_somewhere():
    for page in (PACKAGE.parent / "README.md", *(PACKAGE.parent / "docs").glob("*.md")):
        links = re.findall(
            r"(?:\]\(|src=\")(?!https?:|#)([\w./-]+)", re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text())
        )
        assert [link for link in links if not (page.parent / link).exists()] == [], page
