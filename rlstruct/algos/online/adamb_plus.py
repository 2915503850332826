"""AdaMB+, our own method: AdaMB's optimism and refinement, with a quadratic in each region in place of a constant.

1. Selection (`_play`). At x, find the peak of every region that holds x, and play near the best, counting a bonus of
   scaling * sqrt(log(episodes) / samples). Rare uniform actions find the peaks that smoothness hides.
2. Update (`_learn`). Keep the transition, and let the region's level follow the errors of its own plays.
3. Planning (`_plan`). At the end of an episode, if their number has grown by a share, go backwards through the
   steps, and fit a tree of quadratics to each (shared/fitted_tree.py).

It has no regret bound; docs/adamb-plus.md has the evidence.
"""

import math
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

from rlstruct.algos.online.shared.fitted_tree import HALVINGS, FittedTree, fit
from rlstruct.algos.online.shared.quadratics import climb, degrees, evaluate
from rlstruct.algos.online.shared.records import Factor, Records, record, refuse_if_large
from rlstruct.core.arrays import Floats, Ints
from rlstruct.core.errors import InputError
from rlstruct.core.kernels import kernel, nonallocating
from rlstruct.core.registry import algorithm
from rlstruct.parameters import Fraction
from rlstruct.settings.shared.interaction import KernelAgent, Memory, Partition, Task

MOST_DIMENSIONS = 32
BATCH = 20_000  # states valued in one call, so that Ctrl-C is answered
HEAD = record(
    span=float,
    dither=float,
    roaming=float,  # the chance of a uniform action
    bonus=float,  # of a region with no samples
    leaves=int,
    episodes=int,
    plan_at=float,
    selected=int,  # the region being played
    predicted=float,  # its fitted Q at the action played; NaN for a uniform one
)


class FittedModel(NamedTuple):
    head: Records  # of length 1
    samples: Any  # [step, sample] is x, a, x_next, the reward, and 1 unless it terminated
    counts: Ints
    v: Floats  # work space: 1, then a point in its box's coordinates
    stack: Ints  # work space
    roots: Ints  # where each step's tree starts in the arrays below
    nodes: Records
    boxes: Floats
    thetas: Floats


@algorithm("online", fidelity="ours")
def adamb_plus(
    task: Task,
    rng: np.random.Generator,
    *,
    scaling: Factor = 0.02,
    dither: Factor = 0.17,
    roam: Fraction = 0.03,
    degree: Literal[0, 1, 2] = 2,
    share: bool = True,
    separate: bool = True,
    correct: bool = True,
) -> KernelAgent:
    """Optimistic planning on an adaptive partition, with a local quadratic model in each region. It needs no tuning.

    The keys are for ablations. `dither` is the noise on the action, in half sides of its region; `roam` scales
    the chance of a uniform action; `share` shrinks each fit towards its parent's; `separate` fits the
    reward apart from the value to go; `correct` moves a region's level between plans.
    """
    task.require_cubes()
    dim = task.state_dim + task.action_dim
    if dim > MOST_DIMENSIONS:
        raise InputError(f"adamb_plus takes {MOST_DIMENSIONS} dimensions of state and action at most, not {dim}")
    size = (task.horizon, task.episodes, dim + task.state_dim + 2)
    refuse_if_large(f"store needs {task.horizon * task.episodes:,} transitions", 4 * math.prod(size))
    head = np.zeros(1, HEAD)
    head["span"], head["dither"] = task.reward_span, dither
    plan = partial(_plan, task, scaling, roam, (degrees(dim) <= degree).astype(float), share, separate, correct)
    stores = np.empty(size, np.float32), np.zeros(task.horizon, np.int64)
    work = np.ones(dim + 1), np.zeros(HALVINGS * dim + 1, np.int64)
    memory = plan((head, *stores, *work))
    return KernelAgent(
        _act, _learn, memory, _size, boxes=_boxes, on_episode_end=_plan_is_due, plan=plan, act_greedily=_act_greedily
    )


def _plan(
    task: Task, scaling: float, roam: float, free: Floats, share: bool, separate: bool, correct: bool, memory: Memory
) -> Memory:
    """Fit each step's tree to its rewards and to the values that the next step's tree gives."""
    head, samples, counts, v, stack = memory[:5]
    dim, episodes = len(v) - 1, int(head[0].episodes)
    limits = task.ceilings / task.reward_span + 1  # well above any true value; a tight cap would flatten the peak
    trees: list[FittedTree] = []
    for h in reversed(range(task.horizon)):
        rows = samples[h, : counts[h]]
        targets = np.zeros((2, len(rows)))
        for first in range(0, len(rows) if trees else 0, BATCH):
            batch = slice(first, first + BATCH)
            _values(*trees[0], v, stack, rows[batch], limits[h + 1], targets[1, batch])
        targets[0 if separate else 1] += rows[:, -2]
        nodes, boxes, thetas = fit(rows, dim, targets, free, share)
        if not correct:
            nodes["doubt"] = math.inf
        trees.insert(0, FittedTree(nodes, boxes, thetas.sum(axis=1)))
    nodes, boxes, thetas = map(np.concatenate, zip(*trees, strict=True))
    head["leaves"] = (len(nodes) + task.horizon) // 2
    head["bonus"] = scaling * math.sqrt(math.log(episodes + 2))
    head["roaming"] = roam / (episodes + 20_000) ** (1 / 3)  # the offset spares short runs
    head["plan_at"] = episodes * (1.15 + 0.25 * episodes / (episodes + 10_000))  # late plans cost most and change least
    return (*memory[:5], np.cumsum([0] + [len(tree.nodes) for tree in trees]), nodes, boxes, thetas)


