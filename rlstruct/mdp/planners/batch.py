"""Many small discounted models in one call, side by side in the processor's vector lanes."""

from typing import Any, NamedTuple

import numpy as np

from rlstruct.core.arrays import Bools, Floats, Ints
from rlstruct.core.errors import InputError
from rlstruct.core.kernels import kernel, nonallocating
from rlstruct.mdp.model import FiniteMDP, as_floats
from rlstruct.mdp.planners.howard import EPSILON
from rlstruct.mdp.planners.planning import checked_discount, solve_discounted
from rlstruct.mdp.storage import EXACT_SUM, LARGEST_REWARD, SMALL

LANES = 48
ROUNDS = 12
ACCEPTED = 1e-11  # error per step, as a share of the largest reward in use
in_lanes = nonallocating(fastmath={"contract"}, forceinline=False)


class DiscountedSolutions(NamedTuple):
    policy: Ints  # [model, state]
    values: Floats  # [model, state]
    error_bound: Floats  # [model]


def solve_many(P: Any, r: Any, gamma: float) -> DiscountedSolutions:
    """`solve_discounted` for many models of one shape, with the same checks. Small ones are solved side by side.

    Parameters
    ----------
    P
        The probabilities P[model, s, a, s_next]. It is neither changed nor kept, and nor is `r`.
    r
        The rewards r[model, s, a], with -inf where s lacks the action a.
    gamma
        The discount, at least 0 and below 1.

    Returns
    -------
    DiscountedSolutions
        `policy[model, s]`, `values[model, s]` and `error_bound[model]`.

    Examples
    --------
    >>> import rlstruct
    >>> P = [[[[1.0], [1.0]]]] * 2  # two models, each with one state and two actions
    >>> found = rlstruct.solve_many(P, [[[1, 0]], [[0, 3]]], gamma=0.5)
    >>> found.policy.tolist(), found.values.tolist()
    ([[0], [1]], [[2.0], [6.0]])
    """
    gamma = checked_discount(gamma)
    P, r = as_floats(P, "P"), as_floats(r, "r")
    if r.ndim != 3 or P.shape != (*r.shape, r.shape[1]) or 0 in r.shape[1:]:
        raise InputError(f"P and r must have the shapes (models, S, A, S) and (models, S, A), not {P.shape}, {r.shape}")
    models, states, _ = r.shape
    found = DiscountedSolutions(
        np.empty((models, states), np.int64), np.empty((models, states)), np.full(models, np.inf)
    )
    if states <= SMALL:
        _solve_in_lanes(P, r, gamma, LANES, *found)
    for m in np.flatnonzero(found.error_bound == np.inf):
        try:
            mdp = FiniteMDP(P[m], r[m], copy=False)
        except InputError as error:
            raise InputError(f"model {m}: {error}") from None
        found.policy[m], found.values[m], found.error_bound[m] = solve_discounted(mdp, gamma)
    return found


