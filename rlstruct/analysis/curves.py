"""From rows to a curve: a statistic over seeds at each x, with its bootstrap replicates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rlstruct.analysis.spec import Measure, Reach, Where, matches
from rlstruct.core.arrays import Floats
from rlstruct.core.crossing import crossing
from rlstruct.core.errors import InputError, unknown

REPLICATES = 1000
_DRAWS = 20_000_000  # with very many seeds, fewer replicates (but 200) keep the work near this


@dataclass(frozen=True)
class Curve:
    """`draws[0]` is the statistic itself, NaN where there is none; the other rows resample the seeds."""

    x: np.ndarray[Any, Any]
    draws: Floats

    @property
    def y(self) -> Floats:
        values: Floats = self.draws[0]
        return values


def interval(draws: Floats) -> Floats:
    """The central 95% of the replicates, along the first axis; NaN ones are passed over."""
    ordered = np.sort(draws[1:], axis=0)
    last = np.maximum((~np.isnan(ordered)).sum(axis=0) - 1, 0)
    places = np.rint(np.multiply.outer([0.025, 0.975], last)).astype(int)
    return np.take_along_axis(ordered, places, axis=0)


def column(table: pd.DataFrame, name: str) -> "pd.Series[Any]":
    if name not in table:
        raise unknown("column", name, table.columns)
    return table[name]


def rows_where(table: pd.DataFrame, where: Where) -> pd.DataFrame:
    for name, wanted in sorted(where.items(), key=lambda condition: condition[1] == "last"):
        values = column(table, name)
        found = values.dropna().unique().tolist()
        kept = sorted(found)[-1:] if wanted == "last" else [value for value in found if matches(value, wanted)]
        empty_too = wanted is None or (isinstance(wanted, list) and None in wanted)
        table = table[values.isin(kept) | (values.isna() & empty_too)]
    return table


def groups(table: pd.DataFrame, names: Sequence[str]) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
    """The rows of each combination of values, in the sweep's order. Keys that do not apply are left out."""
    if not names:
        yield {}, table
        return
    for values, rows in table.groupby([column(table, name) for name in names], dropna=False, sort=False):
        plain = (value.item() if isinstance(value, np.generic) else value for value in values)
        yield {name: value for name, value in zip(names, plain, strict=True) if not pd.isna(value)}, rows


def is_score(rows: pd.DataFrame, name: str) -> bool:
    """Whether the column holds what trials found. The sweep's keys come before the seed."""
    return name in rows.columns[list(rows.columns).index("seed") :]


def x_values(rows: pd.DataFrame, x: str) -> "pd.Series[Any]":
    """A score, such as a drawn instance's diameter, differs by seed. Each point of the sweep then lies at its mean."""
    values, keys = column(rows, x), list(rows.columns[: list(rows.columns).index("seed")])
    if x == "seed" or not is_score(rows, x) or not keys or not pd.api.types.is_numeric_dtype(values):
        return values
    if rows.duplicated([*keys, "seed"]).any():  # it runs along each trial, as the episode does
        return values
    by_point = values.groupby([rows[key] for key in keys], dropna=False, sort=False)
    means = values if (by_point.nunique() <= 1).all() else by_point.transform("mean")
    return means.where(np.isfinite(means)) if means.dtype.kind == "f" else means


def along(rows: pd.DataFrame, x: str | None, keys: Sequence[str]) -> list[str | None]:
    """What changes along a curve: x, and if x is a score, the last of these keys that moves it."""
    if x is None or x not in rows or not is_score(rows, x):
        return [x]
    places = x_values(rows, x)
    for key in reversed([key for key in keys if key != "algo"]):
        others = [rows[name] for name in {*keys, "algo"} - {key} if name in rows]
        moves = places.groupby([*others, rows[key]], dropna=False).nunique().max() == 1
        if moves and (places.groupby(others, dropna=False).nunique().max() if others else places.nunique()) > 1:
            return [x, key]
    return [x]


