"""`certified` at more sizes and seeds than its experiments afford: savings, coverage, and the poster's n."""

import tempfile
import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd

import rlstruct
from rlstruct.analysis.curves import curve_of
from rlstruct.analysis.resampling import interval
from rlstruct.analysis.spec import Measure, Reach

Row = tuple[str, str, str]

# An instance, its seeds, and the budgets at which certified's mean loss becomes a target for the others.
SAVINGS = [
    ("env=garnet", 400, [400, 4000]),
    ("env=garnet env.states=200 env.actions=10 env.branching=5", 10, [10_000, 100_000]),
    ("env=queue", 200, [3000, 30_000, 1_000_000]),
    ("env=queue env.states=10 env.actions=3", 200, [3000, 100_000]),
    ("env=queue env.states=200", 30, [100_000, 10_000_000]),
    ("env=jin_sidford_hard", 200, [5000, 30_000]),
    ("env=wang_gap env.gap=0.01", 1000, [80_000]),
    ("env=wang_gap env.gap=-0.01", 1000, [80_000]),
    ("env=riverswim", 400, [96]),
]
COVERAGE = [
    ("env=rare_events env.rarity=1e-2,1e-4,1e-7 algo.epsilon=0.2,0.02", 300),
    ("env=rare_events env.rarity=1e-4 budget=1e3,1e5,1e7,1e9", 200),
    ("env=garnet env.states=8 env.branching=2 algo.epsilon=0.2,0.02", 200),
]
THEORY = ["env=wang_gap", "env=jin_sidford_hard", "env=riverswim", "env=garnet", "env=queue"]


def _run(overrides: str) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as out, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "certified reached its limit")
        return rlstruct.run("average_reward", [*overrides.split(), "seed=7", "figures={}"], out=out, jobs=1)


def _savings(instance: str, seeds: int, budgets: list[int]) -> Iterator[Row]:
    ours = _run(f"{instance} algo=certified budget={','.join(map(str, budgets))} seeds={seeds}")
    grid = f"logspace({budgets[0] / 4},{budgets[-1] * 64},{9 + 2 * len(budgets)})"
    theirs = _run(f"{instance} algo=plug_in,wbg budget={grid} seeds={seeds}")
    losses = curve_of(ours, Measure(x="budget", y="policy_loss"))
    for budget, loss, (low, high) in zip(budgets, losses.y, interval(losses.draws).T, strict=True):
        yield (
            f"{instance}, {budget:,} samples",
            f"loss {loss:.2g} [{low:.2g}, {high:.2g}]",
            ", ".join(f"{algo} needs {_needs(part, loss, budget)}" for algo, part in theirs.groupby("algo")),
        )


def _needs(table: pd.DataFrame, loss: float, budget: int) -> str:
    """The samples that bring the mean loss down to `loss`, as a multiple of `budget`."""
    needed = curve_of(table, Measure(y="policy_loss", reach=Reach(target=loss))).y[0]
    if np.isfinite(needed):
        return f"{needed / budget:.1f}x"
    if table.groupby("budget").policy_loss.mean().iloc[-1] > loss:
        return f"over {table.budget.max() / budget:.2g}x"
    return f"under {table.budget.min() / budget:.2g}x"


def rows() -> Iterator[Row]:
    for case in SAVINGS:
        yield from _savings(*case)
    for instance, seeds in COVERAGE:
        table = _run(f"{instance} algo=certified seeds={seeds}")
        stopped = f", {table.certified.sum():.0f} certified" if "certified" in table else ""
        nearest = (table.policy_loss / table.loss_bound).max()
        yield (
            instance,
            f"{table.covered.sum():.0f} of {len(table)} covered{stopped}; loss at most {nearest:.2f} of the bound",
            "95% covered",
        )
    for instance in THEORY:
        samples = _run(f"{instance} algo=certified,wbg algo.epsilon=0.1 seeds=11").groupby("algo").samples.median()
        yield f"{instance}, epsilon 0.1", f"{samples.certified:.2g} samples", f"the poster's n: {samples.wbg:.2g}"


if __name__ == "__main__":
    for row in rows():
        print(*row, sep=" | ", flush=True)
