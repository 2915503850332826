"""The one episode loop: compiled when the agent and the environment are both kernels, and run as it is otherwise."""

import math
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import is_jitted
from numpy.typing import ArrayLike

from rlstruct.core.arrays import Floats, Ints
from rlstruct.core.kernels import kernel, lean
from rlstruct.settings.shared.interaction import Agent, Environment, KernelAgent, KernelEnvironment, Outcome, Task

Function = Callable[..., Any]
FINE, BAD_STATE, BAD_ACTION, BAD_REWARD, BAD_NEXT_STATE = range(5)

_VECTOR = types.float64[::1]
_RNG = numba.typeof(np.random.default_rng(0))
_STEP, _REAL, _FLAG = types.int64, types.float64, types.boolean
_JOINED: dict[Hashable, Function] = {}


def _episodes(
    reset: Function,
    step: Function,
    act: Function,
    learn: Function,
    size: Function,
    params: Any,
    memory: Any,
    env_rng: np.random.Generator,
    agent_rng: np.random.Generator,
    x: Floats,
    a: Floats,
    x_next: Floats,
    checkpoints: Ints,
    log: Floats,
    horizon: int,
    played: int,
    until: int,
) -> tuple[int, bool, int, int, float]:
    """Play on to episode `until`, a fault, or a full memory. Returns (played, full, fault, its step, its reward).

    A row of `log` gathers the rewards and expected rewards since the checkpoint before, and the latest size.
    """

    def inside(point: Floats) -> bool:
        valid = True
        for axis in range(len(point)):
            valid &= 0 <= point[axis] <= 1
        return valid

    row, full = 0, False
    while played < until and not full:
        while checkpoints[row] <= played:
            row += 1
        reset(params, x, env_rng)
        if not inside(x):
            return played, full, BAD_STATE, 0, 0.0
        for h in range(horizon):
            act(memory, h, x, a, agent_rng)
            if not inside(a):
                return played, full, BAD_ACTION, h, 0.0
            reward, expected, terminated, truncated = step(params, h, x, a, x_next, env_rng)
            if not math.isfinite(reward + expected):
                return played, full, BAD_REWARD, h, reward + expected
            if not inside(x_next):
                return played, full, BAD_NEXT_STATE, h, 0.0
            terminated = terminated or h == horizon - 1
            learn(memory, h, x, a, reward, x_next, terminated, truncated and not terminated)
            log[row, 0] += reward
            log[row, 1] += expected
            if terminated or truncated:
                break
            for axis in range(len(x)):
                x[axis] = x_next[axis]
        played += 1
        log[row, 2], full = size(memory)
    return played, full, FINE, 0, 0.0


_lean_episodes = lean(_episodes)


@kernel
def _compiled_episodes(*arguments: Any) -> tuple[int, bool, int, int, float]:
    return _lean_episodes(*arguments)


@kernel
def _unknown_size(memory: Any) -> tuple[float, bool]:
    return math.nan, False


class Loop:
    """An agent joined to an environment. `log` has a row per checkpoint: rewards, expected rewards, cells."""

    def __init__(
        self,
        env: Environment | KernelEnvironment,
        agent: Agent | KernelAgent,
        task: Task,
        env_rng: np.random.Generator,
        agent_rng: np.random.Generator,
        checkpoints: Ints,
    ) -> None:
        self.played = 0
        self.log = np.zeros((len(checkpoints), 3))
        self._agent = agent
        self._params = env.params if isinstance(env, KernelEnvironment) else env
        self._vectors = np.zeros(task.state_dim), np.zeros(task.action_dim), np.zeros(task.state_dim)
        self._rest = (env_rng, agent_rng, *self._vectors, checkpoints, self.log, task.horizon)
        self._play = _join(env, agent)

    def play(self, until: int) -> None:
        """Play on to episode `until`. How a run is cut into calls makes no difference to it."""
        agent: Any = self._agent
        while self.played < until:
            memory = tuple(agent.memory) if isinstance(agent, KernelAgent) else agent
            self.played, full, fault, h, reward = self._play(self._params, memory, *self._rest, self.played, until)
            if fault:
                raise ValueError(f"episode {self.played + 1}, step {h}: {self._explain(fault, reward)}")
            if full:
                agent.memory = agent.grow(memory)

    def _explain(self, fault: int, reward: float) -> str:
        x, a, x_next = self._vectors
        if fault == BAD_REWARD:
            return f"the environment's reward is {reward}, and must be finite"
        if fault == BAD_ACTION:
            return f"the agent's action is {a}, and must lie in [0, 1] on every axis"
        return f"the environment's state is {x if fault == BAD_STATE else x_next}, and must lie in [0, 1] on every axis"


