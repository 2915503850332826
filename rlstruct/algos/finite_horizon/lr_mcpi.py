"""Low-rank Monte Carlo policy iteration (LR-MCPI) of Sam, Chen and Yu (arXiv 2206.03569), as Yu's talk gives it.

Departures: each step has as many rollouts, and Q is clipped to the range of the returns. The choice of Omega and the
completion are reconstructed, with a fixed number of anchors and a truncated pseudo-inverse.
"""

import numpy as np

from rlstruct.algos.finite_horizon.shared.completion import Rank, anchor_completion, check_anchors, draw_anchors
from rlstruct.algos.finite_horizon.shared.recursion import Recursion, rollouts_per_step
from rlstruct.core.arrays import Floats
from rlstruct.core.registry import algorithm
from rlstruct.parameters import Count
from rlstruct.settings.shared.answer import Answer
from rlstruct.settings.shared.horizon_simulator import HorizonSimulator
from rlstruct.settings.shared.meter import per_pair


@algorithm(
    "finite_horizon", fidelity="reconstructed from the talk, with a rank-truncated estimator", check=check_anchors
)
def lr_mcpi(sim: HorizonSimulator, rng: np.random.Generator, *, anchors: Count = 20, rank: Rank = 3) -> Answer:
    """Monte Carlo policy iteration on `anchors` random rows and columns, from which Q is completed.

    It is told the `rank`. Too low a rank is fatal and too high a one is cheap; keep anchors at 5 times the rank
    or more. rank=null gives the raw pseudo-inverse, which noise makes unstable.
    """
    recursion = Recursion(sim)

    def step(h: int, _: Floats) -> Floats:
        # 1. Sampling: for each pair in Omega, the mean return of rollouts under the policy for the later steps.
        omega = draw_anchors(anchors, sim.allowed, sim.forbidden, rng)
        Q_hat = sim.rollout(h, recursion.policy, per_pair(rollouts_per_step(sim), omega.size), omega.pairs)
        # 2. Matrix completion: Q_bar = Q_hat[:, J] pinv(Q_hat[I, J]) Q_hat[I, :].
        Q_bar = anchor_completion(Q_hat, omega, rank)
        # 3. The greedy step: V = max Q_bar, and the policy is its argmax.
        return recursion.greedy_step(h, Q_bar)

    return recursion.run(step)
