"""Long-run average reward, with a generative model."""

from rlstruct.core.registry import setting
from rlstruct.core.trial import Scores, Trial
from rlstruct.parameters import Budget
from rlstruct.settings.shared.scoring import COLUMNS, EXAMPLES, play
from rlstruct.settings.shared.templates import templates_of


@setting(
    "finite",
    algos="average_reward",
    columns=COLUMNS | {"gain_error": "Gain-estimate error", "gain_estimate": "Estimated gain"},
    examples=EXAMPLES,
    templates=templates_of("generative", "average_reward"),
)
def average_reward(trial: Trial, *, budget: Budget | None = None) -> Scores:
    """Learn a policy from at most `budget` transitions in all.

    policy_loss is the optimal gain less the policy's, and gain_error the error of the learner's estimate
    of the optimal gain. Both are exact, and are taken at the worst state. A GenerativeModel has them only
    if it has a true model; it always has policy (as JSON) and gain_estimate (the mean over states).
    """
    return play(trial, budget, None)
