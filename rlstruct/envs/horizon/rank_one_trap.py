"""The 2 x 2 instance behind the Omega(4^H) lower bound of Sam, Chen and Yu, reconstructed from its idea.

Every Q*_h has rank 1, and the last pair cannot be sampled. Completing it gives Q(1, 1) = 2 Q(1, 0), which
doubles the error at each step.
"""

from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge, Le

from rlstruct.core.registry import environment
from rlstruct.mdp.horizon_model import FiniteHorizonMDP


@environment("finite_horizon")
def rank_one_trap(
    rng: np.random.Generator, *, horizon: Annotated[int, Ge(2), Le(40)] = 10, sign: Literal[-1, 1] | None = None
) -> FiniteHorizonMDP:
    """The first action chooses a state for good, and a mistake costs 3/8.

    The only evidence is a coin at the last step, of bias 2 theta, where theta = sign (3/4) 2^-H. Each seed
    draws the sign, unless it is given.
    """
    theta = (sign or rng.choice([-1, 1])) * 0.75 * 2.0**-horizon
    P = np.tile(np.eye(2)[:, None], (horizon, 1, 2, 1))
    P[0] = np.eye(2)
    r = np.zeros((horizon, 2, 2))
    r[1:-1, :, 0] = -0.25
    r[1:-1, 1, 1] = theta * 2.0 ** np.arange(horizon - 2, 0, -1)
    r[-1] = [[0.5], [0.5 + 2 * theta]]
    coin = np.zeros(r.shape, dtype=bool)
    coin[-1, 1] = True
    return FiniteHorizonMDP(P, r, bernoulli=coin, forbidden=[[False, False], [False, True]])
