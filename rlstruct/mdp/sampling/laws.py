"""The one way to draw next states from the rows of a matrix.

Many draws go by counts, with a binomial for each outcome, so that 1e18 cost no more than 100. Single draws come from
alias tables (Walker 1977), in which a chance is right to about 1e-16.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlstruct.core.arrays import Floats, Ints
from rlstruct.core.kernels import kernel, nonallocating
from rlstruct.mdp.model import Rows
from rlstruct.mdp.sampling.binomial import State, multinomial, uniform

Outcomes = NDArray[np.int32]
RowEntries = tuple[Ints, Outcomes, Floats]  # where each row starts, the outcomes (none if dense), and their chances
AliasTables = tuple[Ints, Floats, Outcomes]  # slot k gives choices[2k] with the chance stay[k], or else choices[2k + 1]


class Laws:
    """The rows of a dense or sparse matrix, each a law over its columns. `width` is the most entries in a row."""

    def __init__(self, matrix: Rows) -> None:
        self.matrix = matrix
        self.width = int(matrix.shape[1] if isinstance(matrix, np.ndarray) else np.diff(matrix.indptr).max())

    @cached_property
    def entries(self) -> RowEntries:
        """In order, and each outcome once: so the counts do not show how the matrix was stored."""
        matrix: Any = self.matrix
        if isinstance(matrix, np.ndarray):
            parts: Any = np.arange(0, matrix.size + 1, matrix.shape[1]), np.empty(0), matrix.ravel()
        else:
            if not matrix.has_canonical_format:
                matrix = matrix.copy()
                matrix.sum_duplicates()
            parts = matrix.indptr, matrix.indices, matrix.data
        flags: Any = ["C", "W"]  # numba compiles anew for any other kind of array
        return np.require(parts[0], "i8", flags), np.require(parts[1], "i4", flags), np.require(parts[2], "f8", flags)

    @cached_property
    def alias_tables(self) -> AliasTables:
        return _alias_tables(*self.entries, self.width)


@kernel(error_model="numpy")
def draw_counts(
    starts: Ints, outcomes: Outcomes, chances: Floats, width: int, rows: Ints, n: Ints, seed: int
) -> tuple[Ints, Outcomes, Ints]:
    """The outcomes that `n[i]` draws from each of `rows[i]` reach: a sparse matrix's (data, indices, indptr)."""
    room = 0
    for i, row in enumerate(rows):
        room += min(n[i], starts[row + 1] - starts[row])
    times, reached, ends = np.empty(room, np.int64), np.empty(room, np.int32), np.zeros(len(rows) + 1, np.int64)
    tails, counts, kept, state = np.empty(width), np.empty(width, np.int64), 0, State(seed)
    for i, row in enumerate(rows):
        written, state = multinomial(n[i], chances, starts[row], starts[row + 1] - starts[row], tails, counts, state)
        for j in range(written):
            if counts[j]:
                times[kept], reached[kept] = counts[j], outcomes[starts[row] + j] if len(outcomes) else j
                kept += 1
        ends[i + 1] = kept
    return times[:kept].copy(), reached[:kept].copy(), ends


@kernel(error_model="numpy")
def fill_counts(
    starts: Ints, outcomes: Outcomes, chances: Floats, width: int, rows: Ints, n: Ints, seed: int, out: Any
) -> None:
    """`draw_counts`, written into a dense matrix of zeros."""
    tails, counts, state = np.empty(width), np.empty(width, np.int64), State(seed)
    for i, row in enumerate(rows):
        written, state = multinomial(n[i], chances, starts[row], starts[row + 1] - starts[row], tails, counts, state)
        for j in range(written):
            out[i, outcomes[starts[row] + j] if len(outcomes) else j] = counts[j]


@nonallocating(inline="always")  # as a call, it makes `draw_each` four times slower
def draw_one(tables: AliasTables, row: int, u: float) -> int:
    """The outcome that the uniform number `u` gives. Unsigned indices spare numba a test for negative ones."""
    starts, stay, choices = tables
    place = u * (starts[row + 1] - starts[row])
    slot = starts[row] + int(place)
    own, other = choices[np.uint64(2 * slot)], choices[np.uint64(2 * slot + 1)]  # fetched while `stay` is
    outcome: int = own + (other - own) * (place - int(place) >= stay[np.uint64(slot)])
    return outcome


@kernel
def draw_each(tables: AliasTables, rows: Ints, size: int, seed: int) -> Ints:
    drawn, state = np.empty((size, len(rows)), np.int64), State(seed)
    for k in range(size):
        for i, row in enumerate(rows):
            u, state = uniform(state)
            drawn[k, i] = draw_one(tables, row, u)
    return drawn


@kernel(error_model="numpy")
def _alias_tables(starts: Ints, outcomes: Outcomes, chances: Floats, width: int) -> AliasTables:
    stay, choices = np.empty(len(chances)), np.empty(2 * len(chances), np.int32)
    small, large = np.empty(width, np.int64), np.empty(width, np.int64)
    for row in range(len(starts) - 1):
        start, size = starts[row], starts[row + 1] - starts[row]
        smalls = larges = 0
        for k in range(start, start + size):
            stay[k] = chances[k] * size
            choices[2 * k] = choices[2 * k + 1] = outcomes[k] if len(outcomes) else k - start
            if stay[k] < 1:
                small[smalls], smalls = k, smalls + 1
            else:
                large[larges], larges = k, larges + 1
        while smalls and larges:
            poor, rich = small[smalls - 1], large[larges - 1]
            choices[2 * poor + 1] = choices[2 * rich]
            stay[rich] -= 1 - stay[poor]
            if stay[rich] < 1:
                small[smalls - 1], larges = rich, larges - 1
            else:
                smalls -= 1
    return starts, stay, choices
