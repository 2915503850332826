"""Empirical value iteration with a hard threshold on singular values, that of Gavish and Donoho (2014)."""

import numpy as np

from rlstruct.algos.finite_horizon.shared.estimators import every_pair, filled
from rlstruct.algos.finite_horizon.shared.recursion import Learned, value_iteration
from rlstruct.core.arrays import Floats
from rlstruct.core.registry import algorithm
from rlstruct.settings.shared.horizon_simulator import HorizonSimulator


@algorithm("finite_horizon", fidelity="a baseline of ours, from a published threshold")
def svd_evi(sim: HorizonSimulator, rng: np.random.Generator) -> Learned:
    """Sample every pair equally, and keep the singular values of Q that stand out from their median.

    It is told nothing, and needs one sample from each pair at each step.
    """
    return value_iteration(sim, lambda backup, draws: denoised(filled(every_pair(backup, draws, pairs=sim.pairs))))


def denoised(matrix: Floats) -> Floats:
    left, singular, right = np.linalg.svd(matrix, full_matrices=False)
    aspect = min(matrix.shape) / max(matrix.shape)
    factor = 2.858 if aspect == 1 else np.polyval([0.56, -0.95, 1.82, 1.43], aspect)
    kept = max(1, np.count_nonzero(singular > factor * np.median(singular)))
    return np.asarray(left[:, :kept] * singular[:kept] @ right[:kept])
