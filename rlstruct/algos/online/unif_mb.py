"""Optimistic value iteration on a fixed grid (UCBVI: Azar, Osband and Munos, 2017): AdaMB, with no splitting.

The bonus has no bias term, which would be the same in every cell. It plans as often as AdaMB does, where the
authors' code refreshes only the current state. Ties are broken in a random order.
"""

import numpy as np

from rlstruct.algos.online.adamb import model_learner
from rlstruct.algos.online.shared.regions import Placement, Points, Start, Weight, uniform_grid
from rlstruct.core.registry import algorithm
from rlstruct.settings.shared.interaction import KernelAgent, Task


@algorithm("online", fidelity="as published, with one scaling in place of the theory's constants")
def unif_mb(
    task: Task,
    rng: np.random.Generator,
    *,
    scaling: Weight = 0.1,
    points: Points = "theory",
    placement: Placement = "centre",
    start: Start = "remaining",
    replan: Weight = 0.1,
) -> KernelAgent:
    """Optimistic planning in a model learned on a uniform grid. The keys are those of unif_ql and adamb."""
    return model_learner(task, rng, uniform_grid(task, points, placement), scaling, start, replan=replan)
