"""Generative learners: the cost of a scored trial, and of each learner at a small and a large size."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np

import rlstruct
from rlstruct.core.trial import Trial
from rlstruct.envs.finite.garnet import garnet
from rlstruct.envs.finite.wang_gap import wang_gap
from rlstruct.settings.shared.simulator import Simulator, sampler_of
from rlstruct.sweep.cells import Cells, cell_of
from rlstruct.sweep.library import Library

BY_COUNTS = ("wbg", "pmbp", "plug_in", "halpern", "vr_q_learning")
ONE_BY_ONE = ("pi_learning", "mirror_descent")


def seconds(job, repeats=3):
    """The least CPU time of a few runs, after one that compiles."""
    job()
    times = []
    for _ in range(repeats):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def cell_at(point):
    cells = Cells(Library())
    return cell_of(cells.choices(point, cells.presets(point)), "benchmark")


def play(cell, trials):
    for seed in range(trials):
        cell.setting.component.function(Trial(cell, seed), **cell.setting.params)


def learner(name, model, budget):
    """The learner alone, told a mixing time of 10."""
    preset, sampler, rng = Library().preset("algo", name), sampler_of(model), np.random.default_rng(0)
    told = {"mixing": 10} if name in ("wbg", "pmbp", *ONE_BY_ONE) else {}
    gamma = 0.99 if name == "pmbp" else None
    return lambda: preset.component.function(Simulator(sampler, rng, budget, gamma), rng, **preset.params | told)


def rows() -> Iterator[tuple[str, str, str]]:
    for algo in ("wbg", "plug_in"):
        for budget in (10**4, 10**12):
            cell = cell_at({"setting": "average_reward", "env": "wang_gap", "algo": algo, "budget": budget})
            each = seconds(partial(play, cell, 3000)) / 3000
            yield f"scored two-state trial, {algo}, budget {budget:.0e}", f"{each * 1e6:.0f} µs", "100 µs"

    large = garnet(np.random.default_rng(0), states=2000, actions=10, branching=5)
    for size, model, budget in (("2 x 2", wang_gap(), 10**6), ("2,000 x 10", large, 10**7)):
        for name in BY_COUNTS:
            yield f"{name}, {size}, budget {budget:.0e}", f"{seconds(learner(name, model, budget)) * 1e3:.3g} ms", ""
        for name in ONE_BY_ONE:
            yield f"{name}, {size}", f"{seconds(learner(name, model, 10**6)) * 1e3:.0f} ns a sample", ""

    def coin(state, action, rng, size=None):
        return rng.random(size) < 0.3

    rewards = wang_gap().r
    for name, batched, budget in (("plug_in", False, 10**5), ("plug_in", True, 10**7), ("pi_learning", False, 10**5)):
        each = seconds(learner(name, rlstruct.GenerativeModel(coin, rewards, batched=batched), budget)) / budget
        yield f"{name} on a {'batched ' * batched}Python sampler", f"{each * 1e9:.0f} ns a sample", ""


if __name__ == "__main__":
    for row in rows():
        print(*row, sep="\t")
