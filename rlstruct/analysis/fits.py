"""Numbers that sum up a curve, each with its replicates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rlstruct.analysis.curves import Curve
from rlstruct.analysis.resampling import interval
from rlstruct.core.arrays import Floats
from rlstruct.core.errors import InputError


@dataclass(frozen=True)
class Estimate:
    """`draws[0]` is the value, NaN if there is none; `note` says what was left out, or why there is none."""

    draws: Floats
    note: str = ""

    @property
    def value(self) -> float:
        return float(self.draws[0])

    @property
    def bounds(self) -> tuple[float, float]:
        low, high = interval(self.draws)
        return float(low), float(high)


def left_out(curve: Curve) -> str:
    """Which points a logarithmic axis or fit cannot use. No floor is ever put under them."""
    y = curve.y
    counts = {"zero": np.sum(y == 0), "negative": np.sum(y < 0), "without a value": np.sum(~np.isfinite(y))}
    return ", ".join(f"{count} of {len(y)} points {what}" for what, count in counts.items() if count)


@np.errstate(all="ignore")
def slope(curve: Curve, log_x: bool = True) -> Estimate:
    """Least squares of ln y on ln x, or on x. A curve that ends at zero is no power law, and has no slope.

    A replicate that touches zero has an infinite slope, which opens that end of the interval.
    """
    if curve.x.dtype.kind not in "biuf":
        raise InputError("a slope needs an x that holds numbers")
    x = curve.x.astype(float)
    used = np.isfinite(curve.y) & (curve.y > 0) & ((x > 0) | (not log_x))
    scored = curve.y[np.isfinite(curve.y)]
    note = left_out(curve) or ("" if used.all() else f"{np.sum(~used)} of {len(x)} points at x ≤ 0")
    if used.sum() < (2 if used.all() else 3) or scored[-1] <= 0:
        return Estimate(np.full(len(curve.draws), np.nan), note or "fewer than two points")
    x = np.log(x[used]) if log_x else x[used]
    centred = x - x.mean()
    return Estimate((centred * np.log(np.maximum(curve.draws[:, used], 0))).sum(axis=1) / (centred @ centred), note)


@np.errstate(all="ignore")
def level(curve: Curve) -> Estimate:
    """The value at a single point, or the geometric mean over several. As in a slope, a zero is left out."""
    scored = curve.draws[:, ~np.isnan(curve.y)]
    if scored.shape[1] == 1:
        return Estimate(scored[:, 0], left_out(curve) if len(curve.y) > 1 or np.isinf(scored[0, 0]) else "")
    if len(curve.y) and (curve.y < 0).all():  # such as the returns where every step costs
        return Estimate(-np.exp(np.log(np.maximum(-scored, 0)).mean(axis=1)))
    used = np.isfinite(scored[0]) & (scored[0] > 0)
    if not used.any():
        zero = scored.size and not scored[0].any()
        return Estimate(scored.max(axis=1) if zero else np.full(len(scored), np.nan), left_out(curve) or "no point")
    return Estimate(np.exp(np.log(np.maximum(scored[:, used], 0)).mean(axis=1)), left_out(curve))


@np.errstate(all="ignore")
def ratio(ours: Curve, theirs: Curve) -> Curve:
    """At each x that they share. Where a replicate's denominator reaches zero, its ratio has no bound."""
    ours, theirs = aligned([ours, theirs])
    sign = np.where(theirs.y < 0, -1, 1)
    above = np.where((ours.y * sign > 0) & (ours.draws * sign == -np.inf), 0, ours.draws * sign)
    return Curve(ours.x, above / np.maximum(theirs.draws * sign, 0), ours.seeds, ours.samples)


def lowest(rivals: Sequence[Curve]) -> Curve:
    """The lowest of the curves at each x that they share. Each replicate picks for itself."""
    if len(rivals) == 1:
        return rivals[0]
    rivals = aligned(rivals)
    draws = np.stack([np.where(np.isnan(rival.y), np.inf, rival.draws) for rival in rivals])
    best, points = draws[:, 0].argmin(axis=0), np.arange(len(rivals[0].x))
    least = np.where(np.isnan([rival.y for rival in rivals]).all(axis=0), np.nan, draws.min(axis=0))
    return Curve(rivals[0].x, least, rivals[0].seeds, np.stack([r.samples for r in rivals])[best, :, points].T)


def chance_lower(ours: Curve, theirs: Curve) -> float | None:
    """The share of the paired trials in which ours is the lower. A tie counts half."""
    mine, others = (curve.samples for curve in aligned([ours, theirs]))
    paired = ~np.isnan(mine) & ~np.isnan(others)
    return float(np.mean(((mine < others) + (mine == others) / 2)[paired])) if paired.any() else None


def aligned(curves: Sequence[Curve]) -> list[Curve]:
    """The curves at the x that they all share, with a row of samples for every seed of any."""
    shared = [x for x in curves[0].x if all(x in curve.x for curve in curves)]
    seeds = np.unique(np.concatenate([curve.seeds for curve in curves]))
    places = ([list(curve.x).index(x) for x in shared] for curve in curves)
    return [
        Curve(np.array(shared), curve.draws[:, at], seeds, curve.samples_of(seeds)[:, at])
        for curve, at in zip(curves, places, strict=True)
    ]
