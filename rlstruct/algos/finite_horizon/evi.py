"""Empirical value iteration, as Part II of Christina Lee Yu's talk gives it. See recursion.py for the departures."""

from functools import partial

import numpy as np

from rlstruct.algos.finite_horizon.shared.estimators import every_pair
from rlstruct.algos.finite_horizon.shared.recursion import Learned, value_iteration
from rlstruct.core.registry import algorithm
from rlstruct.settings.shared.horizon_simulator import HorizonSimulator


@algorithm("finite_horizon", fidelity="as in the talk; the schedule for a budget is ours")
def evi(sim: HorizonSimulator, rng: np.random.Generator) -> Learned:
    """Empirical value iteration: average r + V(s_next), with equal samples on every pair."""
    return value_iteration(sim, partial(every_pair, pairs=sim.pairs))
