"""Exact draws from a transition matrix: by counts, or one by one in compiled code."""

from functools import cache, cached_property
from typing import Any

import numba
import numpy as np
from numba import types

from rlstruct.core.arrays import Floats, Ints
from rlstruct.core.kernels import kernel, lean
from rlstruct.mdp.model import FiniteMDP, Rows
from rlstruct.mdp.sampling.sampler import NO_SUCH_PAIR, Sampler, Step
from rlstruct.parameters import MOST_SAMPLES

FEW_PAIRS = 8  # up to here, a call to numpy for each pair is quicker than one call for all
DRAWS_PER_CALL = 1 << 18  # Ctrl-C is heard only between calls to a kernel
WORK_PER_CALL = 1 << 26  # draws times actions, since a step may read all the actions of a state
MOST_ENTRIES = 5 * 10**9  # of the matrix, over all the rounds of a trial

Table = tuple[Ints, Ints, Floats]  # where each pair's entries start; their next states; their running sums


class MatrixSampler(Sampler):
    """Counts take one multinomial per pair, so that 1e12 draws cost no more than 100."""

    most_draws = MOST_SAMPLES
    most_single_draws = 10**9
    default_limit = 10**15

    def __init__(self, mdp: FiniteMDP) -> None:
        super().__init__(mdp.r)
        self._rows = rows = mdp.rows
        self._flat = rows.ravel() if isinstance(rows, np.ndarray) else rows.data
        starts = np.arange(0, rows.size + 1, mdp.states) if isinstance(rows, np.ndarray) else rows.indptr
        self._support = np.flatnonzero((self._flat > 0) & np.repeat(self.allowed.ravel(), np.diff(starts)))
        self._starts = np.searchsorted(self._support, starts)
        self.most_rounds = MOST_ENTRIES // len(self._flat)

    @cached_property
    def _groups(self) -> list[tuple[Any, Any, Any]]:
        """Pairs with equally many successors, the places of those in the matrix, and their probabilities.

        The likeliest comes last, since numpy gives the last whatever rounding leaves over. With few pairs,
        each is its own group, and of two probabilities only the first is kept, for a binomial draw.
        """
        widths = np.diff(self._starts)
        groups: list[tuple[Any, Any, Any]] = []
        for width in np.unique(widths[widths > 0]):
            members = np.flatnonzero(widths == width)
            places = self._support[self._starts[members, None] + np.arange(width)]
            places = np.take_along_axis(places, np.argsort(self._flat[places], axis=1, kind="stable"), axis=1)
            groups.append((members, places, self._flat[places]))
        if self.pairs > FEW_PAIRS:
            return groups
        singly = (row for group in groups for row in zip(*group, strict=True))
        return [(pair, at.tolist(), float(p[0])) if len(p) == 2 else (pair, at, p) for pair, at, p in singly]

    @cached_property
    def _table(self) -> Table:
        rows, support = self._rows, self._support
        successors = support % self.states if isinstance(rows, np.ndarray) else rows.indices[support]
        return self._starts, successors.astype(np.int64), _running_sums(self._starts, self._flat[support])

    def counts(self, n: int | Ints, rng: np.random.Generator) -> Rows:
        counts = np.zeros(len(self._flat), dtype=np.int64)
        for members, places, probabilities in self._groups:
            each = n if isinstance(n, int) else n[members]
            if isinstance(probabilities, float):
                counts[places[0]] = rare = rng.binomial(each, probabilities)
                counts[places[1]] = each - rare
            else:
                counts[places] = rng.multinomial(each, probabilities)
        rows = self._rows
        if isinstance(rows, np.ndarray):
            return counts.reshape(rows.shape)
        return type(rows)((counts, rows.indices.copy(), rows.indptr.copy()), shape=rows.shape)

    def one(self, pair: int, rng: np.random.Generator) -> int:
        return _successor(self._table, pair, rng.random())

    def draws(self, pairs: Ints, size: int, rng: np.random.Generator) -> Ints:
        return _successors(self._table, pairs, rng.random((size, len(pairs))))

    def walk(self, step: Step, memory: Any, pair: int, draws: int, rng: np.random.Generator) -> int:
        if not hasattr(step, "compile"):
            return super().walk(step, memory, pair, draws, rng)
        loop = _loop_for(numba.typeof(memory))
        batch = max(1, min(DRAWS_PER_CALL, WORK_PER_CALL // self.actions))
        for done in range(0, draws, batch):
            pair = loop(step, memory, self._table, pair, min(batch, draws - done), rng)
        return pair


@cache
def _loop_for(memory: Any) -> Any:
    """The step enters as a function pointer, so the loop is cached on disk, and the learner never holds the table."""
    whole, real = types.int64, types.float64
    step = types.FunctionType(whole(memory, whole, whole, real))
    table = types.Tuple((whole[::1], whole[::1], real[::1]))
    rng = numba.typeof(np.random.default_rng(0))
    return _walk.compile((step, memory, table, whole, whole, rng))  # type: ignore[attr-defined]


@kernel
def _walk(step: Step, memory: Any, table: Table, pair: int, draws: int, rng: np.random.Generator) -> int:
    starts = table[0]
    for _ in range(draws):
        if not 0 <= pair < len(starts) - 1 or starts[pair] == starts[pair + 1]:
            raise ValueError(NO_SUCH_PAIR)
        pair = step(memory, pair, _successor(table, pair, rng.random()), rng.random())
    return pair


@lean
def _successor(table: Table, pair: int, uniform: float) -> int:
    starts, successors, sums = table
    low, high = starts[pair], starts[pair + 1] - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if sums[middle] <= uniform else (low, middle)
    found: int = successors[low]
    return found


@kernel
def _successors(table: Table, pairs: Ints, uniforms: Floats) -> Ints:
    found = np.empty(uniforms.shape, np.int64)
    for k in range(len(uniforms)):
        for i in range(len(pairs)):
            found[k, i] = _successor(table, pairs[i], uniforms[k, i])
    return found


@kernel
def _running_sums(starts: Ints, probabilities: Floats) -> Floats:
    for pair in range(len(starts) - 1):
        for i in range(starts[pair] + 1, starts[pair + 1]):
            probabilities[i] += probabilities[i - 1]
    return probabilities
