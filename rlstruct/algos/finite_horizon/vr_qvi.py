"""Variance-reduced Q-value iteration of Sidford, Wang, Wu, Yang and Ye (2018): a reconstruction.

We had the abstract alone. Each epoch estimates r + P V for the previous epoch's values from a large batch,
and P (V_new - V) from a small one. Both are shifted down by a confidence width, so that the values stay
below the optimal ones, and only rise. The paper's steps are all alike, so that one large batch serves them
all; where they differ, each step needs its own. The schedule for a budget and the widths are ours.
"""

import math
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from rlstruct.algos.finite_horizon.shared.estimators import per_pair
from rlstruct.algos.finite_horizon.shared.recursion import Learned, backwards
from rlstruct.core.arrays import Floats
from rlstruct.core.registry import algorithm
from rlstruct.parameters import NonNegative
from rlstruct.settings.shared.horizon_simulator import HorizonSimulator

GROWTH = 4  # of the samples from one epoch to the next, which halves the error


@algorithm("finite_horizon", fidelity="reconstructed from the abstract and the method's known outline")
def vr_qvi(
    sim: HorizonSimulator,
    rng: np.random.Generator,
    *,
    epochs: Annotated[int, Ge(1), Le(30)] = 3,
    caution: NonNegative = 1,
) -> Learned:
    """Tabular value iteration with variance reduction and values that only rise.

    It runs as many of its `epochs` as the budget pays for. `caution` scales the confidence widths.
    """
    unit = 2 * sim.pairs * sim.horizon  # one draw for each batch
    per_pair(sim.budget // sim.horizon, 2 * sim.pairs)
    shares = [GROWTH**epoch for epoch in range(epochs)]
    while sum(shares) * unit > sim.budget:
        shares.pop()
    width = caution * math.sqrt(2 * math.log(sim.pairs * sim.horizon))
    floor = sim.reward_range[0] * np.arange(sim.horizon, 0, -1.0)
    Q = np.where(sim.allowed, floor[:, None, None], -np.inf)
    for share in shares:
        policy, Q = _epoch(sim, Q, 2 * share * sim.budget // (unit * sum(shares)), width)
    return policy, Q


def _epoch(sim: HorizonSimulator, Q: Floats, draws: int, width: float) -> Learned:
    """`draws` is for each pair and step, in the two batches together."""
    old = np.vstack([Q.max(axis=2, where=sim.allowed, initial=-np.inf), np.zeros(sim.states)])
    small = draws // 2
    large = (draws - small) * (sim.horizon if sim.stationary else 1)
    shared = sim.transitions(0, large) if sim.stationary else None

    def reference(h: int) -> tuple[Floats, Floats]:
        if shared is None:
            return sim.sample(h, old[h + 1], large)[:2]
        (rewards, counts), level = shared, old[h + 1].mean()
        mean, square = ((counts @ (old[h + 1] - level) ** k / large).reshape(rewards.shape) for k in (1, 2))
        return rewards + level + mean, np.maximum(square - mean**2, 0)

    def estimate(h: int, values: Floats, _: object) -> Floats:
        mean, variance = reference(h)
        rise = values - old[h + 1]
        drawn = sim.sample(h, rise, small)
        shift = width * (np.sqrt(variance / large) + np.ptp(rise) / 2 / math.sqrt(small))  # Bernstein, Hoeffding
        return np.asarray(np.maximum(Q[h], mean + (drawn.mean - drawn.reward) - shift))

    return backwards(sim, estimate)
