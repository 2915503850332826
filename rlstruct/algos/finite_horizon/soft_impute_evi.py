"""Structured value-based planning of Yang, Zhang, Xu and Katabi (2020), with the defaults of their code.

The completion is Soft-Impute (Mazumder, Hastie and Tibshirani 2010).

Departures: they sweep a known discounted model. Here the entries are sampled, and there is one sweep for each step.
"""

import math
from typing import Annotated

import numpy as np
from annotated_types import Ge, Gt, Le

from rlstruct.algos.finite_horizon.shared.recursion import Recursion
from rlstruct.core.arrays import Bools, Floats
from rlstruct.core.errors import Infeasible
from rlstruct.core.registry import algorithm
from rlstruct.parameters import OpenFraction
from rlstruct.settings.shared.answer import Answer
from rlstruct.settings.shared.horizon_simulator import HorizonSimulator
from rlstruct.settings.shared.meter import per_pair

TOLERANCE = 1e-3


@algorithm("finite_horizon", fidelity="the published estimator, moved to a finite horizon with sampled entries")
def soft_impute_evi(
    sim: HorizonSimulator,
    rng: np.random.Generator,
    *,
    observed: Annotated[float, Gt(0), Le(1)] = 0.2,
    shrinkage: OpenFraction = 0.02,
    iterations: Annotated[int, Ge(1), Le(10_000)] = 100,
) -> Answer:
    """Sample a random share `observed` of the pairs, and fill in the rest by Soft-Impute.

    Singular values shrink by `shrinkage` times the largest. That bias does not fall with the budget.
    """
    candidates = np.flatnonzero(sim.allowed & ~sim.forbidden)
    if not len(candidates):
        raise Infeasible("every pair is forbidden")
    recursion, size = Recursion(sim), math.ceil(observed * len(candidates))
    n = per_pair(sim.budget // sim.horizon, size)

    def step(h: int, V_next: Floats) -> Floats:
        s, a = np.divmod(rng.choice(candidates, size, replace=False), sim.actions)
        Q_hat, omega = np.zeros(sim.allowed.shape), np.zeros_like(sim.allowed)
        Q_hat[s, a], omega[s, a] = sim.backup(h, V_next, n, (s, a)), True
        Q_bar = soft_impute(Q_hat, omega, shrinkage, iterations)
        return recursion.greedy_step(h, Q_bar)

    return recursion.run(step)


def soft_impute(matrix: Floats, seen: Bools, shrinkage: float, iterations: int) -> Floats:
    """The entries that are not `seen` start at their value in `matrix`; the others are kept."""
    if matrix.shape[0] < matrix.shape[1]:
        return soft_impute(matrix.T, seen.T, shrinkage, iterations).T
    threshold = shrinkage * np.linalg.norm(matrix, 2)
    for _ in range(iterations):
        squares, right = np.linalg.eigh(matrix.T @ matrix)  # quicker than an SVD, and as good above the threshold
        kept = squares > threshold**2
        shrunk = matrix @ right[:, kept] * (1 - threshold / np.sqrt(squares[kept])) @ right[:, kept].T
        previous, matrix = matrix, np.where(seen, matrix, shrunk)
        if np.linalg.norm(matrix - previous) <= TOLERANCE * np.linalg.norm(previous[~seen]):
            break
    return matrix
