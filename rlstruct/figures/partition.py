"""A learned partition over the true Q*, or over another column of the setting `partition`'s map."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from rlstruct.analysis.curves import column
from rlstruct.core.errors import InputError
from rlstruct.figures.spec import Panel
from rlstruct.figures.style import PALETTE, Context, plain

NAMES = {"q_star": "True Q*", "gap": "True gap V* − Q*"}


def draw(axes: Axes, rows: pd.DataFrame, panel: Panel, context: Context) -> None:
    """Of several seeds, the first is drawn."""
    rows = rows[rows["seed"] == rows["seed"].min()]
    if (column(rows, "part") == "summary").sum() > 1:
        varied = [key for key in context.keys if rows[key].nunique(dropna=False) > 1]
        raise InputError(f"a panel shows one partition; fix {', '.join(varied)} in where, or name it in columns")
    shown, truth = panel.y or "q_star", rows[rows["part"] == "map"]
    values = truth.assign(value=column(truth, shown)).pivot(index="a", columns="x", values="value")
    colors = axes.contourf(values.columns, values.index, values, levels=24, cmap="YlGnBu_r", alpha=0.75)
    bar = axes.figure.colorbar(colors, ax=axes, ticks=MaxNLocator(5), pad=0.03)
    bar.set_label(plain(context.figure.labels.get(shown, NAMES.get(shown, shown))))
    corners = rows.loc[rows["part"] == "box", ["x", "a", "width", "height"]].to_numpy()
    boxes = [Rectangle((x - width / 2, a - height / 2), width, height) for x, a, width, height in corners]
    axes.add_collection(PatchCollection(boxes, facecolor="none", edgecolor="black", linewidth=0.35))
    axes.plot([], [], color="black", linewidth=0.5, label="learned partition")
    best = truth.drop_duplicates("x")
    axes.plot(best["x"], best["best_a"], color=PALETTE["vermilion"], linestyle="dashed", label="optimal action")
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel=plain(panel.xlabel or "State"), ylabel=plain(panel.ylabel or "Action"))
    axes.grid(visible=False)
