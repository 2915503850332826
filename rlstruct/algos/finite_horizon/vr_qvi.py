"""Variance-reduced Q-value iteration of Sidford, Wang, Wu, Yang and Ye (2018): a reconstruction.

We had the abstract alone, and the outline is recalled. Each epoch improves on the values of the one before, which stay
below the optimal ones, and only rise.

Departures: the paper's steps are all alike, so that one large batch serves them all; where they differ, each step
needs its own. As we recall the paper, the large batch grows from epoch to epoch and the small one does not. Giving each
kind half of the budget is our choice, and so are the confidence widths.
"""

import math
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge, Le

from rlstruct.algos.finite_horizon.shared.recursion import Recursion
from rlstruct.core.arrays import Floats
from rlstruct.core.registry import algorithm
from rlstruct.parameters import NonNegative
from rlstruct.settings.shared.answer import Answer
from rlstruct.settings.shared.horizon_simulator import HorizonSimulator
from rlstruct.settings.shared.meter import per_pair

GROWTH = 4  # of the large batch from one epoch to the next, which halves the error


@algorithm("finite_horizon", fidelity="reconstructed from the abstract and the method's known outline")
def vr_qvi(
    sim: HorizonSimulator,
    rng: np.random.Generator,
    *,
    epochs: Annotated[int, Ge(1), Le(30)] | None = None,
    caution: NonNegative = 1,
) -> Answer:
    """Tabular value iteration with variance reduction and values that only rise.

    It runs as many of its `epochs` as the budget pays for. By default there are 2 + log2(H), enough to halve an
    error of H down to 1/4. `caution` scales the confidence widths.
    """
    draws = per_pair(sim.budget // sim.horizon, 2 * sim.pairs)  # for each pair and step, in each kind of batch
    epochs = min(epochs or 2 + math.ceil(math.log2(sim.horizon)), draws)
    shares = [GROWTH**epoch for epoch in range(epochs)]
    width = caution * math.sqrt(2 * math.log(sim.pairs * sim.horizon))
    floor = sim.reward_range[0] * np.arange(sim.horizon, 0, -1.0)
    Q = np.where(sim.allowed, floor[:, None, None], -np.inf)
    for share in shares:
        answer = _epoch(sim, Q, 1 + (draws - epochs) * share // sum(shares), draws // epochs, width)
        Q = np.asarray(answer.Q)
    return answer


def _epoch(sim: HorizonSimulator, Q_old: Floats, large: int, small: int, width: float) -> Answer:
    """`large` and `small` are the draws of the two batches, for each pair and step."""
    V_old = np.vstack([Q_old.max(axis=2, where=sim.allowed, initial=-np.inf), np.zeros(sim.states)])
    recursion = Recursion(sim)
    large *= sim.horizon if sim.stationary else 1
    shared = sim.transitions(0, large) if sim.stationary else None

    def step(h: int, V_next: Floats) -> Floats:
        # 1. The reference r + P V_old, from the large batch.
        old = V_old[h + 1]
        reference, variance = _moments(*shared, old, large) if shared else sim.sample(h, old, large)[:2]
        # 2. Variance reduction: the small batch has only to estimate P (V_next - V_old).
        rise = V_next - old
        drawn = sim.sample(h, rise, small)
        Q_hat = reference + (drawn.mean - drawn.reward)
        # 3. Monotonicity: shift down by Bernstein's width and by Hoeffding's, and never fall below the old values.
        shift = width * (np.sqrt(variance / large) + np.ptp(rise) / 2 / math.sqrt(small))
        return recursion.greedy_step(h, np.maximum(Q_old[h], Q_hat - shift))

    return recursion.run(step)


def _moments(rewards: Floats, counts: Any, V: Floats, n: int) -> tuple[Floats, Floats]:
    """The mean of r + V(s_next), and the variance of V(s_next), from the counts of `n` draws."""
    mean, square = ((counts @ (V - V.mean()) ** k / n).reshape(rewards.shape) for k in (1, 2))
    return rewards + V.mean() + mean, np.maximum(square - mean**2, 0)
