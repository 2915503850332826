"""Reduction and perturbed model-based planning: the second algorithm of Wang, Blanchet and Glynn (arXiv 2310.08833).

Given the error tolerance eps and the minorization time t, it assigns

    gamma = 1 - eps / (c1 t),    zeta = (1 - gamma) t / 4,    n = c2 beta / ((1 - gamma)^2 t),

and runs PMBP(gamma, zeta, n). The poster leaves c1, c2 and the log term beta open, and prints t_mix in gamma and zeta.
We have c1 = 19, c2 = 4 * 486^2 and the use of t second-hand, from reviews that quote the paper. By them PMBP loses at
most 2 zeta / (1 - gamma) + 486 sqrt(beta t / ((1 - gamma)^2 n)) in value. The first term is t / 2, and this c2 makes
the second t / 2 as well.

Departures:
- eps and zeta are scaled by the span of the rewards, and gamma is at least 1/2 given eps.
- The other reductions of the poster's Table 1 are reconstructed as this one under other schedules (configs/algo). With
  p the `power` of 1 / eps in their sample complexity, n = c2 beta / ((1 - gamma)^p t^(p - 1)).
- Given a budget in place of eps, that equation is solved for gamma, with `budget_constant` for c2 beta. We could not
  find which constants the published experiment used; 1 is our choice.
"""

import math
from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge, Le

from rlstruct.algos.average_reward.pmbp import perturbed_planning
from rlstruct.core.errors import InputError
from rlstruct.core.registry import algorithm
from rlstruct.parameters import MOST_SAMPLES, NonNegative, OpenFraction, Positive
from rlstruct.settings.shared.answer import Answer
from rlstruct.settings.shared.prior_knowledge import MixingTime
from rlstruct.settings.shared.simulator import Simulator

SMALLEST = 1e-15  # for 1 - gamma, below which gamma rounds to 1


def _check(params: Mapping[str, Any]) -> None:
    if params["epsilon"] is not None and params["perturbation"] == 0:
        raise InputError(
            "with algo.epsilon, the samples grow as log(1 / zeta), so algo.perturbation must be above 0; "
            "to run with no perturbation, give a budget in place of algo.epsilon"
        )


@algorithm(
    "average_reward", fidelity="as published, given epsilon; the schedule for a budget is reconstructed", check=_check
)
def reduction(
    sim: Simulator,
    rng: np.random.Generator,
    *,
    mixing: MixingTime = "t_minorize",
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
    `mixing` is what it is told beforehand. `horizon_constant` and `sample_constant` are the poster's c1 and c2, and
    `perturbation` is its 1/4.
    """
    t = float(mixing)
    if epsilon is not None:
        one_minus_gamma = min(max(epsilon / sim.reward_span / (horizon_constant * t), SMALLEST), 0.5)
        zeta = perturbation * one_minus_gamma * t
        beta = log_term(sim.states, sim.actions, one_minus_gamma, zeta, delta)
        n = math.ceil(min(sample_constant * beta / (one_minus_gamma**power * t ** (power - 1)), 2 * MOST_SAMPLES))
    else:
        n = sim.per_pair()
        one_minus_gamma = min(max((budget_constant / (n * t ** (power - 1))) ** (1 / power), SMALLEST), 1.0)
        zeta = perturbation * one_minus_gamma * t
    return perturbed_planning(sim, rng, 1 - one_minus_gamma, zeta, n)


def log_term(states: int, actions: int, one_minus_gamma: float, zeta: float, delta: float) -> float:
    """beta, reconstructed: the poster calls it only "a log order term". eta is second-hand, and the rest recalled."""
    eta = min(max(zeta * delta * one_minus_gamma / (9 * states * actions**2), math.ulp(0)), 1)
    events = 24 * states * actions * math.log2(1 / one_minus_gamma) / one_minus_gamma**2
    return 2 * (math.log(events) - math.log(eta) - math.log(delta))
