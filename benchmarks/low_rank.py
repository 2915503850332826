"""The finite-horizon setting's speed.

With the argument `logs`, a study of why the slopes exceed 1 and 2. With `cost`, each learner's time and memory.
"""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Iterator

import numpy as np

import rlstruct
from rlstruct.algos.finite_horizon.evi import evi
from rlstruct.algos.finite_horizon.lr_evi import lr_evi
from rlstruct.core.registry import lookup
from rlstruct.envs.horizon.tucker import tucker
from rlstruct.settings.shared.horizon_simulator import HorizonSimulator

FIGURES = [
    f"low_rank_{name}" for name in ["oil", "size", "horizon", "lower_bound", "spectrum", "failures", "discounted"]
]


def _command(*words: str) -> tuple[float, float]:
    """The wall seconds and peak gigabytes of a run in a fresh process and folder."""
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-m", "rlstruct", "run", *words, "--out", out], stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise RuntimeError(f"rlstruct run {' '.join(words)} failed")
        return time.perf_counter() - start, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)


def _table(overrides: str):
    with tempfile.TemporaryDirectory() as out:
        return rlstruct.run("finite_horizon", overrides.split(), out=out, jobs=1)


def rows() -> Iterator[tuple[str, str, str]]:
    _table("algo=evi,mcpi budget=1e6 seeds=1")  # compiles the kernels
    large = "finite_horizon env=tucker env.size=2000 env.horizon=10 algo=lr_evi budget=1e9 seeds=1 --jobs 1"
    yield (
        "LR-EVI, tucker 2000 x 2000, H = 10, 1e9 samples",
        "{:.1f} s, {:.2f} GB".format(*_command(*large.split())),
        "10 s, 1 GB",
    )
    for env in ("tucker", "oil_grid"):
        seconds = _table(f"env={env} algo=evi budget=1e6,1e9,1e15 seeds=3").groupby("budget").seconds.median()
        yield (
            f"EVI, {env} 100 x 100, H = 10, at 1e6, 1e9 and 1e15 samples",
            ", ".join(f"{s:.3f} s" for s in seconds),
            "levels off",
        )
    yield "All the low-rank figures", f"{_command(*FIGURES, '--jobs', '2')[0]:.0f} s", "60 s on two cores"


def log_factors() -> Iterator[tuple[str, ...]]:
    """With a fixed number of samples per sampled pair, the typical error stays put, and only the maxima grow."""
    studies = [(lr_evi, n, 500 * (40 * n - 400), 5) for n in (100, 400, 1600)]
    studies += [(evi, n, 1000 * n * n, seeds) for n, seeds in ((50, 2), (200, 2), (800, 1))]
    for learner, size, budget, seeds in studies:
        found = []
        for seed in range(seeds):
            mdp = tucker(np.random.default_rng([seed, 77]), size=size, horizon=5)
            Q = learner(HorizonSimulator(mdp, np.random.default_rng(seed), budget), np.random.default_rng(seed + 9)).Q
            first, last = (Q[h] - mdp.backup(h, mdp.optimal_values()[h + 1]) for h in (0, 4))
            found.append([np.sqrt(np.mean(last**2)), np.abs(last).max(), first.mean()])
        rms, worst, bias = np.median(found, axis=0)
        yield (
            f"{learner.__name__}, size {size}",
            f"last step: rms {rms:.3f}, worst {worst:.3f}",
            f"first: bias {bias:.3f}",
        )


def cost() -> Iterator[tuple[str, ...]]:
    """CPU seconds (the median of three runs) and peak bytes in arrays, on tucker with H = 5 and 1e8 samples."""

    def run(name: str, mdp, seed: int) -> float:
        start, sim = time.process_time(), HorizonSimulator(mdp, np.random.default_rng(seed), 10**8)
        lookup("algo", name).function(sim, np.random.default_rng(seed + 9))
        return time.process_time() - start

    instances = [tucker(np.random.default_rng(0), size=size, horizon=5) for size in (100, 200, 400)]
    for name in ("evi", "mcpi", "lr_evi", "lr_mcpi", "svd_evi", "soft_impute_evi", "lr_auto"):
        cells = []
        for mdp in instances:
            seconds = np.median([run(name, mdp, seed) for seed in range(3)])
            tracemalloc.start()
            run(name, mdp, 0)
            cells.append(f"size {mdp.states}: {seconds:.3f} s, {tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB")
            tracemalloc.stop()
        yield name, *cells


if __name__ == "__main__":
    for row in {"logs": log_factors, "cost": cost}.get("".join(sys.argv[1:]), rows)():
        print(*row, sep=" | ")
