"""The sampler of a FiniteMDP."""

from functools import cache
from typing import Any

import numba
import numpy as np
from numba import types

from rlstruct.core.arrays import Bools, Floats, Ints
from rlstruct.core.kernels import kernel
from rlstruct.mdp.model import FiniteMDP, Rows
from rlstruct.mdp.sampling.binomial import State, seed_from, uniform
from rlstruct.mdp.sampling.laws import AliasTables, Laws, Outcomes, draw_counts, draw_each, draw_one, fill_counts
from rlstruct.mdp.sampling.sampler import DENSE_STATES, NO_SUCH_PAIR, Sampler, Update
from rlstruct.parameters import MOST_SAMPLES

DRAWS_PER_CALL = 1 << 18  # Ctrl-C is heard only between calls to a kernel
WORK_PER_CALL = 1 << 26  # draws times actions, since a step may read all the actions of a state


class MatrixSampler(Sampler):
    most_draws = MOST_SAMPLES
    most_single_draws = 10**9
    default_limit = 10**15

    def __init__(self, mdp: FiniteMDP) -> None:
        super().__init__(mdp.r)
        self._laws = Laws(mdp.rows)

    def counts(self, pairs: Ints, n: Ints, rng: np.random.Generator) -> Rows:
        laws = self._laws
        if self.states > DENSE_STATES:
            return self._sparse(*draw_counts(*laws.entries, laws.width, pairs, n, seed_from(rng)))
        counts = np.zeros((len(pairs), self.states), np.int64)
        fill_counts(*laws.entries, laws.width, pairs, n, seed_from(rng), counts)
        return counts

    def frequencies(self, n: int, rng: np.random.Generator) -> Rows:
        if self.states > DENSE_STATES:
            return super().frequencies(n, rng)
        rows = np.zeros((len(self.one_each), self.states))
        _fill_frequencies(*self._laws.entries, self.one_each, n, seed_from(rng), rows)
        return rows

    def one(self, pair: int, rng: np.random.Generator) -> int:
        return draw_one(self._laws.alias_tables, pair, rng.random())

    def draws(self, pairs: Ints, size: int, rng: np.random.Generator) -> Ints:
        return draw_each(self._laws.alias_tables, pairs, size, seed_from(rng))

    def walk(
        self, step: Update, memory: Any, pair: int, draws: int, rng: np.random.Generator, own: np.random.Generator
    ) -> None:
        if not hasattr(step, "compile"):
            return super().walk(step, memory, pair, draws, rng, own)
        loop, model = _loop_for(numba.typeof(memory)), (self._laws.alias_tables, self.allowed.ravel())
        batch = max(1, min(DRAWS_PER_CALL, WORK_PER_CALL // self.actions))
        for done in range(0, draws, batch):
            pair = loop(step, memory, *model, pair, min(batch, draws - done), seed_from(rng), seed_from(own))
        return None


@kernel
def _fill_frequencies(
    starts: Ints, outcomes: Outcomes, chances: Floats, allowed: Ints, n: int, seed: int, out: Floats
) -> None:
    """In one call, since NumPy's own overhead would be a tenth of a two-state trial."""
    fill_counts(starts, outcomes, chances, out.shape[1], np.arange(len(out)), n * allowed, seed, out)
    out /= n


@cache
def _loop_for(memory: Any) -> Any:
    """The step enters as a function pointer, so the loop is cached on disk, and the learner never holds the tables."""
    whole, real = types.int64, types.float64
    step = types.FunctionType(whole(memory, whole, whole, real))
    tables = types.Tuple((whole[::1], real[::1], types.int32[::1]))
    return _walk.compile((step, memory, tables, types.boolean[::1], *[whole] * 4))  # type: ignore[attr-defined]


@kernel
def _walk(
    step: Update, memory: Any, tables: AliasTables, allowed: Bools, pair: int, draws: int, seed: int, own_seed: int
) -> int:
    state, own = State(seed), State(own_seed)
    for _ in range(draws):
        if not (0 <= pair < len(allowed) and allowed[pair]):
            raise ValueError(NO_SUCH_PAIR)
        u, state = uniform(state)
        v, own = uniform(own)
        pair = step(memory, pair, draw_one(tables, pair, u), v)
    return pair
