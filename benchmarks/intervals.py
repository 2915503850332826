"""How often the 95% intervals cover the truth, on made-up data. `python -m benchmarks.intervals` prints the table."""

import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats

from rlstruct.analysis import fits
from rlstruct.analysis.curves import curve_of
from rlstruct.analysis.spec import Measure

SEEDS = (5, 10, 30, 100)
BUDGETS = 10.0 ** np.arange(1, 5)
# The intervals were designed on the first two.
LAWS = {
    "normal": stats.norm(5, 1),
    "lognormal": stats.lognorm(1),
    "exponential": stats.expon(),
    "Student 4": stats.t(4, 8),
}


def curve(losses, budgets=BUDGETS[:1], **measure):
    seeds = np.arange(len(losses)).repeat(len(budgets))
    table = pd.DataFrame({"budget": np.tile(budgets, len(losses)), "seed": seeds, "loss": losses.ravel()})
    return curve_of(table, Measure(y="loss", **{"x": "budget"} | measure))


def experiment(statistic, law, seeds, rng):
    """An estimate, and the truth."""
    noise = law.rvs((seeds, len(BUDGETS)), random_state=rng)
    one, other, falling = noise[:, :1], noise[:, 1:2], noise / np.sqrt(BUDGETS)
    match statistic:
        case "mean":
            return fits.level(curve(one)), law.mean()
        case "median" | "q90":
            return fits.level(curve(one, stat=statistic)), law.ppf(0.5 if statistic == "median" else 0.9)
        case "share within":
            return fits.level(curve(one, stat={"within": law.ppf(0.9)})), 0.9
        case "slope":
            return fits.slope(curve(falling, BUDGETS)), -0.5
        case "slope of medians":
            return fits.slope(curve(falling, BUDGETS, stat="median")), -0.5
        case "ratio":
            return fits.level(fits.ratio(curve(2 * one), curve(other))), 2
        case "paired ratio":
            mixed = np.where(rng.random((seeds, 1)) < 0.7, one, other)  # the rivals agree on most seeds
            return fits.level(fits.ratio(curve(2 * one), curve(mixed))), 2
        case "ratio of medians":
            return fits.level(fits.ratio(curve(2 * one, stat="median"), curve(other, stat="median"))), 2
        case "reach":
            return fits.level(curve(falling, BUDGETS, x=None, reach={"target": law.mean() / 200**0.5})), 200
        case "reach of q90":
            reach = {"target": law.ppf(0.9) / 200**0.5}
            return fits.level(curve(falling, BUDGETS, x=None, stat="q90", reach=reach)), 200


STATISTICS = ("mean", "median", "q90", "share within", "slope", "slope of medians", "ratio", "paired ratio")
STATISTICS += ("ratio of medians", "reach", "reach of q90")


def coverage(statistic, law, seeds, runs):
    """The share of the intervals shown that cover, and the share of the runs that show one."""
    rng = np.random.default_rng([seeds, 1])
    found = [experiment(statistic, LAWS[law], seeds, rng) for _ in range(runs)]
    ends = np.array([(*estimate.bounds, truth) for estimate, truth in found if not np.isnan(estimate.value)])
    low, high, truth = ends[~np.isnan(ends[:, 0])].T
    return float(np.mean((low <= truth) & (truth <= high))) if len(low) else np.nan, len(low) / runs


def rows(runs=1000, laws=tuple(LAWS)) -> Iterator[tuple[str, str, str]]:
    for law in laws:
        for statistic in STATISTICS:
            found = [coverage(statistic, law, seeds, runs) for seeds in SEEDS]
            cells = ["none" if shown < 0.1 else f"{100 * covered:.1f}" for covered, shown in found]
            yield f"{law}, {statistic}", " | ".join(cells), "at " + ", ".join(map(str, SEEDS)) + " seeds"


if __name__ == "__main__":
    for row in rows(*map(int, sys.argv[1:2]), *([sys.argv[2:]] if sys.argv[2:] else [])):
        print(f"| {row[0]} | {row[1]} |", flush=True)
