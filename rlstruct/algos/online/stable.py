"""The ambulance heuristic that ORSuite calls Stable."""

import numpy as np

from rlstruct.algos.online.random import learn_nothing
from rlstruct.core.arrays import Floats
from rlstruct.core.errors import InputError
from rlstruct.core.kernels import kernel
from rlstruct.core.registry import algorithm
from rlstruct.settings.shared.interaction import KernelAgent, Memory, Task


@algorithm("online", fidelity="as published")
def stable(task: Task, rng: np.random.Generator) -> KernelAgent:
    """Leave every ambulance where it is: the action is the state."""
    require_positions(task, "stable")
    return KernelAgent(_act, learn_nothing, memory=())


def require_positions(task: Task, name: str) -> None:
    if task.state_dim != task.action_dim:
        raise InputError(
            f"algo={name} needs states and actions that are both positions, as in env=ambulance; "
            f"here they have {task.state_dim} and {task.action_dim} dimensions"
        )


@kernel
def _act(memory: Memory, h: int, x: Floats, a: Floats, rng: np.random.Generator) -> None:
    for unit in range(len(a)):
        a[unit] = x[unit]
