"""Discounted reward, with a generative model."""

from rlstruct.core.registry import setting
from rlstruct.core.trial import Scores, Trial
from rlstruct.parameters import Budget, Discount
from rlstruct.settings.shared.scoring import COLUMNS, EXAMPLES, play
from rlstruct.settings.shared.templates import templates_of


@setting(
    "finite",
    algos="discounted",
    columns=COLUMNS | {"value_error": "Value-estimate error", "value_estimate": "Estimated value (mean over states)"},
    examples=EXAMPLES,
    templates=templates_of("generative", "discounted"),
)
def discounted(trial: Trial, *, budget: Budget | None = None, gamma: Discount = 0.99) -> Scores:
    """Learn a policy for the discount `gamma` from at most `budget` transitions in all.

    policy_loss is the optimal value less the policy's, and value_error the error of the learner's estimate
    of the optimal value. Both are exact, and are taken at the worst state. A GenerativeModel has them only
    if it has a true model; it always has policy (as JSON) and value_estimate (the mean over states).
    """
    return play(trial, budget, gamma)
