"""The fixed grid of the uniform agents."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge, Le

from rlstruct.core.arrays import Floats
from rlstruct.settings.shared.interaction import Task

Points = Annotated[int, Ge(1), Le(10**6)] | Literal["theory", "authors"]
Placement = Literal["centre", "edge"]


@dataclass(frozen=True)
class UniformGrid:
    """`points` on each axis, `pitch` apart. The first is at 0 if `edge`, and at half a pitch if not."""

    points: int = 1
    pitch: float = 1.0
    edge: bool = False

    def centres(self, dim: int) -> Floats:
        index = np.indices((self.points,) * dim).reshape(dim, -1).T
        return (index + (0.0 if self.edge else 0.5)) * self.pitch


def uniform_grid(task: Task, points: Points, placement: Placement) -> UniformGrid:
    steps = task.episodes * task.horizon
    if points == "authors":
        return UniformGrid(math.ceil(steps**0.25 - 1e-9), steps**-0.25, edge=True)
    if points == "theory":
        points = round(steps ** (1 / (task.state_dim + task.action_dim + 2)))
    return UniformGrid(points, 1 / points, edge=placement == "edge")
