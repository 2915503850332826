"""Online episodes: the agent learns from its own play, and is scored by its reward and its regret."""

import math
from functools import cache
from typing import Annotated, Any

import numpy as np
from annotated_types import Ge, Le

from rlstruct.core import clock
from rlstruct.core.arrays import Floats, Ints
from rlstruct.core.errors import InputError
from rlstruct.core.registry import setting
from rlstruct.core.trial import Scores, Trial
from rlstruct.settings.shared.interaction import Task
from rlstruct.settings.shared.loop import Loop
from rlstruct.settings.shared.templates import templates_of

Episodes = Annotated[int, Ge(1), Le(10**9)]

FIRST_STEPS = 10_000  # in the first call to the loop
CALL_SECONDS = 0.2  # later calls aim at this length, as Ctrl-C waits for a compiled call to end


@setting(
    "online",
    algos="online",
    columns={
        "episode": "Episode",
        "total_reward": "Total reward",
        "reward": "Reward per episode",
        "regret": "Cumulative regret against V*",
        "cells": "Cells",
    },
    examples={"env": "oil", "env.dim": [1, 2], "algo": "random", "episodes": 60},
    templates=templates_of("online"),
)
def online(trial: Trial, *, episodes: Episodes = 2000) -> Scores:
    """Play `episodes` episodes, with a row at each checkpoint.

    total_reward is the reward received so far, and reward its mean per episode since the checkpoint before:
    in the last row, over the last tenth. regret is episode * V* less the expected reward of each step played
    (the reward received, if the environment reports no expectation), and is empty without V*.
    """
    return play(trial, episodes)[0]


def play(trial: Trial, episodes: int) -> tuple[Scores, Any]:
    """The scores of the trial's agent, and the agent as it stands after them."""
    task, marks = task_of(trial.env, episodes), checkpoints(episodes)
    agent_rng = trial.rng()
    agent = trial.learner(task, rng=agent_rng)
    loop = Loop(trial.env, agent, task, trial.luck(), agent_rng, marks)
    seconds = _timed(loop, marks, max(1, FIRST_STEPS // task.horizon))
    rewards, expected, cells = loop.log.T
    scores = {
        "episode": marks,
        "total_reward": rewards.cumsum(),
        "reward": rewards / np.diff(marks, prepend=0),
        "regret": None if math.isnan(best := trial.once(optimal_value)) else marks * best - expected.cumsum(),
        "cells": None if np.isnan(cells).all() else cells,
        "seconds": seconds,
    }
    return scores, agent


def task_of(env: Any, episodes: int) -> Task:
    sizes = []
    for name in ("horizon", "state_dim", "action_dim"):
        size = getattr(env, name, None)
        if not isinstance(size, int | np.integer) or size < 1:
            raise InputError(f"an online environment needs {name}, a whole number of 1 or more, not {size!r}")
        sizes.append(int(size))
    low, high = map(float, getattr(env, "reward_range", (0, 1)))
    if not -math.inf < low <= high < math.inf:
        raise InputError(f"an online environment's reward_range must be a finite (low, high), not ({low}, {high})")
    return Task(sizes[0], sizes[1], sizes[2], episodes, (low, high))


def optimal_value(env: Any) -> float:
    value = getattr(env, "optimal_value", None)
    value = value() if callable(value) else value
    return math.nan if value is None else float(value)


@cache
def checkpoints(episodes: int) -> Ints:
    """1, 2, 5, 10, ... for log axes, then each twentieth of the run. The last interval is a whole tenth."""
    even = [episodes * part // 20 for part in (*range(1, 19), 20)]
    early = [mark for power in range(9) for digit in (1, 2, 5) if (mark := digit * 10**power) < even[0]]
    return np.array(sorted({*early, *even} - {0}), dtype=np.int64)


def _timed(loop: Loop, marks: Ints, stride: int) -> Floats:
    """Play to the last mark, and give the seconds at each. The clock is read between calls, and interpolated."""
    played, times = [0], [clock.now()]
    while loop.played < marks[-1]:
        loop.play(min(loop.played + stride, int(marks[-1])))
        played.append(loop.played)
        times.append(clock.now())
        stride = math.ceil(stride * CALL_SECONDS / max(times[-1] - times[-2], CALL_SECONDS / 10))
    return np.interp(marks, played, times) - times[0]
