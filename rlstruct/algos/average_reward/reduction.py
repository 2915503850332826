"""Average reward by reduction to a discounted problem: the second algorithm of Wang, Blanchet and Glynn.

The reductions in the poster's Table 1 are this routine under different schedules (configs/algo). With
d = 1 - gamma, and t the mixing quantity that the method is told, each takes

    d = eps / (horizon_constant t),    zeta = perturbation d t,    n = sample_constant beta / (d^p t^(p-1)),

where p is the `power` of 1/eps in its sample complexity. Given a budget in place of eps, the last equation
is solved for d, with its constants replaced by `budget_constant`. We could not find which constants
the published experiment used; 1 is our choice.
"""

import math
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from rlstruct.algos.average_reward.pmbp import perturbed_planning
from rlstruct.core.registry import algorithm
from rlstruct.parameters import NonNegative, OpenFraction, Positive
from rlstruct.settings.shared.scoring import Answer, Told
from rlstruct.settings.shared.simulator import Simulator

LEAST_D = 1e-15  # below this, 1 - d rounds to 1


@algorithm("average_reward", fidelity="as published, given epsilon; the schedule for a budget is reconstructed")
def reduction(
    sim: Simulator,
    rng: np.random.Generator,
    *,
    mixing: Told = "t_minorize",
    power: Annotated[float, Ge(1), Le(10)] = 2,
    perturbation: NonNegative = 0.25,
    budget_constant: Positive = 1,
    epsilon: Positive | None = None,
    delta: OpenFraction = 0.05,
    horizon_constant: Positive = 19,
    sample_constant: Positive = 4 * 486**2,
) -> Answer:
    """Reduce to a discounted problem, and solve that by perturbed model-based planning.

    It spends the budget; or, given `epsilon` and `delta`, draws as many samples as the theory asks for.
    `mixing` is what it is told beforehand.
    """
    t = float(mixing)
    if epsilon is None:
        n = sim.per_pair()
        d = min((budget_constant / (n * t ** (power - 1))) ** (1 / power), 1.0)
    else:
        d = min(max(epsilon / sim.reward_span / (horizon_constant * t), LEAST_D), 0.5)
        n = math.ceil(
            sample_constant * log_term(sim.states, sim.actions, d, d * t / 4, delta) / (d**power * t ** (power - 1))
        )
    return perturbed_planning(sim, rng, 1 - max(d, LEAST_D), perturbation * d * t, n)


def log_term(states: int, actions: int, d: float, zeta: float, delta: float) -> float:
    """The paper's beta, reconstructed: the poster calls it only "a log order term"."""
    eta = zeta * delta * d / (9 * states * actions**2)
    return 2 * math.log(24 * states * actions * math.log2(1 / d) / (d**2 * eta * delta))
