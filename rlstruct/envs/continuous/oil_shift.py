"""Oil discovery with a deposit that is drawn for each seed, so that no grid or tree is lucky in where it lies."""

import numpy as np

from rlstruct.core.registry import environment
from rlstruct.envs.continuous.oil import Level, Sharpness, Survey, oil
from rlstruct.envs.shared.optimum import Dimension, EpisodeLength, SolvedEnvironment


@environment("online")
def oil_shift(
    rng: np.random.Generator,
    *,
    dim: Dimension = 1,
    alpha: Level = 0.1,
    horizon: EpisodeLength = 5,
    survey: Survey = "laplace",
    sharpness: Sharpness = 1.0,
    noise: Level = 0.0,
    reward_noise: Level = 0.0,
) -> SolvedEnvironment:
    """As `oil`, but each seed draws start = deposit from U(0, 0.5) and drift from U(0.08, 0.12)."""
    first, drift = rng.uniform(0, 0.5), rng.uniform(0.08, 0.12)
    return oil(
        dim=dim,
        alpha=alpha,
        horizon=horizon,
        survey=survey,
        sharpness=sharpness,
        noise=noise,
        reward_noise=reward_noise,
        start=first,
        deposit=first,
        drift=drift,
    )
