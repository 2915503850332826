"""Optimistic Q-learning on a fixed grid (Song and Sun, 2019): AdaQL's update, with no splitting.

The bonus has no bias term, which would be the same in every cell. Ties are broken in a random order.
"""

import numpy as np

from rlstruct.algos.online.adaql import q_learner
from rlstruct.algos.online.shared.regions import Placement, Points, Start, Weight, uniform_grid
from rlstruct.core.registry import algorithm
from rlstruct.settings.shared.interaction import KernelAgent, Task


@algorithm("online", fidelity="as published, with one scaling in place of the theory's constants")
def unif_ql(
    task: Task,
    rng: np.random.Generator,
    *,
    scaling: Weight = 0.03,
    points: Points = "theory",
    placement: Placement = "centre",
    start: Start = "remaining",
) -> KernelAgent:
    """Optimistic Q-learning on a uniform grid, with `points` on each axis of the state and of the action.

    "theory" takes (episodes * horizon)^(1 / (dimensions + 2)) points. They lie at the cells' centres, or at
    0, 1/points, ... for "edge". "authors" is the edge grid of width (episodes * horizon)^(-1/4).
    """
    return q_learner(task, rng, uniform_grid(task, points, placement), scaling, 0, start)
