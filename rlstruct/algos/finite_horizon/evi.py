"""Empirical value iteration, as Part II of Christina Lee Yu's talk gives it, crediting Haskell et al. (2016).

Departures: each step has an equal share of the budget, and Q is clipped to the range of the returns.
"""

import numpy as np

from rlstruct.algos.finite_horizon.shared.recursion import Recursion
from rlstruct.core.arrays import Floats
from rlstruct.core.registry import algorithm
from rlstruct.settings.shared.answer import Answer
from rlstruct.settings.shared.horizon_simulator import HorizonSimulator
from rlstruct.settings.shared.meter import per_pair


@algorithm("finite_horizon", fidelity="as in the talk; the schedule for a budget is ours")
def evi(sim: HorizonSimulator, rng: np.random.Generator) -> Answer:
    """Empirical value iteration: average r + V(s_next), with equal samples on every pair."""
    recursion, n = Recursion(sim), per_pair(sim.budget // sim.horizon, sim.pairs)

    def step(h: int, V_next: Floats) -> Floats:
        Q_hat = sim.backup(h, V_next, n)  # the empirical Bellman update
        return recursion.greedy_step(h, Q_hat)

    return recursion.run(step)
