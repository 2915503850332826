import numpy as np
import pytest

from rlstruct.envs.finite.rare_events import rare_events
from rlstruct.mdp import evaluate_average


@pytest.mark.parametrize("rarity", [1e-9, 0.1])
def test_the_trap_and_the_jackpot_weigh_the_same_however_rare(rarity):
    mdp = rare_events(np.random.default_rng(0), states=1, actions=1, rarity=rarity)
    trap, jackpot = mdp.P[0, 0, 1:] / rarity  # their time, for each step in the ordinary state
    assert 0 < min(trap, jackpot) <= max(trap, jackpot) < 2
    assert evaluate_average(mdp, np.zeros(3, dtype=int)) == pytest.approx(
        (mdp.r[0, 0] + jackpot) / (1 + trap + jackpot)
    )