def _join(env: Environment | KernelEnvironment, agent: Agent | KernelAgent) -> Function:
    """The loop, with its five functions filled in."""
    world: tuple[Function, ...] = (_reset, _step)
    player: tuple[Function, ...] = (_act, _learn, _size)
    params = memory = None
    if isinstance(env, KernelEnvironment):
        world, params = (env.reset, env.step), env.params
    if isinstance(agent, KernelAgent):
        player, memory = (agent.act, agent.learn, agent.size or _unknown_size), tuple(agent.memory)
    key = (world, player, _layout(params), _layout(memory))
    if key not in _JOINED:
        _JOINED[key] = _bind(world + player, numba.typeof(params), numba.typeof(memory))
    return _JOINED[key]


def _layout(value: Any) -> Hashable:
    """What decides a value's numba type. Asking numba itself would add a fifth to a short trial."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.num
    return (type(value), *map(_layout, value)) if isinstance(value, tuple) else numba.typeof(value)


def _bind(functions: tuple[Any, ...], params: Any, memory: Any) -> Function:
    """Kernels enter the compiled loop as function pointers, so an edit to one never leaves a stale loop."""
    signatures = (
        types.void(params, _VECTOR, _RNG),
        types.Tuple((_REAL, _REAL, _FLAG, _FLAG))(params, _STEP, _VECTOR, _VECTOR, _VECTOR, _RNG),
        types.void(memory, _STEP, _VECTOR, _VECTOR, _RNG),
        types.void(memory, _STEP, _VECTOR, _VECTOR, _REAL, _VECTOR, _FLAG, _FLAG),
        types.Tuple((_REAL, _FLAG))(memory),
    )
    entries: list[Any] = [_entry(f, s) if is_jitted(f) else f for f, s in zip(functions, signatures, strict=True)]
    if not all(map(is_jitted, functions)):
        return partial(_episodes, *entries)
    pointers = tuple(map(types.FunctionType, signatures))
    states = (params, memory, _RNG, _RNG, _VECTOR, _VECTOR, _VECTOR)
    counters = (types.int64[::1], types.float64[:, ::1], _STEP, _STEP, _STEP)
    loop = _compiled_episodes.compile((types.StarArgTuple(pointers + states + counters),))  # type: ignore[attr-defined]
    return lambda *arguments: loop(functions + arguments)


def _entry(function: Any, signature: Any) -> Function:
    """The kernel, compiled for exactly `signature`. Calling this skips numba's costly look at the arguments."""
    entry: Function = function.compile(signature)
    returns = function.overloads[signature.args].signature.return_type  # its own, if it was ever called directly
    if isinstance(returns, types.BaseTuple):
        returns = types.Tuple([types.unliteral(item) for item in returns])
    if returns != signature.return_type:
        raise TypeError(f"the kernel {function.__name__} must return {signature.return_type}, not {returns}")
    return entry


# Python classes, in the kernels' form. They get copies of the loop's vectors, so they may keep or change them.


def _reset(env: Environment, x: Floats, rng: np.random.Generator) -> None:
    _fill(x, env.reset(rng), "the environment's state")


def _step(
    env: Environment, h: int, x: Floats, a: Floats, x_next: Floats, rng: np.random.Generator
) -> tuple[float, float, bool, bool]:
    state, reward, terminated, truncated, expected = Outcome(*env.step(h, x.copy(), a.copy(), rng))
    _fill(x_next, state, "the environment's state")
    reward = _number(reward)
    return reward, reward if expected is None else _number(expected), bool(terminated), bool(truncated)


def _act(agent: Agent, h: int, x: Floats, a: Floats, rng: np.random.Generator) -> None:
    _fill(a, agent.act(h, x.copy()), "the agent's action")


def _learn(agent: Agent, h: int, x: Floats, a: Floats, reward: float, x_next: Floats, *ending: bool) -> None:
    agent.learn(h, x.copy(), a.copy(), reward, x_next.copy(), *ending)


def _size(agent: Agent) -> tuple[float, bool]:
    return getattr(agent, "cells", math.nan), False


def _fill(vector: Floats, given: ArrayLike | None, what: str) -> None:
    numbers = np.asarray(given, dtype=float)
    if given is None or numbers.size != len(vector):
        raise ValueError(f"{what} must be a vector of length {len(vector)}, not {given!r}")
    vector[:] = numbers.ravel()


def _number(reward: Any) -> float:
    """A reward computed from one-dimensional states is often an array of one number."""
    return reward if isinstance(reward, float) else np.asarray(reward, dtype=float).item()
