"""Uniformly random actions: the floor that every agent must beat, and the shortest agent made of kernels."""

import numpy as np

from rlstruct.core.arrays import Floats
from rlstruct.core.kernels import kernel
from rlstruct.core.registry import algorithm
from rlstruct.settings.shared.interaction import KernelAgent, Memory, Task


@algorithm("online", fidelity="as published")
def random(task: Task, rng: np.random.Generator) -> KernelAgent:
    """Draw each action uniformly, and learn nothing."""
    return KernelAgent(_act, learn_nothing, memory=())


@kernel
def _act(memory: Memory, h: int, x: Floats, a: Floats, rng: np.random.Generator) -> None:
    for axis in range(len(a)):
        a[axis] = rng.random()


@kernel
def learn_nothing(
    memory: Memory, h: int, x: Floats, a: Floats, reward: float, x_next: Floats, terminated: bool, truncated: bool
) -> None:
    pass
