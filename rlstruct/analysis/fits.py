"""Numbers that sum up a curve, each with a bootstrap interval."""

from dataclasses import dataclass

import numpy as np

from rlstruct.analysis.curves import Curve, interval
from rlstruct.core.arrays import Floats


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


def slope(curve: Curve, log_x: bool = True) -> Estimate:
    """Least squares of ln y on ln x, or on x. A curve that ends at zero is no power law, and has no slope."""
    x = curve.x.astype(float)
    used = np.isfinite(curve.y) & (curve.y > 0) & ((x > 0) | (not log_x))
    scored = curve.y[np.isfinite(curve.y)]
    note = left_out(curve) or ("" if used.all() else f"{np.sum(~used)} of {len(x)} points at x ≤ 0")
    if used.sum() < (2 if used.all() else 3) or scored[-1] <= 0:
        return Estimate(np.full(len(curve.draws), np.nan), note or "fewer than two points")
    x, y = np.log(x[used]) if log_x else x[used], curve.draws[:, used]
    usable = np.isfinite(y) & (y > 0)
    with np.errstate(all="ignore"):
        centred = usable * (x - (usable @ x / usable.sum(axis=1))[:, None])
        return Estimate((centred * np.log(np.where(usable, y, 1.0))).sum(axis=1) / (centred**2).sum(axis=1), note)


def level(curve: Curve) -> Estimate:
    """The value at a single point, or the geometric mean over several."""
    scored = curve.draws[:, ~np.isnan(curve.y)]
    if scored.shape[1] == 0:
        return Estimate(np.full(len(scored), np.nan), "no point has a value")
    if scored.shape[1] == 1:
        return Estimate(scored[:, 0], left_out(curve) if len(curve.y) > 1 else "")
    with np.errstate(all="ignore"):
        return Estimate(np.exp(np.log(scored).mean(axis=1)), left_out(curve))


def aligned(*curves: Curve) -> tuple[np.ndarray, Floats]:
    """The x that all the curves share, and their draws there, stacked."""
    shared = [x for x in curves[0].x if all(x in curve.x for curve in curves)]
    size = min(len(curve.draws) for curve in curves)
    places = ([list(curve.x).index(x) for x in shared] for curve in curves)
    return np.array(shared), np.stack([curve.draws[:size, at] for curve, at in zip(curves, places, strict=True)])
