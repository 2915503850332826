"""Monte Carlo policy iteration, as Part II of Christina Lee Yu's talk gives it, crediting Haskell et al. (2016).

Departures: each step has as many rollouts, and Q is clipped to the range of the returns.
"""

import numpy as np

from rlstruct.algos.finite_horizon.shared.recursion import Recursion, rollouts_per_step
from rlstruct.core.arrays import Floats
from rlstruct.core.registry import algorithm
from rlstruct.settings.shared.answer import Answer
from rlstruct.settings.shared.horizon_simulator import HorizonSimulator
from rlstruct.settings.shared.meter import per_pair


@algorithm("finite_horizon", fidelity="as in the talk; the schedule for a budget is ours")
def mcpi(sim: HorizonSimulator, rng: np.random.Generator) -> Answer:
    """Monte Carlo policy iteration: average whole returns, with equal samples on every pair."""
    recursion, n = Recursion(sim), per_pair(rollouts_per_step(sim), sim.pairs)

    def step(h: int, _: Floats) -> Floats:
        Q_hat = sim.rollout(h, recursion.policy, n)  # Monte Carlo evaluation of the policy for the later steps
        return recursion.greedy_step(h, Q_hat)

    return recursion.run(step)
