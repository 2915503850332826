"""How an experiment's YAML names a quantity, and states a claim about it."""

import math
import re
from typing import Any, Literal, Self

from pydantic import field_validator, model_validator

from rlstruct.core.validation import Record
from rlstruct.parameters import Positive

Where = dict[str, Any]  # column: a value, a list of values, {min: .., max: ..}, or "last" for the largest
Band = tuple[float | None, float | None]


def matches(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, list):
        return any(matches(value, one) for one in wanted)
    if isinstance(value, str):
        return value.lower() == str(wanted).lower()
    if not isinstance(value, int | float):
        return bool(value == wanted)
    if isinstance(wanted, dict):
        return bool(wanted.get("min", -math.inf) <= value <= wanted.get("max", math.inf))
    return isinstance(wanted, int | float) and math.isclose(value, wanted, rel_tol=1e-11)


class Reach(Record):
    """In place of y itself: how much of `by` it takes to bring y down to `target`."""

    target: Positive | list[Positive]  # several targets form the x axis, under the name "target"
    by: str = "budget"


class Within(Record):
    """The share of the trials in which y is at most this."""

    within: float


class Measure(Record):
    """A column, summarised over seeds, as a function of another."""

    y: str = ""
    x: str | None = None
    where: Where = {}
    stat: str | Within = "mean"
    reach: Reach | None = None

    @field_validator("stat")
    @classmethod
    def _is_known(cls, stat: str | Within) -> str | Within:
        if isinstance(stat, str) and not re.fullmatch(r"mean|median|max|q(?!0*\.?0*$)\d\d?(\.\d+)?", stat.lower()):
            raise ValueError(f"'{stat}' is none of mean, median, max, a quantile such as q90, and {{within: 0.01}}")
        return stat.lower() if isinstance(stat, str) else stat

    @model_validator(mode="after")
    def _a_share_can_be_reached(self) -> Self:
        targets = self.reach.target if self.reach else []
        if isinstance(self.stat, Within) and any(t >= 1 for t in (targets if isinstance(targets, list) else [targets])):
            raise ValueError("with stat: {within: ...}, the target of reach is a share of the trials, below 1")
        return self

    def columns_named(self) -> list[str]:
        return [self.y, self.x or "", *self.where, *([self.reach.by] if self.reach else [])]


class Claim(Measure):
    says: str
    source: str = ""
    statistic: Literal["slope", "growth", "level", "ratio"]
    versus: Where | None = None  # replaces part of `where`: a ratio's denominator, or a slope to subtract
    best_of: str | None = None  # where this column still varies, take the lowest curve at each x
    each: list[str] = []  # judge the claim once for each value of these columns
    band: Band | None = None  # where we expect the statistic; outside is a regression
    claimed: Band | None = None  # where the source puts it
    loose: bool = False  # the source gives a bound that this instance does not come near
    nominal: float | None = None  # the source's exact figure, around which `claimed` leaves some slack

    def columns_named(self) -> list[str]:
        return [*super().columns_named(), *(self.versus or ()), *self.each, self.best_of or ""]

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if not self.y:
            raise ValueError("a claim needs y, the column that it is about")
        if self.band is None and self.claimed is None:
            raise ValueError("a claim needs `claimed`, the source's range, or `band`, where you expect it")
        if self.statistic in ("slope", "growth") and not self.x:
            raise ValueError(f"a {self.statistic} needs x")
        if self.statistic == "ratio" and self.versus is None:
            raise ValueError("a ratio needs versus")
        if self.statistic in ("level", "growth") and self.versus is not None:
            raise ValueError("versus goes with a ratio or a slope")
        for low, high in filter(None, (self.band, self.claimed)):
            if (low is None and high is None) or (low is not None and high is not None and low > high):
                raise ValueError("a band is [low, high], with null for one open end")
        return self
