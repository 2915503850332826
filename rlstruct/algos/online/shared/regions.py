"""What the partition agents share: the greedy choice, the bonus and the splitting rule."""

import math
from typing import Annotated, Any, Literal

import numpy as np
from annotated_types import Ge, Le

from rlstruct.algos.online.shared.forest import NONE, Forest, Grid, needs
from rlstruct.core.arrays import Floats
from rlstruct.core.kernels import kernel, lean
from rlstruct.settings.shared.interaction import Memory, Task

Weight = Annotated[float, Ge(0), Le(1e6)]
Start = Literal["remaining", "horizon", "unscaled"]
Points = Annotated[int, Ge(1), Le(10**6)] | Literal["theory", "authors"]
Placement = Literal["centre", "edge"]

_needs = lean(needs)


def ceilings(task: Task, start: Start) -> Floats:
    """Where values start. With rewards in [0, 1] it is H - h for "remaining", and H for "horizon".

    "unscaled" is H times the span, wherever the rewards lie, as in the authors' code.
    """
    if start == "unscaled":
        return np.full(task.horizon, task.horizon * task.reward_span)
    return task.ceilings + (start == "horizon") * task.reward_span * np.arange(task.horizon)


def uniform_grid(task: Task, points: Points, placement: Placement) -> Grid:
    steps = task.episodes * task.horizon
    if points == "authors":
        return Grid(math.ceil(steps**0.25 - 1e-9), steps**-0.25, edge=True)
    if points == "theory":
        points = round(steps ** (1 / (task.state_dim + task.action_dim + 2)))
    return Grid(points, 1 / points, edge=placement == "edge")


@kernel
def act(memory: Memory, h: int, x: Floats, a: Floats, rng: np.random.Generator) -> None:
    """Play the best region at x: anywhere in its box of actions, or on a uniform grid its point."""
    _act(memory, h, x, a, rng)


@lean
def _act(memory: Memory, h: int, x: Floats, a: Floats, rng: np.random.Generator) -> None:
    forest = Forest(*memory)
    head = forest.head[0]
    head.chosen = chosen = head.ahead if h and head.ahead else best_at(forest, h, x)[0]
    width = forest.cells[forest.regions[chosen].cell].width
    for axis in range(len(a)):
        a[axis] = forest.actions[chosen, axis] + (width * (rng.random() - 0.5) if head.adaptive else 0.0)


@lean
def act_greedily(memory: Memory, h: int, x: Floats, a: Floats) -> None:
    forest = Forest(*memory)
    best = best_at(forest, h, x)[0]
    for axis in range(len(a)):
        a[axis] = forest.actions[best, axis]


@lean
def size(memory: Memory) -> tuple[float, bool]:
    forest = Forest(*memory)
    regions, cells, moves = _needs(forest.head[0], forest.centres.shape[1], forest.actions.shape[1])
    return forest.head[0].leaves, regions > len(forest.regions) or cells > len(forest.cells) or moves > len(
        forest.moves
    )


@lean
def root_at(forest: Forest, h: int, x: Floats) -> int:
    head = forest.head[0]
    if head.points == 1:
        return h
    for axis in range(len(x)):
        h = h * head.points + min(int(x[axis] / head.pitch + head.shift), head.points - 1)
    return h


@lean
def child_at(forest: Forest, cell: int, x: Floats) -> int:
    """A point on a border belongs to the upper side."""
    half = 0
    for axis in range(len(x)):
        half = 2 * half + (x[axis] >= forest.centres[cell, axis])
    return forest.cells[cell].child + half  # type: ignore[no-any-return]


@lean
def best_at(forest: Forest, h: int, x: Floats) -> tuple[int, float, int]:
    """Of the regions whose cell holds x: the best, its Q, and the smallest such cell."""
    cell = root_at(forest, h, x)
    best, q = forest.cells[cell].best, forest.cells[cell].q
    while forest.cells[cell].refined:
        cell = child_at(forest, cell, x)
        here = forest.cells[cell]
        if here.q > q or (here.q == q > -math.inf and forest.regions[here.best].rank > forest.regions[best].rank):
            best, q = here.best, here.q
    return best, q, cell


@lean
def confidence(head: Any, visits: float) -> float:
    return 1 / math.sqrt(visits) if head.power == 2 else visits ** (-1 / head.power)


@lean
def bonus(head: Any, visits: float, width: float) -> float:
    return head.scaling * (confidence(head, visits) + head.bias * width)  # type: ignore[no-any-return]


@lean
def settle(forest: Forest, index: int) -> None:
    """After a visit to a region: split it if its bias has reached its confidence, and keep its cell's best true."""
    head, region = forest.head[0], forest.regions[index]
    cell = forest.cells[region.cell]
    if head.adaptive and cell.width * (1 + 1e-12) >= confidence(head, region.visits):
        _split(forest, index)
    if index == cell.best and region.q > cell.runner_up:
        cell.q = region.q
    else:
        elect(forest, cell)


@lean
def elect(forest: Forest, cell: Any) -> None:
    best, q, rank, runner_up = NONE, -math.inf, -math.inf, -math.inf
    index = cell.first
    while index != NONE:
        region = forest.regions[index]
        runner_up = max(runner_up, min(q, region.q))
        if region.q > q or (region.q == q and region.rank > rank):
            best, q, rank = index, region.q, region.rank
        index = region.next
    cell.best, cell.q, cell.runner_up = best, q, runner_up


@lean
def open_cell(forest: Forest, index: int) -> None:
    """Give a cell its children, if it has none yet."""
    head, parent = forest.head[0], forest.cells[index]
    if parent.child != NONE:
        return
    parent.child = head.cells
    for half in range(1 << forest.centres.shape[1]):
        forest.cells[head.cells] = parent
        cell = forest.cells[head.cells]
        cell.width, cell.parent, cell.child, cell.first, cell.best = parent.width / 2, index, NONE, NONE, NONE
        cell.q, cell.runner_up, cell.reached = -math.inf, -math.inf, False
        _halve(forest.centres, index, head.cells, half, cell.width)
        head.cells += 1


@lean
def _split(forest: Forest, index: int) -> None:
    """Halve a region on every axis. Its children inherit all its estimates and counts."""
    head, parent = forest.head[0], forest.regions[index]
    home = forest.cells[parent.cell]
    states, actions = 1 << forest.centres.shape[1], 1 << forest.actions.shape[1]
    open_cell(forest, parent.cell)
    for place in range(home.child, home.child + states):
        cell = forest.cells[place]
        if not home.refined:
            cell.bound = home.bound
        for half in range(actions):
            forest.regions[head.regions] = parent
            region = forest.regions[head.regions]
            region.cell, region.next, region.parent, region.length, region.room = place, cell.first, index, 0, 0
            region.rank += half * cell.width ** forest.actions.shape[1]  # ties go to the last in dyadic order
            _halve(forest.actions, index, head.regions, half, cell.width)
            cell.first = head.regions
            head.regions += 1
        elect(forest, cell)
    home.refined = True
    parent.q = -math.inf
    head.leaves += states * actions - 1


@lean
def _halve(centres: Floats, parent: int, child: int, half: int, width: float) -> None:
    """The bits of `half`, highest first, say on which axes the child takes the upper side."""
    dim = centres.shape[1]
    for axis in range(dim):
        centres[child, axis] = centres[parent, axis] + width * ((half >> (dim - 1 - axis) & 1) - 0.5)
