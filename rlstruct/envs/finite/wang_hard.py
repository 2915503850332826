"""The hard instance of Wang, Blanchet and Glynn (2023), as a follow-up paper describes it."""

from typing import Annotated

from annotated_types import Ge, Le

from rlstruct.core.registry import environment
from rlstruct.mdp import FiniteMDP

MinorizationTime = Annotated[float, Ge(1), Le(1e6)]


@environment("finite")
def wang_hard(*, t_minorize: MinorizationTime = 10) -> FiniteMDP:
    """Two states, paying 1 and 0, that swap with probability 1 / (2 t_minorize) under either action.

    Every policy has gain 1/2, so only the estimate of the gain can be wrong.
    """
    p = 1 / (2 * t_minorize)
    return FiniteMDP([[[1 - p, p]] * 2, [[p, 1 - p]] * 2], [[1, 1], [0, 0]])
