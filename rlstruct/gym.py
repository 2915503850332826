"""Our online environments, for Gymnasium. Importing this module registers them.

gymnasium.make("rlstruct.gym:rlstruct/Oil-v0", dim=2, alpha=0.1)
"""

from inspect import unwrap
from typing import Any

import gymnasium
import numpy as np

from rlstruct.api.learning import make
from rlstruct.core.arrays import Floats

NAMES = {"Oil": "oil", "OilShift": "oil_shift", "OilNoisy": "oil_noisy", "Ambulance": "ambulance"}


class AsGymnasium(gymnasium.Env[Floats, Floats]):
    """The observation is the state, then the share of the horizon that has passed. The horizon terminates.

    `params` are the environment's config keys. `instance` seeds an environment that is drawn at random.
    """

    def __init__(self, name: str, instance: int = 0, render_mode: None = None, **params: Any) -> None:
        self.model = make(name, seed=instance, **params)
        self.observation_space = gymnasium.spaces.Box(0, 1, (self.model.state_dim + 1,), np.float64)
        self.action_space = gymnasium.spaces.Box(0, 1, (self.model.action_dim,), np.float64)
        # Called one step at a time, the kernels' Python is as quick, and waits for no compiler.
        self._reset, self._step = unwrap(self.model.reset), unwrap(self.model.step)
        self._x, self._h = np.zeros(self.model.state_dim), self.model.horizon

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        self._reset(self.model.params, self._x, self.np_random)
        self._h = 0
        return self._observation(), {}

    def step(self, action: Floats) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        """An action outside the unit cube is clipped to it."""
        if self._h == self.model.horizon:
            raise gymnasium.error.ResetNeeded("the episode is over; call reset")
        a = np.array(action, dtype=float).ravel().clip(0, 1)
        if len(a) != self.model.action_dim or np.isnan(a).any():
            raise ValueError(f"the action must be {self.model.action_dim} numbers in [0, 1], not {action!r}")
        x, self._x = self._x, np.empty_like(self._x)
        reward, expected, ended, truncated = self._step(self.model.params, self._h, x, a, self._x, self.np_random)
        self._h += 1
        terminated = ended or self._h == self.model.horizon
        return self._observation(), float(reward), terminated, truncated, {"expected_reward": expected}

    def _observation(self) -> Floats:
        return np.append(self._x, self._h / self.model.horizon)


for title, name in NAMES.items():
    gymnasium.register(f"rlstruct/{title}-v0", "rlstruct.gym:AsGymnasium", kwargs={"name": name})
