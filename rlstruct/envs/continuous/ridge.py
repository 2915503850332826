"""Our instance on which the zooming bound is nearly tight: a Lipschitz contextual bandit at every step.

Every state is as likely as any other, so none of the near-optimal pairs can be left unlearned. The reward falls
linearly away from the best action, so those pairs form a surface over the states, and z = state_dim.
"""

import math
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from rlstruct.core.arrays import Floats
from rlstruct.core.kernels import kernel
from rlstruct.core.registry import environment
from rlstruct.envs.shared.optimum import Dimension, EpisodeLength
from rlstruct.settings.shared.interaction import KernelEnvironment


@environment("online")
def ridge(
    rng: np.random.Generator,
    *,
    dim: Dimension = 1,
    horizon: EpisodeLength = 2,
    reward_noise: Annotated[float, Ge(0), Le(100)] = 0.1,
) -> KernelEnvironment:
    """States are uniform on [0, 1]^dim whatever is played, and the action is one number.

    The reward is 1 − |a − best(x)|, plus Gaussian noise of deviation reward_noise. The best action is
    1/2 + sin(2π(x₁ + ... + x_dim) / dim + phase) / 4, and each seed draws the phase.
    """
    return KernelEnvironment(
        reset=_reset,
        step=_step,
        params=np.array([rng.uniform(0, 2 * math.pi), reward_noise]),
        horizon=horizon,
        state_dim=dim,
        action_dim=1,
        reward_range=(0.0, 1.0),
        steps_alike=True,
        optimal_value=horizon,
        reports_expected=True,
    )


PHASE, REWARD_NOISE = range(2)


@kernel
def _reset(params: Floats, x: Floats, rng: np.random.Generator) -> None:
    for axis in range(len(x)):
        x[axis] = rng.random()


@kernel
def _step(
    params: Floats, h: int, x: Floats, a: Floats, x_next: Floats, rng: np.random.Generator
) -> tuple[float, float, bool, bool]:
    best = 0.5 + math.sin(2 * math.pi * x.mean() + params[PHASE]) / 4
    expected = 1 - abs(a[0] - best)
    _reset(params, x_next, rng)
    return expected + params[REWARD_NOISE] * rng.standard_normal(), expected, False, False
