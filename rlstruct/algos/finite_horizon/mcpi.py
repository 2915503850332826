"""Monte Carlo policy iteration, as Part II of Christina Lee Yu's talk gives it. See recursion.py for the departures."""

from functools import partial

import numpy as np

from rlstruct.algos.finite_horizon.shared.estimators import every_pair
from rlstruct.algos.finite_horizon.shared.recursion import Learned, policy_iteration
from rlstruct.core.registry import algorithm
from rlstruct.settings.shared.horizon_simulator import HorizonSimulator


@algorithm("finite_horizon", fidelity="as in the talk; the schedule for a budget is ours")
def mcpi(sim: HorizonSimulator, rng: np.random.Generator) -> Learned:
    """Monte Carlo policy iteration: average whole returns, with equal samples on every pair."""
    return policy_iteration(sim, partial(every_pair, pairs=sim.pairs))
