"""When a whole run is infeasible, find the budget that it needs. Trying works for anybody's learner."""

import time
from dataclasses import replace

from rlstruct.core.trial import Cell
from rlstruct.parameters import MOST_SAMPLES
from rlstruct.sweep.dispatch import Workers
from rlstruct.sweep.jobs import Batch

SEARCH_SECONDS = 10  # after which the least budget found so far will do


def least_budget(cell: Cell, workers: Workers) -> int | None:
    """The least at which the first seed is feasible. None if the cell has no budget, or none is enough."""
    if "budget" not in cell.setting.params:
        return None

    def is_feasible(budget: int) -> bool | None:
        setting = replace(cell.setting, params=cell.setting.params | {"budget": budget})
        (progress,) = workers.run([Batch(replace(cell, setting=setting), [0])])
        return None if progress.failures else not progress.blocks[0].note

    low = cell.setting.params["budget"] or 0
    while not (enough := is_feasible(high := min(max(4 * low, 1), MOST_SAMPLES))):
        if enough is None or high == MOST_SAMPLES:
            return None
        low = high
    deadline = time.monotonic() + SEARCH_SECONDS
    while high - low > 1 and time.monotonic() < deadline:
        middle = (low + high) // 2
        low, high = (low, middle) if is_feasible(middle) else (middle, high)
    return high
