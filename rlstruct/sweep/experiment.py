"""What an experiment's YAML declares, and how `key=value` overrides change it."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from annotated_types import Ge
from pydantic import model_validator

from rlstruct.analysis.spec import Claim, Where
from rlstruct.core.errors import InputError
from rlstruct.core.validation import Record, checked
from rlstruct.figures.spec import Figure, Name
from rlstruct.parameters import Count
from rlstruct.sweep.grammar import expand, parse_values, split_override

Grid = dict[str, list[Any]]


class Screen(Record):
    """A first round on a few of the pilot seeds, which only the leading candidates survive."""

    seeds: Count
    keep: Count


class Selection(Record):
    """Choose parameter values on pilot seeds, separately at each point of the sweep."""

    over: dict[str, Any]
    pick: Literal["lowest", "highest"]
    by: str
    seeds: Count
    where: Where = {}  # the points that it applies to; the first selection that matches is used
    at: dict[str, Any] = {}  # values that the pilots use in place of the point's own
    screen: Screen | None = None


class Experiment(Record):
    title: str = ""
    about: str = ""
    sweep: dict[str, Any]
    cases: dict[str, dict[str, Any]] = {}  # each is the sweep with some keys replaced
    either: list[str] = []  # keys that stand in for each other: overriding one drops the others
    seed: Annotated[int, Ge(0)] = 0
    select: list[Selection] = []
    figures: dict[Name, Figure] = {}
    claims: dict[str, Claim] = {}

    @model_validator(mode="after")
    def _figures_have_their_own_files(self) -> Self:
        if taken := {name.lower() for name in self.figures} & {"results", "claims", "selection"}:
            raise ValueError(f"a figure cannot be called '{taken.pop()}': the run's own table has that name")
        return self


@dataclass(frozen=True)
class Request:
    """An experiment with its overrides applied."""

    name: str
    experiment: Experiment
    overrides: tuple[str, ...]
    swept: Grid  # the overrides that concern the sweep

    def grids(self) -> list[Grid]:
        """One grid per case; the sweep is the union of their products."""
        experiment = self.experiment
        cases = [{**case, "case": name} for name, case in experiment.cases.items()] or [{}]
        dropped = set(experiment.either) if self.swept.keys() & set(experiment.either) else set()
        grids = [
            {key: expand(key, value) for key, value in (experiment.sweep | case).items() if key not in dropped}
            for case in cases
        ]
        for key, values in self.swept.items():
            if key in ("env", "algo", "case") and any(key in case for case in cases):
                _share_out(key, values, grids, [key not in case for case in cases])
            else:
                for grid in grids:
                    grid[key] = values
        return grids


def _share_out(key: str, wanted: list[Any], grids: list[Grid], inherits: list[bool]) -> None:
    """Each case keeps the wanted names that it had. New ones join the cases that name none, else the first."""
    known = [value for grid in grids for value in grid.get(key, [])]
    new = [value for value in wanted if value not in known]
    if key == "case" and new:
        raise InputError(f"unknown case '{new[0]}'; choose from: {', '.join(known)}")
    for grid, takes_new in zip(grids, inherits if any(inherits) else [g is grids[0] for g in grids], strict=True):
        if key in grid:
            grid[key] = [value for value in wanted if value in grid[key] or (takes_new and value in new)]


def apply_overrides(name: str, config: dict[str, Any], overrides: Sequence[str]) -> Request:
    config = deepcopy(config)
    swept: Grid = {}
    for key, text in map(split_override, overrides):
        values = parse_values(key, text)
        if not values:
            raise InputError(f"{key}={text} gives no values")
        key = key.removeprefix("sweep.")
        if key.split(".")[0] in Experiment.model_fields:
            assign(config, key, values[0] if len(values) == 1 else values)
        else:
            swept[key] = values
    try:
        return Request(name, checked(Experiment, config), tuple(overrides), swept)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def assign(node: Any, path: str, value: Any) -> None:
    """Set a nested key. Below `where`, `over` and their like, the rest of the path is one dotted key."""
    head, _, rest = path.partition(".")
    if isinstance(node, list) and head.isdigit() and int(head) < len(node):
        key: Any = int(head)
    elif isinstance(node, dict):
        key = head
        if rest and node.get(key) is None:
            node[key] = {}
    else:
        raise InputError(f"cannot set '{path}': the experiment has no such place")
    if not rest:
        node[key] = value
    elif head in ("where", "versus", "over", "at", "labels", "colors") and isinstance(node[key], dict):
        node[key][rest] = value
    elif head == "cases" and rest.partition(".")[0] in node[key]:
        case, _, rest = rest.partition(".")
        node[key][case][rest] = value
    else:
        assign(node[key], rest, value)
