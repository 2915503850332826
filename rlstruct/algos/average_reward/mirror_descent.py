"""Primal-dual stochastic mirror descent (Jin and Sidford 2020), reconstructed without the paper's text.

It seeks a saddle point of the average-reward linear program, over relative values h and a distribution mu
over the N pairs. With M = 2 t_mix and accuracy eps, it takes T iterations of two samples each:

    step_h = eps / 8,    step_mu = eps / (36 (M^2 + 1) N),    T = 8 ln N / (eps step_mu),    |h| <= 2 M.

Departures:
- Rewards are moved onto [0, 1]. Given a budget, the equation for T is solved for eps.
- The preset mirror_descent_theory has the constants above. The preset mirror_descent is tuned: it is told the bias span
  for t_mix, and scales the two steps separately.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from rlstruct.algos.average_reward.shared.step_scale import StepScale
from rlstruct.algos.average_reward.shared.sum_tree import add_up, draw_index, set_weight, sum_tree
from rlstruct.core.arrays import Floats, Ints
from rlstruct.core.kernels import nonallocating
from rlstruct.core.registry import algorithm
from rlstruct.parameters import MOST_SAMPLES, Positive
from rlstruct.settings.shared.answer import Answer
from rlstruct.settings.shared.prior_knowledge import MixingTime
from rlstruct.settings.shared.simulator import Simulator

DRIFT = 1e4  # mu is normalised when its sum is this far from 1
LARGEST_EXPONENT = 300.0
SMALLEST_WEIGHT = 1e-150  # so that no pair's weight underflows for good


class MirrorDescentIterate(NamedTuple):
    rewards: Floats  # of each pair
    allowed: Ints  # the pairs
    h: Floats
    mu: Floats  # a sum tree, up to a factor
    total: Floats  # the normalised mu, summed over the iterations up to `summed_to`
    summed_to: Floats  # for each pair, on a clock that gains 1 / sum(mu) an iteration; the last entry is that clock
    first_draw: Ints  # the state and next state of this iteration's first sample, or -1 before it
    step_h: float
    step_mu: float  # times N, as it is used
    box: float


@algorithm("average_reward", fidelity="reconstructed")
def mirror_descent(
    sim: Simulator,
    rng: np.random.Generator,
    *,
    mixing: MixingTime = "t_mix",
    epsilon: Positive | None = None,
    step_scale: StepScale = 1,
    primal_scale: StepScale = 1,
    dual_scale: StepScale = 1,
) -> Answer:
    """Stochastic mirror descent (Jin and Sidford 2020): two samples an iteration, and a randomised policy.

    It is told `mixing`. It spends the budget; or, given `epsilon`, draws as many samples as the theory asks for.
    `primal_scale` multiplies the step in h, `dual_scale` the step in mu, and `step_scale` both. The theory's guarantee
    needs all three to be 1.
    """
    t_mix = float(mixing)
    effort = 8 * math.log(max(sim.pairs, 2)) * 36 * (4 * t_mix**2 + 1) * sim.pairs  # T eps^2
    if epsilon is None:
        sim.per_pair()
        iterations = sim.remaining // 2
    else:
        iterations = math.ceil(min(math.sqrt(effort) * sim.reward_span / epsilon, MOST_SAMPLES) ** 2)
    memory = start(sim, t_mix, step_scale * math.sqrt(effort / max(iterations, 1)), primal_scale, dual_scale)
    sim.interact(step, memory, memory.allowed[rng.integers(sim.pairs)], 2 * iterations)
    _catch_up(memory.mu, memory.total, memory.summed_to)
    total = (memory.total + SMALLEST_WEIGHT).reshape(sim.rewards.shape) * sim.allowed
    return Answer(total / total.sum(axis=1, keepdims=True))


def start(sim: Simulator, t_mix: float, eps: float, primal_scale: float, dual_scale: float) -> MirrorDescentIterate:
    size = sim.rewards.size
    return MirrorDescentIterate(
        sim.unit_rewards.ravel(),
        np.flatnonzero(sim.allowed),
        np.zeros(sim.states),
        sum_tree(sim.allowed.ravel() / sim.pairs),
        np.zeros(size),
        np.zeros(size + 1),
        np.array([-1, -1]),
        primal_scale * eps / 8,
        dual_scale * eps / (36 * (4 * t_mix**2 + 1)),
        4 * t_mix,
    )


@nonallocating
def step(memory: Any, pair: int, s_next: int, uniform: float) -> int:
    """An iteration's first sample comes from mu and moves h. Its second comes from any pair and moves mu."""
    rewards, allowed, h, mu, total, summed_to, first_draw, step_h, step_mu, box = memory
    size = len(rewards)
    state = pair // (size // len(h))
    if first_draw[0] < 0:
        first_draw[0], first_draw[1] = state, s_next
        chosen: int = allowed[int(uniform * len(allowed))]
        return chosen

    # The output is the time average of mu. A pair's sum is brought up to date just before its weight changes.
    summed_to[size] += 1 / mu[1]
    weight = mu[size + pair]
    total[pair] += weight * (summed_to[size] - summed_to[pair])
    summed_to[pair] = summed_to[size]

    # 1. The gradient of mu, from the uniform sample, at the old h.
    gradient = rewards[pair] + h[s_next] - h[state]
    # 2. The step in h, from the sample of mu, projected onto the box.
    source, target = first_draw[0], first_draw[1]
    if source != target:
        h[source] = min(h[source] + step_h, box)
        h[target] = max(h[target] - step_h, -box)
    # 3. The entropic step in mu, which is normalised only now and then.
    set_weight(mu, pair, max(weight * math.exp(min(step_mu * gradient, LARGEST_EXPONENT)), SMALLEST_WEIGHT))
    if not 1 / DRIFT < mu[1] < DRIFT:
        _catch_up(mu, total, summed_to)
    first_draw[0] = -1
    return draw_index(mu, uniform)[0]


@nonallocating
def _catch_up(mu: Floats, total: Floats, summed_to: Floats) -> None:
    """Bring every pair's sum up to date, normalise mu and restart the clock."""
    size = len(total)
    for pair in range(size):
        total[pair] += mu[size + pair] * (summed_to[size] - summed_to[pair])
        summed_to[pair] = 0.0
        mu[size + pair] /= mu[1]
    summed_to[size] = 0.0
    add_up(mu)
