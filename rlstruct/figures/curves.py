"""The usual panel: a statistic over seeds against a key, with 95% bands, slopes and guide lines."""

import math
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from rlstruct.analysis import fits
from rlstruct.analysis.curves import Curve, along, column, curve_of, groups, spent_on
from rlstruct.analysis.resampling import interval
from rlstruct.analysis.spec import Within
from rlstruct.core.arrays import Floats
from rlstruct.figures.spec import Guide, Panel
from rlstruct.figures.style import LINES, Context, plain
from rlstruct.figures.tables import Sheet, show_interval

FARTHEST = 0.75  # that a band is drawn beyond the curves, as a share of their span


def draw(axes: Axes, rows: pd.DataFrame, panel: Panel, context: Context) -> None:
    x = panel.x
    named = x is None or (x != "target" and not pd.api.types.is_numeric_dtype(column(rows, x)))
    keys = context.keys if panel.by is None else panel.by
    by = [key for key in keys if key not in spent_on(panel.reach) and _splits(rows, key)]
    by = [key for key in by if key not in along(rows, x, by)]
    if x != "algo" and "algo" in rows and rows["algo"].notna().any():
        by = ["algo", *(key for key in by if key != "algo")]
    parts = [(at, curve_of(part, panel)) for at, part in groups(rows, by)]
    log_y = panel.yscale == "log" and any((curve.y > 0).any() for _, curve in parts)
    axes.set_yscale("log" if log_y else "linear")
    visible, limits = _visible(parts, log_y)
    if named:
        _dots(axes, parts, panel, context, log_y, visible)
    else:
        log_x = panel.xscale == "log" and all((curve.x > 0).all() for _, curve in parts)
        axes.set_xscale("log" if log_x else "linear")
        if not log_x and all(curve.x.dtype.kind == "i" for _, curve in parts):
            axes.locator_params(axis="x", integer=True)
        _lines(axes, parts, panel, context, log_y, visible)
    for number, guide in enumerate(panel.guides):
        _guide(axes, guide, parts, LINES[1 + number % 3])
    if limits != (None, None):
        axes.set_ylim(*limits)
    quantity = f"{context.axis(panel.reach.by)} needed" if panel.reach else _quantity(panel, context)
    xlabel = context.axis(x or "") if panel.xlabel is None else panel.xlabel
    ylabel = quantity if panel.ylabel is None else panel.ylabel
    axes.set(xlabel=plain(xlabel), ylabel=plain(ylabel))
    context.sheets.append(Sheet(panel.title, xlabel, ylabel, {context.describe(at): curve for at, curve in parts}))


def _quantity(panel: Panel, context: Context) -> str:
    name = context.axis(panel.y)
    if isinstance(panel.stat, Within):
        return f"Share with {name[:1].lower()}{name[1:]} ≤ {panel.stat.within:g}"
    return f"{name}, {panel.stat[1:]}% quantile" if panel.stat.startswith("q") else name


def _splits(rows: pd.DataFrame, key: str) -> bool:
    """Whether the key varies within an algorithm's rows."""
    if key == "algo" or "algo" not in rows:
        return column(rows, key).nunique(dropna=False) > 1
    return bool((column(rows, key).groupby(rows["algo"], dropna=False).nunique(dropna=False) > 1).any())


Limits = tuple[float | None, float | None]
Parts = list[tuple[dict[str, Any], Curve]]


def _pens(parts: Parts, context: Context) -> list[dict[str, Any]]:
    seen: Counter[str | None] = Counter()
    pens = []
    for at, _ in parts:
        pens.append(context.pen(at.get("algo"), seen[at.get("algo")]))
        seen[at.get("algo")] += 1
    return pens


