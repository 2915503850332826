"""Perturbed model-based planning: the first algorithm of Wang, Blanchet and Glynn (arXiv 2310.08833).

They adapt it from Li et al. (2020). The steps are those of their poster.

Departures: the perturbation is scaled by the span of the rewards, which the poster takes to be 1. The estimates of the
gain and the values are ours; the poster returns only the policy.
"""

import math

import numpy as np

from rlstruct.core.registry import algorithm
from rlstruct.mdp import solve_discounted
from rlstruct.parameters import NonNegative
from rlstruct.settings.shared.answer import Answer
from rlstruct.settings.shared.prior_knowledge import MixingTime
from rlstruct.settings.shared.simulator import Simulator


def perturbed_planning(sim: Simulator, rng: np.random.Generator, gamma: float, zeta: float, n: int) -> Answer:
    """PMBP(gamma, zeta, n)."""
    # 1. Perturb the rewards: R = r + Z, with Z(s, a) uniform on (0, zeta).
    R = sim.rewards + zeta * sim.reward_span * rng.random(sim.rewards.shape)
    # 2. The empirical kernel, from n draws of each pair.
    empirical = sim.estimate(n, R)
    # 3. Solve the empirical Bellman equation, and extract the greedy policy.
    solution = solve_discounted(empirical, gamma)
    return Answer(solution.policy, gain=(1 - gamma) * solution.values, values=solution.values)


@algorithm("discounted", fidelity="as published; the accuracy that a budget buys is our choice")
def pmbp(
    sim: Simulator, rng: np.random.Generator, *, mixing: MixingTime = "t_minorize", zeta: NonNegative | None = None
) -> Answer:
    """Perturbed model-based planning (Wang, Blanchet and Glynn, Algorithm 1).

    `zeta` is the perturbation. By default it is (1 - gamma) eps / 4, where eps is the accuracy that the
    poster's bound n = t / ((1 - gamma) eps)^2 gives for the budget, and t is `mixing`.
    """
    assert sim.gamma is not None
    n = sim.per_pair()
    if zeta is None:
        zeta = math.sqrt(float(mixing) / n) / 4
    return perturbed_planning(sim, rng, sim.gamma, zeta, n)
