"""The zooming dimension, from the true gaps V*(x) − Q*(x, a).

It is the exponent z at which the pairs whose gap is at most H·ε take ε^−z boxes of width ε to cover.
"""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from rlstruct.core.arrays import Floats
from rlstruct.core.registry import setting
from rlstruct.core.trial import Scores, Trial
from rlstruct.measures.optimal_value import solution_at

MOST_BOXES = 60_000  # at one width; beyond it, a sample stands for the rest
FITTED = 4  # the finest widths, over which the exponent is fitted


@setting(
    "online",
    algos=None,
    columns={
        "resolution": "1 / width",
        "boxes": "Boxes in the cover",
        "zooming_dimension": "Zooming dimension",
        "exponent": "Regret exponent",
    },
)
def zooming(
    trial: Trial, *, step: Annotated[int, Ge(0)] | None = None, levels: Annotated[int, Ge(FITTED), Le(16)] = 10
) -> Scores:
    """Cover the near-optimal pairs of one step at the widths 1/2, 1/4, ..., 2^−levels, with a row for each.

    By default it is the step with the largest dimension. resolution is 1 / width, and boxes the size of the
    cover. Every row holds the fitted zooming_dimension z, and exponent = (z + 1) / (z + 2), the power of the
    episodes in the regret bound.
    """
    env, solution = trial.env, solution_at(trial, step or 0)

    def cover(h: int) -> Floats:
        def gap(pairs: Floats) -> Floats:
            states, actions = np.split(pairs, [env.state_dim], axis=1)
            return (solution.v(h, states) - solution.q(h, states, actions)) / int(env.horizon)

        return covering_numbers(gap, env.state_dim + env.action_dim, levels, trial.luck(f"boxes {h}"))

    covers = [cover(h) for h in (range(env.horizon) if step is None else [step])]
    boxes = covers[np.argmax([dimension(boxes) for boxes in covers])]
    z = dimension(boxes)
    return {
        "resolution": 2 ** np.arange(1, levels + 1),
        "boxes": boxes,
        "zooming_dimension": None if np.isnan(z) else z,
        "exponent": None if np.isnan(z) else (z + 1) / (z + 2),
    }


def covering_numbers(gap: Callable[[Floats], Floats], dim: int, levels: int, rng: np.random.Generator) -> Floats:
    """For each width 2^−level, the dyadic boxes of [0, 1]^dim whose centre has a gap of at most that width.

    Only boxes whose centre's gap is within twice the width are subdivided. That misses none of the next level
    while the gap's slope in the sup norm is at most 6.
    """
    halves = np.indices((2,) * dim).reshape(dim, -1).T - 0.5
    centres, weights, counts = np.full((1, dim), 0.5), np.ones(1), []
    for level in range(1, levels + 1):
        width = 2.0**-level
        centres, weights = (centres[:, None] + width * halves).reshape(-1, dim), weights.repeat(len(halves))
        gaps = gap(centres) / width
        counts.append(weights[gaps <= 1].sum())
        chances = _chances(gaps, weights, MOST_BOXES / len(halves))
        kept = rng.random(len(gaps)) < chances
        centres, weights = centres[kept], weights[kept] / chances[kept]
    return np.array(counts)


def _chances(gaps: Floats, weights: Floats, room: float) -> Floats:
    """Which boxes to subdivide. A sample favours the smallest gaps, as the finest boxes all descend from those."""
    wanted = gaps <= 2
    if wanted.sum() <= room:
        return wanted.astype(float)
    _, rank = np.unique(np.maximum(gaps, 1e-3), return_inverse=True)
    shares: Floats = wanted * weights / np.bincount(rank, weights).cumsum()[rank]
    return np.minimum(shares * room / float(shares.sum()), 1.0)


def dimension(boxes: Floats) -> float:
    """NaN if a cover came out empty, as when the widths are below the accuracy of the gaps."""
    finest = boxes[-FITTED:]
    return float(np.polyfit(np.arange(FITTED), np.log2(finest), 1)[0]) if finest.all() else np.nan
