"""One call of a generative learner on one model, with no sweep and no output folder."""

from typing import Any

import numpy as np

from rlstruct.core.errors import InputError, unknown
from rlstruct.core.registry import Kind
from rlstruct.core.trial import Trial
from rlstruct.sweep.cells import Cells, cell_of, keys_of
from rlstruct.sweep.library import Library


def learn(
    algo: str, model: Any, *, budget: float | None = None, gamma: float | None = None, seed: int = 0, **params: Any
) -> Any:
    """Run the learner or preset `algo` on a GenerativeModel or a FiniteMDP, with at most `budget` transitions.

    The criterion is average reward, or discounted reward if `gamma` is given. `params` are the learner's,
    as `rlstruct list NAME` shows them. Bad input raises InputError, and too small a budget Infeasible.
    """
    library, criterion = Library(), "average_reward" if gamma is None else "discounted"
    learner, horizon = library.preset("algo", algo), params.pop("horizon", None)
    if learner.component.families == ("finite_horizon",):
        criterion = "finite_horizon"
    if criterion not in (families := learner.component.families):
        hint = {"discounted": "; give gamma", "average_reward": "; leave gamma out"}.get(families[0], "")
        raise InputError(f"{algo} is a learner for {' and '.join(families)}, not for {criterion}{hint}")
    known = [key.removeprefix("algo.") for key in keys_of(learner.component)]
    for key in params.keys() - known:
        raise unknown(f"parameter of {algo}", key, known)
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"seed={seed!r} is not valid: expected a whole number, 0 or more")

    presets: dict[Kind, Any] = {"setting": library.preset("setting", criterion), "algo": learner}
    point = {"budget": budget, "gamma": gamma, "horizon": horizon} | {
        f"algo.{key}": value for key, value in params.items()
    }
    chosen = Cells(library).choices(point, presets)
    trial = Trial(cell_of(chosen | {"env": chosen["setting"]}, "learn"), seed, model)
    trial.scored = False
    trial.play()
    return trial.result
