"""Primal-dual pi learning (Wang 2017), reconstructed without the paper's text.

It seeks a saddle point of the average-reward linear program: relative values h by projected gradient
steps, and a distribution mu over pairs by exponentiated ones. With T samples, N pairs and t = t_mix,

    beta = sqrt(ln N / (2 N T)) / t,    alpha = S t^2 beta,    M = 4 t + 1,    |h| <= 2 t.

mu is kept as a weight for each state times a policy.

Departures:
- Rewards are moved onto [0, 1]. Where states differ in their actions, mu starts uniform over states, and then over each
  state's actions.
- The preset pi_learning_theory has the constants above. The preset pi_learning is tuned: it is told the bias span for
  t, scales alpha and beta separately, and has `least_offset`.
"""

import math
from typing import Annotated, Any, NamedTuple

import numpy as np
from annotated_types import Gt, Le

from rlstruct.algos.average_reward.shared.step_scale import StepScale
from rlstruct.algos.average_reward.shared.sum_tree import add_up, draw_index, set_weight, sum_tree
from rlstruct.core.arrays import Floats
from rlstruct.core.kernels import nonallocating
from rlstruct.core.registry import algorithm
from rlstruct.settings.shared.answer import Answer
from rlstruct.settings.shared.prior_knowledge import MixingTime
from rlstruct.settings.shared.simulator import Simulator

LOWEST_EXPONENT = -300.0  # so that a state's last action never underflows


class PiLearningIterate(NamedTuple):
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
    extremes: Floats  # bounds on h, whose difference plus 1 is the offset M


@algorithm("average_reward", fidelity="reconstructed")
def pi_learning(
    sim: Simulator,
    rng: np.random.Generator,
    *,
    mixing: MixingTime = "t_mix",
    tau: Annotated[float, Gt(1), Le(1e12)] = 1e4,
    step_scale: StepScale = 1,
    primal_scale: StepScale = 1,
    dual_scale: StepScale = 1,
    least_offset: bool = False,
) -> Answer:
    """Primal-dual pi learning (Wang 2017): one sample a step, and a randomised policy.

    It is told `mixing`, and assumes that every stationary probability is at least 1 / (sqrt(tau) S).
    Too small a `tau` keeps it from the optimum, so the default is large. `primal_scale` multiplies the step in h,
    `dual_scale` the step in mu, and `step_scale` both. The offset M only keeps the dual step negative, and adds noise.
    With `least_offset` it is 1 plus the range that h has covered so far, in place of the range that h is allowed.
    """
    sim.per_pair()
    memory = start(sim, float(mixing), tau, step_scale * primal_scale, step_scale * dual_scale, least_offset)
    sim.interact(step, memory, _next_pair(memory.weights, memory.policy, rng.random()), sim.remaining)
    total = memory.total + memory.policy * (memory.summed_to[-1] - memory.summed_to[:-1, None])
    return Answer(total / total.sum(axis=1, keepdims=True))


def start(
    sim: Simulator, t_mix: float, tau: float, primal_scale: float, dual_scale: float, least_offset: bool
) -> PiLearningIterate:
    states = sim.states
    beta = math.sqrt(math.log(sim.pairs) / (2 * sim.pairs * sim.remaining)) / t_mix
    return PiLearningIterate(
        sim.unit_rewards,
        np.zeros(states),
        sum_tree(np.ones(states)),
        sim.allowed / sim.allowed.sum(axis=1, keepdims=True),
        np.zeros(sim.rewards.shape),
        np.zeros(states + 1),
        dual_scale * beta,
        primal_scale * states * t_mix**2 * beta,
        t_mix,
        1 / (math.sqrt(tau) * states),
        np.zeros(2) if least_offset else np.array([-2 * t_mix, 2 * t_mix]),
    )


@nonallocating
def step(memory: Any, pair: int, s_next: int, uniform: float) -> int:
    rewards, h, weights, policy, total, summed_to, beta, alpha, t_mix, floor, extremes = memory
    s, a = divmod(pair, rewards.shape[1])
    _add_to_average(total, summed_to, policy, s)
    # 1. The dual step: multiply mu(s, a) by exp(beta (r + h(s') - h(s) - M) / mu(s, a)).
    slack = rewards[s, a] + h[s_next] - h[s] - (extremes[1] - extremes[0] + 1)
    policy[s, a] *= math.exp(max(beta * slack * weights[1] / (weights[len(h) + s] * policy[s, a]), LOWEST_EXPONENT))
    # 2. Project mu, in KL divergence, onto the distributions whose marginals are above the floor.
    _project(weights, policy, s, floor)
    # 3. The primal step, projected onto |h| <= 2 t_mix.
    if s_next != s:
        h[s] = min(h[s] + alpha, 2 * t_mix)
        h[s_next] = max(h[s_next] - alpha, -2 * t_mix)
        extremes[0], extremes[1] = min(extremes[0], h[s_next]), max(extremes[1], h[s])
    # 4. Draw the next pair from mu.
    return _next_pair(weights, policy, uniform)


@nonallocating
def _add_to_average(total: Floats, summed_to: Floats, policy: Floats, s: int) -> None:
    """The output is the policy's time average. A state's sum is brought up to date just before its policy changes."""
    now = len(policy)
    summed_to[now] += 1
    for a in range(policy.shape[1]):
        total[s, a] += policy[s, a] * (summed_to[now] - summed_to[s])
    summed_to[s] = summed_to[now]


@nonallocating
def _project(weights: Floats, policy: Floats, s: int, floor: float) -> None:
    """Only the state s has lost weight, so only it can be below the floor."""
    states, actions = policy.shape
    weight, kept = weights[states + s], 0.0
    for a in range(actions):
        kept += policy[s, a]
    for a in range(actions):
        policy[s, a] /= kept
    if states > 1:
        set_weight(weights, s, max(weight * kept, (weights[1] - weight) * floor / (1 - floor)))
    if weights[1] < 1e-30:
        for state in range(states):
            weights[states + state] /= weights[1]
        add_up(weights)


@nonallocating
def _next_pair(weights: Floats, policy: Floats, uniform: float) -> int:
    s, mass = draw_index(weights, uniform)
    chosen = 0
    for a in range(policy.shape[1]):
        if policy[s, a] > 0 and mass >= 0:
            chosen, mass = a, mass - policy[s, a]
    pair: int = s * policy.shape[1] + chosen
    return pair
