"""The budget meter, through which both simulators draw."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rlstruct.core.arrays import Bools, Ints
from rlstruct.core.errors import Infeasible
from rlstruct.mdp.sampling.mixtures import Pairs
from rlstruct.parameters import MOST_SAMPLES

At = tuple[ArrayLike, ArrayLike] | None  # (states, actions), as NumPy's indices; None is every pair
NOT_WHOLE = "a number of draws must be a whole number, 0 or more"


class Meter:
    """The pairs that there are, and the count of the draws. No charge depends on what a learner can write to."""

    def __init__(self, allowed: Bools, pairs: int, budget: int | None) -> None:
        self._allowed, self._pairs, self._limit, self._used = allowed, pairs, budget or MOST_SAMPLES, 0
        self.states, self.actions = allowed.shape
        self.pairs = pairs

    @cached_property
    def allowed(self) -> Bools:
        """Whether the state s has the action a. `pairs` is the number of such pairs."""
        return self._allowed.copy()

    @property
    def used(self) -> int:
        """The transitions drawn so far."""
        return self._used

    @property
    def remaining(self) -> int:
        """The transitions that may still be drawn."""
        return self._limit - self._used

    def _request(self, n: ArrayLike, at: At) -> tuple[Pairs, tuple[int, ...]]:
        """The pairs and their draws in flat arrays, and the shape that they came in. A missing action gets none."""
        states, actions = map(np.arange, self._allowed.shape)
        indices = (states[:, None], actions) if at is None else (states[np.asarray(at[0])], actions[np.asarray(at[1])])
        n = np.asarray(n)
        if self._pairs < self._allowed.size:
            n = np.where(self._allowed[indices], n, 0)
        if not ((n >= 0) & (n.dtype.kind != "f" or n == np.floor(n))).all():
            raise ValueError(NOT_WHOLE)
        grid = np.empty((3, *np.broadcast(*indices, n).shape), dtype=np.int64)
        (grid[0], grid[1]), grid[2] = indices, np.minimum(n, np.int64(2 * MOST_SAMPLES))
        s, a, draws = grid.reshape(3, -1)
        return (s, a, draws), grid.shape[1:]

    def _charge(self, samples: int) -> None:
        if samples > self._limit - self._used:
            raise Infeasible(f"it asks for {samples:,} samples, and {self.remaining:,} are left in the budget")
        self._used += samples


def total(draws: Ints) -> int:
    """The sum, which is rough only where it is beyond every budget and could overflow."""
    roughly = draws.sum(dtype=float)
    return int(draws.sum() if roughly <= 2 * MOST_SAMPLES else roughly)


def whole(n: Any) -> int:
    if not (n >= 0 and n % 1 == 0):
        raise ValueError(NOT_WHOLE)
    return int(n)


def per_pair(draws: int, pairs: int) -> int:
    """An even share of the draws. It is at least 1, or the trial is infeasible: a budget is never rounded up."""
    if draws < pairs:
        raise Infeasible(f"it needs a sample from each of {pairs:,} pairs, and the budget leaves {draws:,} for them")
    return draws // pairs
