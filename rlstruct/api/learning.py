"""One call of a generative learner on one model, with no sweep and no output folder."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rlstruct.core.arrays import Floats
from rlstruct.core.errors import InputError, unknown
from rlstruct.core.registry import Kind
from rlstruct.settings.shared.scoring import Model, Policy, ask, facts_for, valid_policy
from rlstruct.settings.shared.simulator import Simulator
from rlstruct.sweep.cells import Cells, keys_of
from rlstruct.sweep.library import Library


@dataclass(frozen=True)
class Learned:
    """`policy` is an action for each state, or probabilities[s, a]. What the learner does not give is None."""

    policy: Policy
    samples: int
    gain: Floats | None
    values: Floats | None
    loss_bound: float | None
    certified: bool | None


def learn(
    algo: str, model: Model, *, budget: float | None = None, gamma: float | None = None, seed: int = 0, **params: Any
) -> Learned:
    """Run the learner or preset `algo` on a GenerativeModel or a FiniteMDP, with at most `budget` transitions.

    The criterion is average reward, or discounted reward if `gamma` is given. `params` are the learner's,
    as `rlstruct list NAME` shows them. Bad input raises InputError, and too small a budget Infeasible.
    """
    library, criterion = Library(), "average_reward" if gamma is None else "discounted"
    learner = library.preset("algo", algo)
    if criterion not in (families := learner.component.families):
        hint = {"discounted": "; give gamma", "average_reward": "; leave gamma out"}.get(families[0], "")
        raise InputError(f"{algo} is a learner for {' and '.join(families)}, not for {criterion}{hint}")
    known = [key.removeprefix("algo.") for key in keys_of(learner.component)]
    for key in params.keys() - known:
        raise unknown(f"parameter of {algo}", key, known)
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"seed={seed!r} is not valid: expected a whole number, 0 or more")

    presets: dict[Kind, Any] = {"setting": library.preset("setting", criterion), "algo": learner}
    point = {"budget": budget, "gamma": gamma} | {f"algo.{key}": value for key, value in params.items()}
    chosen = Cells(library).choices(point, presets)
    world, own = np.random.default_rng(seed).spawn(2)
    checked = chosen["setting"].params
    simulator = Simulator.of(model, world, checked["budget"], checked.get("gamma"))
    answer = ask(chosen["algo"], facts_for(chosen["algo"], lambda fact, *about: fact(model, *about)), simulator, own)
    gain, values = (
        None if estimate is None else np.broadcast_to(estimate, simulator.states).astype(float)
        for estimate in (answer.gain, None if gamma is None else answer.values)
    )
    policy = valid_policy(answer.policy, simulator.allowed)
    return Learned(policy, simulator.used, gain, values, answer.loss_bound, answer.certified)
