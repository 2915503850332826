"""What stands behind a simulator: known rewards, and some way to draw next states."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from rlstruct.core.arrays import Floats, Ints
from rlstruct.mdp.model import Rows

# step(memory, pair, next_state, uniform) learns from one draw, and returns the pair to draw from next.
Step = Callable[[Any, int, int, float], int]

NO_SUCH_PAIR = "the learner asked for a draw from a state and action that the model does not have"


class Sampler(ABC):
    """A pair is numbered s * A + a. The limits keep a trial to minutes."""

    most_draws: int  # in all
    most_single_draws: int  # of those, how many may be drawn one by one
    most_rounds: int  # calls of `counts`
    default_limit: int  # for a learner that stops by itself

    def __init__(self, rewards: Floats) -> None:
        self.rewards = rewards
        self.states, self.actions = rewards.shape
        self.allowed = rewards > -np.inf
        known = rewards[self.allowed]
        self.pairs = len(known)
        self.lowest_reward = float(known.min())
        self.reward_span = float(np.ptp(known)) or 1.0

    @abstractmethod
    def one(self, pair: int, rng: np.random.Generator) -> int:
        """A next state."""

    @abstractmethod
    def draws(self, pairs: Ints, size: int, rng: np.random.Generator) -> Ints:
        """Next states, in the shape (size, len(pairs))."""

    @abstractmethod
    def counts(self, n: int | Ints, rng: np.random.Generator) -> Rows:
        """counts[pair, s_next] from `n` or `n[pair]` draws."""

    def walk(self, step: Step, memory: Any, pair: int, draws: int, rng: np.random.Generator) -> int:
        """Feed `step` one draw after another, and return the pair that it asks for last."""
        allowed = self.allowed.ravel()
        for _ in range(draws):
            if not (0 <= pair < len(allowed) and allowed[pair]):
                raise ValueError(NO_SUCH_PAIR)
            pair = step(memory, pair, self.one(pair, rng), rng.random())
        return pair
