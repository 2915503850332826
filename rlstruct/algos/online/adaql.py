"""AdaQL: optimistic Q-learning on an adaptive partition (Sinclair, Banerjee and Yu, Operations Research, 2022).

On the n-th visit to a region B, counting its ancestors' visits,

    Q(B) <- (1 - lr) Q(B) + lr (r + V(x') + bonus),    lr = (H + 1) / (H + n),
    bonus = scaling (1 / sqrt(n) + bias diam(B)),

where V(x') is the best Q at x', capped at what the remaining steps can earn. B splits once diam(B) >= 1 / sqrt(n).

This is the talk's form. One `scaling`, in units of the reward's range, stands for the paper's constants,
with which the first split would take some 40,000 episodes.
"""

import numpy as np

from rlstruct.algos.online.shared.forest import Forest, Grid, boxes, grow, plant
from rlstruct.algos.online.shared.regions import (
    Start,
    Weight,
    act,
    act_greedily,
    best_at,
    bonus,
    ceilings,
    settle,
    size,
)
from rlstruct.core.arrays import Floats
from rlstruct.core.kernels import lean
from rlstruct.core.registry import algorithm
from rlstruct.settings.shared.interaction import KernelAgent, Memory, Task


@algorithm("online", fidelity="as published, with one scaling in place of the theory's constants")
def adaql(
    task: Task, rng: np.random.Generator, *, scaling: Weight = 0.15, bias: Weight = 1, start: Start = "remaining"
) -> KernelAgent:
    """Optimistic Q-learning on a partition that is refined where it is played.

    The bonus is scaling * (1 / sqrt(visits) + bias * diameter). Values `start` at the most that the remaining
    steps can earn; at a whole episode's worth ("horizon"); or at the number H ("unscaled").
    """
    return q_learner(task, rng, None, scaling, bias, start)


def q_learner(
    task: Task, rng: np.random.Generator, grid: Grid | None, scaling: float, bias: float, start: Start
) -> KernelAgent:
    memory = plant(task, rng, grid, ceilings(task, start), scaling=scaling * task.reward_span, bias=bias, power=2)
    return KernelAgent(act, _learn, memory, size, grow, boxes, act_greedily=act_greedily)


@lean
def _learn(
    memory: Memory, h: int, x: Floats, a: Floats, reward: float, x_next: Floats, terminated: bool, truncated: bool
) -> None:
    forest = Forest(*memory)
    head = forest.head[0]
    region = forest.regions[head.chosen]
    region.visits += 1
    future = 0.0
    if not terminated:
        head.ahead, q, _ = best_at(forest, h + 1, x_next)
        future = min(q, forest.ceilings[h + 1])
    target = reward + future + bonus(head, region.visits, forest.cells[region.cell].width)
    rate = (head.horizon + 1) / (head.horizon + region.visits)
    region.q = (1 - rate) * region.q + rate * target
    settle(forest, head.chosen)