@kernel(error_model="numpy", fastmath={"contract"})
def _solve_in_lanes(
    P: Floats, r: Floats, gamma: float, width: int, policy: Ints, values: Floats, error_bound: Floats
) -> None:
    """Policy iteration on g + (I - gamma P) h = r, with the last state's h at 0 and no pivoting.

    A model is left with an infinite bound unless it is clean, and its Bellman residual proves the answer.
    """
    models, n, actions = r.shape
    pairs = n * actions
    chances, rewards, system = np.empty((pairs * n, width)), np.empty((pairs, width)), np.empty((n * (n + 1), width))
    h, held = np.empty((n + 1, width)), np.empty((n, width), np.int64)  # h ends with g, after the last state's 0
    q, best, error, clean = np.empty(width), np.empty((n + 1, width)), np.empty(width), np.empty(width, np.bool_)
    for first in range(0, models, width):
        count = min(width, models - first)
        _transpose(P[first : first + count].reshape(count, pairs * n), chances)
        _transpose(r[first : first + count].reshape(count, pairs), rewards)
        _check(chances, rewards, count, q, clean)
        h[:], held[:] = 0.0, 0
        _improve(chances, rewards, gamma, 0, count, h, held, q, best, error)
        for _ in range(n // 4):  # a step of value iteration is cheaper than a round, and often saves one
            for s in range(n):
                for m in range(count):
                    h[s, m] = best[s, m] - best[n - 1, m]
            _improve(chances, rewards, gamma, n - 1, count, h, held, q, best, error)
        for _ in range(ROUNDS):
            _evaluate(chances, rewards, gamma, count, held, system, h, q)
            if not _improve(chances, rewards, gamma, n - 1, count, h, held, q, best, error):
                break
        for m in range(count):
            scale = spread = 0.0
            for s in range(n):
                scale, spread = max(scale, abs(rewards[s * actions + held[s, m], m])), max(spread, abs(h[s, m]))
                policy[first + m, s], values[first + m, s] = held[s, m], h[n, m] / (1 - gamma) + h[s, m]
            bound = 2 * error[m] + 4 * n * EPSILON * (scale + spread)
            if clean[m] and bound <= ACCEPTED * scale < np.inf:
                error_bound[first + m] = bound / (1 - gamma)


@in_lanes
def _transpose(by_model: Floats, by_entry: Floats) -> None:
    count, size = by_model.shape
    for m in range(0, count - 3, 4):  # four models at a time: few enough streams to read, and whole vectors to write
        for k in range(size):
            by_entry[k, m], by_entry[k, m + 1] = by_model[m, k], by_model[m + 1, k]
            by_entry[k, m + 2], by_entry[k, m + 3] = by_model[m + 2, k], by_model[m + 3, k]
    for m in range(count - count % 4, count):
        for k in range(size):
            by_entry[k, m] = by_model[m, k]


@in_lanes
def _check(chances: Floats, rewards: Floats, count: int, total: Floats, clean: Bools) -> None:
    n = len(chances) // len(rewards)
    for m in range(count):
        clean[m] = True
    for k in range(len(rewards)):
        for m in range(count):
            total[m] = 0.0
        for j in range(k * n, k * n + n):
            for m in range(count):
                total[m] += chances[j, m] if chances[j, m] >= 0 else np.inf
        for m in range(count):
            usable = (abs(total[m] - 1) <= EXACT_SUM) & (abs(rewards[k, m]) <= LARGEST_REWARD)
            clean[m] &= usable | ((rewards[k, m] == -np.inf) & (total[m] < np.inf))


@in_lanes
def _improve(
    chances: Floats,
    rewards: Floats,
    gamma: float,
    columns: int,
    count: int,
    h: Floats,
    held: Ints,
    q: Floats,
    best: Floats,
    error: Floats,
) -> int:
    """Take the greedy actions, sum the Bellman residuals, and count the changes. h is 0 beyond `columns`.

    `best` receives each state's value, and uses its last row for the action.
    """
    n, changes = len(held), 0
    actions = len(rewards) // n
    for m in range(count):
        error[m] = 0.0
    for s in range(n):
        for m in range(count):
            best[s, m], best[n, m] = -np.inf, 0.0
        for a in range(actions):
            k = s * actions + a
            for m in range(count):
                q[m] = 0.0
            for j in range(columns):
                for m in range(count):
                    q[m] += chances[k * n + j, m] * h[j, m]
            for m in range(count):
                value = rewards[k, m] + gamma * q[m]
                best[n, m] = a if value > best[s, m] else best[n, m]
                best[s, m] = value if value > best[s, m] else best[s, m]
        for m in range(count):
            error[m] += abs(best[s, m] - h[n, m] - h[s, m])
            changes += held[s, m] != best[n, m]
            held[s, m] = best[n, m]
    return changes


@in_lanes
def _evaluate(
    chances: Floats, rewards: Floats, gamma: float, count: int, held: Ints, system: Floats, h: Floats, factor: Floats
) -> None:
    """Gaussian elimination in each lane. A row of the system is n + 1 entries, the last its right-hand side."""
    n = len(held)
    for s in range(n):
        row, pair = s * (n + 1), s * (len(rewards) // n)
        for j in range(n - 1):
            for m in range(count):
                system[row + j, m] = -gamma * chances[np.uint64((pair + held[s, m]) * n + j), m]
        for m in range(count):
            system[row + s, m] += 1
            system[row + n - 1, m], system[row + n, m] = 1.0, rewards[np.uint64(pair + held[s, m]), m]
    for k in range(n):
        top = k * (n + 1)
        for m in range(count):
            factor[m] = 1 / system[top + k, m]
        for j in range(k + 1, n + 1):
            for m in range(count):
                h[n, m] = system[top + j, m] = system[top + j, m] * factor[m]
            for row in range(top + n + 1, n * (n + 1), n + 1):
                for m in range(count):
                    system[row + j, m] -= system[row + k, m] * h[n, m]
    for k in range(n - 1, -1, -1):
        for m in range(count):
            factor[m] = system[k * (n + 1) + n, m]
        for j in range(k + 1, n):
            for m in range(count):
                factor[m] -= system[k * (n + 1) + j, m] * h[j, m]
        for m in range(count):
            h[k, m] = factor[m]
    for m in range(count):
        h[n, m], h[n - 1, m] = h[n - 1, m], 0.0
