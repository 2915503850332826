"""Low-rank value iteration that is told nothing. The method is ours, and comes with no theorem.

Each step spends its share of the budget in rounds. The first is uniform, and where its transitions lead
gives features of the actions and of the states. A factor model (factor_model.py) is fitted to all the
samples. Each later round goes to the pairs that the model is least sure of, and most of all to those that
may be greedy. The value that is passed back is the posterior mean of max Q, not the max of its mean.

Sampling by estimated leverage is prior art: Stojanovic, Jedra and Proutiere, arXiv 2410.23434.
"""

import numpy as np

from rlstruct.algos.finite_horizon.shared.factor_model import FactorModel
from rlstruct.algos.finite_horizon.shared.recursion import Recursion
from rlstruct.algos.finite_horizon.shared.spectra import arrival_features
from rlstruct.core.arrays import Bools, Floats, Ints
from rlstruct.core.errors import Infeasible
from rlstruct.core.registry import algorithm
from rlstruct.settings.shared.answer import Answer
from rlstruct.settings.shared.horizon_simulator import HorizonSimulator, Sample

ROUNDS = (0.35, 0.3, 0.35)  # shares of a step's budget
GROUPS = 16  # of next states, in which arrivals are counted
SLICES = 3  # a round is planned in slices, each of which allows for those before it
FOCUS = 6  # samples go in proportion to this power of the posterior variance
GREED = 0.6  # the extra weight on the variance of a pair that may be greedy
POSTERIOR_DRAWS = 4
POOLING = 50  # the draws that a line needs before its own noise level counts as much as the overall one


@algorithm("finite_horizon", fidelity="ours")
def lr_auto(
    sim: HorizonSimulator,
    rng: np.random.Generator,
    *,
    features: bool = True,
    adaptive: bool = True,
    greedy: bool = True,
) -> Answer:
    """Learn the rank, and sample where Q is least certain. It needs no tuning, and no sample from every pair.

    The switches are for ablation: the `features` from transitions, the `adaptive` rounds, and their focus on
    nearly `greedy` actions.
    """
    available = sim.allowed & ~sim.forbidden
    least = 4 * (sim.states + sim.actions) * sim.horizon
    if sim.budget < least:
        raise Infeasible(f"it needs 4 samples for each state and each action at each step, which is {least:,}")
    if not available.any():
        raise Infeasible("every pair is forbidden")
    unit = (sim.reward_range[1] - sim.reward_range[0]) or 1.0
    recursion = Recursion(sim)

    def step(h: int, V_next: Floats) -> Floats:
        budget = sim.remaining // (h + 1)
        first, *later = [budget * round(100 * share) // 100 for share in ROUNDS] if adaptive else [budget]
        # 1. A uniform round, whose arrivals give the features.
        n = 2 * _share_out(first // 2, available.astype(float), rng)  # in twos, which show the noise
        drawn = sim.sample(h, V_next, n, groups=_groups(V_next, rng) if features else None)
        model = FactorModel(arrival_features(drawn.arrivals), arrival_features(drawn.arrivals.swapaxes(0, 1)))
        pool = _Pool(drawn, n, unit)
        del drawn  # the arrivals are large
        # 2. Fit the factor model, and sample where it is least sure.
        for draws in [*later, None]:
            Q = np.where(sim.allowed, model.fit(pool.means, pool.counts, pool.noise), -np.inf)
            if draws is not None:
                n = _share_out(draws, _design(model, pool, Q, available, draws, greedy), rng)
                pool.add(sim.sample(h, V_next, n), n)
        # 3. The greedy step, plus what the best estimate falls short of the expected best value.
        errors = (model.error(pool.counts, pool.noise, rng) for _ in range(POSTERIOR_DRAWS))
        best = np.mean([(Q + sign * error).max(axis=1) for error in errors for sign in (1, -1)], axis=0)
        return np.asarray(recursion.greedy_step(h, pool.level + unit * Q) + unit * (best - Q.max(axis=1)))

    return recursion.run(step)


class _Pool:
    """All of a step's samples, about their overall `level` and in units of the rewards' span."""

    def __init__(self, drawn: Sample, n: Ints, unit: float) -> None:
        self.level, self.unit = float(np.mean(drawn.mean, where=n > 0)), unit
        self.counts, self.means, self.scatter = np.zeros((3, *n.shape))
        self.add(drawn, n)

    def add(self, drawn: Sample, n: Ints) -> None:
        change = np.where(n > 0, (drawn.mean - self.level) / self.unit - self.means, 0)
        share = n / np.maximum(self.counts + n, 1)
        self.scatter += n * drawn.variance / self.unit**2 + change**2 * self.counts * share
        self.means += change * share
        self.counts += n
        self.noise = self._noise()

    def _noise(self) -> Floats:
        """The variance of a draw, as a state's level times an action's. A pair's own would bias its weight."""
        freedom = np.maximum(self.counts - 1, 0)
        prior = POOLING * (self.scatter.sum() / freedom.sum() + 1e-12)
        by_state = (self.scatter.sum(axis=1) + prior) / (freedom.sum(axis=1) + POOLING)
        return np.outer(by_state, (self.scatter.sum(axis=0) + prior) / (by_state @ freedom + prior))


def _groups(values: Floats, rng: np.random.Generator) -> Ints:
    """Equal groups of states by value, with ties broken at random."""
    places = np.lexsort((rng.random(len(values)), values)).argsort()
    return places * min(GROUPS, len(values)) // len(values)


def _design(model: FactorModel, pool: _Pool, Q: Floats, available: Bools, draws: int, greedy: bool) -> Floats:
    """Move towards the design that makes the largest posterior variance least (Kiefer and Wolfowitz 1960)."""
    gaps = (Q.max(axis=1, keepdims=True) - Q) ** 2
    design = np.zeros(Q.shape)
    for _ in range(SLICES):
        variance = np.maximum(model.variance(pool.counts + design, pool.noise), 1e-30)
        need = variance * available * (1 + greedy * GREED * np.exp(-gaps / (4 * variance)))
        need = (need / need.max()) ** FOCUS
        design += need * (draws / SLICES / need.sum())
    return design


def _share_out(draws: int, shares: Floats, rng: np.random.Generator) -> Ints:
    """Whole numbers in proportion to the shares, rounded at random, whose sum is at most `draws`."""
    wanted = shares.ravel() * (draws * (1 - 1e-12) / shares.sum())
    n: Ints = wanted.astype(np.int64)
    if extra := min(draws - int(n.sum()), int(np.count_nonzero(wanted > n))):
        n[np.argpartition((n - wanted) / (1 - rng.random(len(n))), extra - 1)[:extra]] += 1
    return n.reshape(shares.shape)
