"""The ambulance heuristic that ORSuite calls Stable."""

import numpy as np

from rlstruct.algos.online.shared.heuristics import learn_nothing, require_positions
from rlstruct.core.arrays import Floats
from rlstruct.core.kernels import kernel
from rlstruct.core.registry import algorithm
from rlstruct.settings.shared.interaction import KernelAgent, Memory, Task


@algorithm("online", fidelity="as published")
def stable(task: Task, rng: np.random.Generator) -> KernelAgent:
    """Leave every ambulance where it is: the action is the state."""
    require_positions(task, "stable")
    return KernelAgent(_act, learn_nothing, memory=())


@kernel
def _act(memory: Memory, h: int, x: Floats, a: Floats, rng: np.random.Generator) -> None:
    for unit in range(len(a)):
        a[unit] = x[unit]
