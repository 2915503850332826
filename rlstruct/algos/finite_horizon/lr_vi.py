"""The discounted low-rank value iteration of Shah, Song, Xu and Yang (2020), reconstructed from its outline.

Departures: their guarantee needs a small discount, and is for continuous spaces. Here the MDP is finite, the
completion is that of LR-EVI, the rounds share the budget equally, and V is clipped to the range of the returns.
"""

import math
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from rlstruct.algos.finite_horizon.shared.completion import Rank, anchor_completion, check_anchors, draw_anchors
from rlstruct.core.errors import Infeasible, InputError
from rlstruct.core.registry import algorithm
from rlstruct.parameters import Count
from rlstruct.settings.shared.answer import Answer
from rlstruct.settings.shared.meter import per_pair
from rlstruct.settings.shared.simulator import Simulator

MOST_ROUNDS = 100_000
LEFT_OVER = 0.01  # the error that the default number of rounds leaves, in units of the rewards' span


@algorithm("discounted", fidelity="reconstructed, with a rank-truncated estimator", check=check_anchors)
def lr_vi(
    sim: Simulator,
    rng: np.random.Generator,
    *,
    anchors: Count = 20,
    rank: Rank = 3,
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

    low, high = sim.lowest_reward / (1 - gamma), (sim.lowest_reward + sim.reward_span) / (1 - gamma)
    V, forbidden = np.zeros(sim.states).clip(low, high), np.zeros_like(sim.allowed)
    for _ in range(rounds):
        omega = draw_anchors(anchors, sim.allowed, forbidden, rng)
        Q_hat = sim.backup(V, per_pair(sim.budget // rounds, omega.size), omega.pairs)
        Q_bar = np.where(sim.allowed, anchor_completion(Q_hat, omega, rank), -np.inf)
        V = Q_bar.max(axis=1).clip(low, high)
    return Answer(Q=Q_bar, values=V)
