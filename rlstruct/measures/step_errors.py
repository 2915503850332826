"""How a finite-horizon learner's errors build up over the steps."""

import numpy as np

from rlstruct.core.registry import setting
from rlstruct.core.trial import Scores, Trial
from rlstruct.parameters import Budget
from rlstruct.settings.finite_horizon import SCORES, Horizon, play, solved


@setting("finite_horizon", "finite", algos="finite_horizon", columns={"steps_to_go": "Steps to go", **SCORES})
def step_errors(trial: Trial, *, budget: Budget, horizon: Horizon | None = None) -> Scores:
    """The scores of `finite_horizon`, with a row for each step."""
    _, by_step = play(trial, budget, horizon)
    return {"steps_to_go": np.arange(trial.once(solved, horizon)[0].horizon) + 1} | {
        name: None if x is None else x[::-1] for name, x in by_step.items()
    }
