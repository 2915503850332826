"""The singular values of Q*, which show how near an instance is to low rank."""

import numpy as np

from rlstruct.core.registry import setting
from rlstruct.core.trial import Scores, Trial
from rlstruct.mdp.horizon_model import HorizonLength
from rlstruct.parameters import Count
from rlstruct.settings.finite_horizon import with_horizon


@setting(
    "finite_horizon",
    "finite",
    algos=None,
    columns={"index": "Index", "singular_value": "Singular value", "relative": "Singular value / the largest"},
)
def spectrum(trial: Trial, *, first: Count = 10, horizon: HorizonLength | None = None) -> Scores:
    """The `first` singular values of Q* at the first step: over sqrt(|S| |A|), and `relative` to the largest.

    A missing action counts as the state's best.
    """
    mdp = with_horizon(trial.env, horizon)
    best = mdp.optimal_values()
    Q = np.where(mdp.allowed, mdp.backup(0, best[1]), best[0, :, None])
    values = np.linalg.svd(Q, compute_uv=False)[:first] / np.sqrt(Q.size)
    return {"index": np.arange(len(values)) + 1, "singular_value": values, "relative": values / (values[0] or 1)}
