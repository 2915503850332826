"""The V* that regret is measured against, with its error. Also what other settings need of the true values."""

import math
from typing import Any

from rlstruct.core.errors import InputError
from rlstruct.core.registry import setting
from rlstruct.core.trial import Scores, Trial
from rlstruct.envs.shared.optimum import OptimalValues, Problem, SolvedEnvironment


@setting("online", algos=None, columns={"v_star": "V*", "v_star_error": "Error of V*"})
def optimal_value(trial: Trial) -> Scores:
    """V* at the start, and its error: K episodes of regret are off by K times that. Both are empty without V*."""
    optimum = _problem(trial.env).optimum()
    known = not math.isnan(optimum.value)
    return {"v_star": optimum.value if known else None, "v_star_error": optimum.error if known else None}


def solution_at(trial: Trial, step: int) -> OptimalValues:
    if step >= trial.env.horizon:
        raise InputError(f"step={step} is past the horizon: the steps are 0 to {trial.env.horizon - 1}")
    return trial.once(_solution)


def _solution(env: Any) -> OptimalValues:
    if (solution := _problem(env).solution()) is None:
        raise InputError("Q* needs a grid, and in so many dimensions or steps none is affordable")
    return solution


def _problem(env: Any) -> Problem:
    if not isinstance(env, SolvedEnvironment):
        raise InputError("this setting needs an environment whose Q* is known: one of the oil ones, or ambulance")
    return env.problem
