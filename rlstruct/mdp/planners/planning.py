"""Exact planning. Each call picks its method from the model's structure, and meets its tolerance or raises."""

import math
from collections.abc import Iterator
from numbers import Integral
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rlstruct.core.arrays import Floats, Ints
from rlstruct.core.errors import InputError, RunError
from rlstruct.core.kernels import kernel
from rlstruct.mdp.model import FiniteMDP, storage_of
from rlstruct.mdp.planners.howard import EPSILON, iterate
from rlstruct.mdp.planners.sweeps import induct, sweep
from rlstruct.mdp.storage import SMALL, Indices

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
    """An optimal policy under a discount, and its values.

    Parameters
    ----------
    mdp
        The model.
    gamma
        The discount, at least 0 and below 1.
    tolerance
        The absolute error to accept, with which a large model may finish sooner. By default it goes on to
        rounding. RunError is raised if the bound cannot be met.

    Returns
    -------
    DiscountedSolution
        `policy[s]`, `values[s]`, and an `error_bound` on the distance of both from the optimum.

    Examples
    --------
    >>> import rlstruct
    >>> P = [[[1, 0], [0, 1]], [[0, 1], [1, 0]]]  # action 0 stays, and action 1 changes state
    >>> mdp = rlstruct.FiniteMDP(P, [[1, 0], [3, 0]])
    >>> best = rlstruct.solve_discounted(mdp, gamma=0.75)
    >>> best.policy, best.values
    (array([1, 0]), array([ 9., 12.]))
    """
    gamma = checked_discount(gamma)
    policy, answer, error = _solve(mdp, gamma, 1 - gamma, tolerance)
    return DiscountedSolution(policy, answer[0], error)


def solve_average(mdp: FiniteMDP, tolerance: float | None = None) -> AverageSolution:
    """A policy with the best gain from every state. The model may be periodic, or have several classes.

    Parameters
    ----------
    mdp
        The model.
    tolerance
        The absolute error to accept, with which a large model may finish sooner. By default it goes on to
        rounding. RunError is raised if the bound cannot be met.

    Returns
    -------
    AverageSolution
        `policy[s]`, `gain[s]`, that policy's `bias[s]` with long-run mean 0, and an `error_bound` on the gain.

    Examples
    --------
    >>> import rlstruct
    >>> P = [[[1, 0], [0, 1]], [[0, 1], [1, 0]]]  # action 0 stays, and action 1 changes state
    >>> mdp = rlstruct.FiniteMDP(P, [[1, 0], [3, 0]])
    >>> best = rlstruct.solve_average(mdp)
    >>> best.policy, best.gain, best.bias
    (array([1, 0]), array([3., 3.]), array([-3.,  0.]))
    """
    policy, answer, error = _solve(mdp, 1.0, 1.0, tolerance)
    return AverageSolution(policy, answer[1], answer[0], error)


def solve_finite_horizon(mdp: FiniteMDP, horizon: int, gamma: float = 1.0) -> FiniteHorizonSolution:
    """The best action and the value at each of a number of steps, by backward induction.

    Parameters
    ----------
    mdp
        The model.
    horizon
        The number of steps, 1 or more.
    gamma
        The discount, from 0 to 1.

    Returns
    -------
    FiniteHorizonSolution
        `policy[step, s]` and `values[step, s]`, the first step first, and an `error_bound`.

    Examples
    --------
    >>> import rlstruct
    >>> P = [[[1, 0], [0, 1]], [[0, 1], [1, 0]]]  # action 0 stays, and action 1 changes state
    >>> mdp = rlstruct.FiniteMDP(P, [[1, 0], [3, 0]])
    >>> best = rlstruct.solve_finite_horizon(mdp, horizon=2)
    >>> best.policy.tolist(), best.values.tolist()
    ([[1, 0], [0, 0]], [[3.0, 6.0], [1.0, 3.0]])
    """
    if not isinstance(horizon, Integral) or horizon < 1:
        raise InputError(f"the horizon must be a whole number, 1 or more, not {horizon}")
    if not 0 <= gamma <= 1:
        raise InputError(f"gamma must be from 0 to 1, not {gamma}")
    if (size := int(horizon) * mdp.states) > LARGEST_PLAN:
        raise InputError(f"the horizon times the number of states is {size:,}; the limit is {LARGEST_PLAN:,}")
    policy, values = induct(storage_of(mdp), float(gamma), int(horizon))
    return FiniteHorizonSolution(policy, values, 8 * EPSILON * horizon * float(max(values.max(), -values.min())))


def evaluate_discounted(mdp: FiniteMDP, policy: ArrayLike, gamma: float) -> Floats:
    """The discounted values of a policy.

    Parameters
    ----------
    mdp
        The model.
    policy
        An action for each state, or the probabilities [s, a] of each action.
    gamma
        The discount, at least 0 and below 1.

    Returns
    -------
    numpy.ndarray
        The value of each state.

    Examples
    --------
    >>> import rlstruct
    >>> P = [[[1, 0], [0, 1]], [[0, 1], [1, 0]]]  # action 0 stays, and action 1 changes state
    >>> mdp = rlstruct.FiniteMDP(P, [[1, 0], [3, 0]])
    >>> rlstruct.evaluate_discounted(mdp, [0, 0], gamma=0.75)
    array([ 4., 12.])
    """
    return solve_discounted(mdp.under(policy), gamma).values


