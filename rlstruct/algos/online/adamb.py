"""AdaMB: optimistic planning on an adaptive partition (Sinclair, Banerjee and Yu, Operations Research, 2022).

A region B keeps its mean reward, and counts its transitions on the uniform grid of states as fine as B. Then

    Q(B) = r(B) + sum over grid cells C of T(C | B) V(centre of C) + scaling (conf + bias diam(B)),
    bound(A) <- min(bound(A), best Q over A)    for each cell A of the induced state partition,
    V(x) = min over A of bound(A) + lipschitz |x - centre of A|,

with conf = n^(-1 / max(2, state_dim)), and distances in the sup norm. B splits once diam(B) >= conf.

Departures from the paper:
- One `scaling`, in units of the reward's range, stands for its constants.
- It sweeps all regions after every episode, which makes a run quadratic. Here each step updates the region played,
  and a sweep comes whenever the episodes have grown by the share `replan`. With replan = 0 it is the paper's.
- Inherited transitions stay on the ancestor's grid, where the paper spreads them evenly over the finer one.
"""

import math
from typing import Any

import numpy as np

from rlstruct.algos.online.shared.forest import NONE, Forest, Grid, boxes, grow, plant
from rlstruct.algos.online.shared.regions import (
    Start,
    Weight,
    act,
    act_greedily,
    best_at,
    bonus,
    ceilings,
    child_at,
    elect,
    open_cell,
    root_at,
    settle,
    size,
)
from rlstruct.core.arrays import Floats
from rlstruct.core.kernels import lean
from rlstruct.core.registry import algorithm
from rlstruct.settings.shared.interaction import KernelAgent, Memory, Task

FIRST_ROOM = 4  # for a region's moves


@algorithm("online", fidelity="as published, with one scaling for the theory's constants, and fewer sweeps")
def adamb(
    task: Task,
    rng: np.random.Generator,
    *,
    scaling: Weight = 0.3,
    bias: Weight = 0.5,
    lipschitz: Weight = 1.5,
    start: Start = "horizon",
    replan: Weight = 0.1,
) -> KernelAgent:
    """Optimistic planning in a model learned on a partition that is refined where it is played.

    The bonus is scaling * (confidence + bias * diameter). `lipschitz` is the steepest slope that it allows the
    value, in reward ranges. `start` is as for adaql.
    It replans in full when the episodes have grown by the share `replan`; 0 is always.
    """
    return model_learner(
        task, rng, None, scaling, start, bias=bias, lipschitz=lipschitz * task.reward_span, replan=replan
    )


def model_learner(
    task: Task, rng: np.random.Generator, grid: Grid | None, scaling: float, start: Start, **rules: float
) -> KernelAgent:
    power = 2 if grid else max(2, task.state_dim)
    memory = plant(task, rng, grid, ceilings(task, start), scaling=scaling * task.reward_span, power=power, **rules)
    return KernelAgent(act, _learn, memory, size, grow, boxes, act_greedily=act_greedily)


@lean
def _learn(
    memory: Memory, h: int, x: Floats, a: Floats, reward: float, x_next: Floats, terminated: bool, truncated: bool
) -> None:
    forest = Forest(*memory)
    head = forest.head[0]
    region = forest.regions[head.chosen]
    width = forest.cells[region.cell].width
    forest.cells[region.cell].played = True
    region.visits += 1
    region.rewards += reward
    if not terminated:
        _count(forest, region, _grid_cell(forest, h + 1, x_next, width))
    region.q = _q(head, region, width)
    settle(forest, head.chosen)
    if head.replan:
        _, q, cell = best_at(forest, h, x)
        while cell != NONE and q < forest.cells[cell].bound:
            forest.cells[cell].bound = q
            cell = forest.cells[cell].parent
    if terminated or truncated:
        head.episodes += 1
        if head.episodes >= head.sweep_at:
            head.sweep_at = head.episodes * (1 + head.replan)
            for step in range(head.horizon - 1, -1, -1):
                _sweep(forest, step)


@lean
def _q(head: Any, region: Any, width: float) -> float:
    return (region.rewards + region.futures) / region.visits + bonus(head, region.visits, width)  # type: ignore[no-any-return]


