"""Perturbed model-based planning: the first algorithm of Wang, Blanchet and Glynn (arXiv 2310.08833).

They adapt it from Li et al. (2020). Departure: the perturbation is scaled by the span of the rewards,
which the paper takes to be 1.
"""

import math

import numpy as np

from rlstruct.core.registry import algorithm
from rlstruct.mdp import solve_discounted
from rlstruct.parameters import NonNegative
from rlstruct.settings.shared.scoring import Answer, Told
from rlstruct.settings.shared.simulator import Simulator


def perturbed_planning(sim: Simulator, rng: np.random.Generator, gamma: float, zeta: float, n: int) -> Answer:
    """PMBP(gamma, zeta, n): add U(0, zeta) to each reward, and solve the model of n draws per pair."""
    rewards = sim.rewards + zeta * sim.reward_span * rng.random(sim.rewards.shape)
    solution = solve_discounted(sim.estimate(n, rewards), gamma)
    return Answer(solution.policy, gain=(1 - gamma) * solution.values, values=solution.values)


@algorithm("discounted", fidelity="as published; the accuracy that a budget buys is our choice")
def pmbp(
    sim: Simulator, rng: np.random.Generator, *, mixing: Told = "t_minorize", zeta: NonNegative | None = None
) -> Answer:
    """Perturbed model-based planning (Wang, Blanchet and Glynn, Algorithm 1).

    `zeta` is the perturbation. By default it is (1 - gamma) eps / 4, where eps is the accuracy that the
    poster's bound n = t / ((1 - gamma) eps)^2 gives for the budget, and t is `mixing`.
    """
    assert sim.gamma is not None
    n = sim.per_pair()
    return perturbed_planning(sim, rng, sim.gamma, math.sqrt(float(mixing) / n) / 4 if zeta is None else zeta, n)
