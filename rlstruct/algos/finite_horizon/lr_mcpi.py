"""LR-MCPI of Sam, Chen and Yu (arXiv 2206.03569). See recursion.py and estimators.py for the departures."""

import numpy as np

from rlstruct.algos.finite_horizon.shared.estimators import Anchors, check_anchors
from rlstruct.algos.finite_horizon.shared.recursion import Learned, policy_iteration
from rlstruct.core.registry import algorithm
from rlstruct.parameters import Count
from rlstruct.settings.shared.horizon_simulator import HorizonSimulator


@algorithm(
    "finite_horizon", fidelity="reconstructed from the talk, with a rank-truncated estimator", check=check_anchors
)
def lr_mcpi(sim: HorizonSimulator, rng: np.random.Generator, *, anchors: Count = 20, rank: Count | None = 3) -> Learned:
    """Monte Carlo policy iteration on `anchors` random rows and columns, from which Q is completed.

    It is told the `rank`. Too low a rank is fatal and too high a one is cheap; keep anchors at 5 times the rank
    or more. rank=null gives the raw pseudo-inverse, which noise makes unstable.
    """
    return policy_iteration(sim, Anchors(sim.allowed, sim.forbidden, rng, anchors, rank))
