"""The budget that a finite-horizon learner needs to reach a target."""

import math
from itertools import count
from typing import Literal

from rlstruct.core.crossing import crossing
from rlstruct.core.errors import Infeasible, InputError
from rlstruct.core.registry import setting
from rlstruct.core.trial import Scores, Trial
from rlstruct.mdp.horizon_model import HorizonLength
from rlstruct.parameters import MOST_SAMPLES, Budget, NonNegative
from rlstruct.settings.finite_horizon import play, scores_by_step
from rlstruct.settings.shared.prior_knowledge import TOLD_COLUMNS, tell

WIDEST_JUMP, NARROWEST_JUMP, OVERSHOOT = 16, 1.4, 1.25


@setting(
    "finite_horizon",
    "finite",
    algos="finite_horizon",
    columns={"needed": "Samples needed", "attempts": "Attempts"} | TOLD_COLUMNS,
    infinite=["needed"],
)
def samples_needed(
    trial: Trial,
    *,
    target: NonNegative,
    score: Literal["q_error", "policy_loss"] = "q_error",
    start: Budget = 10**6,
    most: Budget = MOST_SAMPLES,
    horizon: HorizonLength | None = None,
) -> Scores:
    """Search, with fresh samples at each attempt, for the budget at which `score` falls to `target`.

    From `start`, it brackets the target within a factor of 2, and interpolates on log-log axes. A good start
    saves time. `needed` is infinite if the budget `most` is not enough.
    """
    low, high, budget = (0, math.inf), (0, 0.0), min(start, most)  # a budget and its score, on each side
    for attempt in count(1):
        try:
            losses, errors = scores_by_step(trial, play(trial, budget, horizon, attempt)[0], horizon)
            by_step = errors if score == "q_error" else losses
            found = math.nan if by_step is None else float(by_step.max())
        except Infeasible:
            found = math.inf
        if math.isnan(found):
            raise InputError("this learner returns no Q, so it has no q_error; use score=policy_loss")
        low, high = ((budget, found), high) if found > target else (low, (budget, found))
        if low[0] == most or high[0] == 1 or 0 < high[0] <= 2 * low[0]:
            break
        budget = round(math.sqrt(low[0] * high[0])) or min(max(_next_budget(budget, found, target), 1), most)
    needed = crossing([low[0], high[0]], [low[1], high[1]], target) if low[0] and high[0] else high[0] or math.inf
    trial.extras = {}  # a learner's own numbers would be those of an arbitrary attempt
    return {"needed": float(needed), "attempts": attempt, **tell(trial)[1]}


def _next_budget(budget: int, found: float, target: float) -> int:
    """A little past where an error that falls as the inverse square root would meet the target."""
    ratio = max(found / target, target / found) if found and target else 1.25
    jump = min(max(OVERSHOOT * min(ratio, WIDEST_JUMP) ** 2, NARROWEST_JUMP), WIDEST_JUMP)
    return math.ceil(budget * jump) if found > target else math.floor(budget / jump)