def evaluate_average(mdp: FiniteMDP, policy: ArrayLike) -> Floats:
    """The gain of a policy: its reward per step in the long run.

    Parameters
    ----------
    mdp
        The model.
    policy
        An action for each state, or the probabilities [s, a] of each action.

    Returns
    -------
    numpy.ndarray
        The gain from each state.

    Examples
    --------
    >>> import rlstruct
    >>> P = [[[1, 0], [0, 1]], [[0, 1], [1, 0]]]  # action 0 stays, and action 1 changes state
    >>> mdp = rlstruct.FiniteMDP(P, [[1, 0], [3, 0]])
    >>> rlstruct.evaluate_average(mdp, [0, 0])
    array([1., 3.])
    >>> rlstruct.evaluate_average(mdp, [[0.5, 0.5], [0.5, 0.5]])
    array([1., 1.])
    """
    return solve_average(mdp.under(policy)).gain


def checked_discount(gamma: float) -> float:
    if not 0 <= gamma < 1:
        raise InputError(f"gamma must be at least 0 and below 1, not {gamma}; for no discount, use average reward")
    return float(gamma)


def _solve(mdp: FiniteMDP, gamma: float, unit: float, tolerance: float | None) -> tuple[Ints, Floats, float]:
    """The methods bound the error per step, which is `unit` times the error of the answer."""
    if tolerance is not None and not tolerance > 0:
        raise InputError(f"the tolerance must be above 0, not {tolerance}")
    model = storage_of(mdp)
    n = len(model.r)
    policy, answer = np.empty(n, np.int64), np.empty((2, n))
    policy[0] = -1
    aim = tolerance and tolerance * unit
    if n <= SMALL:  # the first attempt, without the cost of choosing it
        data, starts, columns = model.flat
        error, scale = iterate(data, starts, columns, model.r, gamma, n - 1, n - 1, policy, answer)
        if error <= (aim or TOLERANCE * scale):
            return policy, answer, error / unit
    least = math.inf
    for error, scale in _attempts(mdp, gamma, aim, policy, answer):
        if error <= (aim or TOLERANCE * scale):
            return policy, answer, error / unit
        least = min(least, error / unit)
    raise RunError(f"the planner cannot meet its tolerance on this model: its error bound stays at {least:.3g}")


def _attempts(
    mdp: FiniteMDP, gamma: float, aim: float | None, policy: Ints, answer: Floats
) -> Iterator[tuple[float, float]]:
    """The methods worth trying, cheapest first. Each starts from the policy that the last one left."""
    model, n, actions = storage_of(mdp), mdp.states, mdp.actions
    if not model.first_sweep:  # sweeps verify dense rows as they go
        model.verify()
    data, starts, columns = model.flat
    sweep_work = len(data) / actions * (1 if len(columns) == len(data) else 0.25) + 4 * n
    narrow = math.isqrt(int(10 * sweep_work / n))  # a band that is eliminated in the time of ten sweeps
    lower, upper = _band(data, starts, columns, actions, narrow)
    if wide := max(lower, upper) > narrow:
        budget = min(300 + 5 * math.sqrt(n), n**3 / 3 / sweep_work + 20 * actions)
        yield sweep(model, gamma, aim, policy, answer, int(budget) + 10 * actions)
        lower, upper = _band(data, starts, columns, actions, n)
    if model.first_sweep:
        model.verify()
    work = n * min(lower * upper, n * n / 3)
    if wide and np.count_nonzero(data) < 1.5 * n * actions:  # nearly deterministic, so there is little to fill
        work = min(work, 10 * n * min(lower + upper, n))
    fits = n * min(lower + upper, n) <= LARGEST_BAND
    if wide and (work > QUICK_ELIMINATION or not fits):
        from rlstruct.mdp.planners.sparse import iterate_sparse

        yield iterate_sparse(mdp, gamma, policy, answer)
    if not wide or (work <= LONGEST_ELIMINATION and fits):
        starts, columns = starts.astype(np.uint32, copy=False), columns.astype(np.uint32, copy=False)
        yield iterate(data, starts, columns, model.r, gamma, lower, upper, policy, answer)


@kernel
def _band(data: Floats, starts: Indices, columns: Indices, actions: int, widest: int) -> tuple[int, int]:
    """The longest jumps down and up the order of the states. It stops early once either exceeds `widest`."""
    n, lower, upper = (len(starts) - 1) // actions, 0, 0
    dense = len(columns) < len(data)
    for s in range(n):
        for k in range(starts[s * actions], starts[(s + 1) * actions]):
            if data[k] > 0:
                jump = int(np.int64(k % n if dense else columns[k])) - s
                lower, upper = max(lower, -jump), max(upper, jump)
        if max(lower, upper) > widest:
            break
    return int(lower), int(upper)
