"""Service-rate control of a single queue with a finite buffer."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge, Gt, Le

from rlstruct.core.registry import environment
from rlstruct.envs.shared.successors import birth_and_death, check_size
from rlstruct.mdp import FiniteMDP
from rlstruct.parameters import Count


def _check(params: Mapping[str, Any]) -> None:
    check_size(3 * params["states"] * params["actions"], "3 * env.states * env.actions")


@environment("finite", check=_check)
def queue(
    *, states: Annotated[int, Ge(2)] = 20, actions: Count = 5, arrival: Annotated[float, Gt(0), Le(0.45)] = 0.4
) -> FiniteMDP:
    """A queue whose state is its length, and whose action is a service rate, evenly spaced from 0.3 to 0.55.

    In a step, a job arrives with probability `arrival`, or one leaves at the service rate, or neither.
    The reward is 1 - 0.7 length / states - 0.3 effort^2, with effort from 0 (slowest) to 1 (fastest).
    """
    effort = np.linspace(0, 1, actions)
    rewards = 1 - 0.7 * np.arange(states)[:, None] / states - 0.3 * effort**2
    return birth_and_death(np.full(actions, arrival), 0.3 + 0.25 * effort, rewards)