def curve_of(rows: pd.DataFrame, measure: Measure) -> Curve:
    """The rows must be those of a single curve: results that differ in another key are never pooled."""
    if measure.reach is None:
        return _summarise(rows, measure.x, measure)
    reach = measure.reach
    if isinstance(reach.target, list):
        falling = _summarise(rows, reach.by, measure)
        targets = sorted(reach.target)
        return Curve(np.array(targets), np.stack([_needed(falling, target) for target in targets], axis=1))
    rows = rows.assign(**{measure.x: x_values(rows, measure.x)}).dropna(subset=measure.x) if measure.x else rows
    parts = sorted(groups(rows, [measure.x] if measure.x else []), key=lambda part: list(part[0].values()))
    needed = [_needed(_summarise(part, reach.by, measure), reach.target) for _, part in parts]
    size = min(map(len, needed))
    x = [at.get(measure.x or "", 0) for at, _ in parts]
    return Curve(np.array(x), np.stack([draws[:size] for draws in needed], axis=1))


def spent_on(reach: Reach | None) -> list[str]:
    return [reach.by] if reach else []


def _summarise(rows: pd.DataFrame, x: str | None, measure: Measure) -> Curve:
    places = x_values(rows, x) if x else pd.Series(0, index=rows.index)
    if "infeasible" in rows and measure.y not in rows and rows["infeasible"].all():
        rows = rows.assign(**{measure.y: np.nan})
    values = column(rows, measure.y)
    if not pd.api.types.is_numeric_dtype(values):
        raise InputError(f"the column '{measure.y}' does not hold numbers")
    place, xs = pd.factorize(places, sort=pd.api.types.is_numeric_dtype(places))
    seed, seeds = pd.factorize(rows["seed"], sort=True)
    known = place >= 0
    place, seed = place[known], seed[known]
    if len(np.unique(seed * len(xs) + place)) < len(seed):
        before_seed = rows.columns[: list(rows.columns).index("seed")]
        mixed = [name for name in before_seed if name != x and rows[name].nunique(dropna=False) > 1]
        raise InputError(f"'{measure.y}' has several values per seed; fix {', '.join(mixed) or 'x'} in where")
    table = np.full((len(seeds), len(xs)), np.nan)
    table[seed, place] = values.to_numpy(dtype=float, na_value=np.nan)[known]
    # Where some seeds have no value, as when they were infeasible, the others are no fair sample.
    table[:, place[np.isnan(table[seed, place])]] = np.nan
    if "infeasible" in rows:
        table[:, place[rows["infeasible"].to_numpy(dtype=bool)[known]]] = np.nan
    return Curve(np.asarray(xs), _bootstrap(table, measure.stat))


def _bootstrap(table: Floats, stat: str) -> Floats:
    """Whole seeds are resampled, since a seed's points may share an instance or a run.

    The resampling is the same for every curve with as many seeds, so comparisons are paired.
    """
    seeds = len(table)
    rng = np.random.default_rng(0)
    replicates = int(np.clip(_DRAWS // max(seeds, 1), 200, REPLICATES))
    batch = max(1, 2_000_000 // max(table.size if stat != "mean" else seeds, 1))
    picks = (rng.integers(seeds, size=(min(batch, replicates - done), seeds)) for done in range(0, replicates, batch))
    if not seeds:
        return np.full((1 + replicates, table.shape[1]), np.nan)
    return np.concatenate(
        [_statistic(table, np.arange(seeds)[None], stat), *(_statistic(table, p, stat) for p in picks)]
    )


def _statistic(table: Floats, picks: np.ndarray[Any, Any], stat: str) -> Floats:
    present = ~np.isnan(table)
    if stat == "mean":
        flat = (picks + len(table) * np.arange(len(picks))[:, None]).ravel()
        weights = np.bincount(flat, minlength=picks.size).reshape(picks.shape).astype(float)
        with np.errstate(invalid="ignore"):
            mean = weights @ np.where(np.isfinite(table), table, 0.0) / (weights @ present)
        return np.where(weights @ np.isinf(table) > 0, np.inf, mean)
    ordered = np.sort(table[picks], axis=1)  # NaN goes last
    last = np.maximum(present[picks].sum(axis=1, keepdims=True) - 1, 0)
    low, high = (last, last) if stat == "max" else (last // 2, (last + 1) // 2)
    middle: Floats = (np.take_along_axis(ordered, low, axis=1) + np.take_along_axis(ordered, high, axis=1))[:, 0] / 2
    return middle


def _needed(curve: Curve, target: float) -> Floats:
    """Where each replicate last falls through `target`, by log-log interpolation; NaN if it is not bracketed."""
    scored = ~np.isnan(curve.y)
    if scored.sum() < 2:
        return np.full(len(curve.draws), np.nan)
    found = crossing(curve.x[scored], curve.draws[:, scored], target)
    return np.where((found > 0) & (found < np.inf), found, np.nan)
