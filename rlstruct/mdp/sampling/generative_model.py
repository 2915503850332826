"""A user's own generative model: a function that samples next states, with no matrix behind it."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rlstruct.core.arrays import Floats, Ints
from rlstruct.core.errors import InputError
from rlstruct.mdp.model import FiniteMDP, Rows
from rlstruct.mdp.sampling.sampler import Sampler
from rlstruct.parameters import MOST_SAMPLES

MOST_CALLS = 10**8  # of a Python function, in one trial
MOST_BATCHED = 10**10
BATCH = 1 << 16  # draws that are held in memory at once
DENSE_STATES = 64


class GenerativeModel(Sampler):
    """A finite MDP given by `sample(state, action, rng)`, which returns a next state from 0 to S - 1.

    `rewards[s, a]` is known, and is -inf where s lacks the action a. Take all randomness from `rng`, a numpy
    Generator, so that a seed repeats a run. If `batched`, the function is `sample(state, action, rng, size)`
    and returns `size` independent next states. `truth`, a FiniteMDP, serves only to score policies and to
    tell a learner its mixing time. A budget above `most_draws` is refused: by default 1e8, or 1e10 if batched.
    """

    def __init__(
        self,
        sample: Callable[..., Any],
        rewards: ArrayLike,
        *,
        batched: bool = False,
        truth: FiniteMDP | None = None,
        most_draws: float | None = None,
    ) -> None:
        if not callable(sample):
            raise InputError("a GenerativeModel takes a function sample(state, action, rng), and then the rewards")
        super().__init__(_checked_rewards(rewards))
        if truth is not None and not _pays(truth, self.rewards):
            raise InputError("truth must be a FiniteMDP with the same states, actions and rewards as the model")
        if most_draws is not None and not 1 <= most_draws <= MOST_SAMPLES:
            raise InputError(f"most_draws must be from 1 to {MOST_SAMPLES:.0e}, not {most_draws}")
        self.sample, self.batched, self.truth = sample, batched, truth
        self.most_draws = int(most_draws or (MOST_BATCHED if batched else MOST_CALLS))
        self.most_single_draws = int(most_draws or MOST_CALLS)
        self.most_rounds = self.most_single_draws // self.pairs
        self.default_limit = int(most_draws or self.most_draws // 10)
        self.nbytes = self.rewards.nbytes + (truth.nbytes if truth else 0)

    def one(self, pair: int, rng: np.random.Generator) -> int:
        if self.batched:
            return int(self._batch(pair, 1, rng)[0])
        drawn = self.sample(*divmod(pair, self.actions), rng)
        if isinstance(drawn, int | np.integer) and 0 <= drawn < self.states:
            return int(drawn)
        return int(self._valid([drawn], pair, 1)[0])

    def draws(self, pairs: Ints, size: int, rng: np.random.Generator) -> Ints:
        found = np.empty((size, len(pairs)), dtype=np.int64)
        for i, pair in enumerate(pairs.tolist() if size else ()):
            found[:, i] = np.concatenate(list(self._batches(pair, size, rng)))
        return found

    def counts(self, n: int | Ints, rng: np.random.Generator) -> Rows:
        from scipy.sparse import csr_array

        successors, counts, starts = [], [], [0]
        for pair, size in enumerate((self.allowed.ravel() * n).tolist()):
            seen: Counter[int] = Counter()
            for batch in self._batches(pair, size, rng):
                states, times = np.unique(batch, return_counts=True)
                seen.update(dict(zip(states.tolist(), times.tolist(), strict=True)))
            successors += sorted(seen)
            counts += [seen[state] for state in successors[starts[-1] :]]
            starts.append(len(counts))
        index = np.int32 if len(counts) < 2**31 else np.int64
        parts: Any = (np.array(counts, np.int64), np.array(successors, index), np.array(starts, index))
        rows = csr_array(parts, shape=(self.rewards.size, self.states))
        return rows.toarray() if self.states <= DENSE_STATES else rows

    def _batches(self, pair: int, size: int, rng: np.random.Generator) -> Iterator[Ints]:
        return (self._batch(pair, min(BATCH, size - done), rng) for done in range(0, size, BATCH))

    def _batch(self, pair: int, size: int, rng: np.random.Generator) -> Ints:
        sample, (state, action) = self.sample, divmod(pair, self.actions)
        drawn = sample(state, action, rng, size) if self.batched else [sample(state, action, rng) for _ in range(size)]
        return self._valid(drawn, pair, size)

    def _valid(self, drawn: Any, pair: int, size: int) -> Ints:
        try:
            states = np.asarray(drawn)
        except ValueError:  # ragged
            states = np.asarray(drawn, dtype=object)
        if states.shape == (size,) and states.dtype.kind in "biuf":
            wrong = ~((states >= 0) & (states < self.states) & (states.dtype.kind != "f" or states == states.round()))
            if not wrong.any():
                return states.astype(np.int64)
            fault = repr(states[wrong][0].item())
        elif self.batched:
            fault = f"{states.dtype} values in the shape {states.shape} for size={size}"
        else:
            fault = repr(next((one for one in drawn if not isinstance(one, int | np.integer)), max(drawn, key=repr)))
        state, action = divmod(pair, self.actions)
        raise InputError(
            f"the sampler returned {fault} at state {state}, action {action}; "
            f"a next state is a whole number from 0 to {self.states - 1}"
        )


def _checked_rewards(rewards: ArrayLike) -> Floats:
    try:
        table = np.array(rewards, dtype=float, order="C")
    except (TypeError, ValueError):
        raise InputError("rewards must be a table of numbers, rewards[state, action]") from None
    if table.ndim != 2 or not table.size:
        raise InputError(f"rewards must have the shape (states, actions), not {table.shape}")
    if len(faults := np.argwhere(~(table < np.inf))):
        state, action = faults[0]
        raise InputError(f"the reward of state {state}, action {action} is {table[state, action]}")
    if len(stuck := np.flatnonzero(np.isneginf(table).all(axis=1))):
        raise InputError(f"state {stuck[0]} has no action: all its rewards are -inf")
    return table


def _pays(truth: Any, rewards: Floats) -> bool:
    return isinstance(truth, FiniteMDP) and truth.r.shape == rewards.shape and np.allclose(truth.r, rewards, atol=0)
