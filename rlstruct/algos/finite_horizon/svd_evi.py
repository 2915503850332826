"""Empirical value iteration with a hard threshold on singular values, that of Gavish and Donoho (2014).

The combination is a baseline of ours. The budget and the clipping are as in `evi`.
"""

import numpy as np

from rlstruct.algos.finite_horizon.shared.completion import filled
from rlstruct.algos.finite_horizon.shared.recursion import Recursion
from rlstruct.core.arrays import Floats
from rlstruct.core.registry import algorithm
from rlstruct.settings.shared.answer import Answer
from rlstruct.settings.shared.horizon_simulator import HorizonSimulator
from rlstruct.settings.shared.meter import per_pair


@algorithm("finite_horizon", fidelity="a baseline of ours, from a published threshold")
def svd_evi(sim: HorizonSimulator, rng: np.random.Generator) -> Answer:
    """Sample every pair equally, and keep the singular values of Q that stand out from their median.

    It is told nothing, and needs one sample from each pair at each step.
    """
    recursion, n = Recursion(sim), per_pair(sim.budget // sim.horizon, sim.pairs)

    def step(h: int, V_next: Floats) -> Floats:
        Q_hat = sim.backup(h, V_next, n)
        Q_bar = hard_threshold(filled(Q_hat))
        return recursion.greedy_step(h, Q_bar)

    return recursion.run(step)


def hard_threshold(matrix: Floats) -> Floats:
    """Keep the singular values above a multiple of their median, which depends on the shape; and at least one."""
    left, singular, right = np.linalg.svd(matrix, full_matrices=False)
    aspect = min(matrix.shape) / max(matrix.shape)
    factor = 2.858 if aspect == 1 else np.polyval([0.56, -0.95, 1.82, 1.43], aspect)
    kept = max(1, np.count_nonzero(singular > factor * np.median(singular)))
    return np.asarray(left[:, :kept] * singular[:kept] @ right[:kept])
