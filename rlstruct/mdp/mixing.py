"""Mixing time and minorization time, each a maximum over deterministic policies.

The maximum is exact when the policies are few and the model small. Otherwise it is a lower bound, taken over
the optimal policy, the myopic one, and up to four that always take the same action.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from rlstruct.core.arrays import Floats, Ints
from rlstruct.core.errors import RunError
from rlstruct.mdp.model import FiniteMDP
from rlstruct.mdp.planners.planning import solve_average

MOST_POLICIES = 256
POWER_WORK = 2e8  # policies times states cubed, up to which whole matrix powers are taken
STEP_WORK = 1e7  # multiplications for following a few starting states through a larger chain
SQUARINGS = 62


class Quantity(NamedTuple):
    value: float
    kind: Literal["exact", "lower bound"]

    @classmethod
    def of(cls, value: float, exact: bool) -> "Quantity":
        """From a value that is otherwise a lower bound. Nothing lies above infinity."""
        return cls(float(value), "exact" if exact or value == math.inf else "lower bound")


def mixing_time(mdp: FiniteMDP) -> Quantity:
    """The first m at which every row of P^m is within 1/2 of stationary, in L1. Infinite if there is none."""
    return _over_policies(mdp, _mixing, lambda chain: _lower_bounds(chain)[0])


def minorization_time(mdp: FiniteMDP) -> Quantity:
    """The least m/q such that every row of P^m dominates q times one distribution. Infinite if there is none."""
    return _over_policies(mdp, _minorization, lambda chain: _lower_bounds(chain)[1])


def _over_policies(
    mdp: FiniteMDP, measure: Callable[[Floats], Quantity], bound: Callable[[FiniteMDP], float]
) -> Quantity:
    policies, exact = _policies(mdp)
    small, worst = len(policies) * mdp.states**3 <= POWER_WORK, 1.0
    for policy in policies:
        chain = mdp.under(policy)
        found = measure(chain.P[:, 0]) if small else Quantity.of(bound(chain), exact=False)
        if found.value == math.inf:
            return found
        worst, exact = max(worst, found.value), exact and found.kind == "exact"
    return Quantity.of(worst, exact)


def _policies(mdp: FiniteMDP) -> tuple[list[Ints], bool]:
    """The policies to try, and whether they make every chain that there is."""
    allowed = mdp.allowed
    if mdp.states**3 <= POWER_WORK and mdp.r.size * mdp.states <= 1e6:
        distinct = [
            {rows[a].tobytes(): a for a in np.flatnonzero(usable)}.values()
            for rows, usable in zip(mdp.P, allowed, strict=True)
        ]
        if math.prod(map(len, distinct)) <= min(MOST_POLICIES, POWER_WORK / mdp.states**3):
            return [np.array(policy) for policy in product(*distinct)], True
    myopic = mdp.r.argmax(axis=1)
    constant = [np.where(allowed[:, a], a, myopic) for a in np.linspace(0, mdp.actions - 1, 4).round().astype(int)]
    policies = (solve_average(mdp).policy, myopic, *constant)
    return list({policy.tobytes(): policy for policy in policies}.values()), False


def _overlap(rows: Floats) -> float:
    """The largest q such that every row dominates q times one distribution. It never falls as time passes."""
    return float(rows.min(axis=0).sum())


def _times(left: Floats, right: Floats) -> Floats:
    """A product of stochastic matrices, kept stochastic, with no positive entry lost to underflow."""
    power = left @ right
    np.maximum(power, 1e-150, out=power, where=power > 0)
    return np.asarray(power / power.sum(axis=1, keepdims=True))


def _squares(chain: Floats, enough: Callable[[int, float], bool]) -> list[Floats]:
    """P, P^2, P^4 and so on, until `enough(steps, overlap)`, or until the rows are known never to overlap."""
    powers = [chain]
    while len(powers) <= SQUARINGS:
        steps, overlap = 2 ** (len(powers) - 1), _overlap(powers[-1])
        if enough(steps, overlap) or (overlap == 0 and steps > len(chain) ** 2):
            break
        powers.append(_times(powers[-1], powers[-1]))
    return powers


def _mixing(chain: Floats) -> Quantity:
    powers = _squares(chain, lambda _, overlap: overlap > 1 - 1e-13)
    if (overlap := _overlap(powers[-1])) <= 1 - 1e-13:  # each mixing time halves the distance between any two rows
        return Quantity.of(2.0**SQUARINGS / 64 if overlap else math.inf, exact=False)
    stationary, unmixed, steps = powers[-1][0], None, 0
    for k in reversed(range(len(powers) - 1)):
        longer = powers[k] if unmixed is None else _times(unmixed, powers[k])
        if np.abs(longer - stationary).sum(axis=1).max() > 0.5 + 1e-12:
            unmixed, steps = longer, steps + 2**k
    return Quantity.of(steps + 1, exact=True)


def _minorization(chain: Floats) -> Quantity:
    """Branch and bound on m: for m in (a, b], m / q(m) is at least (a + 1) / q(b)."""
    if len(chain) <= 2:  # here q(m) = 1 - |lambda|^m, so one step is best
        return Quantity.of(1 / overlap if (overlap := _overlap(chain)) else math.inf, exact=True)
    powers = _squares(chain, lambda _, overlap: overlap >= 0.5)  # beyond twice this many steps, m alone is too large
    powers.append(_times(powers[-1], powers[-1]))
    overlaps = [_overlap(power) for power in powers]
    if not overlaps[-1]:
        return Quantity.of(math.inf, exact=True)
    best = min(2**k / overlap for k, overlap in enumerate(overlaps) if overlap)
    spans = [(2**k, k, powers[k], overlaps[k + 1]) for k in range(len(powers) - 1)]  # (a, a + 2^k], P^a, q at the end
    products = min(5000, max(40, POWER_WORK / 10 / len(chain) ** 3))
    while spans := [(a, k, power, end) for a, k, power, end in spans if k and a + 1 < best * end]:
        if (products := products - len(spans)) < 0:
            break
        halves = []
        for a, k, power, end in spans:
            middle, later = a + 2 ** (k - 1), _times(power, powers[k - 1])
            if overlap := _overlap(later):
                best = min(best, middle / overlap)
            halves += [(a, k - 1, power, overlap), (middle, k - 1, later, end)]
        spans = halves
    least = min([best, 2.0 ** len(powers) / 2, *((a + 1) / end for a, _, _, end in spans)])
    return Quantity.of(least, exact=least == best)


def _lower_bounds(chain: FiniteMDP) -> tuple[float, float]:
    """On the mixing and the minorization time of a large chain.

    Rewards in [0, 1] have a bias span of at most 2 t_mix, and at most t_minorize; paying 1 wherever the bias is
    positive makes it large. Then a few starting states are followed, for as long as that is cheap.
    """
    n = chain.states
    span, bias = 0.0, np.arange(n) - n / 2
    with suppress(RunError):
        for _ in range(3):
            paid = solve_average(FiniteMDP.unchecked(chain.rows, (bias > 0).astype(float)[:, None]))
            if np.ptp(paid.gain) > 1e-6:
                return math.inf, math.inf
            span, bias = max(span, float(np.ptp(paid.bias))), paid.bias
    spread = np.zeros((n, 4))
    spread[np.array([0, n - 1, bias.argmin(), bias.argmax()]), np.arange(4)] = 1
    forward, mixing, best, steps = chain.rows.T, 1, math.inf, 0
    while steps + 1 < min(best, max(30, min(1000, STEP_WORK / 4 / chain.rows.size))):
        spread, steps = forward @ spread, steps + 1
        rows = np.ascontiguousarray(spread.T)
        if mixing == steps and max(np.abs(rows - row).sum(axis=1).max() for row in rows[:3]) > 1 + 1e-9:
            mixing += 1  # two rows this far apart are not both within 1/2 of anything
        if overlap := _overlap(rows):
            best = min(best, steps / overlap)
    return max(mixing, math.ceil(span / 2 * (1 - 1e-9))), max(span, min(best, steps + 1))
