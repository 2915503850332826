"""Steps per CPU second of the online agents, on oil with alpha = 0.1, through the runner on one core.

Each figure includes the runner's own work and its table, and leaves out start-up, compiling and drawing.
ORSuite cannot be installed from an index, so it is not run here.
"""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import rlstruct
from benchmarks.commands import timed

HORIZON = 5
TARGETS = {("adaql", 2, 2000): "3M", ("adamb", 2, 2000): "0.45M"}
STEPS = {"adaql": 5e6, "adamb": 5e6, "unif_ql": 5e6, "unif_mb": 5e6, "adamb_plus": 2e5}  # to time, at the least


def speed(algo: str, dim: int, episodes: int) -> float:
    keys = [f"algo={algo}", f"env.dim={dim}", "env.alpha=0.1", "figures=null"]
    seeds = max(1, round(STEPS[algo] / episodes / HORIZON))
    with tempfile.TemporaryDirectory() as out:
        rlstruct.run("online", [*keys, "episodes=10", "seeds=1"], out=out, jobs=1)
        start = time.process_time()
        rlstruct.run("online", [*keys, f"episodes={episodes}", f"seeds={seeds}"], out=out, jobs=1)
        return seeds * episodes * HORIZON / (time.process_time() - start)


def rows() -> Iterator[tuple[str, str, str]]:
    for algo in STEPS:
        sizes = [(1, 2000), (3, 2000), (2, 200), (2, 10**6)] if algo in ("adaql", "adamb") else []
        for dim, episodes in [(2, 2000), *sizes]:
            measured = f"{speed(algo, dim, episodes) / 1e6:.2f}M steps/s"
            yield f"{algo}, d = {dim}, K = {episodes:,}", measured, TARGETS.get((algo, dim, episodes), "")
    for env in ("oil", "oil_noisy"):
        with tempfile.TemporaryDirectory() as folder:
            keys = (f"env={env}", "env.dim=2", "algo=adamb", "episodes=1e6", "seeds=1", "--jobs", "1")
            seconds, megabytes = timed(Path(folder), "run", "online", *keys)
        job = f"adamb on {env}, d = 2, K = 1,000,000, whole command"
        yield job, f"{seconds:.1f} s, {megabytes:.0f} MB", "60 s, 500 MB"


if __name__ == "__main__":
    for row in rows():
        print(*row, sep="\t", flush=True)
