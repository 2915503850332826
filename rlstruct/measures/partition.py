"""The partition that an agent has learned, beside the true Q*."""

from typing import Annotated

import numpy as np
from annotated_types import Ge

from rlstruct.core.arrays import Floats
from rlstruct.core.errors import InputError
from rlstruct.core.registry import setting
from rlstruct.core.trial import Scores, Trial
from rlstruct.envs.shared.optimum import OptimalValues
from rlstruct.measures.optimal_value import solution_at
from rlstruct.settings.online import EpisodeCount
from rlstruct.settings.shared.training import train

POINTS = 46  # on each axis of the map of Q*


@setting(
    "online",
    algos="online",
    columns={
        "part": "Part",
        "x": "State",
        "a": "Action",
        "width": "Width",
        "height": "Height",
        "q": "Learned Q",
        "visits": "Visits",
        "q_star": "True Q*",
        "gap": "True gap V* − Q*",
        "best_a": "Optimal action",
        "relative_gap": "Mean gap of the boxes / that of the space",
    },
)
def partition(trial: Trial, *, episodes: EpisodeCount = 2000, step: Annotated[int, Ge(0)] = 1) -> Scores:
    """Play `episodes` episodes with one state and one action dimension, and list the boxes of one step.

    A row whose `part` is "box" has a box's centre (x, a), its width and height, and the agent's q and visits.
    The rows "map" are a grid. Both have the true q_star, gap = V* − Q*, and best_a, the optimal action at x.
    The row "summary" has relative_gap: the mean gap over the boxes' centres divided by that over the whole
    space, so about 1 for a uniform grid.
    """
    if (getattr(trial.env, "state_dim", None), getattr(trial.env, "action_dim", None)) != (1, 1):
        raise InputError("a partition is drawn for one state and one action dimension; use env.dim=1 or env.units=1")
    solution = solution_at(trial, step)
    train(trial, episodes)
    trial.extras = {}  # the agent's own numbers go with checkpoints, and these rows are boxes
    try:
        learned = trial.result.partition()
    except InputError:
        raise InputError(f"algo={trial.algo.component.name} keeps no partition to draw") from None
    own = learned.step == step
    low, high = learned.low[own], learned.high[own]
    mesh = np.indices((POINTS, POINTS)).reshape(2, -1).T / (POINTS - 1)
    x, a = np.hsplit(np.concatenate([(low + high) / 2, mesh]), 2)
    q_star = solution.q(step, x, a)
    gap = solution.v(step, x) - q_star
    columns = {"x": x[:, 0], "a": a[:, 0], "q_star": q_star, "gap": gap, "best_a": _best_actions(solution, step, x)}
    columns |= {"width": (high - low)[:, 0], "height": (high - low)[:, 1], "visits": learned.visits[own]}
    columns["q"] = learned.q[own]
    parts = np.repeat(["box", "map", "summary"], [len(low), len(mesh), 1])
    of_boxes, of_map = gap[: len(low)].mean(), gap[len(low) :].mean()
    rows = np.arange(len(parts))
    scores = {name: np.ma.array(np.resize(own, len(rows)), mask=rows >= len(own)) for name, own in columns.items()}
    summary = np.ma.array(np.full(len(rows), of_boxes / of_map), mask=parts != "summary") if of_map > 1e-9 else None
    return {"part": parts, **scores, "relative_gap": summary}


def _best_actions(solution: OptimalValues, step: int, states: Floats) -> Floats:
    distinct, copies = np.unique(states, return_inverse=True)
    actions = np.linspace(0, 1, 10 * (POINTS - 1) + 1)
    x, a = (axis.reshape(-1, 1) for axis in np.meshgrid(distinct, actions))
    best: Floats = actions[solution.q(step, x, a).reshape(len(actions), -1).argmax(axis=0)]
    return best[copies.ravel()]
