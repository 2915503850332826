"""Oil discovery (Sinclair, Banerjee and Yu): follow a deposit that moves, and pay for the distance travelled.

The reward and the moves are those of ORSuite's oil environment. The noise on rewards is our addition. It is
Gaussian, and is added after the clipping, so it changes neither the mean reward nor V*.
"""

import math
from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge, Gt, Le

from rlstruct.core.arrays import Floats
from rlstruct.core.kernels import kernel
from rlstruct.core.registry import environment
from rlstruct.envs.shared.oil_values import OilField
from rlstruct.envs.shared.optimum import Dimension, EpisodeLength, SolvedEnvironment
from rlstruct.parameters import Fraction

Survey = Literal["laplace", "quadratic"]
Sharpness = Annotated[float, Gt(0), Le(1000)]
Level = Annotated[float, Ge(0), Le(100)]


@environment("online")
def oil(
    *,
    dim: Dimension = 1,
    alpha: Level = 0.1,
    horizon: EpisodeLength = 5,
    survey: Survey = "laplace",
    sharpness: Sharpness = 1.0,
    noise: Level = 0.0,
    reward_noise: Level = 0.0,
    start: Fraction = 0.0,
    deposit: Fraction = 0.0,
    drift: Annotated[float, Ge(-1), Le(1)] = 1 / 9,
) -> SolvedEnvironment:
    """Follow a deposit through [0, 1]^dim. At step h it is at c = deposit + h·drift on every axis, within [0, 1].

    The reward is max(f − alpha·‖x − a‖₁, 0), plus Gaussian noise of deviation reward_noise. The survey f is
    exp(−sharpness·‖x − c‖₁) or 1 − sharpness·‖x − c‖₂². The next state is a + noise·‖x + a‖₂·Z, clipped.
    """
    deposits = np.clip(deposit + drift * np.arange(horizon), 0, 1)
    quadratic = survey == "quadratic"
    field = OilField(dim, tuple(deposits), start, alpha, quadratic, sharpness, noise)
    return SolvedEnvironment(
        reset=_reset,
        step=_step,
        params=np.array([start, alpha, quadratic, sharpness, noise, reward_noise, *deposits]),
        horizon=horizon,
        state_dim=dim,
        action_dim=dim,
        reward_range=(0.0, 1.0),
        steps_alike=len(set(deposits)) == 1,
        optimal_value=lambda: field.optimum().value,
        reports_expected=True,
        problem=field,
    )


START, ALPHA, QUADRATIC, SHARPNESS, NOISE, REWARD_NOISE, DEPOSITS = range(7)


@kernel
def _reset(params: Floats, x: Floats, rng: np.random.Generator) -> None:
    x[:] = params[START]


@kernel
def _step(
    params: Floats, h: int, x: Floats, a: Floats, x_next: Floats, rng: np.random.Generator
) -> tuple[float, float, bool, bool]:
    away = travel = squared = 0.0
    for axis in range(len(x)):
        offset = abs(x[axis] - params[DEPOSITS + h])
        away += params[SHARPNESS] * (offset**2 if params[QUADRATIC] else offset)
        travel += abs(x[axis] - a[axis])
        squared += (x[axis] + a[axis]) ** 2
        x_next[axis] = a[axis]
    if params[NOISE]:
        deviation = params[NOISE] * math.sqrt(squared)
        for axis in range(len(x)):
            x_next[axis] = min(max(a[axis] + deviation * rng.standard_normal(), 0.0), 1.0)
    expected = max((1 - away if params[QUADRATIC] else math.exp(-away)) - params[ALPHA] * travel, 0.0)
    error = params[REWARD_NOISE] * rng.standard_normal() if params[REWARD_NOISE] else 0.0
    return expected + error, expected, False, False