def _visible(parts: Parts, log_y: bool) -> tuple[list[Floats], Limits]:
    """Each curve's y, low and high. An end that is open, or far enough to flatten the curves, is cut at the limits."""
    found = []
    for _, curve in parts:
        shown = np.isfinite(curve.y) & ((curve.y > 0) | (not log_y))
        found.append(np.where(shown, [curve.y, *interval(curve.draws)], np.nan))
    if not np.isfinite(everything := np.hstack([np.empty((3, 0)), *found])).any():
        return found, (None, None)
    with np.errstate(all="ignore"):
        y, low, high = np.log(np.maximum(everything, 0)) if log_y else everything
        usual_width = 2.0 if log_y else 2 * np.median(np.append((high - low)[np.isfinite(high - low)], 0))
    room = FARTHEST * max(np.nanmax(y) - np.nanmin(y), usual_width) or 1.0
    floor, ceiling = np.nanmin(y) - room, np.nanmax(y) + room
    bottom, top = np.exp([floor, ceiling]) if log_y else (floor, ceiling)
    limits = bottom if (low < floor).any() else None, top if (high > ceiling).any() else None
    return [np.clip(one, bottom, top) for one in found], limits


def _label(at: dict[str, Any], curve: Curve, panel: Panel, context: Context, log_y: bool) -> str:
    label = context.describe(at)
    note = fits.left_out(curve) if log_y or not np.isfinite(curve.y).all() else ""
    if not len(curve.x):
        note = "no point"
    if panel.fit and len(curve.x) > 1 and curve.x.dtype.kind in "if":
        slope = fits.slope(curve)
        low, high = slope.bounds
        digits = 3 if high - low < 0.05 else 2
        fitted = f"slope {slope.value:.{digits}f}{show_interval(low, high, f'.{digits}f')}".replace("-", "−")
        label = ": ".join(filter(None, (label, "no slope" if math.isnan(slope.value) else fitted)))
        note = slope.note
    return plain(f"{label} ({note})" if note else label)


def _lines(axes: Axes, parts: Parts, panel: Panel, context: Context, log_y: bool, visible: list[Floats]) -> None:
    for number, ((at, curve), pen) in enumerate(zip(parts, _pens(parts, context), strict=True)):
        y, low, high = visible[number]
        every = (0.02 * number, 0.15) if len(y) > 15 and np.isfinite(y).sum() > 15 else None
        axes.plot(curve.x, y, label=_label(at, curve, panel, context, log_y), markevery=every, **pen)
        axes.fill_between(curve.x, low, high, color=pen["color"], alpha=0.18, linewidth=0)


def _dots(axes: Axes, parts: Parts, panel: Panel, context: Context, log_y: bool, visible: list[Floats]) -> None:
    """Against names, there is no line to draw: each value is a dot with its interval."""
    names = list(dict.fromkeys(name for _, curve in parts for name in curve.x))
    for number, ((at, curve), pen) in enumerate(zip(parts, _pens(parts, context), strict=True)):
        shift = 0.6 * ((number + 0.5) / len(parts) - 0.5)
        label = _label(at, curve, panel, context, log_y)
        for name, y, low, high in zip(curve.x, *visible[number], strict=True):
            own = context.pen(name, number) if panel.x == "algo" else dict(pen)
            own.update(linestyle="none")
            place = names.index(name) + shift
            axes.plot([place, place], [low, high], color=own["color"], linewidth=1)
            axes.plot(place, y, label=label, **own)
            label = ""
    texts = [plain(context.name(name)) if panel.x else "" for name in names]
    slanted = sum(map(len, texts)) > 36
    axes.set_xticks(range(len(names)), texts, rotation=30 * slanted, ha="right" if slanted else "center")
    axes.set_xlim(-0.5, len(names) - 0.5)
    axes.grid(axis="x", visible=False)


def _guide(axes: Axes, guide: Guide, parts: Parts, line: str) -> None:
    pen: dict[str, Any] = {"color": "#555555", "linewidth": 0.8, "linestyle": line, "zorder": 1}
    if guide.level is not None:
        axes.axhline(guide.level, label=plain(guide.label), **pen)
    beside = [curve for at, curve in parts if guide.beside in (None, at.get("algo"))]
    if guide.slope is not None and beside and (used := (beside[0].y > 0) & (beside[0].x > 0)).sum() > 1:
        x, y = beside[0].x[used].astype(float), beside[0].y[used]
        everything = np.log(np.concatenate([curve.y[curve.y > 0] for _, curve in parts]))
        height = np.mean(np.log(y) - guide.slope * np.log(x)) + max(0.06 * np.ptp(everything), 0.1)
        label = guide.label or f"slope {guide.slope:.3g}".replace("-", "−")
        axes.plot(x, np.exp(height) * x**guide.slope, label=plain(label), **pen)
