"""The samples needed: where a score that falls with the budget comes down to a target."""

import numpy as np
from numpy.typing import ArrayLike

from rlstruct.core.arrays import Floats


def crossing(budgets: ArrayLike, scores: ArrayLike, target: float) -> Floats:
    """Where each curve `scores[..., i]` last falls through `target`, along two or more rising `budgets[i]`.

    It interpolates on log-log axes; linearly in the score down to one of 0 or less; and halfway from an infinite one.
    The result is infinite for a curve that ends above the target, and 0 for one that is never above it.
    """
    x, y = np.log(np.asarray(budgets, dtype=float)), np.asarray(scores, dtype=float)
    above = y > target
    last = np.minimum(len(x) - 1 - above[..., ::-1].argmax(axis=-1), len(x) - 2)
    before, after = (np.take_along_axis(y, (last + i)[..., None], axis=-1)[..., 0] for i in (0, 1))
    with np.errstate(all="ignore"):
        straight = (before - target) / (before - after)
        share = np.where(after > 0, np.log(before / target) / np.log(before / after), straight)
        found = np.exp(x[last] + np.where(np.isinf(before), 0.5, share) * (x[last + 1] - x[last]))
    return np.where(above[..., -1], np.inf, np.where(above.any(axis=-1), found, 0.0))
