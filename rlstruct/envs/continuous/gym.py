"""A Gymnasium environment, as an online environment of ours. For the other direction, see `rlstruct.gym`."""

import inspect
import sys
import uuid
from collections.abc import Mapping
from importlib import import_module, metadata
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge, Le

from rlstruct.core.arrays import Floats
from rlstruct.core.errors import InputError
from rlstruct.core.registry import environment
from rlstruct.core.sources import sources_of
from rlstruct.envs.shared.spaces import Bounds, cube_of
from rlstruct.parameters import Count
from rlstruct.settings.shared.interaction import Outcome

PROBE_STEPS = 2000


def _check(params: Mapping[str, Any]) -> str:
    """Refuse what cannot be played. Otherwise name the simulator's code, so that an edit renews stored results."""
    with gym(**params).simulator as simulator:
        makers = (type(simulator.unwrapped), simulator.spec.entry_point)
        files = [getattr(inspect.getmodule(maker), "__file__", None) for maker in makers]
        code = [sources_of(file).fingerprint for file in files if file and file.endswith(".py")]
        registered = repr((simulator.spec.kwargs, simulator.spec.max_episode_steps))
        return " ".join([*code, registered]) if code else uuid.uuid4().hex  # code with no file always counts as new


@environment("online", requires=("gymnasium", "gym"), check=_check)
class gym:
    """The Gymnasium environment `id`, made with the keywords `options`, with its spaces mapped to unit cubes.

    horizon is the environment's own time limit by default. keep lists the observation's coordinates that the
    agent sees. low and high bound those, and action_low and action_high the actions. Agents rescale rewards
    by reward_range, which is otherwise found by 2,000 random steps; the table keeps the environment's units.
    """

    def __init__(
        self,
        *,
        id: str = "Pendulum-v1",
        options: dict[str, Any] | None = None,
        horizon: Annotated[int, Ge(1), Le(100_000)] | None = None,
        keep: list[Annotated[int, Ge(0), Le(10**9)]] | None = None,
        low: Bounds = None,
        high: Bounds = None,
        action_low: Bounds = None,
        action_high: Bounds = None,
        reward_range: tuple[float, float] | None = None,
        most_dims: Count = 8,
    ) -> None:
        self.simulator = simulator = _make(id, options or {})
        self._states = cube_of(simulator.observation_space, "observation", "env.", low, high, keep)
        self._actions = cube_of(simulator.action_space, "action", "env.action_", action_low, action_high)
        self.state_dim, self.action_dim = len(self._states.kept), len(self._actions.kept)
        if self.state_dim + self.action_dim > most_dims:
            raise InputError(
                f"{id} has {self.state_dim} observed and {self.action_dim} action dimensions, and a partition of "
                f"more than {most_dims} in all is too large to learn. Project the observation on a few of its "
                "coordinates, as in env.keep=[0,2], or raise env.most_dims for an agent that keeps no partition"
            )
        self.horizon = horizon or simulator.spec.max_episode_steps
        if self.horizon is None:
            raise InputError(f"{id} declares no time limit; give the steps of an episode, as in env.horizon=20")
        if reward_range and reward_range[0] > reward_range[1]:
            raise InputError(f"env.reward_range={list(reward_range)} must be [lowest, highest]")
        self._reward_range = reward_range

    @property
    def reward_range(self) -> tuple[float, float]:
        self._reward_range = self._reward_range or self._probe()
        return self._reward_range

    def reset(self, rng: np.random.Generator) -> Floats:
        return self._states.into(self.simulator.reset(seed=int(rng.integers(2**32)))[0])

    def step(self, h: int, x: Floats, a: Floats, rng: np.random.Generator) -> Outcome:
        observation, reward, terminated, truncated, _ = self.simulator.step(self._actions.out_of(a))
        return Outcome(self._states.into(observation), reward, terminated, truncated)

    def _probe(self) -> tuple[float, float]:
        """The range that random play meets, the same for every trial. It holds 0, which an ended episode pays."""
        rng, rewards = np.random.default_rng(0), [0.0]
        while len(rewards) <= PROBE_STEPS:
            x = self.reset(rng)
            for h in range(self.horizon):
                outcome = self.step(h, x, rng.random(self.action_dim), rng)
                rewards.append(np.asarray(outcome.reward, dtype=float).item())
                if outcome.terminated or outcome.truncated:
                    break
        return (min(rewards), max(rewards)) if any(rewards) else (0.0, 1.0)


def _make(id: str, options: Mapping[str, Any]) -> Any:
    import gymnasium

    module, _, name = id.rpartition(":")
    if name not in gymnasium.registry and (module or "/" in name):
        _import_provider(module or name.partition("/")[0])
    try:
        return gymnasium.make(name, **{"disable_env_checker": True, **options})
    except (gymnasium.error.Error, TypeError, ImportError) as error:
        raise InputError(f"Gymnasium cannot make env.id={id}: {error}") from None


def _import_provider(module: str) -> None:
    """A config must not run code of its choosing, so only an installed package that builds on Gymnasium is imported."""
    if module in ("rlstruct", "rlstruct.gym"):
        import_module("rlstruct.gym")
    elif module.isidentifier() and any(need.lower().startswith("gymnasium") for need in _requirements(module)):
        import_module(module)
    elif module not in sys.modules:
        raise InputError(
            f"'{module}' is not an installed package that depends on Gymnasium. "
            "Import what registers the environment in a file, and load that with --plugin"
        )


def _requirements(package: str) -> list[str]:
    try:
        return metadata.requires(package) or []
    except metadata.PackageNotFoundError:
        return []
