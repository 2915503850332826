"""Our two-state family in which a policy can be wrong, through discounting or through sampling noise."""

from typing import Annotated

from annotated_types import Ge, Le

from rlstruct.core.registry import environment
from rlstruct.envs.finite.wang_hard import MinorizationTime
from rlstruct.mdp import FiniteMDP

Gap = Annotated[float, Ge(-0.5), Le(0.5)]


@environment("finite")
def wang_gap(
    *, t_minorize: MinorizationTime = 10, gap: Gap = 0.01, stay: Annotated[float, Ge(1), Le(1e6)] = 2
) -> FiniteMDP:
    """Two states; action 1 earns less per step than action 0, but stays in the paying state `stay` times as long.

    The gains are 1/2 and 1/2 + gap, so the wrong action costs exactly |gap|. The minorization time is exactly
    t_minorize from 2 up. Under action 1, the idle state has the stationary probability 1 / (1 + stay).
    """
    p = 1 / ((1 + stay) * t_minorize)
    q = stay * p
    paying, idle = [[1 - q, q], [1 - p, p]], [[q, 1 - q]] * 2
    return FiniteMDP([paying, idle], [[1, (0.5 + gap) * (1 + 1 / stay)], [0, 0]])