@lean
def _grid_cell(forest: Forest, h: int, x: Floats, width: float) -> int:
    """The cell that holds x, on the uniform grid of this width."""
    cell = root_at(forest, h, x)
    while forest.cells[cell].width > width:
        open_cell(forest, cell)
        cell = child_at(forest, cell, x)
    return cell


@lean
def _count(forest: Forest, region: Any, index: int) -> None:
    """Note a transition into a cell. Each time the region's list fills, it is merged and valued afresh."""
    head, cell = forest.head[0], forest.cells[index]
    if not cell.reached or not region.length % 4:
        cell.reached, cell.value = True, _value(forest, index)
    if region.length == region.room:
        _merge(forest, region)
        region.futures = _futures(forest, region)
        if 2 * region.length >= region.room:
            for move in range(region.length):
                forest.moves[head.moves + move] = forest.moves[region.start + move]
            region.start, region.room = head.moves, max(2 * region.room, FIRST_ROOM)
            head.moves, head.widest = head.moves + region.room, max(head.widest, region.room)
    move = forest.moves[region.start + region.length]
    move.cell, move.count = index, 1
    region.length += 1
    region.futures += cell.value


@lean
def _merge(forest: Forest, region: Any) -> None:
    """Leave one move for each cell."""
    moves = forest.moves[region.start : region.start + region.length]
    for move in moves:
        forest.cells[move.cell].tally += move.count
    region.length = 0
    for move in moves:
        cell = forest.cells[move.cell]
        if cell.tally:
            moves[region.length].cell, moves[region.length].count = move.cell, cell.tally
            region.length += 1
            cell.tally = 0


@lean
def _futures(forest: Forest, region: Any) -> float:
    total: float = 0.0 if region.parent == NONE else forest.regions[region.parent].futures
    for move in forest.moves[region.start : region.start + region.length]:
        total += move.count * forest.cells[move.cell].value
    return total


@lean
def _sweep(forest: Forest, h: int) -> None:
    """Bring the step's Q, bounds and values up to date with the next step's values."""
    head, cells, queue = forest.head[0], forest.cells, forest.queue
    halves, end = 1 << forest.centres.shape[1], head.roots
    for place in range(end):
        queue[place] = h * head.roots + place
    place = 0
    while place < end:  # parents first, as regions inherit from them
        cell = cells[queue[place]]
        if cell.played:
            _refresh(forest, cell)
        cell.value = cell.q if cell.parent == NONE else max(cell.q, cells[cell.parent].value)  # for now, the best Q
        if cell.child != NONE:
            for half in range(halves):
                queue[end + half] = cell.child + half
            end += halves
        place += 1
    for place in range(end - 1, -1, -1):
        cell = cells[queue[place]]
        if not cell.refined:
            cell.bound = min(cell.bound, cell.value)
        if cell.parent != NONE and cells[cell.parent].refined:
            cells[cell.parent].bound = min(cells[cell.parent].bound, cell.bound)
    for index in queue[:end]:
        if cells[index].reached:
            cells[index].value = _value(forest, index)


@lean
def _refresh(forest: Forest, cell: Any) -> None:
    index = cell.first
    while index != NONE:
        region = forest.regions[index]
        if region.visits:
            region.futures = _futures(forest, region)
            if region.q > -math.inf:
                region.q = _q(forest.head[0], region, cell.width)
        index = region.next
    elect(forest, cell)


@lean
def _value(forest: Forest, index: int) -> float:
    """V at a cell's centre: a depth-first search of the induced partition that skips what cannot lower it."""
    head, cells, centres = forest.head[0], forest.cells, forest.centres
    if not head.adaptive:
        return cells[index].bound  # type: ignore[no-any-return]
    root = cells[index].step
    value: float = forest.ceilings[root]
    other, last_half = root, (1 << centres.shape[1]) - 1
    while True:
        cell = cells[other]
        distance = 0.0
        for axis in range(centres.shape[1]):
            distance = max(distance, abs(centres[other, axis] - centres[index, axis]))
        if not cell.refined:
            value = min(value, cell.bound + head.lipschitz * distance)
        elif cell.bound + head.lipschitz * max(distance - cell.width / 2, 0.0) < value:
            other = cell.child
            continue
        while other != root and other == cells[cells[other].parent].child + last_half:
            other = cells[other].parent
        if other == root:
            return value
        other += 1
