"""Our family in which the best policy turns on transitions that a small sample does not show."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge, Le

from rlstruct.core.registry import environment
from rlstruct.envs.shared.successors import check_size
from rlstruct.mdp import FiniteMDP
from rlstruct.parameters import Count


def _check(params: Mapping[str, Any]) -> None:
    check_size((params["states"] + 2) ** 2 * params["actions"], "(env.states + 2)^2 * env.actions")


@environment("finite", check=_check)
def rare_events(
    rng: np.random.Generator,
    *,
    states: Count = 3,
    actions: Count = 3,
    rarity: Annotated[float, Ge(1e-9), Le(0.1)] = 1e-4,
) -> FiniteMDP:
    """A random MDP for each seed, whose ordinary `states` seldom lead to a trap or to a jackpot.

    Each pair has its own chance of each, uniform up to 2 `rarity`. The trap pays 0, the jackpot 1, and either
    ends with probability `rarity`. So they take up about two thirds of the time, however rare they are.
    """
    P, r = np.zeros((states + 2, actions, states + 2)), np.full((states + 2, actions), -np.inf)
    rare = rng.uniform(0, 2 * rarity, (states, actions, 2))
    P[:states, :, states:] = rare
    P[:states, :, :states] = rng.dirichlet(np.ones(states), (states, actions)) * (1 - rare.sum(axis=2, keepdims=True))
    P[states:, :, :states], P[states:, :, states:] = rarity / states, (1 - rarity) * np.eye(2)[:, None]
    r[:states], r[states:, 0] = rng.random((states, actions)), [0, 1]
    return FiniteMDP(P, r)
