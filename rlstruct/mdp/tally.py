"""Transition counts that differ from pair to pair, and the empirical model that they give."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rlstruct.core.arrays import Floats, Ints
from rlstruct.core.errors import RunError
from rlstruct.mdp import FiniteMDP, solve_average, solve_discounted
from rlstruct.mdp.model import Rows

LONGEST_HORIZON = 1e9  # beyond it, rounding would swamp the differences between states
FINEST_ACCURACY = 1e-9
DENSE_ENTRIES = 50_000  # up to here, dense arrays are the quicker form


class Tally:
    """Entry i says that `pair[i]` (s*A + a) moved to `successor[i]`, in the share `frequency[i]` of its `n` draws."""

    def __init__(self, counts: Any) -> None:
        if not isinstance(counts, np.ndarray) and math.prod(counts.shape) <= DENSE_ENTRIES:
            counts = counts.toarray()
        self.counts = counts
        if isinstance(counts, np.ndarray):
            places = np.flatnonzero(counts)
            (self.pair, self.successor), count = np.divmod(places, counts.shape[1]), counts.take(places)
        else:
            counts.eliminate_zeros()
            self.pair = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
            self.successor, count = counts.indices.astype(np.int64), counts.data
        self.n = self.total(count)
        self.frequency: Floats = count / self.n[self.pair]

    def plus(self, counts: Rows) -> "Tally":
        return Tally(self.counts + counts)

    def total(self, entries: Any) -> Floats:
        """The sum over each pair's entries."""
        return np.bincount(self.pair, entries, self.counts.shape[0]).astype(float, copy=False)

    def mean(self, entries: Floats) -> Floats:
        return self.total(self.frequency * entries)

    def centre(self, h: Floats) -> tuple[Floats, Floats]:
        """Each pair's mean of h(next state), and each entry's deviation from it."""
        reached = h[self.successor]
        mean = self.mean(reached)
        return mean, reached - mean[self.pair]

    def rows(self, entries: Floats) -> Any:
        """A matrix with these entries in place of the counts."""
        counts = self.counts
        if not isinstance(counts, np.ndarray):
            return type(counts)((entries, counts.indices, counts.indptr), shape=counts.shape)
        rows = np.zeros(counts.shape)
        rows[self.pair, self.successor] = entries
        return rows


@dataclass(frozen=True)
class Plan:
    """A solved model. gamma = 1 stands for average reward.

    `level` is the gain, or (1 - gamma) times the value. `h` is the value of each state relative to the others.
    """

    rows: Any
    rewards: Floats
    gamma: float
    policy: Ints
    level: Floats
    h: Floats

    @cached_property
    def chosen(self) -> Ints:
        """The pairs that the policy uses."""
        return pairs_of(self.policy, self.rewards)

    @property
    def gaps(self) -> Floats:
        """How far each pair is behind the best action of its state."""
        q: Floats = self.rewards + self.gamma * (self.rows @ self.h).reshape(self.rewards.shape)
        return (q.max(axis=1)[:, None] - q).ravel()  # type: ignore[no-any-return]


def pairs_of(policy: Ints, rewards: Floats) -> Ints:
    return np.arange(0, rewards.size, rewards.shape[1]) + policy


def plan(rows: Rows, rewards: Floats, gamma: float, accuracy: float) -> Plan:
    """Solve a model's level to within `accuracy`. Where the gain differs between states, it dominates h."""
    model, accuracy = FiniteMDP.unchecked(rows, rewards), max(accuracy, FINEST_ACCURACY)
    if gamma == 1:
        try:
            policy, level, bias, _ = solve_average(model, accuracy)
        except RunError:  # noise can make a model's gains too delicate to resolve, but not its long-horizon values
            return replace(plan(rows, rewards, 1 - 1 / LONGEST_HORIZON, accuracy), gamma=1.0)
        h = bias + (level - level.max()) * LONGEST_HORIZON
    else:
        discounted = solve_discounted(model, gamma, accuracy / (1 - gamma))
        policy, level, h = discounted.policy, (1 - gamma) * discounted.values, discounted.values
    return Plan(rows, rewards, gamma, policy, level, h - h.max())
