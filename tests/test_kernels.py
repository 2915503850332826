import subprocess
import sys

from rlstruct.core.sources import PACKAGE, sources_of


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


def test_an_algorithm_depends_on_what_it_imports_and_not_on_its_neighbours():
    found = sources_of(PACKAGE / "algos" / "average_reward" / "reduction.py")
    names = {file.name for file in found.files}
    assert names >= {"pmbp.py", "simulator.py", "model.py"}
    assert not names & {"plug_in.py", "runner.py", "layout.py"}
    assert "numpy" in found.libraries
