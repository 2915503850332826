"""Exact planning. Each call picks its method from the model's structure, and meets its tolerance or raises."""

import math
from collections.abc import Iterator
from numbers import Integral
from typing import NamedTuple

import numpy as np

from rlstruct.core.arrays import Floats, Ints
from rlstruct.core.errors import InputError, RunError
from rlstruct.core.kernels import kernel
from rlstruct.mdp.model import SMALL, FiniteMDP, Indices
from rlstruct.mdp.planners.howard import EPSILON, iterate
from rlstruct.mdp.planners.sweeps import induct, sweep

TOLERANCE = 1e-8  # unless one is given: as a share of the largest reward in use, over 1 - gamma for values
QUICK_ELIMINATION = 2e7  # multiplications; a longer one is slower than the sparse solvers
LONGEST_ELIMINATION = 3e10
LARGEST_BAND = 2e8  # entries
LARGEST_PLAN = 200_000_000  # horizon times states


class DiscountedSolution(NamedTuple):
    policy: Ints
    values: Floats
    error_bound: float  # on the distance of `values`, and of the policy's own values, from the optimal ones


class AverageSolution(NamedTuple):
    policy: Ints
    gain: Floats
    bias: Floats  # of this policy, with long-run mean 0
    error_bound: float  # on the distance of `gain`, and of the policy's own gain, from the optimal one


class FiniteHorizonSolution(NamedTuple):
    policy: Ints  # [step, state]
    values: Floats  # [step, state]: what is earned from that step on
    error_bound: float


def solve_discounted(mdp: FiniteMDP, gamma: float, tolerance: float | None = None) -> DiscountedSolution:
    """An optimal policy and its values, to rounding; or sooner, to within an absolute `tolerance`."""
    if not 0 <= gamma < 1:
        raise InputError(f"gamma must be at least 0 and below 1, not {gamma}; for no discount, use average reward")
    policy, answer, error = _solve(mdp, float(gamma), 1 - float(gamma), tolerance)
    return DiscountedSolution(policy, answer[0], error)


def solve_average(mdp: FiniteMDP, tolerance: float | None = None) -> AverageSolution:
    """A policy with the best gain from every state. The model may be periodic or have several classes."""
    policy, answer, error = _solve(mdp, 1.0, 1.0, tolerance)
    return AverageSolution(policy, answer[1], answer[0], error)


def solve_finite_horizon(mdp: FiniteMDP, horizon: int, gamma: float = 1.0) -> FiniteHorizonSolution:
    """The best action and the value at each of `horizon` steps, by backward induction."""
    if not isinstance(horizon, Integral) or horizon < 1:
        raise InputError(f"the horizon must be a whole number, 1 or more, not {horizon}")
    if not 0 <= gamma <= 1:
        raise InputError(f"gamma must be from 0 to 1, not {gamma}")
    if (size := int(horizon) * mdp.states) > LARGEST_PLAN:
        raise InputError(f"the horizon times the number of states is {size:,}; the limit is {LARGEST_PLAN:,}")
    policy, values = np.empty((horizon, mdp.states), np.int64), np.empty((horizon, mdp.states))
    induct(mdp, float(gamma), policy, values)
    return FiniteHorizonSolution(policy, values, 8 * EPSILON * horizon * float(max(values.max(), -values.min())))


def evaluate_discounted(mdp: FiniteMDP, policy: Ints | Floats, gamma: float) -> Floats:
    """The values of a policy: an action for each state, or a row of action probabilities for each."""
    return solve_discounted(mdp.under(policy), gamma).values


def evaluate_average(mdp: FiniteMDP, policy: Ints | Floats) -> Floats:
    """The gain of a policy from each state."""
    return solve_average(mdp.under(policy)).gain


def _solve(mdp: FiniteMDP, gamma: float, unit: float, tolerance: float | None) -> tuple[Ints, Floats, float]:
    """The methods bound the error per step, which is `unit` times the error of the answer."""
    if tolerance is not None and not tolerance > 0:
        raise InputError(f"the tolerance must be above 0, not {tolerance}")
    (data, starts, columns), r = mdp.flat, mdp.r
    n = len(r)
    policy, answer = np.empty(n, np.int64), np.empty((2, n))
    policy[0] = -1
    aim, least = tolerance and tolerance * unit, math.inf
    if n <= SMALL and columns.itemsize == 4:
        error, scale = iterate(data, starts, columns, r, gamma, n - 1, n - 1, policy, answer)
        if error <= (aim or TOLERANCE * scale):
            return policy, answer, error / unit
    for error, scale in _attempts(mdp, gamma, aim, policy, answer):
        if error <= (aim or TOLERANCE * scale):
            return policy, answer, error / unit
        least = min(least, error / unit)
    raise RunError(f"the planner cannot meet its tolerance on this model: its error bound stays at {least:.3g}")


def _attempts(
    mdp: FiniteMDP, gamma: float, aim: float | None, policy: Ints, answer: Floats
) -> Iterator[tuple[float, float]]:
    """The methods worth trying, cheapest first. Each starts from the policy that the last one left."""
    (data, starts, columns), n = mdp.flat, mdp.states
    row_work = len(data) / mdp.actions * (1 if len(columns) == len(data) else 0.25) + 4 * n  # of one sweep
    narrow = math.isqrt(int(10 * row_work / n))
    lower, upper = _band(data, starts, columns, mdp.r, narrow)
    if swept := max(lower, upper) > narrow:
        budget = min(300 + 5 * math.sqrt(n), n**3 / 3 / row_work + 20 * mdp.actions)
        yield sweep(mdp, gamma, aim, policy, answer, int(budget) + 10 * mdp.actions)
        lower, upper = _band(data, starts, columns, mdp.r, n)
    work = n * min(lower * upper, n * n / 3)
    if swept and np.count_nonzero(data) < 1.5 * mdp.r.size:  # nearly deterministic, so there is little to fill
        work = min(work, 10 * n * min(lower + upper, n))
    fits = n * min(lower + upper, n) <= LARGEST_BAND
    if swept and (work > QUICK_ELIMINATION or not fits):
        from rlstruct.mdp.planners.sparse import iterate_sparse

        yield iterate_sparse(mdp, gamma, policy, answer)
    if not swept or (work <= LONGEST_ELIMINATION and fits):
        starts, columns = starts.astype(np.uint32, copy=False), columns.astype(np.uint32, copy=False)
        yield iterate(data, starts, columns, mdp.r, gamma, lower, upper, policy, answer)


@kernel
def _band(data: Floats, starts: Indices, columns: Indices, r: Floats, widest: int) -> tuple[int, int]:
    """The longest jumps down and up the order of the states. It stops early once either exceeds `widest`."""
    n, actions = r.shape
    lower = upper = 0
    dense = len(columns) < len(data)
    for s in range(n):
        for k in range(starts[s * actions], starts[(s + 1) * actions]):
            if data[k] > 0:
                jump = int(np.int64(k % n if dense else columns[k])) - s
                lower, upper = max(lower, -jump), max(upper, jump)
        if max(lower, upper) > widest:
            break
    return int(lower), int(upper)
