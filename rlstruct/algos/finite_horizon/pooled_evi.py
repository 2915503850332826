"""Value iteration on one empirical model, which serves every step: the plug-in method, with a finite horizon.

It is a baseline of ours, after the discounted model-based method of Azar, Munos and Kappen (2012).
"""

import numpy as np

from rlstruct.algos.finite_horizon.evi import evi
from rlstruct.algos.finite_horizon.shared.completion import filled
from rlstruct.algos.finite_horizon.shared.recursion import Recursion
from rlstruct.algos.finite_horizon.svd_evi import hard_threshold, svd_evi
from rlstruct.core.arrays import Floats
from rlstruct.core.registry import algorithm
from rlstruct.settings.shared.answer import Answer
from rlstruct.settings.shared.horizon_simulator import HorizonSimulator
from rlstruct.settings.shared.meter import per_pair


@algorithm("finite_horizon", fidelity="a baseline of ours: the plug-in method, with a finite horizon")
def pooled_evi(sim: HorizonSimulator, rng: np.random.Generator, *, denoise: bool = False) -> Answer:
    """Where the steps are all alike, sample every pair equally once, and use those samples at every step.

    Each backup then has H times the samples of `evi`. With `denoise`, small singular values of Q are dropped, as in
    `svd_evi`. Where the steps differ there is nothing to pool, and it is `evi` or `svd_evi`.
    """
    if not sim.stationary:
        return svd_evi(sim, rng) if denoise else evi(sim, rng)
    recursion, n = Recursion(sim), per_pair(sim.budget, sim.pairs)
    r_hat, counts = sim.transitions(0, n)

    def step(h: int, V_next: Floats) -> Floats:
        Q_hat = r_hat + (counts @ V_next).reshape(r_hat.shape) / n
        return recursion.greedy_step(h, hard_threshold(filled(Q_hat)) if denoise else Q_hat)

    return recursion.run(step)
