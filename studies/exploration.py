"""A plug-in with three problems that need exploration. No default was tuned on them. See online_defaults.yaml."""

import math

import numpy as np

import rlstruct
from rlstruct.core.arrays import Floats

Result = tuple[float, float, bool, bool]
UNIT = {"state_dim": 1, "action_dim": 1, "reward_range": (0, 1), "reports_expected": True}


@rlstruct.environment("online")
def river() -> rlstruct.KernelEnvironment:
    """A continuous RiverSwim. Resting by the bank pays up to 0.1, and reaching 0.8 against the current pays 1."""
    best = 5.966  # by dynamic programming on a grid, within 0.002
    return rlstruct.KernelEnvironment(
        reset=_at_the_bank, step=_swim, params=(0.1,), horizon=10, optimal_value=best, **UNIT
    )


@rlstruct.environment("online")
def narrow_ridge() -> rlstruct.KernelEnvironment:
    """States are uniform, and only actions within about 0.04 of a sine curve pay."""
    return rlstruct.KernelEnvironment(reset=_anywhere, step=_pay, params=(True,), horizon=3, optimal_value=3, **UNIT)


@rlstruct.environment("online")
def three_peaks() -> rlstruct.KernelEnvironment:
    """States are uniform, and the highest of three peaks in the action is the narrowest."""
    return rlstruct.KernelEnvironment(reset=_anywhere, step=_pay, params=(False,), horizon=3, optimal_value=3, **UNIT)


@rlstruct.kernel
def _at_the_bank(params: tuple[float], x: Floats, rng: np.random.Generator) -> None:
    x[0] = params[0]


@rlstruct.kernel
def _swim(params: tuple[float], h: int, x: Floats, a: Floats, x_next: Floats, rng: np.random.Generator) -> Result:
    reward = 1.0 if x[0] > 0.8 else 0.1 * (1 - a[0]) * (x[0] < 0.2)
    x_next[0] = min(max(x[0] + 0.5 * a[0] - 0.3 + 0.05 * rng.standard_normal(), 0.0), 1.0)
    return reward, reward, False, False


@rlstruct.kernel
def _anywhere(params: tuple[bool], x: Floats, rng: np.random.Generator) -> None:
    x[0] = rng.random()


@rlstruct.kernel
def _pay(params: tuple[bool], h: int, x: Floats, a: Floats, x_next: Floats, rng: np.random.Generator) -> Result:
    def bump(peak: float, width: float) -> float:
        return math.exp(-0.5 * ((a[0] - peak) / width) ** 2)

    if params[0]:
        mean = bump(0.5 + 0.35 * math.sin(2 * math.pi * x[0]), 0.04)
    else:
        mean = max(0.6 * bump(0.2 + 0.1 * x[0], 0.2), 0.75 * bump(0.58, 0.05), bump(0.9 - 0.08 * x[0], 0.04))
    x_next[0] = rng.random()
    return mean + 0.1 * rng.standard_normal(), mean, False, False
