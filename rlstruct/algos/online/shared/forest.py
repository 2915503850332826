"""The storage behind the partition agents: for each step, a grid of roots that may split into dyadic trees.

A *cell* is a box of states. A *region* is a cell times an equally wide box of actions. Each cell lists its
regions and remembers the best, so the greedy choice at x is one walk down the cells that hold x.
An adaptive agent has one root per step; a uniform agent has a grid of them, and never splits.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rlstruct.core.arrays import Floats
from rlstruct.core.errors import InputError
from rlstruct.settings.shared.interaction import Memory, Partition, Task

MOST_BYTES = 2e9
FIRST_LENGTH = 16384  # of the arrays that grow: enough for a short run
NONE = -1
Records = Any  # an array of records, whose fields are attributes


def record(**fields: type) -> np.dtype[Any]:
    return np.dtype((np.record, list(fields.items())), align=True)


REGION = record(
    q=float,  # -inf once it has split
    rank=float,  # breaks ties
    next=np.int32,  # in its cell's list
    cell=np.int32,
    visits=float,  # with its ancestors'
    # The model, for agents that keep one:
    rewards=float,  # summed over the visits
    futures=float,  # the next states' values, likewise
    parent=np.int32,
    start=np.int32,  # its own transitions are moves[start : start + length]
    length=np.int32,
    room=np.int32,
)
CELL = record(
    q=float,  # of its best region
    runner_up=float,
    width=float,
    best=np.int32,
    first=np.int32,  # of its regions
    child=np.int32,  # the first of 2^state_dim
    parent=np.int32,
    step=np.int32,
    refined=np.bool_,  # regions lie below it: it is an inner node of the induced state partition
    played=np.bool_,  # it or an ancestor, so that a sweep has work to do in it
    reached=np.bool_,  # some transition is counted in it
    bound=float,  # the upper bound on its value; if refined, the least of those below
    value=float,  # the value estimate at its centre
    tally=int,  # work space
)
MOVE = record(cell=np.int32, count=np.int32)
HEAD = record(
    horizon=int,
    roots=int,  # per step
    points=int,  # roots per axis
    pitch=float,  # their width
    shift=float,  # the grid starts this many widths below 0
    adaptive=bool,
    scaling=float,  # in units of reward
    bias=float,
    power=float,  # confidence is visits^(-1/power)
    lipschitz=float,
    replan=float,
    # What changes:
    leaves=int,
    regions=int,  # how much of each array is in use
    cells=int,
    moves=int,
    widest=int,  # the most room that any region has for moves
    chosen=int,  # the region being played
    ahead=int,  # the next step's, if learning has already found it; else 0
    episodes=int,
    sweep_at=float,
)


class Forest(NamedTuple):
    head: Records  # of length 1
    ceilings: Floats  # by step, where values start and are capped
    regions: Records
    actions: Floats  # the centre of each region's box of actions
    cells: Records
    centres: Floats
    queue: Any  # work space, an entry per cell
    moves: Records


@dataclass(frozen=True)
class Grid:
    """`points` roots on each axis, `pitch` apart. The first is centred on 0 if `edge`, and starts there if not."""

    points: int = 1
    pitch: float = 1.0
    edge: bool = False

    def centres(self, dim: int) -> Floats:
        index = np.indices((self.points,) * dim).reshape(dim, -1).T
        return (index + (0.0 if self.edge else 0.5)) * self.pitch


def plant(task: Task, rng: np.random.Generator, grid: Grid | None, ceilings: Floats, **rules: float) -> Memory:
    """A forest at the start: one region per step that will split, or the whole of a uniform grid."""
    task.require_cubes()
    roots = grid or Grid()
    states, actions = roots.points**task.state_dim, roots.points**task.action_dim
    cells, regions = task.horizon * states, task.horizon * states * actions
    children = 0 if grid else task.horizon * 2 ** (task.state_dim + task.action_dim)
    most = regions + children
    refuse_if_large(f"partition needs {most:,} cells", most * (REGION.itemsize + 8 * task.action_dim))
    head = np.zeros(1, HEAD)
    sizes = {"horizon": task.horizon, "roots": states, "leaves": regions, "regions": regions, "cells": cells}
    shape = {"points": roots.points, "pitch": roots.pitch, "shift": roots.edge / 2, "adaptive": grid is None}
    for name, value in (sizes | shape | rules).items():
        head[name] = value

    region, cell = np.zeros(regions, REGION), np.zeros(cells, CELL)
    index = np.arange(regions, dtype=np.int32)
    region["q"] = ceilings.repeat(states * actions)
    region["rank"] = ranks = rng.random(regions) if grid else np.zeros(regions)
    region["cell"], region["next"], region["parent"] = index // actions, index - 1, NONE
    region["next"][::actions] = NONE
    cell["q"] = cell["runner_up"] = cell["bound"] = cell["value"] = ceilings.repeat(states)
    cell["first"] = index[actions - 1 :: actions]
    cell["best"] = index[::actions] + ranks.reshape(cells, actions).argmax(axis=1)
    cell["width"], cell["child"], cell["parent"], cell["step"] = roots.pitch, NONE, NONE, index[:cells] // states
    aims = np.tile(roots.centres(task.action_dim), (cells, 1))
    centres = np.tile(roots.centres(task.state_dim), (task.horizon, 1))
    return grow((head, ceilings, region, aims, cell, centres, np.zeros(cells, np.int32), np.zeros(0, MOVE)))


def needs(head: Any, state_dim: int, action_dim: int) -> tuple[int, int, int]:
    """The lengths that the regions, cells and moves may reach within one more episode."""
    halves = head.horizon * head.adaptive << state_dim
    deepest = 17  # a transition may open a cell at each depth, and this one takes over 1e9 visits
    return (
        head.regions + (halves << action_dim),
        head.cells + halves * (deepest if head.moves else 2),
        head.moves + head.horizon * (2 * head.widest + 8),
    )


def grow(memory: Memory) -> Memory:
    """Lengthen the arrays that are nearly full."""
    forest = Forest(*memory)
    regions, cells, moves = map(int, needs(forest.head[0], forest.centres.shape[1], forest.actions.shape[1]))
    arrays = forest[2:]
    lengths = [
        len(array) if need <= len(array) else max(need * 3 // 2, FIRST_LENGTH)
        for array, need in zip(arrays, (regions, regions, cells, cells, cells, moves), strict=True)
    ]
    row_bytes = [array.itemsize * math.prod(array.shape[1:]) for array in arrays]
    refuse_if_large(f"partition needs {regions:,} cells", sum(map(math.prod, zip(lengths, row_bytes, strict=True))))
    return (*forest[:2], *map(lengthened, arrays, lengths))


def lengthened(array: Any, length: int) -> Any:
    if length == len(array):
        return array
    longer = np.empty((length, *array.shape[1:]), array.dtype)
    longer[: len(array)].view(np.uint8)[:] = array.view(np.uint8)  # numpy copies records a field at a time
    return longer


def refuse_if_large(need: str, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"the agent's {need} and {size // 10**6:,} MB, and the limit is "
            f"{MOST_BYTES / 1e6:,.0f} MB; use fewer dimensions, episodes or grid points"
        )


def boxes(memory: Memory) -> Partition:
    forest = Forest(*memory)
    head = forest.head[0]
    leaves = np.flatnonzero(forest.regions["q"][: head.regions] > -np.inf)
    regions = forest.regions[leaves]
    cells = forest.cells[regions["cell"]]
    centres = np.hstack([forest.centres[regions["cell"]], forest.actions[leaves]])
    radius = cells["width"][:, None] / 2
    outermost = centres + cells["width"][:, None] > head.points * head.pitch - 1e-9
    low, high = (centres - radius).clip(0), np.where(outermost, 1.0, centres + radius)
    return Partition(cells["step"].astype(np.int64), low, high, regions["q"], regions["visits"])
