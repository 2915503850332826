"""What the agents that follow a fixed rule share."""

from typing import Any

from rlstruct.core.errors import InputError
from rlstruct.core.kernels import kernel
from rlstruct.settings.shared.interaction import Memory, Task


@kernel
def learn_nothing(
    memory: Memory, h: int, x: Any, a: Any, reward: float, x_next: Any, terminated: bool, truncated: bool
) -> None:
    pass


def require_positions(task: Task, name: str) -> None:
    task.require_cubes()
    if task.state_dim != task.action_dim:
        raise InputError(
            f"algo={name} needs states and actions that are both positions, as in env=ambulance; "
            f"here they have {task.state_dim} and {task.action_dim} dimensions"
        )
