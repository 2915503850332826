"""A finite horizon, with a generative model."""

import numpy as np

from rlstruct.core.arrays import Floats
from rlstruct.core.errors import InputError
from rlstruct.core.registry import setting
from rlstruct.core.trial import Scores, Trial
from rlstruct.mdp import FiniteMDP
from rlstruct.mdp.horizon_model import FiniteHorizonMDP, HorizonLength, MixtureStep
from rlstruct.parameters import Budget
from rlstruct.settings.shared.answer import ANSWER_COLUMNS, CheckedAnswer, checked_answer
from rlstruct.settings.shared.horizon_simulator import HorizonSimulator
from rlstruct.settings.shared.prior_knowledge import TOLD_COLUMNS, tell
from rlstruct.settings.shared.templates import templates_of

SCORES = {"policy_loss": "Policy loss", "q_error": "Q error (sup norm)"}
USUAL_HORIZON = 10
ROUNDING = 1e-12  # a loss below this share of the values' scale is a tie


@setting(
    "finite_horizon",
    "finite",
    algos="finite_horizon",
    columns=ANSWER_COLUMNS | SCORES | TOLD_COLUMNS,
    examples={"env": "tucker", "env.size": 24, "env.horizon": 3, "algo": "evi", "budget": [1_000_003, 10_000_019]},
    templates=templates_of("finite_horizon"),
)
def finite_horizon(trial: Trial, *, budget: Budget, horizon: HorizonLength | None = None) -> Scores:
    """Learn a policy from at most `budget` transitions in all. Rewards are unknown too.

    `horizon` is for a finite MDP, and is 10 if not given; a finite-horizon instance has its own env.horizon.
    policy_loss is the optimal value less the policy's, and q_error the error of the learner's estimate of
    Q*. Both are exact, and are taken at the worst step, state and action.
    """
    answer, told = play(trial, budget, horizon)
    if not trial.scored:
        return {}
    losses, errors = scores_by_step(trial, answer, horizon)
    q_error = None if errors is None else float(errors.max())
    return answer.scores(float(losses.max()), trial.keeps_policy) | {"q_error": q_error, **told}


def with_horizon(env: FiniteHorizonMDP | FiniteMDP, horizon: int | None) -> FiniteHorizonMDP:
    if isinstance(env, FiniteMDP):
        return FiniteHorizonMDP.of_steps([MixtureStep.of_table(env)] * (horizon or USUAL_HORIZON), env.allowed)
    if not isinstance(env, FiniteHorizonMDP):
        raise InputError(f"the model must be a FiniteHorizonMDP or a FiniteMDP, not a {type(env).__name__}")
    if horizon not in (None, env.horizon):
        raise InputError(f"this instance has its own horizon of {env.horizon}; set env.horizon, not horizon")
    return env


def play(trial: Trial, budget: int, horizon: int | None, attempt: int = 0) -> tuple[CheckedAnswer, Scores]:
    """The learner's answer, and the columns that say what it was told."""
    mdp = trial.once(with_horizon, horizon)
    sim = HorizonSimulator(mdp, trial.luck(str(attempt)), budget)
    numbers, told = tell(trial)
    returned = trial.learner(sim, rng=trial.rng(str(attempt)), params=numbers)
    trial.result = answer = checked_answer(returned, sim.used, mdp.allowed, (mdp.horizon,))
    return answer, told


def scores_by_step(trial: Trial, answer: CheckedAnswer, horizon: int | None) -> tuple[Floats, Floats | None]:
    """The policy's loss and the error of Q at each step, at the worst state and action."""
    mdp = trial.once(with_horizon, horizon)
    best = trial.once(_optimal_values, mdp)
    losses = (best - mdp.evaluate(answer.policy)).max(axis=1)[:-1]
    losses[losses <= ROUNDING * np.abs(best).max()] = 0
    if answer.Q is None:
        return losses, None
    errors = np.empty(mdp.horizon)
    for h, step in enumerate(mdp.steps):  # one step of Q* at a time, to save memory
        difference = step.backup(best[h + 1])
        difference -= answer.Q[h]
        errors[h] = np.abs(difference, out=difference).max(where=mdp.allowed, initial=0)
    return losses, errors


def _optimal_values(_: object, mdp: FiniteHorizonMDP) -> Floats:
    return mdp.optimal_values()
