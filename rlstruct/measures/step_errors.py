"""How a finite-horizon learner's errors build up over the steps."""

import numpy as np

from rlstruct.core.registry import setting
from rlstruct.core.trial import Scores, Trial
from rlstruct.mdp.horizon_model import HorizonLength
from rlstruct.parameters import Budget
from rlstruct.settings.finite_horizon import SCORES, play, scores_by_step
from rlstruct.settings.shared.prior_knowledge import TOLD_COLUMNS


@setting(
    "finite_horizon", "finite", algos="finite_horizon", columns={"steps_to_go": "Steps to go"} | SCORES | TOLD_COLUMNS
)
def step_errors(trial: Trial, *, budget: Budget, horizon: HorizonLength | None = None) -> Scores:
    """The scores of `finite_horizon`, with a row for each step."""
    answer, told = play(trial, budget, horizon)
    losses, errors = (None if x is None else x[::-1] for x in scores_by_step(trial, answer, horizon))
    return {"steps_to_go": np.arange(len(answer.policy)) + 1, "policy_loss": losses, "q_error": errors, **told}
