"""RiverSwim, after Strehl and Littman (2008).

Published versions differ in their rewards and at the two ends. Here a move past an end stays put.
"""

from typing import Annotated

import numpy as np
from annotated_types import Ge, Gt, Le

from rlstruct.core.registry import environment
from rlstruct.envs.shared.successors import birth_and_death
from rlstruct.mdp import FiniteMDP
from rlstruct.parameters import Fraction


@environment("finite")
def riverswim(
    *,
    states: Annotated[int, Ge(2), Le(10_000_000)] = 6,
    forward: Annotated[float, Gt(0), Le(0.5)] = 0.3,
    back: Annotated[float, Ge(0), Le(0.5)] = 0.1,
    bank_reward: Fraction = 0.005,
) -> FiniteMDP:
    """A chain with a small reward at its foot, and a reward of 1 at its head, against the current.

    Action 0 drifts down a state, and earns `bank_reward` in the first. Action 1 swims: up with probability
    `forward`, down with probability `back`, and it earns 1 in the last state.
    """
    rewards = np.zeros((states, 2))
    rewards[0, 0], rewards[-1, 1] = bank_reward, 1
    return birth_and_death(np.array([0, forward]), np.array([1, back]), rewards)
