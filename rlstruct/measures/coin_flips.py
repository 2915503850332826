"""What any learner must spend on `rank_one_trap`, whose last coin is the only evidence for the first action."""

from bisect import bisect_left
from typing import Annotated

import numpy as np
from annotated_types import Ge, Gt, Le, Lt

from rlstruct.core.errors import InputError
from rlstruct.core.registry import setting
from rlstruct.core.trial import Scores, Trial
from rlstruct.parameters import MOST_SAMPLES
from rlstruct.settings.shared.horizon_simulator import HorizonSimulator

LONGEST = 20  # horizon, for the votes to fit in a budget


@setting("finite_horizon", algos=None, columns={"needed": "Samples needed", "needed_over_4H": "Samples needed / 4^H"})
def coin_flips(
    trial: Trial, *, success: Annotated[float, Gt(0.5), Lt(1)] = 0.9, votes: Annotated[int, Ge(1), Le(20_000)] = 4000
) -> Scores:
    """The odd number of flips at which a majority vote, the best test, is right in a share `success` of `votes`."""
    mdp = trial.env
    if trial.cell.env.component.name != "rank_one_trap" or mdp.horizon > LONGEST:
        raise InputError(f"coin_flips measures env=rank_one_trap alone, with env.horizon up to {LONGEST}")
    rng, nothing, last = trial.luck(), np.zeros(2), mdp.horizon - 1
    bias = mdp.backup(last, nothing)[1, 0] - 0.5

    def is_enough(half: int) -> bool:
        heads = HorizonSimulator(mdp, rng, MOST_SAMPLES).backup(last, nothing, np.full(votes, 2 * half + 1), (1, 0))
        return bool(np.mean((heads - 0.5) * bias > 0) >= success)

    needed = 2 * bisect_left(range(4 ** (mdp.horizon + 1)), True, key=is_enough) + 1
    return {"needed": needed, "needed_over_4H": needed / 4**mdp.horizon}
