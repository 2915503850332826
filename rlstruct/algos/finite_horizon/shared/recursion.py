"""The backward recursion of Sam, Chen and Yu (arXiv 2206.03569), as Part II of Christina Lee Yu's talk gives it."""

from collections.abc import Callable

import numpy as np

from rlstruct.core.arrays import Floats
from rlstruct.mdp.planners.induction import backward_induction
from rlstruct.settings.shared.answer import Answer
from rlstruct.settings.shared.horizon_simulator import HorizonSimulator


class Recursion:
    """The `policy[h, s]` and `Q[h, s, a]` of a learner, filled in from the last step to the first."""

    def __init__(self, sim: HorizonSimulator) -> None:
        self._sim, self._missing = sim, np.nonzero(~sim.allowed)
        self.policy = np.zeros((sim.horizon, sim.states), dtype=np.int64)
        self.Q = np.empty((sim.horizon, sim.states, sim.actions))

    def greedy_step(self, h: int, Q: Floats) -> Floats:
        """Fix the policy at step h as argmax Q. Then clip Q to the range of the returns, and return V = max Q."""
        sim = self._sim
        Q[self._missing] = -np.inf
        self.policy[h] = Q.argmax(axis=1)
        Q.clip(*(bound * (sim.horizon - h) for bound in sim.reward_range), out=self.Q[h])
        return np.asarray(self.Q[h, np.arange(sim.states), self.policy[h]])

    def run(self, step: Callable[[int, Floats], Floats]) -> Answer:
        """From V = 0 after the last step, take V[h] = step(h, V[h + 1]), which ends with a `greedy_step`."""
        values = backward_induction(step, self._sim.horizon, self._sim.states)
        return Answer(self.policy, values=values[:-1], Q=self.Q)


def rollouts_per_step(sim: HorizonSimulator) -> int:
    """As many at every step. A rollout costs its length, and the lengths sum to H (H + 1) / 2."""
    return sim.budget // (sim.horizon * (sim.horizon + 1) // 2)
