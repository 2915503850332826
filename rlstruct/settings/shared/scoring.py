"""What the average-reward and discounted settings share: calling a learner, and checking and scoring its answer."""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from annotated_types import Ge, Le
from numpy.typing import ArrayLike

from rlstruct.core.arrays import Bools, Floats
from rlstruct.core.errors import InputError
from rlstruct.core.trial import Choice, Trial
from rlstruct.mdp import FiniteMDP, minorization_time, mixing_time, solve_average, solve_discounted
from rlstruct.mdp.sampling.generative_model import GenerativeModel
from rlstruct.settings.shared.simulator import Simulator, sampler_of

Model = FiniteMDP | GenerativeModel
Policy = np.ndarray[Any, Any]

COLUMNS = {
    "samples": "Samples used",
    "policy_loss": "Policy loss",
    "told": "Mixing quantity told",
    "loss_bound": "Bound on the loss",
    "covered": "Share within the bound",
    "certified": "Share certified",
    "policy": "Policy",
}
# Little enough data that a stray random number changes the scores.
EXAMPLES = {"env": "garnet", "env.states": 8, "env.actions": 3, "algo": "plug_in", "budget": [20_011, 100_003]}
FEW_ENTRIES = 16  # a policy this small has its loss remembered

# A parameter that says what a learner is told beforehand: a number, or the name of the instance's true value.
Told = Annotated[float, Ge(1e-3), Le(1e12)] | Literal["t_minorize", "t_mix", "bias_span"]
_TIMES = {"t_minorize": minorization_time, "t_mix": mixing_time, "bias_span": None}


@dataclass(frozen=True)
class Answer:
    """What a learner returns: an action for each state (or probabilities[s, a]), and any estimates it has.

    `loss_bound` is a bound on the policy's loss that the learner vouches for. `certified` is False if
    the learner reached its sample limit before its target.
    """

    policy: ArrayLike
    gain: ArrayLike | None = None
    values: ArrayLike | None = None
    loss_bound: float | None = None
    certified: bool | None = None


def truth_of(model: Model) -> FiniteMDP | None:
    return model.truth if isinstance(model, GenerativeModel) else model


def facts_for(learner: Choice, once: Callable[..., float]) -> dict[str, float]:
    """The true value of each parameter that names one, such as mixing=t_mix. `once(f, ...)` is f(model, ...)."""
    return {
        key: once(_fact, key, name) for key, name in learner.params.items() if isinstance(name, str) and name in _TIMES
    }


def _fact(model: Model, key: str, name: str) -> float:
    """Where some policy never mixes, the bias span stands in for a mixing time. It is what that time bounds."""
    if (mdp := truth_of(model)) is None:
        raise InputError(
            f"this learner must be told the model's {name}, and there is no matrix to compute it from; "
            f"give a number, as in algo.{key}=100 (or {key}=100 in rlstruct.learn)"
        )
    if (measure := _TIMES[name]) and math.isfinite(time := measure(mdp).value):
        return float(time)
    return max(1.0, float(np.ptp(solve_average(mdp).bias) / (np.ptp(mdp.r[mdp.allowed]) or 1.0)))


def ask(learner: Choice, facts: Mapping[str, float], simulator: Simulator, rng: np.random.Generator) -> Answer:
    answer = learner.component.function(simulator, rng, **{**learner.params, **facts})
    return answer if isinstance(answer, Answer) else Answer(answer)


def play(trial: Trial, budget: int | None, gamma: float | None) -> dict[str, Any]:
    """One trial's scores, under the discount `gamma` or, if that is None, under average reward."""
    sampler = trial.once(sampler_of)
    simulator = Simulator(sampler, trial.luck(), budget, gamma)
    facts = facts_for(trial.algo, trial.once)
    answer = ask(trial.algo, facts, simulator, trial.rng())
    name, given = ("gain", answer.gain) if gamma is None else ("value", answer.values)
    estimate = None if given is None else np.asarray(given, dtype=float)
    scores: dict[str, Any] = {"samples": simulator.used, "policy_loss": None, f"{name}_error": None}
    if truth_of(trial.env) is not None:
        judge = trial.once(_Judge, gamma)
        scores["policy_loss"] = judge.loss(np.asarray(answer.policy))
        if estimate is not None:
            scores[f"{name}_error"] = judge.error(estimate)
    if facts:
        scores["told"] = next(iter(facts.values()))
    if answer.loss_bound is not None:
        loss, bound = scores["policy_loss"], float(answer.loss_bound)
        scores |= {"loss_bound": bound, "covered": None if loss is None else float(loss <= bound)}
    if answer.certified is not None:
        scores["certified"] = float(answer.certified)
    if isinstance(trial.env, GenerativeModel):
        scores[f"{name}_estimate"] = None if estimate is None else float(np.mean(estimate))
        scores["policy"] = json.dumps(valid_policy(answer.policy, sampler.allowed).tolist())
    return scores


class _Judge:
    """Exact losses on one instance. A loss within the planner's error bounds is a tie."""

    def __init__(self, model: Model, gamma: float | None) -> None:
        truth = truth_of(model)
        assert truth is not None
        self._truth, self._gamma = truth, gamma
        self.best, self._error = self._solve(truth)
        self._losses: dict[Any, float] = {}

    def _solve(self, mdp: FiniteMDP) -> tuple[Floats, float]:
        if self._gamma is None:
            average = solve_average(mdp)
            return average.gain, average.error_bound
        discounted = solve_discounted(mdp, self._gamma)
        return discounted.values, discounted.error_bound

    def error(self, estimate: Floats) -> float:
        errors = np.abs(estimate - self.best)
        return float(errors.flat[errors.argmax()])  # quicker than max, on a small array

    def loss(self, policy: Policy) -> float:
        """The largest shortfall over states."""
        known = self._losses if policy.size <= FEW_ENTRIES and policy.dtype.kind == "i" else {}
        key = (policy.tobytes(), policy.dtype, policy.shape)
        if key not in known:
            reached, error = self._solve(self._truth.under(valid_policy(policy, self._truth.allowed)))
            loss = float(np.max(self.best - reached))
            known[key] = loss if loss > self._error + error else 0.0
        return known[key]


def valid_policy(given: ArrayLike, allowed: Bools) -> Policy:
    policy, (states, actions) = np.asarray(given), allowed.shape
    if policy.shape == (states,) and np.isin(policy, np.arange(actions)).all():
        if allowed[np.arange(states), policy.astype(np.int64)].all():
            return policy.astype(np.int64)
    elif policy.shape == allowed.shape and policy.min() >= 0 and not policy[~allowed].any():
        totals = policy.sum(axis=1, keepdims=True, dtype=float)
        if np.abs(totals - 1).max() <= 1e-5:
            shares: Policy = policy / totals
            return shares
    raise ValueError(f"the learner must return a valid action for each of the {states} states, not {policy}")
