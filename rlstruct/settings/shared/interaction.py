"""What an online agent and an online environment are. Each is a plain Python class, or a set of kernels.

States `x` and actions `a` are float vectors in unit cubes. Steps are h = 0, ..., horizon - 1.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from rlstruct.core.arrays import Floats, Ints

Memory = tuple[Any, ...]


@dataclass(frozen=True)
class Task:
    """All that an agent is told beforehand. `reward_range` bounds one step's expected reward."""

    horizon: int
    state_dim: int
    action_dim: int
    episodes: int
    reward_range: tuple[float, float]

    @property
    def reward_span(self) -> float:
        return self.reward_range[1] - self.reward_range[0] or 1.0

    @property
    def ceilings(self) -> Floats:
        """The most that can be earned from each step on. Where every step costs, that is to stop after one."""
        best = self.reward_range[1]
        return np.maximum(best * np.arange(self.horizon, 0.0, -1), best)


@dataclass(frozen=True)
class Partition:
    """An agent's boxes, a row each. The columns of `low` and `high` are the state's axes, then the action's."""

    step: Ints
    low: Floats
    high: Floats
    q: Floats
    visits: Floats


class Agent(Protocol):
    """An agent in Python, built as `agent(task, rng, **parameters)`. It may count its size in `cells`."""

    def act(self, h: int, x: Floats) -> ArrayLike: ...

    def learn(
        self, h: int, x: Floats, a: Floats, reward: float, x_next: Floats, terminated: bool, truncated: bool
    ) -> None:
        """`terminated`: nothing more can be earned, as at the horizon. `truncated`: the episode was only cut short."""


class Outcome(NamedTuple):
    """What a step in Python returns. A plain tuple of the first two fields or more will do."""

    x_next: ArrayLike
    reward: float
    terminated: bool = False
    truncated: bool = False
    expected_reward: float | None = None  # the reward without its noise, which sharpens the regret


class Environment(Protocol):
    """An environment in Python. Trials share one instance, so `reset` must clear whatever `step` changes.

    It may have `reward_range`, which is (0, 1) otherwise, and `optimal_value`: V* averaged over the start,
    as a number or a method.
    """

    horizon: int
    state_dim: int
    action_dim: int

    def reset(self, rng: np.random.Generator) -> ArrayLike: ...

    def step(self, h: int, x: Floats, a: Floats, rng: np.random.Generator) -> Outcome | tuple[Any, ...]: ...


@dataclass
class KernelAgent:
    """An agent as kernels over `memory`, a plain tuple of arrays and numbers.

    act(memory, h, x, a, rng) writes the action into `a`.
    learn(memory, h, x, a, reward, x_next, terminated, truncated) is as for `Agent`.
    size(memory) returns (cells, full) after each episode. If it is full, `grow` makes a roomier memory.
    """

    act: Callable[..., None]
    learn: Callable[..., None]
    memory: Memory
    size: Callable[[Memory], tuple[float, bool]] | None = None
    grow: Callable[[Memory], Memory] | None = None
    boxes: Callable[[Memory], Partition] | None = None

    def partition(self) -> Partition:
        if self.boxes is None:
            raise ValueError("this agent keeps no partition")
        return self.boxes(self.memory)


@dataclass(frozen=True, kw_only=True, eq=False)
class KernelEnvironment:
    """An environment as kernels over `params`, an array or a plain tuple of arrays and numbers.

    reset(params, x, rng) writes the first state into `x`.
    step(params, h, x, a, x_next, rng) writes the next state into `x_next`, and returns
    (reward, expected reward, terminated, truncated).
    """

    reset: Callable[..., None]
    step: Callable[..., tuple[float, float, bool, bool]]
    params: Any
    horizon: int
    state_dim: int
    action_dim: int
    reward_range: tuple[float, float] = (0.0, 1.0)
    optimal_value: float | Callable[[], float] | None = None
    nbytes: int = 1000
