"""Structured value-based planning of Yang, Zhang, Xu and Katabi (2020).

The completion is Soft-Impute (Mazumder, Hastie and Tibshirani 2010).

Departures: they sweep a known discounted model. Here the entries are sampled, and there is one sweep for each step.
Their code fills with zeros and has one fixed threshold, which leaves an error floor; `soft_impute_evi_authors` keeps
those defaults. Ours centre Q on its mean, and lower the threshold in warm-started stages to the level of the noise.
"""

import math
from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge, Gt, Le

from rlstruct.algos.finite_horizon.shared.recursion import Recursion
from rlstruct.core.arrays import Bools, Floats
from rlstruct.core.errors import Infeasible
from rlstruct.core.registry import algorithm
from rlstruct.parameters import NonNegative, OpenFraction
from rlstruct.settings.shared.answer import Answer
from rlstruct.settings.shared.horizon_simulator import HorizonSimulator
from rlstruct.settings.shared.meter import per_pair

TOLERANCE = 1e-3
STAGES = 14  # at most; each halves the threshold


@algorithm("finite_horizon", fidelity="the published estimator on sampled entries; the fill and thresholds are ours")
def soft_impute_evi(
    sim: HorizonSimulator,
    rng: np.random.Generator,
    *,
    observed: Annotated[float, Gt(0), Le(1)] = 0.8,
    fill: Literal["mean", "zero"] = "mean",
    shrinkage: OpenFraction | None = None,
    noise_scale: NonNegative = 0.5,
    keep_seen: bool = False,
    iterations: Annotated[int, Ge(1), Le(10_000)] = 100,
) -> Answer:
    """Sample a random share `observed` of the pairs, and complete Q by Soft-Impute, starting from the `fill`.

    Singular values shrink by a threshold, which falls to `noise_scale` times the largest that noise alone would have.
    A `shrinkage` fixes it instead, as a share of the largest singular value; that bias does not fall with the budget.
    With `keep_seen`, a sampled pair keeps its own mean. `iterations` is the limit for each threshold.
    """
    candidates = np.flatnonzero(sim.allowed & ~sim.forbidden)
    if not len(candidates):
        raise Infeasible("every pair is forbidden")
    recursion, size = Recursion(sim), math.ceil(observed * len(candidates))
    n = per_pair(sim.budget // sim.horizon, size)
    edge = math.sqrt(size / sim.states) + math.sqrt(size / sim.actions)  # the norm of unit noise on the sampled pairs

    def step(h: int, V_next: Floats) -> Floats:
        # 1. Sampling, on a random set Omega.
        s, a = np.divmod(rng.choice(candidates, size, replace=False), sim.actions)
        drawn = sim.sample(h, V_next, n, (s, a))
        level = drawn.mean.mean() if fill == "mean" else 0.0
        Q_hat, omega = np.zeros(sim.allowed.shape), np.zeros_like(sim.allowed)
        Q_hat[s, a], omega[s, a] = drawn.mean - level, True
        # 2. The thresholds. One draw shows no variance, so the spread over the pairs then stands in for it.
        largest = float(np.linalg.norm(Q_hat, 2))
        noise = math.sqrt(max(drawn.variance.mean(), 0) / (n - 1) if n > 1 else drawn.mean.var())
        thresholds = [shrinkage * largest] if shrinkage else halving(largest, noise_scale * noise * edge)
        # 3. Matrix completion, each stage starting from the one before.
        Q_bar = np.zeros_like(Q_hat)
        for threshold in thresholds:
            Q_bar = soft_impute(Q_hat, omega, Q_bar, threshold, iterations)
        return recursion.greedy_step(h, level + np.where(omega & keep_seen, Q_hat, Q_bar))

    return recursion.run(step)


def halving(start: float, end: float) -> list[float]:
    """start / 2, start / 4 and so on, down to `end`."""
    return sorted({max(start / 2**stage, end) for stage in range(1, STAGES + 1)}, reverse=True)


def soft_impute(matrix: Floats, seen: Bools, estimate: Floats, threshold: float, iterations: int) -> Floats:
    """Fill what is not `seen` of `matrix` from the `estimate`, shrink the singular values, and repeat."""
    if matrix.shape[0] < matrix.shape[1]:
        return soft_impute(matrix.T, seen.T, estimate.T, threshold, iterations).T
    for _ in range(iterations):
        previous, filled = estimate, np.where(seen, matrix, estimate)
        squares, right = np.linalg.eigh(filled.T @ filled)  # quicker than an SVD, and as good above the threshold
        kept = squares > threshold**2
        estimate = filled @ right[:, kept] * (1 - threshold / np.sqrt(squares[kept])) @ right[:, kept].T
        if np.linalg.norm((estimate - previous)[~seen]) <= TOLERANCE * np.linalg.norm(previous[~seen]):
            break
    return estimate
