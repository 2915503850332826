"""The user's own MDP, from a file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rlstruct.core.registry import environment
from rlstruct.mdp import FiniteMDP
from rlstruct.mdp.files import read_mdp


def _check(params: Mapping[str, Any]) -> None:
    read_mdp(params["path"])


@environment("finite", check=_check)
def file(*, path: Path) -> FiniteMDP:
    """Your MDP: a CSV of state,action,next_state,probability,reward, or a .npz with P[s, a, s_next] and r[s, a]."""
    return read_mdp(path)
