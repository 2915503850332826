"""Exact draws from mixtures of discrete laws, at a cost that levels off as their number grows.

A few draws are made one by one from alias tables (Walker 1977). Many are made by counts, with one
binomial for each outcome.
"""

from functools import cached_property
from typing import Any

import numpy as np

from rlstruct.core.arrays import Bools, Floats, Ints
from rlstruct.core.kernels import kernel
from rlstruct.mdp.model import Rows
from rlstruct.mdp.sampling.binomial import State, binomial, uniform

Indices = np.ndarray[Any, np.dtype[np.int32]]
Tables = tuple[Ints, Indices, Floats, Floats, Indices]
_DRAWS_PER_BINOMIAL = 10  # single draws that take about as long as one binomial


class Laws:
    """The rows of a dense or sparse matrix, each a law over its columns."""

    def __init__(self, matrix: Rows) -> None:
        self.matrix = matrix

    @cached_property
    def tables(self) -> Tables:
        """Where each row starts, the outcomes (none if dense), their chances, and the alias tables."""
        matrix: Any = self.matrix
        if isinstance(matrix, np.ndarray):
            parts: Any = np.arange(0, matrix.size + 1, matrix.shape[1]), np.empty(0), matrix.ravel()
        else:
            parts = matrix.indptr, matrix.indices, matrix.data
        starts, outcomes, chances = (
            np.require(x, kind, ["C", "W"]) for x, kind in zip(parts, ("i8", "i4", "f8"), strict=True)
        )
        return starts, outcomes, chances, *_alias_tables(starts, outcomes, chances, self.width)

    @cached_property
    def width(self) -> int:
        """The most outcomes that a row has."""
        return int(self.matrix.shape[1] if isinstance(self.matrix, np.ndarray) else np.diff(self.matrix.indptr).max())


@kernel(error_model="numpy")
def _alias_tables(starts: Ints, outcomes: Indices, chances: Floats, width: int) -> tuple[Floats, Indices]:
    """Slot k gives its own outcome, `choices[2k]`, with the chance `stay[k]`, and else `choices[2k + 1]`."""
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
    return stay, choices


@kernel(error_model="numpy")
def draw_rewards(
    rewards: Floats, weights: Floats, bernoulli: Bools, pairs: tuple[Ints, Ints, Ints], state: State, out: Floats
) -> None:
    """Write the mean and the variance of each pair's drawn rewards into the two rows of `out`."""
    for i in range(len(pairs[0])):
        s, a, n = pairs[0][i], pairs[1][i], pairs[2][i]
        mean = variance = 0.0
        for part in range(weights.shape[2]):
            mean += _at(weights, s, a, part) * _at(rewards, s, a, part)
        if n and _at(bernoulli, s, a, 0):
            heads, state = binomial(n, mean, state)
            mean = heads / n
            variance = mean * (1 - mean)
        out[0, i], out[1, i] = mean, variance


@kernel(error_model="numpy")
def draw_outcomes(
    tables: Tables,
    width: int,
    rows: Ints,
    weights: Floats,
    pairs: tuple[Ints, Ints, Ints],
    values: Floats,
    state: State,
    out: Floats,
    record: Ints,
    groups: Ints,
    tally: Floats,
) -> int:
    """Add the mean and the variance of `values[outcome]`, over each pair's draws, to the two rows of `out`.

    If `record` has room, its columns are filled with (pair, outcome, count), and their number is returned.
    If `tally` has room, each draw is counted in `tally[pair, groups[outcome]]`.
    """
    starts, outcomes, chances, stay, choices = tables
    dense, keep, parts, kept = len(outcomes) == 0, record.shape[1] > 0, weights.shape[2], 0
    room, grouped = width * parts, tally.size > 0
    chance, tail, outcome = np.empty(room), np.empty(room), np.empty(room, np.int64)
    for i in range(len(pairs[0])):
        s, a, n = pairs[0][i], pairs[1][i], pairs[2][i]
        if n == 0:
            continue
        size = 0
        for part in range(parts):
            row = _at(rows, s, a, part)
            size = width if dense else size + starts[row + 1] - starts[row]
        singly = n < _DRAWS_PER_BINOMIAL * (size - parts)
        if singly:  # share the draws out among the parts
            size = parts
            for part in range(parts):
                chance[part] = _at(weights, s, a, part)
        else:  # or among the outcomes; dense rows have the same ones, and merge
            for j in range(size):
                chance[j] = 0.0
            first = 0
            for part in range(parts):
                row, weight = _at(rows, s, a, part), _at(weights, s, a, part)
                for j in range(starts[row + 1] - starts[row]):
                    chance[first + j] += weight * chances[starts[row] + j]
                    outcome[first + j] = j if dense else outcomes[starts[row] + j]
                first += 0 if dense else starts[row + 1] - starts[row]
        rest = 0.0
        for j in range(size - 1, -1, -1):  # summed from the end, so the last possible outcome has chance exactly 1
            rest += chance[j]
            tail[j] = rest
        left, total, square = n, 0.0, 0.0
        for j in range(size):
            count, state = binomial(left, chance[j] / tail[j], state)
            if singly:
                row = _at(rows, s, a, j)
                start, length = starts[row], starts[row + 1] - starts[row]
                for _ in range(count):
                    u, state = uniform(state)
                    k = int(u * length)
                    drawn = choices[np.uint64(2 * (start + k) + (u * length - k >= stay[np.uint64(start + k)]))]
                    value = values[np.uint64(drawn)]
                    total, square = total + value, square + value * value
                    if grouped:
                        tally[np.uint64(i), np.uint64(groups[np.uint64(drawn)])] += 1
                    if keep:
                        record[0, kept], record[1, kept], record[2, kept], kept = i, drawn, 1, kept + 1
            else:
                value = values[outcome[j]]
                total, square = total + count * value, square + count * value * value
                if grouped:
                    tally[i, groups[outcome[j]]] += count
                if keep and count:
                    record[0, kept], record[1, kept], record[2, kept], kept = i, outcome[j], count, kept + 1
            left -= count
            if left == 0:
                break
        out[0, i] += total / n
        out[1, i] += max(square / n - (total / n) ** 2, 0.0)
    return kept


def most_records(laws: Laws, parts: int, n: Ints) -> int:
    return int(np.minimum(n, _DRAWS_PER_BINOMIAL * laws.width * parts).sum())


@kernel(inline="always")
def _at(array: Any, s: int, a: int, part: int) -> Any:
    """An entry of an array that is broadcast along its axes of length 1."""
    return array[
        np.uint64(min(s, array.shape[0] - 1)),
        np.uint64(min(a, array.shape[1] - 1)),
        np.uint64(min(part, array.shape[2] - 1)),
    ]
