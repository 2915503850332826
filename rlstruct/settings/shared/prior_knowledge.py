"""What a learner is told beforehand, and the columns that record it."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal

import numpy as np
from annotated_types import Ge, Le

from rlstruct.core.errors import InputError
from rlstruct.core.trial import Trial
from rlstruct.mdp import FiniteMDP, minorization_time, mixing_time, solve_average
from rlstruct.mdp.sampling.generative_model import GenerativeModel

TOLD_COLUMNS = {"told": "Quantity told", "told_exact": "Share told the exact value", "told_as": "What was told"}
KNOWN_BEFOREHAND = "known beforehand"  # annotates a parameter that is a fact about the instance, and no tuning choice

# A number, or the name of the instance's own value, which the setting then puts in its place.
MixingTime = Annotated[
    Annotated[float, Ge(1e-3), Le(1e12)] | Literal["t_minorize", "t_mix", "bias_span"], KNOWN_BEFOREHAND
]
_TIMES = {"t_minorize": minorization_time, "t_mix": mixing_time, "bias_span": None}
_NAMES = frozenset(_TIMES)


def tell(trial: Trial) -> tuple[Mapping[str, float], Mapping[str, Any]]:
    """The numbers that replace names such as t_mix among the learner's parameters, and the columns for the table.

    The first quantity has the columns told, told_exact and told_as. A second, `key`, has told_key and so on.
    """
    algo = trial.algo
    # The parameters that are annotated so, and one called `mixing` that defaults to a time's name or admits one.
    keys = tuple(
        key for key, tags in algo.tags.items() if KNOWN_BEFOREHAND in tags or (key == "mixing" and tags & _NAMES)
    )
    if not keys:
        return {}, {"told": None}
    return trial.once(_told, keys, *map(algo.params.get, keys))


def _told(model: Any, keys: tuple[str, ...], *values: Any) -> tuple[Mapping[str, float], Mapping[str, Any]]:
    numbers, columns = {}, dict[str, Any](told=None)
    for key, value in zip(keys, values, strict=True):
        exact, name = None, f"algo.{key}"
        if value in _TIMES:
            numbers[key], exact, name = _measure(model, key, value)
        if key in numbers or isinstance(value, int | float):
            told = "told" if columns["told"] is None else f"told_{key}"
            columns |= {told: numbers.get(key, value), f"{told}_exact": exact, f"{told}_as": name}
    return numbers, columns


def _measure(model: FiniteMDP | GenerativeModel, key: str, name: str) -> tuple[float, int, str]:
    """The value, whether it is exactly what was asked for, and which quantity it is.

    Where some policy never mixes, the bias span stands in for a mixing time, which would have bounded it.
    """
    mdp = model.truth if isinstance(model, GenerativeModel) else model
    if not isinstance(mdp, FiniteMDP):
        raise InputError(
            f"this learner must be told the model's {name}, and there is no transition matrix to compute it from; "
            f"give a number, as in algo.{key}=100 (or {key}=100 in rlstruct.learn)"
        )
    if (measure := _TIMES[name]) and math.isfinite((time := measure(mdp)).value):
        return float(time.value), int(time.kind == "exact"), name
    span = float(np.ptp(solve_average(mdp).bias) / (np.ptp(mdp.r[mdp.allowed]) or 1.0))
    return max(span, 1.0), int(name == "bias_span" and span > 1 - 1e-12), "bias_span"
