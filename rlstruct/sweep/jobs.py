"""Play a batch of trials. This is all that a worker does."""

import time
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from rlstruct.core import clock
from rlstruct.core.errors import Infeasible, InputError
from rlstruct.core.plugins import own_traceback
from rlstruct.core.trial import Cell, Trial

Columns = dict[str, NDArray[Any]]

TIME_BOX = 1.0  # seconds, after which a job hands back the trials that it has not begun


@dataclass(frozen=True)
class Task:
    cell: Cell
    seeds: Sequence[int]


@dataclass(frozen=True)
class Block:
    """The rows of some of a cell's trials."""

    key: str
    columns: Columns
    note: str = ""  # why trials were infeasible, if any were


@dataclass(frozen=True)
class Failure:
    key: str
    seeds: list[int]
    message: str
    bad_input: bool = False


@dataclass
class Outcome:
    blocks: list[Block] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    trials: int = 0  # how many of the job's trials were played, from its start
    seconds: float = 0.0


def one_thread() -> AbstractContextManager[Any]:
    """Workers fill the cores, and sums must not depend on their number."""
    limit: AbstractContextManager[Any] = threadpool_limits(1)
    return limit


def work(job: Sequence[Task]) -> Outcome:
    """Call it under `one_thread`."""
    outcome, start = Outcome(), time.perf_counter()
    with clock.paused_for_loading():
        for task in job:
            _play(task, outcome, start + TIME_BOX)
    outcome.seconds = time.perf_counter() - start
    return outcome


def _play(task: Task, outcome: Outcome, deadline: float) -> None:
    cell = task.cell
    rows: list[dict[str, Any]] = []
    failure, note = None, ""
    for seed in task.seeds:
        start = clock.now()
        if outcome.trials and time.perf_counter() > deadline:
            break
        outcome.trials += 1
        try:
            scores = Trial(cell, seed).play()
            rows.append({"seed": seed, "seconds": clock.now() - start, **scores})
        except Infeasible as reason:
            note = note or str(reason)
            rows.append({"seed": seed, "seconds": clock.now() - start, "infeasible": 1})
        except (Exception, SystemExit) as error:
            if failure is None:
                bad_input = isinstance(error, InputError)
                failure = Failure(cell.key, [], str(error) if bad_input else own_traceback(error), bad_input)
                outcome.failures.append(failure)
            failure.seeds.append(seed)
    if rows:
        outcome.blocks.append(Block(cell.key, _stack(rows), note))


def _stack(rows: list[dict[str, Any]]) -> Columns:
    """Trials as columns. A trial that returns arrays has a row for each of their entries."""
    if any(isinstance(value, np.ndarray | list) for row in rows for value in row.values()):
        spread = (np.broadcast_arrays(*map(np.atleast_1d, row.values())) for row in rows)
        return concatenate([dict(zip(row, arrays, strict=True)) for row, arrays in zip(rows, spread, strict=True)])
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: _column([row.get(name, np.nan) for row in rows]) for name in names}


def _column(values: list[Any]) -> NDArray[Any]:
    numbers = np.array(values)
    return np.array(values, dtype=object) if numbers.dtype.kind == "U" else numbers


def concatenate(parts: Sequence[Columns]) -> Columns:
    """One above the other. A column that a part lacks is NaN there."""
    if len(parts) == 1:
        return parts[0]
    names = dict.fromkeys(name for part in parts for name in part)
    return {
        name: np.concatenate([part[name] if name in part else np.full(len(part["seed"]), np.nan) for part in parts])
        for name in names
    }
