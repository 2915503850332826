"""The lower-bound instance of Jin and Sidford (2021), reconstructed without the paper's text."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge, Le

from rlstruct.core.registry import environment
from rlstruct.envs.shared.successors import check_size, from_successors
from rlstruct.mdp import FiniteMDP
from rlstruct.parameters import Count


def _check(params: Mapping[str, Any]) -> None:
    states = params["decisions"] * (1 + 2 * params["actions"])
    check_size(states * params["actions"] * (params["decisions"] + 2), "with env.decisions and env.actions, the size")


@environment("finite", check=_check)
def jin_sidford_hard(
    rng: np.random.Generator,
    *,
    decisions: Count = 2,
    actions: Count = 3,
    t_minorize: Annotated[float, Ge(1), Le(1e6)] = 10,
    gap: Annotated[float, Ge(0), Le(1)] = 0.2,
) -> FiniteMDP:
    """Three layers. Each action of a decision state leads to its own paying state, and that to its own idle one.

    Every step restarts at a uniform decision state with probability 1 / t_minorize. Otherwise a paying state
    holds with probability 1 - 1 / t_minorize; for one action of each decision state, drawn for each seed,
    it holds with probability 1 - (1 - gap) / t_minorize. Paying and idle states have a single action.
    """
    restart, choices = 1 / t_minorize, decisions * actions
    paying = decisions + np.arange(choices)
    idle = paying + choices
    hold = np.full((decisions, actions), 1 - restart)
    hold[np.arange(decisions), rng.integers(actions, size=decisions)] += gap * restart

    # A pair's first two successors are where it goes on; the rest are the restart.
    shape = (decisions + 2 * choices, actions, 2 + decisions)
    successors, probabilities = np.zeros(shape, dtype=np.int32), np.zeros(shape)
    successors[..., 2:], probabilities[..., 2:] = np.arange(decisions), restart / decisions
    successors[:decisions, :, 0] = paying.reshape(decisions, actions)
    successors[decisions:, :, 0] = np.concatenate([paying, idle])[:, None]
    successors[paying, :, 1] = idle[:, None]
    probabilities[paying, :, 1] = (1 - restart) * (1 - hold.reshape(-1, 1))
    probabilities[..., 0] = 1 - restart - probabilities[..., 1]

    rewards = np.zeros(shape[:2])
    rewards[paying, 0], rewards[decisions:, 1:] = 1, -np.inf
    return from_successors(successors, probabilities, rewards)
