"""Matrix completion from anchor states and actions, after Shah, Song, Xu and Yang (2020).

It is a reconstruction: the talk says only "matrix estimation", and the formula is recalled. Two choices of ours keep it
stable under noise. The number of anchors is fixed, where the theory as we recall it tosses a coin for each state and
action; and the pseudo-inverse is truncated to the rank.
"""

from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple

import numpy as np

from rlstruct.core.arrays import Bools, Floats, Ints
from rlstruct.core.errors import Infeasible, InputError
from rlstruct.parameters import Count
from rlstruct.settings.shared.prior_knowledge import KNOWN_BEFOREHAND

Rank = Annotated[Count | None, KNOWN_BEFOREHAND]


class Anchors(NamedTuple):
    """The set Omega = (I x A) u (S x J) of pairs to sample, for anchor states I and anchor actions J."""

    states: Ints
    actions: Ints
    others: Ints  # the states outside I
    pairs: tuple[Ints, Ints]  # I x A, and then others x J, so that the block I x J is sampled once
    size: int  # the allowed ones among those


def check_anchors(params: Mapping[str, Any]) -> None:
    if params["rank"] is not None and params["rank"] > params["anchors"]:
        raise InputError(f"algo.rank={params['rank']} cannot exceed algo.anchors={params['anchors']}")


def draw_anchors(count: int, allowed: Bools, forbidden: Bools, rng: np.random.Generator) -> Anchors:
    """`count` states and as many actions, uniformly among those that have no forbidden pair."""
    lines = (np.flatnonzero(allowed.any(axis=axis) & ~forbidden.any(axis=axis)) for axis in (1, 0))
    rows, columns = (rng.permutation(line)[:count] for line in lines)
    if not (len(rows) and len(columns)):
        raise Infeasible("it needs a whole row and a whole column with no forbidden pair")
    states, actions = allowed.shape
    others = np.delete(np.arange(states), rows)
    s = np.concatenate([rows.repeat(actions), others.repeat(len(columns))])
    a = np.concatenate([np.tile(np.arange(actions), len(rows)), np.tile(columns, len(others))])
    return Anchors(rows, columns, others, (s, a), int(allowed[s, a].sum()))


def anchor_completion(Q_hat: Floats, omega: Anchors, rank: int | None) -> Floats:
    """Q_bar = Q_hat[:, J] pinv(Q_hat[I, J]) Q_hat[I, :], from the entries `Q_hat` at `omega.pairs`."""
    in_rows = len(Q_hat) - len(omega.others) * len(omega.actions)
    rows = filled(Q_hat[:in_rows].reshape(len(omega.states), -1))
    block = rows[:, omega.actions]
    columns = np.empty((len(omega.states) + len(omega.others), len(omega.actions)))
    columns[omega.states], columns[omega.others] = block, Q_hat[in_rows:].reshape(-1, len(omega.actions))

    left, singular, right = np.linalg.svd(block, full_matrices=False)
    kept = np.count_nonzero(singular[:rank] > 1e-12 * singular[0])
    return np.asarray((filled(columns) @ (right[:kept].T / singular[:kept])) @ (left[:, :kept].T @ rows))


def filled(matrix: Floats) -> Floats:
    """A missing action has no value. For the linear algebra, it takes the mean of its state's others."""
    known = np.isfinite(matrix)
    if known.all():
        return matrix
    counts, totals = known.sum(axis=1), matrix.sum(axis=1, where=known)
    means = np.where(counts, totals / np.maximum(counts, 1), totals.sum() / max(counts.sum(), 1))
    return np.where(known, matrix, means[:, None])
