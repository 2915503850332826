"""Backward induction, for planning, for evaluating a policy and for learning alike."""

from collections.abc import Callable

import numpy as np

from rlstruct.core.arrays import Floats


def backward_induction(backup: Callable[[int, Floats], Floats], horizon: int, states: int) -> Floats:
    """V[h, s] from V[horizon] = 0 and V[h] = backup(h, V[h + 1]), the last step first. The row of zeros is kept.

    A caller that wants the policy or Q as well notes them in `backup`.
    """
    values = np.zeros((horizon + 1, states))
    for h in reversed(range(horizon)):
        values[h] = backup(h, values[h + 1])
    return values
