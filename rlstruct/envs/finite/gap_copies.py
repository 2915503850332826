"""Our family in which the number of pairs, the mixing time and the bias span can each be moved alone."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge

from rlstruct.core.registry import environment
from rlstruct.envs.finite.wang_gap import Gap, wang_gap
from rlstruct.envs.finite.wang_hard import MinorizationTime
from rlstruct.envs.shared.successors import check_size
from rlstruct.mdp import FiniteMDP
from rlstruct.parameters import Count


def _check(params: Mapping[str, Any]) -> None:
    check_size((2 * params["copies"]) ** 2 * params["actions"], "(2 env.copies)^2 * env.actions")


@environment("finite", check=_check)
def gap_copies(
    *,
    copies: Count = 2,
    actions: Annotated[int, Ge(2)] = 2,
    t_copy: MinorizationTime = 10,
    t_switch: MinorizationTime = 1,
    gap: Gap = 0.01,
) -> FiniteMDP:
    """Copies of wang_gap, each with the minorization time `t_copy`. The last action is its action 1, the rest action 0.

    With probability 1 / `t_switch`, a step also moves to a copy that is drawn uniformly. The copies pay alike, so the
    bias span follows `t_copy` alone, while the mixing time follows the larger of the two times.
    """
    one, kinds = wang_gap(t_minorize=t_copy, gap=gap), [0] * (actions - 1) + [1]
    switch = (1 - 1 / t_switch) * np.eye(copies) + 1 / (t_switch * copies)
    return FiniteMDP(np.kron(switch[:, None], one.P[:, kinds]), np.tile(one.r[:, kinds], (copies, 1)))
