"""The discounted low-rank value iteration of Shah, Song, Xu and Yang (2020), reconstructed from its outline.

Their guarantee needs a small discount, and is for continuous spaces. Here the MDP is finite, the estimator is
that of LR-EVI (estimators.py), and every round has the same share of the budget.
"""

import math
from functools import partial
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from rlstruct.algos.finite_horizon.shared.estimators import Anchors, check_anchors
from rlstruct.core.arrays import Floats, Ints
from rlstruct.core.errors import Infeasible, InputError
from rlstruct.core.registry import algorithm
from rlstruct.parameters import Count
from rlstruct.settings.shared.scoring import Answer
from rlstruct.settings.shared.simulator import Simulator

MOST_ROUNDS = 100_000
LEFT_OVER = 0.01  # the error that the default number of rounds leaves, in units of the rewards' span


@algorithm("discounted", fidelity="reconstructed, with a rank-truncated estimator", check=check_anchors)
def lr_vi(
    sim: Simulator,
    rng: np.random.Generator,
    *,
    anchors: Count = 20,
    rank: Count | None = 3,
    rounds: Annotated[int, Ge(1), Le(MOST_ROUNDS)] | None = None,
) -> Answer:
    """Repeatedly sample r + gamma P V on `anchors` random rows and columns, and complete it. It is told the `rank`.

    By default there are log(100 / (1 - gamma)) / (1 - gamma) `rounds`.
    """
    gamma = sim.gamma
    assert gamma is not None
    if sim.budget is None:
        raise Infeasible("this method needs a budget")
    rounds = rounds or math.ceil(-math.log(LEFT_OVER * (1 - gamma)) / (1 - gamma))
    if rounds > MOST_ROUNDS:
        raise InputError(f"gamma={gamma} takes {rounds:,} rounds, and the limit is {MOST_ROUNDS:,}; set algo.rounds")

    def backup(values: Floats, n: int, at: tuple[Ints, Ints]) -> Floats:
        draws = np.zeros(sim.rewards.shape, dtype=np.int64)
        draws[at] = n
        return np.asarray(sim.rewards[at] + gamma / n * (sim.sample(draws) @ values).reshape(draws.shape)[at])

    estimator = Anchors(sim.allowed, np.zeros_like(sim.allowed), rng, anchors, rank)
    low, high = sim.lowest_reward / (1 - gamma), (sim.lowest_reward + sim.reward_span) / (1 - gamma)
    values = np.zeros(sim.states).clip(low, high)
    for _ in range(rounds):
        Q = np.where(sim.allowed, estimator(partial(backup, values), sim.budget // rounds), -np.inf)
        values = Q.max(axis=1).clip(low, high)
    return Answer(Q.argmax(axis=1), values=values)
