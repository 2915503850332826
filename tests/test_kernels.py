import os
import subprocess
import sys

import pytest

from rlstruct.core.libraries import PACKAGE
from rlstruct.core.sources import sources_of


def test_a_cached_kernel_sees_an_edit_to_a_file_that_it_calls_into(write, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    script = write(
        "outer.py",
        """
        from inner import inner
        from rlstruct.core.kernels import kernel

        @kernel
        def outer():
            return inner()

        print(outer(), sum(outer.stats.cache_hits.values()))
        """,
    )
    printed = []
    for value in (1, 1, 22):
        write("inner.py", f"from rlstruct.core.kernels import kernel\n@kernel\ndef inner(): return {value}\n")
        printed.append(subprocess.check_output([sys.executable, script], text=True).split())
    assert printed == [["1", "0"], ["1", "1"], ["22", "0"]]


def test_a_kernel_that_a_plug_in_compiled_runs_when_its_file_is_imported(write, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    write("hers.py", "import rlstruct\n@rlstruct.kernel\ndef seven(): return 7\nseven()\n")
    assert cli("list", "wbg", "--plugin", "hers.py").returncode == 0
    command = [sys.executable, "-c", "import hers; print(hers.seven())"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True).strip() == "7"


@pytest.mark.skipif(os.name != "posix", reason="it limits the size of files")
def test_a_kernel_runs_when_the_cache_disk_is_full(write, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    text = """
        import resource, signal, rlstruct
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))
        print(rlstruct.kernel(lambda: 7)())
    """
    assert subprocess.check_output([sys.executable, write("full.py", text)], text=True).strip() == "7"


def test_an_algorithm_depends_on_what_it_imports_and_not_on_its_neighbours():
    found = sources_of(PACKAGE / "algos" / "average_reward" / "reduction.py")
    names = {file.name for file in found.files}
    assert names >= {"pmbp.py", "simulator.py", "model.py"}
    assert not names & {"plug_in.py", "runner.py", "layout.py"}
    assert "numpy" in found.libraries
