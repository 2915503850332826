"""Our two-state family in which a policy can be wrong, through discounting or through sampling noise."""

from typing import Annotated

from annotated_types import Ge, Le

from rlstruct.core.registry import environment
from rlstruct.envs.finite.wang_hard import MinorizationTime
from rlstruct.mdp import FiniteMDP


@environment("finite")
def wang_gap(*, t_minorize: MinorizationTime = 10, gap: Annotated[float, Ge(-0.5), Le(0.5)] = 0.01) -> FiniteMDP:
    """Two states; action 1 earns less per step than action 0, but stays in the paying state twice as long.

    The gains are 1/2 and 1/2 + gap, so the wrong action costs exactly |gap|. The minorization time is
    exactly t_minorize from 7/6 up.
    """
    p = 1 / (3 * t_minorize)
    paying, idle = [[1 - 2 * p, 2 * p], [1 - p, p]], [[2 * p, 1 - 2 * p]] * 2
    return FiniteMDP([paying, idle], [[1, 0.75 + 1.5 * gap], [0, 0]])
