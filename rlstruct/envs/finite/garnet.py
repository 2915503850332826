"""Garnet: the random MDPs of Archibald, McKinnon and Thomas (1995)."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rlstruct.core.errors import InputError
from rlstruct.core.registry import environment
from rlstruct.envs.shared.successors import check_size, from_successors
from rlstruct.mdp import FiniteMDP
from rlstruct.parameters import Count


def _check(params: Mapping[str, Any]) -> None:
    if params["branching"] > params["states"]:
        raise InputError(f"env.branching={params['branching']} cannot exceed env.states={params['states']}")
    check_size(params["states"] * params["actions"] * params["branching"], "env.states * env.actions * env.branching")


@environment("finite", check=_check)
def garnet(rng: np.random.Generator, *, states: Count = 20, actions: Count = 4, branching: Count = 3) -> FiniteMDP:
    """A random MDP for each seed: each pair has `branching` successors, and a uniform reward."""
    pairs = states * actions
    successors = np.empty((pairs, branching), dtype=np.int32)
    for k, top in enumerate(range(states - branching, states)):  # Floyd's sampling without replacement
        drawn = rng.integers(top + 1, size=pairs)
        successors[:, k] = np.where((successors[:, :k] == drawn[:, None]).any(axis=1), top, drawn)
    successors.sort(axis=1)
    probabilities = rng.dirichlet(np.ones(branching), size=pairs)
    shape = (states, actions, branching)
    return from_successors(successors.reshape(shape), probabilities.reshape(shape), rng.random((states, actions)))