@kernel
def _values(
    nodes: Records, boxes: Floats, thetas: Floats, v: Floats, stack: Ints, rows: Any, limit: float, values: Floats
) -> None:
    x = np.empty(rows.shape[1] - len(v) - 1)
    for sample in range(len(rows)):
        if rows[sample, -1]:
            for axis in range(len(x)):
                x[axis] = rows[sample, len(v) - 1 + axis]
            values[sample] = min(_search(nodes, boxes, thetas, v, stack, 0, x, 0.0)[1], limit)


@nonallocating
def _search(
    nodes: Records, boxes: Floats, thetas: Floats, v: Floats, stack: Ints, root: int, x: Floats, bonus: float
) -> tuple[int, float]:
    """Among the regions that hold x: the one whose peak is highest with its bonus, and the highest peak without."""
    best, best_score, value = root, -math.inf, -math.inf
    stack[0], waiting = root, 1
    while waiting:
        waiting -= 1
        index = stack[waiting]
        while nodes[index].child:
            axis, child = nodes[index].axis, root + nodes[index].child
            if axis < len(x):
                child += x[axis] >= boxes[index, 0, axis]
            else:
                stack[waiting] = child + 1
                waiting += 1
            index = child
        node = nodes[index]
        _aim(boxes[index], thetas[index], x, v)
        q = evaluate(thetas[index], v) + node.surprise / (node.plays + node.doubt)
        score = q + bonus / math.sqrt(1 + node.count + node.plays)
        value = max(value, q)
        if score > best_score:
            best, best_score = index, score
    return best, value


@nonallocating
def _aim(box: Floats, theta: Floats, x: Floats, v: Floats) -> None:
    for axis in range(len(x)):
        v[axis + 1] = (x[axis] - box[0, axis]) * box[1, axis]
    climb(theta, v, len(x) + 1)


@nonallocating
def _select(model: FittedModel, h: int, x: Floats) -> float:
    head = model.head[0]
    head.selected, value = _search(
        model.nodes, model.boxes, model.thetas, model.v, model.stack, model.roots[h], x, head.bonus
    )
    return value


@kernel
def _act(memory: Memory, h: int, x: Floats, a: Floats, rng: np.random.Generator) -> None:
    _play(FittedModel(*memory), h, x, a, rng)


@nonallocating
def _play(model: FittedModel, h: int, x: Floats, a: Floats, rng: np.random.Generator) -> None:
    head, v = model.head[0], model.v
    if rng.random() < head.roaming:
        for axis in range(len(a)):
            a[axis] = rng.random()
        head.predicted = math.nan
        return
    if h == 0:  # later regions were selected on arrival
        _select(model, h, x)
    box, theta = model.boxes[head.selected], model.thetas[head.selected]
    _aim(box, theta, x, v)
    for axis in range(len(x), len(v) - 1):
        dithered = box[0, axis] + (v[axis + 1] + head.dither * rng.standard_normal()) / box[1, axis]
        a[axis - len(x)] = min(max(dithered, 0.0), 1.0)
        v[axis + 1] = (a[axis - len(x)] - box[0, axis]) * box[1, axis]
    head.predicted = evaluate(theta, v)


@nonallocating
def _learn(
    memory: Memory, h: int, x: Floats, a: Floats, reward: float, x_next: Floats, terminated: bool, truncated: bool
) -> None:
    model = FittedModel(*memory)
    head, row = model.head[0], model.samples[h, model.counts[h]]
    model.counts[h] += 1
    for axis in range(len(x)):
        row[axis], row[len(x) + len(a) + axis] = x[axis], x_next[axis]
    for axis in range(len(a)):
        row[len(x) + axis] = a[axis]
    row[-2], row[-1] = reward / head.span, not terminated
    node = model.nodes[head.selected]
    target = reward / head.span + (0.0 if terminated else _select(model, h + 1, x_next))
    if not math.isnan(head.predicted):
        node.plays += 1
        node.surprise += target - head.predicted


@nonallocating
def _plan_is_due(memory: Memory) -> bool:
    """No plan follows the last episode."""
    model = FittedModel(*memory)
    head = model.head[0]
    head.episodes += 1
    return bool(head.plan_at <= head.episodes < model.samples.shape[1])


@nonallocating
def _act_greedily(memory: Memory, h: int, x: Floats, a: Floats) -> None:
    """The highest peak at x, with no bonus and no noise."""
    model = FittedModel(*memory)
    best = _search(model.nodes, model.boxes, model.thetas, model.v, model.stack, model.roots[h], x, 0.0)[0]
    box = model.boxes[best]
    _aim(box, model.thetas[best], x, model.v)
    for axis in range(len(x), len(x) + len(a)):
        a[axis - len(x)] = min(max(box[0, axis] + model.v[axis + 1] / box[1, axis], 0.0), 1.0)


@nonallocating
def _size(memory: Memory) -> tuple[float, bool]:
    return FittedModel(*memory).head[0].leaves, False


def _boxes(memory: Memory) -> Partition:
    """Q is given at each box's centre."""
    model = FittedModel(*memory)
    leaves = np.flatnonzero(model.nodes["child"] == 0)
    centres, radii = model.boxes[leaves, 0], 1 / model.boxes[leaves, 1]
    steps, visits = np.searchsorted(model.roots, leaves, side="right") - 1, model.nodes["count"][leaves] * 1.0
    return Partition(steps, centres - radii, centres + radii, model.thetas[leaves, 0] * model.head[0].span, visits)
