"""The checks that every algorithm and environment must pass, ours and a user's alike."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rlstruct.core.errors import InputError
from rlstruct.core.registry import Kind
from rlstruct.core.trial import Cell, forget_instances
from rlstruct.sweep.experiment import apply_overrides
from rlstruct.sweep.jobs import Columns, Outcome, Task, work
from rlstruct.sweep.library import Library
from rlstruct.sweep.plan import make_plan

SEEDS = (0, 1, 2)

# Small sweeps, with little enough data that a stray random number changes the scores.
_GARNET = {"env": "garnet", "env.states": 8, "env.actions": 3, "algo": "plug_in", "budget": [20_011, 100_003]}
_TUCKER = {"env": "tucker", "env.size": 24, "env.horizon": 3, "algo": "evi", "budget": [1_000_003, 10_000_019]}
PROVING_GROUNDS: dict[str, dict[str, Any]] = {
    "average_reward": _GARNET,
    "discounted": _GARNET,
    "finite_horizon": _TUCKER,
    "online": {"env": "oil", "env.dim": [1, 2], "algo": "random", "episodes": 60},
}


@dataclass(frozen=True)
class Check:
    setting: str
    name: str
    fault: str = ""  # empty if it passed


def examine(kind: Kind, name: str, overrides: Sequence[str] = ()) -> Iterator[Check]:
    library = Library()
    for family in library.preset(kind, name).component.families:
        setting = "average_reward" if family == "finite" else family
        if setting not in PROVING_GROUNDS:
            raise InputError(
                f"{name} is registered for '{family}'; the families are finite, {', '.join(PROVING_GROUNDS)}"
            )
        ground = {key: value for key, value in PROVING_GROUNDS[setting].items() if not key.startswith(kind)}
        config = {"sweep": {**ground, "setting": setting, kind: name}}
        plan = make_plan(apply_overrides(name, config, overrides), library)
        cells = [point.options[0].cell for point in plan.points]
        yield from (Check(setting, *check) for check in _checks(cells))


def _checks(cells: list[Cell]) -> Iterator[tuple[str, str]]:
    shared_state = _global_random_state()
    first = _play(cells, SEEDS)
    failures = [failure.message for outcome in first.values() for failure in outcome.failures]
    yield "runs, with valid actions and rewards", failures[0] if failures else ""
    if failures:
        return
    if "budget" in cells[0].setting.params:
        yield "stays inside its budget", _overspending(first, cells)
    stray = _global_random_state() != shared_state
    yield "draws from its own generator", "It uses np.random.* or random.*; use the rng that it is given." * stray
    again = _play(cells[::-1], SEEDS[::-1])
    same = all(_equal(_scores(first[trial]), _scores(again[trial])) for trial in first)
    why = "The same seed gave other scores: look for an unseeded generator, or state kept between trials."
    yield "repeats from a seed, in any order", "" if same else why


def _play(cells: list[Cell], seeds: Sequence[int]) -> dict[tuple[str, int], Outcome]:
    forget_instances()
    return {(cell.key, seed): work([Task(cell, [seed])]) for cell in cells for seed in seeds}


def _overspending(outcomes: dict[tuple[str, int], Outcome], cells: list[Cell]) -> str:
    """The simulator refuses a draw beyond the budget, and the trial is then infeasible."""
    richest = max(cells, key=lambda cell: cell.setting.params["budget"] or 0)
    notes = [note for seed in SEEDS if (note := outcomes[richest.key, seed].blocks[0].note)]
    return f"At budget={richest.setting.params['budget']}: {notes[0]}. If it needs more, add budget=N." if notes else ""


def _global_random_state() -> str:
    state: Any = np.random.get_state(legacy=False)  # noqa: NPY002
    return repr((state["state"]["key"].tobytes(), state["state"]["pos"], state["gauss"], random.getstate()))


def _scores(outcome: Outcome) -> Columns:
    return {name: values for block in outcome.blocks for name, values in block.columns.items() if name != "seconds"}


def _equal(first: Columns, second: Columns) -> bool:
    return first.keys() == second.keys() and all(repr(first[n].tolist()) == repr(second[n].tolist()) for n in first)
