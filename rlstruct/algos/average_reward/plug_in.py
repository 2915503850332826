"""The plug-in approach: solve the empirical model as it is. Zurek and Chen analyse it (arXiv 2410.07616)."""

import numpy as np

from rlstruct.core.registry import algorithm
from rlstruct.mdp import solve_average, solve_discounted
from rlstruct.settings.shared.answer import Answer
from rlstruct.settings.shared.simulator import Simulator


@algorithm("average_reward", "discounted", fidelity="as published")
def plug_in(sim: Simulator, rng: np.random.Generator) -> Answer:
    """Sample every pair equally, and solve the empirical model. Nothing to tune, and told nothing."""
    model = sim.estimate(sim.per_pair())
    if sim.gamma is None:
        average = solve_average(model)
        return Answer(average.policy, gain=average.gain)
    discounted = solve_discounted(model, sim.gamma)
    return Answer(discounted.policy, values=discounted.values)
