"""What a learner with a generative model returns, and the one place where that is read and checked."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rlstruct.core.arrays import Bools, Floats, Ints
from rlstruct.core.kernels import nonallocating

ANSWER_COLUMNS = {
    "samples": "Samples used",
    "policy_loss": "Policy loss",
    "loss_bound": "Bound on the loss",
    "covered": "Share within the bound",
    "certified": "Share certified",
    "policy": "Policy",
}


@dataclass(slots=True)  # freezing the two records would add a tenth to the time of a small trial
class Answer:
    """A learner's policy, and any estimates that it has. A NaN, an infinity or a wrong shape fails the trial.

    Over a finite horizon, `policy`, `values` and `Q` have the step h as their first axis.

    Parameters
    ----------
    policy
        An action for each state; or, with no horizon, probabilities[s, a]. By default it is greedy in `Q`.
    gain, values
        Estimates of the optimal gain and value: a number for each state, or one for all.
    loss_bound
        A bound on the policy's loss, for which the learner vouches.
    certified
        False if the learner reached its sample limit before its target.
    Q
        An estimate of Q*[s, a]. The entry of an action that a state lacks is ignored.
    extras
        The learner's own numbers by name, which become columns of the table.

    Examples
    --------
    >>> import rlstruct
    >>> @rlstruct.algorithm("discounted")
    ... def short_sighted(sim, rng):
    ...     return rlstruct.Answer(Q=sim.rewards, extras={"iterations": 1})
    >>> result = rlstruct.learn("short_sighted", rlstruct.FiniteMDP([[[1], [1]]], [[0, 1]]), gamma=0.9)
    >>> result.policy, result.extras
    (array([1]), {'iterations': 1})
    """

    policy: ArrayLike | None = None
    gain: ArrayLike | None = None
    values: ArrayLike | None = None
    loss_bound: float | None = None
    certified: bool | None = None
    Q: ArrayLike | None = None
    extras: Mapping[str, Any] | None = None


@dataclass(slots=True)
class CheckedAnswer:
    """An `Answer` in arrays of the full shape, with the `samples` that it took. What the learner left out is None."""

    policy: NDArray[Any]
    samples: int
    gain: Floats | None
    values: Floats | None
    loss_bound: float | None
    certified: bool | None
    Q: Floats | None
    extras: dict[str, Any]

    def scores(self, loss: float | None, keeps_policy: bool) -> dict[str, Any]:
        """The columns that every setting has, given the policy's true loss if that is known."""
        scores: dict[str, Any] = {"samples": self.samples, "policy_loss": loss}
        if (bound := self.loss_bound) is not None:
            scores |= {"loss_bound": bound, "covered": None if loss is None else float(loss <= bound)}
        if self.certified is not None:
            scores["certified"] = float(self.certified)
        if keeps_policy:
            scores["policy"] = json.dumps(self.policy.tolist())
        return scores


def checked_answer(answer: Any, samples: int, allowed: Bools, steps: tuple[int, ...] = ()) -> CheckedAnswer:
    """`steps` is (horizon,), if there is one. A bare array is the policy; over a horizon, so may it be Q, or both."""
    if not isinstance(answer, Answer):
        if steps and isinstance(answer, tuple) and len(answer) == 2:
            answer = Answer(answer[0], Q=answer[1])
        else:
            answer = Answer(Q=answer) if steps and np.ndim(answer) == 3 else Answer(answer)
    states, bound, certified = allowed.shape[:1], answer.loss_bound, answer.certified
    Q = None if answer.Q is None else _checked_q(answer.Q, allowed, steps)
    if certified not in (None, True, False):
        raise ValueError(f"the learner's certified must be True or False, not {certified!r}")
    if answer.extras is not None and not isinstance(answer.extras, Mapping):
        raise ValueError(f"the learner's extras must be a dict of numbers by name, not {answer.extras!r}")
    return CheckedAnswer(
        checked_policy(Q.argmax(axis=-1) if answer.policy is None and Q is not None else answer.policy, allowed, steps),
        samples,
        None if answer.gain is None else _checked_estimate("gain", answer.gain, states),
        None if answer.values is None else _checked_estimate("values", answer.values, steps + states),
        None if bound is None else float(_checked_estimate("loss_bound", bound, ())),
        None if certified is None else bool(certified),
        Q,
        dict(answer.extras) if answer.extras else {},
    )


def checked_policy(given: Any, allowed: Bools, steps: tuple[int, ...] = (), first: int = 0) -> NDArray[Any]:
    """Actions as integers, which must be valid from the step `first` on; or probabilities that sum to 1."""
    policy = np.asarray(given)
    if policy.dtype.kind in "biuf":
        if policy.shape == steps + allowed.shape[:1]:
            if policy.dtype.kind == "f":
                policy = np.where((np.abs(policy) < allowed.shape[1]) & (policy == np.floor(policy)), policy, -1)
            actions = policy.astype(np.int64, "C")
            if _are_allowed(actions.ravel(), allowed, first):
                return actions
        elif not steps and policy.shape == allowed.shape and policy.min() >= 0 and not policy[~allowed].any():
            totals = policy.sum(axis=1, keepdims=True, dtype=float)
            if np.abs(totals - 1).max() <= 1e-5:
                return np.asarray(policy / totals)
    when = f" at each of the {steps[0]} steps" if steps else ""
    raise ValueError(f"a policy must hold a valid action for each of the {len(allowed)} states{when}, not {given}")


def _checked_estimate(name: str, given: Any, shape: tuple[int, ...]) -> Floats:
    estimate = _real(name, given)
    if estimate.shape != shape:
        if estimate.ndim:
            wanted = f"have the shape {shape}, or " * bool(shape)
            raise ValueError(f"the learner's {name} must {wanted}be one number; its shape is {estimate.shape}")
        estimate = np.full(shape, estimate)
    if not _are_finite(estimate.ravel()):
        raise ValueError(f"the learner's {name} must be finite, not {estimate[~np.isfinite(estimate)][0]}")
    return estimate


def _checked_q(given: Any, allowed: Bools, steps: tuple[int, ...]) -> Floats:
    Q = _real("Q", given)
    if Q.shape != steps + allowed.shape:
        raise ValueError(f"the learner's Q must have the shape {steps + allowed.shape}, not {Q.shape}")
    if not _are_finite(Q.ravel()) and (wrong := allowed & ~np.isfinite(Q)).any():
        raise ValueError(f"the learner's Q must be finite, not {Q[wrong][0]} at {np.argwhere(wrong)[0].tolist()}")
    return Q if allowed.all() else np.where(allowed, Q, -np.inf)


def _real(name: str, given: Any) -> Floats:
    if (numbers := np.asarray(given)).dtype.kind not in "biuf":
        raise ValueError(f"the learner's {name} must hold real numbers, not {given!r}")
    return numbers.astype(float, copy=False)


@nonallocating
def _are_finite(numbers: Floats) -> bool:
    finite = True
    for number in numbers:
        finite &= math.isfinite(number)
    return finite


@nonallocating
def _are_allowed(policy: Ints, allowed: Bools, first: int) -> bool:
    states, actions = allowed.shape
    for i in range(first * states, policy.size):  # noqa: SIM110 (numba has no `all` of a generator)
        if not (0 <= policy[i] < actions and allowed[i % states, policy[i]]):
            return False
    return True
