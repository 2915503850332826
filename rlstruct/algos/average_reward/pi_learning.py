"""Primal-dual pi learning (Wang 2017), reconstructed without the paper's text.

It seeks a saddle point of the average-reward linear program: relative values h by projected gradient
steps, and a distribution mu over pairs by exponentiated ones. With T samples, N pairs and t = t_mix,

    beta = sqrt(ln N / (2 N T)) / t,    alpha = S t^2 beta,    M = 4 t + 1,    |h| <= 2 t.

mu is kept as a weight for each state times a policy. Departures: rewards are moved onto [0, 1], and where
states differ in their actions, mu starts uniform over states, and then over each state's actions.
"""

import math
from typing import Annotated, Any, NamedTuple

import numpy as np
from annotated_types import Gt, Le

from rlstruct.algos.average_reward.shared.sum_tree import add_up, pick, plant, set_weight
from rlstruct.core.arrays import Floats
from rlstruct.core.kernels import lean
from rlstruct.core.registry import algorithm
from rlstruct.parameters import Positive
from rlstruct.settings.shared.scoring import Answer, Told
from rlstruct.settings.shared.simulator import Simulator

LOWEST_EXPONENT = -300.0  # so that a state's last action never underflows


class Memory(NamedTuple):
    rewards: Floats
    h: Floats
    weights: Floats  # a sum tree of mu's marginal over states, up to a factor
    policy: Floats
    total: Floats  # each state's policy, summed over the steps up to `summed_to`
    summed_to: Floats  # for each state; the last entry is the current step
    beta: float
    alpha: float
    t_mix: float
    floor: float  # under each state's marginal


@algorithm("average_reward", fidelity="reconstructed; we could not open the paper")
def pi_learning(
    sim: Simulator,
    rng: np.random.Generator,
    *,
    mixing: Told = "t_mix",
    tau: Annotated[float, Gt(1), Le(1e12)] = 1e4,
    step_scale: Annotated[Positive, Le(1e6)] = 1,
) -> Answer:
    """Primal-dual pi learning (Wang 2017): one sample a step, and a randomised policy.

    It is told the mixing time, and assumes that every stationary probability is at least 1 / (sqrt(tau) S).
    Too small a `tau` keeps it from the optimum, so the default is large. `step_scale` multiplies both step sizes.
    """
    sim.per_pair()
    memory = start(sim, float(mixing), tau, step_scale)
    sim.interact(step, memory, _next_pair(memory.weights, memory.policy, rng.random()), sim.remaining)
    total = memory.total + memory.policy * (memory.summed_to[-1] - memory.summed_to[:-1, None])
    return Answer(total / total.sum(axis=1, keepdims=True))


def start(sim: Simulator, t_mix: float, tau: float, step_scale: float) -> Memory:
    states = sim.states
    beta = step_scale * math.sqrt(math.log(sim.pairs) / (2 * sim.pairs * sim.remaining)) / t_mix
    return Memory(
        sim.unit_rewards,
        np.zeros(states),
        plant(np.ones(states)),
        sim.allowed / sim.allowed.sum(axis=1, keepdims=True),
        np.zeros(sim.rewards.shape),
        np.zeros(states + 1),
        beta,
        states * t_mix**2 * beta,
        t_mix,
        1 / (math.sqrt(tau) * states),
    )


@lean
def step(memory: Any, pair: int, following: int, uniform: float) -> int:
    rewards, h, weights, policy, total, summed_to, beta, alpha, t_mix, floor = memory
    states, actions = rewards.shape
    s, a = divmod(pair, actions)
    summed_to[states] += 1
    weight = weights[states + s]
    slack = rewards[s, a] + h[following] - h[s] - (4 * t_mix + 1)
    factor = math.exp(max(beta * slack * weights[1] / (weight * policy[s, a]), LOWEST_EXPONENT))

    kept = 0.0  # the share of the state's weight that the step leaves
    for b in range(actions):
        total[s, b] += policy[s, b] * (summed_to[states] - summed_to[s])
        policy[s, b] *= factor if b == a else 1.0
        kept += policy[s, b]
    summed_to[s] = summed_to[states]
    for b in range(actions):
        policy[s, b] /= kept

    # The KL projection. Only this state has lost weight, so only it can be below the floor.
    if states > 1:
        set_weight(weights, s, max(weight * kept, (weights[1] - weight) * floor / (1 - floor)))
    if weights[1] < 1e-30:
        for state in range(states):
            weights[states + state] /= weights[1]
        add_up(weights)

    if following != s:
        h[s] = min(h[s] + alpha, 2 * t_mix)
        h[following] = max(h[following] - alpha, -2 * t_mix)
    return _next_pair(weights, policy, uniform)


@lean
def _next_pair(weights: Floats, policy: Floats, uniform: float) -> int:
    s, mass = pick(weights, uniform)
    chosen = 0
    for a in range(policy.shape[1]):
        if policy[s, a] > 0 and mass >= 0:
            chosen, mass = a, mass - policy[s, a]
    pair: int = s * policy.shape[1] + chosen
    return pair
