"""A finite horizon, with a generative model."""

from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from rlstruct.core.arrays import Floats
from rlstruct.core.errors import InputError
from rlstruct.core.registry import setting
from rlstruct.core.trial import Scores, Trial
from rlstruct.mdp import FiniteMDP
from rlstruct.mdp.horizon_model import MOST_STEPS, FiniteHorizonMDP, Step
from rlstruct.parameters import Budget
from rlstruct.settings.shared.horizon_simulator import HorizonSimulator
from rlstruct.settings.shared.templates import templates_of

Horizon = Annotated[int, Ge(1), Le(MOST_STEPS)]
SCORES = {"policy_loss": "Policy loss", "q_error": "Q error (sup norm)"}
USUAL_HORIZON = 10
ROUNDING = 1e-12  # a loss below this share of the values' scale is a tie


@setting(
    "finite_horizon",
    "finite",
    algos="finite_horizon",
    columns={"samples": "Samples used", **SCORES},
    examples={"env": "tucker", "env.size": 24, "env.horizon": 3, "algo": "evi", "budget": [1_000_003, 10_000_019]},
    templates=templates_of("finite_horizon"),
)
def finite_horizon(trial: Trial, *, budget: Budget, horizon: Horizon | None = None) -> Scores:
    """Learn a policy from at most `budget` transitions in all. Rewards are unknown too.

    `horizon` is for a finite MDP, and is 10 if not given; a finite-horizon instance has its own env.horizon.
    policy_loss is the optimal value less the policy's, and q_error the error of the learner's estimate of
    Q*. Both are exact, and are taken at the worst step, state and action.
    """
    samples, by_step = play(trial, budget, horizon)
    return {"samples": samples} | {
        name: None if scores is None else float(scores.max()) for name, scores in by_step.items()
    }


def solved(env: FiniteHorizonMDP | FiniteMDP, horizon: int | None) -> tuple[FiniteHorizonMDP, Floats]:
    """The instance with its horizon, and its optimal values."""
    if isinstance(env, FiniteMDP):
        env = FiniteHorizonMDP.of_steps([Step.of_table(env)] * (horizon or USUAL_HORIZON), env.allowed)
    elif horizon not in (None, env.horizon):
        raise InputError(f"this instance has its own horizon of {env.horizon}; set env.horizon, not horizon")
    return env, env.optimal_values()


def play(trial: Trial, budget: int, horizon: int | None, attempt: int = 0) -> tuple[int, dict[str, Floats | None]]:
    """The samples that the learner uses, and its scores at each step.

    It returns Q[h, s, a], whose greedy policy is then scored; or policy[h, s]; or the tuple (policy, Q).
    """
    mdp, best = trial.once(solved, horizon)
    sim = HorizonSimulator(mdp, trial.luck(str(attempt)), budget)
    answer = trial.learner(sim, rng=trial.rng(str(attempt)))
    policy, Q = answer if isinstance(answer, tuple) else (None, answer) if np.ndim(answer) == 3 else (answer, None)
    errors = None
    if Q is not None:
        Q = np.asarray(Q, dtype=float)
        errors = _q_errors(mdp, best, Q)
        if policy is None:
            policy = [np.where(mdp.allowed, step, -np.inf).argmax(axis=1) for step in Q]
    losses = (best - mdp.evaluate(mdp.checked_policy(policy))).max(axis=1)[:-1]
    return sim.used, {"policy_loss": np.where(losses > ROUNDING * np.abs(best).max(), losses, 0.0), "q_error": errors}


def _q_errors(mdp: FiniteHorizonMDP, best: Floats, Q: Floats) -> Floats:
    if Q.shape != (shape := (mdp.horizon, mdp.states, mdp.actions)):
        raise ValueError(f"the learner's Q must have the shape {shape}, not {Q.shape}")
    errors = np.empty(mdp.horizon)
    for h, step in enumerate(mdp.steps):  # one step of Q* at a time, to save memory
        difference = step.backup(best[h + 1])
        difference -= Q[h]
        errors[h] = np.abs(difference, out=difference).max(where=mdp.allowed, initial=0)
    if np.isnan(errors).any():
        raise ValueError("the learner's Q holds NaN")
    return errors
