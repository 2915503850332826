"""The ambulance heuristic that ORSuite calls Median.

It reads each call off the next state. Calls are kept as a histogram, not as a list, so time and memory do
not grow with the episodes, and a median is off by at most half a bin.
"""

import numpy as np

from rlstruct.algos.online.shared.heuristics import require_positions
from rlstruct.core.arrays import Floats
from rlstruct.core.kernels import kernel
from rlstruct.core.registry import algorithm
from rlstruct.settings.shared.interaction import KernelAgent, Memory, Task

BINS = 4096


@algorithm("online", fidelity="reconstructed from ORSuite's description")
def median(task: Task, rng: np.random.Generator) -> KernelAgent:
    """Sort the past calls into equal blocks, one for each ambulance, and station it at its block's median."""
    require_positions(task, "median")
    # The calls in each bin; the calls in all; each unit's bin; the calls to the left of that bin.
    sizes = (BINS, 1, task.action_dim, task.action_dim)
    return KernelAgent(_act, _learn, memory=tuple(np.zeros(size, dtype=np.int64) for size in sizes))


@kernel
def _act(memory: Memory, h: int, x: Floats, a: Floats, rng: np.random.Generator) -> None:
    _, total, bins, _ = memory
    for unit in range(len(a)):
        a[unit] = (bins[unit] + 0.5) / BINS if total[0] else x[unit]


@kernel
def _learn(
    memory: Memory, h: int, x: Floats, a: Floats, reward: float, x_next: Floats, terminated: bool, truncated: bool
) -> None:
    counts, total, bins, before = memory
    responder = 0
    for unit in range(len(a)):
        if x_next[unit] != a[unit]:
            responder = unit
    call = min(int(x_next[responder] * BINS), BINS - 1)
    counts[call] += 1
    total[0] += 1
    for unit in range(len(a)):
        before[unit] += call < bins[unit]
        rank = total[0] * (2 * unit + 1) // (2 * len(a))
        while before[unit] > rank:
            bins[unit] -= 1
            before[unit] -= counts[bins[unit]]
        while before[unit] + counts[bins[unit]] <= rank:
            before[unit] += counts[bins[unit]]
            bins[unit] += 1
