"""Draws from pairs that are mixtures of a few `Laws`: one by one while that is quicker, and then by counts."""

from typing import Any

import numpy as np

from rlstruct.core.arrays import Bools, Floats, Ints
from rlstruct.core.kernels import kernel
from rlstruct.mdp.sampling.binomial import State, binomial, multinomial, uniform
from rlstruct.mdp.sampling.laws import AliasTables, Laws, RowEntries, draw_one

Pairs = tuple[Ints, Ints, Ints]  # states, actions, and the number of draws from each pair
_DRAWS_PER_BINOMIAL = 10  # single draws that take about as long as one binomial


@kernel(error_model="numpy")
def draw_rewards(rewards: Floats, weights: Floats, bernoulli: Bools, pairs: Pairs, seed: int, out: Floats) -> None:
    """Write the mean and the variance of each pair's drawn rewards into the two rows of `out`: 0 with no draws."""
    state = State(seed)
    for i in range(len(pairs[0])):
        s, a, n = pairs[0][i], pairs[1][i], pairs[2][i]
        mean = variance = 0.0
        for part in range(weights.shape[2] if n else 0):
            mean += _at(weights, s, a, part) * _at(rewards, s, a, part)
        if n and _at(bernoulli, s, a, 0):
            heads, state = binomial(n, mean, 1 - mean, state)
            mean = heads / n
            variance = mean * (1 - mean)
        out[0, i], out[1, i] = mean, variance


@kernel(error_model="numpy")
def draw_outcomes(
    entries: RowEntries,
    tables: AliasTables,
    width: int,
    rows: Ints,
    weights: Floats,
    pairs: Pairs,
    values: Floats,
    seed: int,
    out: Floats,
    record: Ints,
    groups: Ints,
    arrivals: Ints,
) -> int:
    """Add the mean and the variance of `values[outcome]`, over each pair's draws, to the two rows of `out`.

    If `record` has room, its columns are filled with (pair, outcome, count), and their number is returned.
    If `arrivals` has room, each draw is counted in `arrivals[pair, groups[outcome]]`.
    """
    (starts, outcomes, chances), state = entries, State(seed)
    dense, keep, parts, kept = len(outcomes) == 0, record.shape[1] > 0, weights.shape[2], 0
    room, grouped = width * parts, arrivals.size > 0
    chance, tails, outcome, counts = np.empty(room), np.empty(room), np.empty(room, np.int64), np.empty(room, np.int64)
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
        written, state = multinomial(n, chance, 0, size, tails, counts, state)
        total = square = 0.0
        for j in range(written):
            if singly:
                row = _at(rows, s, a, j)
                for _ in range(counts[j]):
                    u, state = uniform(state)
                    drawn = draw_one(tables, row, u)
                    value = values[np.uint64(drawn)]
                    total, square = total + value, square + value * value
                    if grouped:
                        arrivals[np.uint64(i), np.uint64(groups[np.uint64(drawn)])] += 1
                    if keep:
                        record[0, kept], record[1, kept], record[2, kept], kept = i, drawn, 1, kept + 1
            else:
                count, value = counts[j], values[outcome[j]]
                total, square = total + count * value, square + count * value * value
                if grouped:
                    arrivals[i, groups[outcome[j]]] += count
                if keep and count:
                    record[0, kept], record[1, kept], record[2, kept], kept = i, outcome[j], count, kept + 1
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
