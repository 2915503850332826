"""The chain of a solved model's policy: where it spends its time, and how errors travel along it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from rlstruct.algos.average_reward.shared.solved_model import LONGEST_HORIZON, SolvedModel
from rlstruct.core.arrays import Floats, Ints
from rlstruct.core.kernels import kernel
from rlstruct.mdp.tally import Tally

DENSE_STATES = 100  # up to here, a dense inverse is quickest
MOST_FILL = 1e4  # a sparse factorisation may take this many operations for each transition
SWEEPS = 48  # otherwise the chain is well connected, and is followed for this many steps

Solver = Callable[[Floats], Floats]


class PolicyChain:
    """The chain is restarted at a uniform state about every `horizon` steps, so that no state is forgotten.

    `forward` applies the inverse of I - gamma P, and `backward` its transpose. They only steer the
    sampling, so they may be rough.
    """

    def __init__(self, model: SolvedModel, horizon: float) -> None:
        self.gamma = model.gamma * (1 - 1 / (1 + min(horizon, LONGEST_HORIZON)))
        self.forward, self.backward = _solvers(self.gamma * model.rows[model.chosen])
        visits = np.maximum(self.backward(np.ones(len(model.h))), 1)
        self.occupancy: Floats = visits / visits.sum()


def _solvers(moves: Any) -> tuple[Solver, Solver]:
    states = moves.shape[0]
    if isinstance(moves, np.ndarray) or states <= DENSE_STATES:
        inverse = np.linalg.inv(np.eye(states) - moves)
        return inverse.dot, inverse.T.dot
    if _elimination_work(moves) > MOST_FILL * moves.nnz:
        return partial(_first_steps, moves), partial(_first_steps, moves.T)
    from scipy.sparse import eye_array
    from scipy.sparse.linalg import splu

    factors = splu((eye_array(states) - moves).tocsc())
    return factors.solve, partial(factors.solve, trans="T")


def _elimination_work(moves: Any) -> float:
    """The sum of the squared widths of the rows, in an order that keeps them narrow."""
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    place = np.argsort(reverse_cuthill_mckee(moves))
    sources, targets = (place[ends] for ends in moves.nonzero())
    widths = np.zeros(len(place), dtype=np.int64)
    np.maximum.at(widths, np.maximum(sources, targets), np.abs(sources - targets))
    return float(np.square(widths, dtype=float).sum())


def _first_steps(moves: Any, start: Floats) -> Floats:
    total = start
    for _ in range(SWEEPS):
        total = start + moves @ total
    return total


def out_of_reach(tally: Tally, model: SolvedModel) -> float:
    """How much better the best state is than any that the policy reaches from the worst.

    It is large where a transition that has not been seen yet may be the way to a better region.
    """
    first, stop = tally.pair.searchsorted(model.chosen), tally.pair.searchsorted(model.chosen + 1)
    return float(model.h.max() - model.h[_reached(first, stop, tally.successor, int(model.h.argmin()))].max())


@kernel
def _reached(first: Ints, stop: Ints, successors: Ints, start: int) -> Ints:
    """Breadth-first search. scipy's spends ten times as long on a small chain, in checking its input."""
    seen, queue = np.zeros(len(first), np.bool_), np.empty(len(first), np.int64)
    seen[start], queue[0], done, found = True, start, 0, 1
    while done < found:
        for state in successors[first[queue[done]] : stop[queue[done]]]:
            if not seen[state]:
                seen[state], queue[found] = True, state
                found += 1
        done += 1
    return queue[:found]
