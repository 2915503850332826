"""Colours, markers and words, so that an algorithm or a column looks the same in every figure."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from matplotlib.colors import is_color_like
from matplotlib.markers import MarkerStyle

from rlstruct.analysis.verdicts import Verdict
from rlstruct.core.errors import InputError
from rlstruct.figures.spec import Figure, Look
from rlstruct.figures.tables import Sheet

# Okabe and Ito's palette and three of Paul Tol's, all safe for colour-blind readers. Markers serve in grey.
PALETTE = {
    "blue": "#0072B2",
    "vermilion": "#D55E00",
    "green": "#009E73",
    "pink": "#CC79A7",
    "orange": "#E69F00",
    "sky": "#56B4E9",
    "black": "#000000",
    "grey": "#777777",
    "indigo": "#332288",
    "wine": "#882255",
    "olive": "#999933",
}
MARKERS = ["o", "s", "^", "D", "v", "P", "X", "<", ">"]
LINES = ["solid", "dashed", "dotted", "dashdot"]
_GUEST_COLORS = ["#AA4499", "#44AA99", "#8C510A", "#EE3377"]  # for algorithms that have no preset
_GUEST_MARKERS = ["p", "d", "1", "2", "3"]

AXIS_LABELS = {
    "budget": "Sample budget (transitions)",
    "seconds": "Seconds",
    "env.t_minorize": "Minorization time t",
    "algo": "",
}


def rc(font_size: float) -> dict[Any, Any]:
    return {
        "font.size": font_size,
        "axes.titlesize": font_size,
        "legend.fontsize": font_size - 1,
        "xtick.labelsize": font_size - 1,
        "ytick.labelsize": font_size - 1,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.formatter.useoffset": False,
        "axes.linewidth": 0.6,
        "axes.grid": True,
        "axes.axisbelow": True,
        "grid.color": "#e8e8e8",
        "grid.linewidth": 0.5,
        "lines.linewidth": 1.2,
        "lines.markersize": 3.8,
        "legend.frameon": False,
        "text.usetex": False,
        "pdf.fonttype": 42,
        "svg.fonttype": "none",
        "svg.hashsalt": "rlstruct",
        "savefig.dpi": 200,
    }


def plain(text: str) -> str:
    """Text that matplotlib will not read as mathematics."""
    return text.replace("$", r"\$")


def show(value: Any) -> str:
    return f"{value:g}" if isinstance(value, int | float) and not isinstance(value, bool) else str(value)


@dataclass(frozen=True)
class Context:
    """What a panel needs to know besides its rows."""

    figure: Figure
    keys: Sequence[str]
    looks: Mapping[str, Look]
    verdicts: Sequence[Verdict]
    axes: Mapping[str, str] = field(default_factory=dict)  # the setting's labels for its columns
    notes: Sequence[str] = ()  # to print above the panels
    sheets: list[Sheet] = field(default_factory=list)  # panels add what they plot

    def name(self, value: Any) -> str:
        text = show(value)
        return self.figure.labels.get(text) or self.looks.get(text, Look()).label or text

    def axis(self, column: str) -> str:
        return {**AXIS_LABELS, **self.axes, **self.figure.labels}.get(column, column)

    def describe(self, values: Mapping[str, Any]) -> str:
        def one(key: str, value: Any) -> str:
            if key in ("algo", "env", "case", "setting"):
                return self.name(value)
            return f"{self.figure.labels.get(key, key.rpartition('.')[2])} = {self.name(value)}"

        return ", ".join(one(key, value) for key, value in values.items())

    def pen(self, algo: str | None, variant: int) -> dict[str, Any]:
        """An algorithm keeps its colour and marker; its variants differ in line and in the marker's fill."""
        if algo is None:
            color, marker = list(PALETTE.values())[variant % len(PALETTE)], MARKERS[variant % len(MARKERS)]
            return {"color": color, "marker": marker}
        look, spin = self.looks.get(algo, Look()), zlib.crc32(algo.encode())
        color = self.figure.colors.get(algo) or look.color or _GUEST_COLORS[spin % len(_GUEST_COLORS)]
        color = PALETTE.get(color, color)
        marker = look.marker or _GUEST_MARKERS[spin % len(_GUEST_MARKERS)]
        if not is_color_like(color) or marker not in MarkerStyle.markers:
            raise InputError(f"{algo}: matplotlib does not know the colour '{color}' or the marker '{marker}'")
        return {
            "color": color,
            "marker": marker,
            "linestyle": LINES[(LINES.index(look.line or "solid") + variant) % len(LINES)],
            "markerfacecolor": "white" if variant % 2 or look.line == "dashed" else color,
            "markeredgewidth": 0.8,
            "markersize": 6 if marker in ("*", "1", "2", "3") else 3.8,
        }
