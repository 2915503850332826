"""Matrix estimators: each spends a number of draws on entries of Q, and returns the whole matrix."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rlstruct.algos.finite_horizon.shared.recursion import Backup
from rlstruct.core.arrays import Bools, Floats, Ints
from rlstruct.core.errors import Infeasible, InputError


def per_pair(draws: int, pairs: int) -> int:
    if draws < pairs:
        raise Infeasible(f"a step needs a sample from each of {pairs:,} pairs, and the budget leaves it {draws:,}")
    return draws // pairs


def every_pair(backup: Backup, draws: int, *, pairs: int) -> Floats:
    return backup(per_pair(draws, pairs))


def filled(matrix: Floats) -> Floats:
    """A missing action has no value. For the linear algebra, it takes the mean of its state's others."""
    known = np.isfinite(matrix)
    if known.all():
        return matrix
    counts, totals = known.sum(axis=1), matrix.sum(axis=1, where=known)
    means = np.where(counts, totals / np.maximum(counts, 1), totals.sum() / max(counts.sum(), 1))
    return np.where(known, matrix, means[:, None])


def check_anchors(params: Mapping[str, Any]) -> None:
    if params["rank"] is not None and params["rank"] > params["anchors"]:
        raise InputError(f"algo.rank={params['rank']} cannot exceed algo.anchors={params['anchors']}")


class Anchors:
    """Sample whole rows I and columns J, and complete the matrix as Q[:, J] pinv(Q[I, J]) Q[I, :].

    The formula is that of Shah, Song, Xu and Yang (2020). Two choices keep it stable under noise: the number
    of anchors is fixed, where the theory tosses a coin for each line, and the pseudo-inverse is truncated to
    `rank`. Anchors are drawn anew at each call, among the lines that hold no forbidden pair.
    """

    def __init__(
        self, allowed: Bools, forbidden: Bools, rng: np.random.Generator, anchors: int, rank: int | None
    ) -> None:
        self.allowed, self.rng, self.anchors, self.rank = allowed, rng, anchors, rank
        self.lines = [np.flatnonzero(allowed.any(axis=axis) & ~forbidden.any(axis=axis)) for axis in (1, 0)]
        if not all(map(len, self.lines)):
            raise Infeasible("it needs a whole row and a whole column with no forbidden pair")

    def __call__(self, backup: Backup, draws: int) -> Floats:
        rows, columns = (self.rng.permutation(lines)[: self.anchors] for lines in self.lines)
        states, actions = self.allowed.shape
        others = np.delete(np.arange(states), rows)  # the block I x J is sampled once
        s = np.concatenate([rows.repeat(actions), others.repeat(len(columns))])
        a = np.concatenate([np.tile(np.arange(actions), len(rows)), np.tile(columns, len(others))])
        means = backup(per_pair(draws, int(self.allowed[s, a].sum())), (s, a))
        across = filled(means[: len(rows) * actions].reshape(-1, actions))
        down = np.empty((states, len(columns)))
        down[rows], down[others] = across[:, columns], means[across.size :].reshape(-1, len(columns))
        return complete(across, filled(down), columns, self.rank)


def complete(across: Floats, down: Floats, columns: Ints, rank: int | None) -> Floats:
    left, singular, right = np.linalg.svd(across[:, columns], full_matrices=False)
    kept = np.count_nonzero(singular[:rank] > 1e-12 * singular[0])
    return np.asarray((down @ (right[:kept].T / singular[:kept])) @ (left[:, :kept].T @ across))
