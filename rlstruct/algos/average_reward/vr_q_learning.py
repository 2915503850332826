"""Variance-reduced Q-learning, in the manner of Wainwright (2019).

It stands in for Zhang and Xie's refined Q-learning (2023), but is not their algorithm and does not test their bound.
It shares their outline: model-free, a discounted approximation, a reference value.

The split of the budget is our choice. So is the discount under average reward: 1 - gamma = 1 / sqrt(n) for n samples
per pair, which is eps / H at the row's rate of n = H^2 / eps^2.
"""

import math
from typing import Annotated

import numpy as np
from annotated_types import Le

from rlstruct.core.arrays import Floats, Ints
from rlstruct.core.kernels import kernel
from rlstruct.core.registry import algorithm
from rlstruct.parameters import Positive
from rlstruct.settings.shared.answer import Answer
from rlstruct.settings.shared.simulator import Simulator

BATCH = 1 << 18  # draws that are held in memory at once


@algorithm("average_reward", "discounted", fidelity="ours, standing in for Zhang and Xie (2023)")
def vr_q_learning(sim: Simulator, rng: np.random.Generator, *, horizons: Annotated[Positive, Le(1e9)] = 8) -> Answer:
    """Variance-reduced Q-learning. It is told nothing. It stands in for Zhang and Xie's refined Q-learning.

    An epoch takes `horizons` / (1 - gamma) steps, or fewer if those would use over half the budget.
    """
    n = sim.per_pair()
    one_minus_gamma = 1 / math.sqrt(n) if sim.gamma is None else 1 - sim.gamma
    steps, references = schedule(n, one_minus_gamma, horizons)
    sim.refuse_slow(steps * len(references) * sim.pairs)
    states, actions = np.nonzero(sim.allowed)
    batch = max(1, BATCH // sim.pairs)
    Q = sim.unit_rewards
    for m in references:
        # 1. Freeze the reference V0 = max Q, and estimate T0 = r + gamma P V0 from four times the last epoch's draws.
        reference = Q.max(axis=1)
        target = sim.unit_rewards + (1 - one_minus_gamma) * (sim.sample(m) @ reference / m).reshape(Q.shape)
        # 2. Steps of size 1 / (1 + (1 - gamma) k) towards T0 + gamma (max Q - V0)(s_next), with one draw per pair.
        Q = target.copy()  # the step k = 0, which needs no draw
        for done in range(0, steps, batch):
            drawn = sim.draw(states, actions, min(batch, steps - done))
            descend(Q, target, reference, states, actions, drawn, one_minus_gamma, done + 1)
    gain = sim.lowest_reward + sim.reward_span * one_minus_gamma * Q.max(axis=1)
    return Answer(Q.argmax(axis=1), gain=gain, values=gain / one_minus_gamma)


def schedule(n: int, one_minus_gamma: float, horizons: float) -> tuple[int, list[int]]:
    """The steps of an epoch, and each epoch's draws per pair for its reference. Together they come to n."""
    epochs = max(1, n.bit_length() // 2 - 1)
    steps = min(math.ceil(horizons / one_minus_gamma), n // (2 * epochs))
    left = n - epochs * steps
    early = [left * 3 * 4**epoch // (4**epochs - 1) for epoch in range(epochs - 1)]
    return steps, [*early, left - sum(early)]


@kernel
def descend(
    Q: Floats,
    target: Floats,
    reference: Floats,
    states: Ints,
    actions: Ints,
    drawn: Ints,
    one_minus_gamma: float,
    first: int,
) -> None:
    """Take a step for each row of `drawn`, whose columns are the pairs (states, actions)."""
    advantage = np.empty(len(Q))
    for k in range(len(drawn)):
        for s in range(len(Q)):
            best = Q[s, 0]
            for a in range(1, Q.shape[1]):
                best = max(best, Q[s, a])
            advantage[s] = (1 - one_minus_gamma) * (best - reference[s])
        size = 1 / (1 + one_minus_gamma * (first + k))
        for i in range(len(states)):
            s, a = states[i], actions[i]
            Q[s, a] += size * (target[s, a] + advantage[drawn[k, i]] - Q[s, a])
