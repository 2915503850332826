"""Whole commands, from process start to exit. `python -m benchmarks.commands all` adds every figure."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

MILLION = ("average_reward", "env=wang_hard", "algo=wbg", "budget=logspace(1e4,1e12,100)")
LONG = ("online", "env=oil_shift", "env.dim=2", "algo=adaql", "episodes=2e5", "seeds=240")
CSV = "state,action,next_state,probability,reward\na,stay,a,1,1\na,go,b,1,0\nb,stay,b,1,2\n"


def timed(folder: Path, *words: str, **environment: str) -> tuple[float, float]:
    """Wall seconds, and the peak megabytes of the largest process."""
    start = time.perf_counter()
    paths = {"PYTHONPATH": str(Path(__file__).parents[1])}
    command = [sys.executable, "-m", "rlstruct", *words]
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, env=os.environ | paths | environment)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"rlstruct {' '.join(words)} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def best(folder: Path, *words: str) -> str:
    """The quickest of three, each with a new output folder where it says {}."""
    runs = ([word.format(f"out{time.time_ns()}") for word in words] for _ in range(3))
    return f"{min(timed(folder, *run)[0] for run in runs):.2f} s"


def rows(every_figure: bool = False) -> Iterator[tuple[str, str, str]]:
    with tempfile.TemporaryDirectory() as scratch:
        folder, figure1 = Path(scratch), ("run", "wang_fig1a", "wang_fig1b")
        (folder / "small.csv").write_text(CSV)
        yield "`--help`", best(folder, "--help"), "0.3 s"
        cold = timed(folder, *figure1, NUMBA_CACHE_DIR=str(folder / "cold"))[0]
        yield "Figures 1a and 1b, compiling", f"{cold:.1f} s", ""
        yield "Figures 1a and 1b, empty store", best(folder, *figure1, "--out={}"), "5 s"
        at_once = best(folder, *figure1, "--out={}", "--jobs=2")
        yield "Figures 1a and 1b, calling the workers at once", at_once, "the row above, which starts in a thread"
        solve = ("solve", "small.csv", "--gamma", "0.9")
        cold = timed(folder, *solve, NUMBA_CACHE_DIR=str(folder / "colder"))[0]
        yield "`solve` on a small file, compiling", f"{cold:.1f} s", ""
        yield "`solve` on a small file", best(folder, *solve), "1.5 s"
        for words in (("inspect", "small.csv"), ("list",), ("plot", "outputs/wang_fig1a"), ("check",), ("report",)):
            yield f"`{words[0]}`", best(folder, *words), ""
        for name in ("average_reward", "discounted", "finite_horizon", "online"):
            yield f"`run {name}`, empty store", best(folder, "run", name, "--out={}"), ""
        for seeds in (1000, 10_000):
            seconds, peak = timed(folder, "run", *MILLION, f"seeds={seeds}", f"--out=many{seeds}")
            yield f"{100 * seeds:,} two-state trials", f"{seconds:.1f} s, {peak:.0f} MB", ""
        timed(folder, "run", *LONG, "episodes=10")
        one, two = (timed(folder, "run", *LONG, f"--jobs={jobs}", f"--out=jobs{jobs}")[0] for jobs in (1, 2))
        yield "A long sweep, two cores over one", f"{one / two:.2f}x ({one:.0f} s, {two:.0f} s)", "1.8x"
        if every_figure:
            cold = timed(folder, "run", "all", "--out=cold", NUMBA_CACHE_DIR=str(folder / "cold"))[0]
            yield "All figures, compiling", f"{cold:.0f} s", ""
            warm = timed(folder, "run", "all", "--out=all", NUMBA_CACHE_DIR=str(folder / "cold"))[0]
            yield "All figures, empty store", f"{warm:.0f} s", "180 s"
            yield "All figures, nothing to compute", best(folder, "run", "all", "--out=all"), "5 s"


if __name__ == "__main__":
    for row in rows(sys.argv[1:] == ["all"]):
        print(*row, sep="  |  ", flush=True)
