"""Anchored (Halpern) value iteration with recursive sampling, after Lee, Bravo and Cominetti.

Reconstructed without the paper's body. A run of K iterations sets Q_k = k / (k + 2) T_(k-1),
and keeps T_k close to r + P max Q_k by sampling only the change u in max Q, with

    m_k = c (k + 2) ln^2(k + 2) span(u)^2,    c = 5 ln(2 N (K + 1) / delta) / eps^2

draws from each of the N pairs. Given a target, K doubles until span(T - Q) <= 14 eps, with eps = target / 16.

Departures: rewards are moved onto [0, 1], and K is limited. The schedule for a budget is ours: with n samples
per pair, K = sqrt(n), which is K = H / eps at the rate n = H^2 / eps^2, and a pilot run sets c to spend the rest.
"""

import math
from collections.abc import Callable
from typing import Annotated, NamedTuple

import numpy as np
from annotated_types import Le

from rlstruct.core.arrays import Floats
from rlstruct.core.errors import Infeasible, InputError
from rlstruct.core.kernels import kernel
from rlstruct.core.registry import algorithm
from rlstruct.parameters import MOST_SAMPLES, Count, OpenFraction, Positive
from rlstruct.settings.shared.answer import Answer
from rlstruct.settings.shared.simulator import Simulator

PILOT_SHARE = 0.1
AIM = 0.8  # the share of the rest that the run aims to spend, since the pilot's forecast is rough


class HalpernIterate(NamedTuple):
    Q: Floats
    T: Floats
    demand: float  # the sum of m_k / c


@algorithm("average_reward", fidelity="reconstructed; the schedule for a budget is ours")
def halpern(
    sim: Simulator,
    rng: np.random.Generator,
    *,
    epsilon: Positive | None = None,
    delta: OpenFraction = 0.05,
    max_iterations: Annotated[Count, Le(10**7)] = 2**16,
) -> Answer:
    """Anchored value iteration (Lee, Bravo and Cominetti). Model-free, and told nothing.

    It spends the budget; or, given `epsilon` and `delta`, stops by its own rule.
    """
    if epsilon is None:
        last = _within_budget(sim, min(max_iterations, math.isqrt(sim.per_pair())))
    else:
        last = _to_target(sim, epsilon / sim.reward_span / 16, delta, max_iterations)
    gain = sim.lowest_reward + sim.reward_span * (last.T.max(axis=1) - last.Q.max(axis=1))
    return Answer(last.Q.argmax(axis=1), gain=gain)


def _to_target(sim: Simulator, eps: float, delta: float, longest: int) -> HalpernIterate:
    def attempt(length: int, risk: float) -> HalpernIterate:
        _refuse_slow(sim, length)
        c = 5 * math.log(2 * sim.pairs * (length + 1) / risk) / eps / eps
        return iterate(sim, length, lambda k, demand: math.ceil(min(c * demand, 2 * MOST_SAMPLES)))

    for number in range(1, longest.bit_length() + 1):
        last = attempt(2 ** (number - 1), delta * 6 / (math.pi * number) ** 2)  # the risks sum to delta
        if np.ptp(last.T[sim.allowed] - last.Q[sim.allowed]) <= 14 * eps:
            return last
    raise Infeasible(f"its stopping rule is not met within {longest:,} iterations")


def _within_budget(sim: Simulator, length: int) -> HalpernIterate:
    _refuse_slow(sim, length)
    pilot_length = length // 4 + 1
    each = int(PILOT_SHARE * sim.per_pair() / pilot_length)
    demand = iterate(sim, pilot_length, lambda k, demand: each).demand if each else 0.0
    c = AIM * sim.per_pair() / (demand or 1.0)

    def draws(k: int, demand: float) -> int:
        spare = sim.remaining // sim.pairs - (length - k)  # each later iteration needs a draw
        return int(min(c * demand + 1, spare // 2))

    return iterate(sim, length, draws)


def _refuse_slow(sim: Simulator, length: int) -> None:
    if length > sim.most_rounds:
        raise InputError(
            f"halpern would take {length:,} iterations, and on a model of this size the limit is "
            f"{sim.most_rounds:,}; ask for fewer samples, or lower algo.max_iterations"
        )


def iterate(sim: Simulator, length: int, draws: Callable[[int, float], int]) -> HalpernIterate:
    """`draws(k, m_k / c)` says how many draws per pair iteration k takes, but it takes at least one."""
    Q, T, h, u = np.empty(sim.rewards.shape), sim.unit_rewards.copy(), np.zeros(sim.states), np.empty(sim.states)
    sums, total = T.reshape(-1), 0.0
    for k in range(1, length + 1):  # at k = 0 nothing changes, so nothing is drawn
        # 1. The anchored step towards Q_0 = 0, and the change u in h = max Q.
        span = _anchored_step(T, k / (k + 2), Q, h, u)
        # 2. The number of draws m_k, which shrinks with the span of u.
        demand = (k + 2) * (math.log(k + 2) * span) ** 2
        total += demand
        m = max(1, draws(k, demand)) if demand else 1
        # 3. Recursive sampling: T gains the sample mean of u(s_next).
        sums += sim.sample(m).dot(u / m)
    return HalpernIterate(Q, T, total)


@kernel
def _anchored_step(T: Floats, weight: float, Q: Floats, h: Floats, u: Floats) -> float:
    """Set Q, h = max Q and the change in h. Returns the change's span."""
    low, high = np.inf, -np.inf
    for s in range(len(T)):
        best = -np.inf
        for a in range(T.shape[1]):
            Q[s, a] = weight * T[s, a]
            best = max(best, Q[s, a])
        u[s], h[s] = best - h[s], best
        low, high = min(low, u[s]), max(high, u[s])
    return high - low
