"""The backward recursion of Sam, Chen and Yu (arXiv 2206.03569), as Part II of Christina Lee Yu's talk gives it.

At each step a matrix estimator asks a backup for noisy entries of Q_h, and returns the whole matrix.

Departures: the budget is shared out equally among the steps of value iteration, and in proportion to the
rollouts' length among those of policy iteration, where the theory's schedule favours the early steps more.
After the greedy action is taken, Q is clipped to the range that returns can have.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from rlstruct.core.arrays import Floats, Ints
from rlstruct.settings.shared.horizon_simulator import HorizonSimulator

Backup = Callable[..., Floats]  # (n, at=None) -> the means of n draws, as in HorizonSimulator.backup
Estimator = Callable[[Backup, int], Floats]  # (backup, the draws that it may make) -> Q_h
Learned = tuple[Ints, Floats]  # policy[h, s] and Q[h, s, a]


def value_iteration(sim: HorizonSimulator, estimator: Estimator) -> Learned:
    """An entry is the mean of r + V(s_next)."""
    return backwards(sim, lambda h, values, _: estimator(partial(sim.backup, h, values), sim.budget // sim.horizon))


def policy_iteration(sim: HorizonSimulator, estimator: Estimator) -> Learned:
    """An entry is the mean return of rollouts, under the policy that is already fixed for the later steps."""
    rollouts = sim.budget // (sim.horizon * (sim.horizon + 1) // 2)
    return backwards(sim, lambda h, _, policy: estimator(partial(sim.rollout, h, policy), rollouts))


def backwards(sim: HorizonSimulator, estimate: Callable[[int, Floats, Ints], Floats]) -> Learned:
    """Act greedily on `estimate(h, V[h + 1], policy)`, from the last step to the first."""
    policy = np.zeros((sim.horizon, sim.states), dtype=np.int64)
    Q = np.empty((sim.horizon, sim.states, sim.actions))
    states, values, missing = np.arange(sim.states), np.zeros(sim.states), np.nonzero(~sim.allowed)
    for h in reversed(range(sim.horizon)):
        step = estimate(h, values, policy)
        step[missing] = -np.inf
        policy[h] = step.argmax(axis=1)
        step.clip(*(bound * (sim.horizon - h) for bound in sim.reward_range), out=Q[h])
        values = Q[h, states, policy[h]]
    return policy, Q
