"""The generative model of the finite-horizon setting: it counts every transition, and hides r and P."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rlstruct.core.arrays import Bools, Floats, Ints
from rlstruct.core.errors import Infeasible
from rlstruct.mdp.horizon_model import FiniteHorizonMDP, Step
from rlstruct.mdp.sampling.mixtures import Laws, draw_outcomes, draw_rewards, most_records
from rlstruct.parameters import MOST_SAMPLES

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Pairs = tuple[Ints, Ints, Ints]  # states, actions, and the number of draws from each pair
At = tuple[ArrayLike, ArrayLike] | None
_ROLLOUT_CELLS = 500_000  # rollouts are followed in batches, whose counts by start and state fit in this


class Sample(NamedTuple):
    """What the draws from each pair came to."""

    mean: Floats  # of reward + values[s_next]
    variance: Floats  # of the drawn rewards, plus that of the drawn values
    reward: Floats  # the rewards' share of the mean
    arrivals: Floats  # [..., group]


class HorizonSimulator:
    """All that a learner may see. Steps count from 0.

    Each sampling method draws `n` times from every pair, or from the pairs `at=(states, actions)`. Those two
    and `n` broadcast as NumPy's indices do, and the result has their shape. It is -inf where the action is not
    `allowed`, at no charge, and NaN where `n` is 0. Asking for a `forbidden` pair, or for more than is
    `remaining`, makes the trial infeasible. `stationary` says that all steps are the same.
    """

    def __init__(self, mdp: FiniteHorizonMDP, rng: np.random.Generator, budget: int) -> None:
        self._mdp, self._rng, self._budget, self._used = mdp, rng, budget, 0
        self._restricted = bool(mdp.forbidden.any() or not mdp.allowed.all())
        self._returns = (np.empty((0, mdp.states), dtype=np.int64), np.ones((mdp.states, 1)))
        self.states, self.actions, self.horizon = mdp.states, mdp.actions, mdp.horizon
        self.reward_range, self.stationary = mdp.reward_range, mdp.stationary
        self.allowed: Bools = mdp.allowed.copy()
        self.forbidden: Bools = mdp.forbidden.copy()
        self.pairs = int(np.count_nonzero(mdp.allowed))

    @property
    def budget(self) -> int:
        return self._budget

    @property
    def used(self) -> int:
        return self._used

    @property
    def remaining(self) -> int:
        return self._budget - self._used

    def backup(self, h: int, values: ArrayLike, n: ArrayLike, at: At = None) -> Floats:
        """The mean of reward + values[s_next] over `n` transitions at step h."""
        return self.sample(h, values, n, at).mean

    def sample(self, h: int, values: ArrayLike, n: ArrayLike, at: At = None, groups: ArrayLike | None = None) -> Sample:
        """`backup` in more detail. Given a group 0, 1, ... for each state, it also counts the arrivals in each."""
        values = np.asarray(values, dtype=float)
        if values.shape != (self.states,) or not np.isfinite(values).all():
            raise ValueError(f"values must hold a finite number for each of the {self.states} states")
        if groups is not None and (
            (groups := np.array(groups, dtype=np.int64)).shape != values.shape or groups.min() < 0
        ):
            raise ValueError(f"groups must hold a whole number, 0 or more, for each of the {self.states} states")
        pairs, shape = self._charge(h, n, at, 1)
        rewards, moments, tally, _ = self._draw(self._mdp.steps[h], pairs, values, groups)
        mean = self._shaped(moments[0], pairs, shape)
        return Sample(mean, moments[1].reshape(shape), rewards.reshape(shape), tally.reshape(*shape, tally.shape[1]))

    def transitions(self, h: int, n: ArrayLike, at: At = None) -> tuple[Floats, "csr_array[Any]"]:
        """The mean rewards, and sparse counts[pair, s_next] with the pairs in row-major order."""
        pairs, shape = self._charge(h, n, at, 1)
        rewards, counts = self._move(self._mdp.steps[h], pairs, np.arange(len(pairs[0])))
        return self._shaped(rewards, pairs, shape), counts

    def rollout(self, h: int, policy: ArrayLike, n: ArrayLike, at: At = None) -> Floats:
        """The mean return of `n` rollouts from step h that then follow `policy[h + 1:]`. Each costs its length."""
        policy = self._mdp.checked_policy(policy, h + 1)
        if self._mdp.forbidden[np.arange(self.states), policy[h + 1 :]].any():
            raise Infeasible("the policy of its rollouts takes a pair that the instance forbids")
        pairs, shape = self._charge(h, n, at, self.horizon - h)
        if self._mdp.all_bernoulli:  # the rest of the return is a whole number, which can be drawn from its law
            step = self._mdp.steps[h]
            law = step.laws.matrix @ self._law_of_return(policy[h + 1 :])
            means = self._draw(replace(step, laws=Laws(law)), pairs, np.arange(law.shape[1], dtype=float))[1][0]
        else:
            batches = np.array_split(np.stack(pairs), 1 + len(pairs[0]) * self.states // _ROLLOUT_CELLS, axis=1)
            means = np.concatenate(
                [self._follow(h, policy, *batch) for batch in batches if batch.size] or [np.empty(0)]
            )
        return self._shaped(means, pairs, shape)

    def _charge(self, h: int, n: ArrayLike, at: At, length: int) -> tuple[Pairs, tuple[int, ...]]:
        if not 0 <= h < self.horizon:
            raise ValueError(f"the step must be from 0 to {self.horizon - 1}, not {h}")
        states, actions = np.arange(self.states), np.arange(self.actions)
        indices = (states[:, None], actions) if at is None else (states[np.asarray(at[0])], actions[np.asarray(at[1])])
        n = np.asarray(n)
        if not ((n >= 0) & (n // 1 == n)).all():
            raise ValueError("a number of draws must be a whole number, 0 or more")
        grid = np.empty((3, *np.broadcast(*indices, n).shape), dtype=np.int64)
        (grid[0], grid[1]), grid[2] = indices, np.minimum(n, np.int64(2 * MOST_SAMPLES))
        s, a, draws = grid.reshape(3, -1)
        if self._restricted:
            draws *= self._mdp.allowed[s, a]
            if draws[self._mdp.forbidden[s, a]].any():
                raise Infeasible("it needs samples from a pair that the instance forbids")
        roughly = draws.sum(dtype=float)  # the exact sum could overflow
        cost = int(draws.sum() if roughly <= 2 * MOST_SAMPLES else roughly) * length
        if cost > self.remaining:
            raise Infeasible(f"it asks for {cost:,} samples, and {self.remaining:,} are left in the budget")
        self._used += cost
        return (s, a, draws), grid.shape[1:]

    def _shaped(self, means: Floats, pairs: Pairs, shape: tuple[int, ...]) -> Floats:
        means[pairs[2] == 0] = np.nan
        if self._restricted:
            means[~self._mdp.allowed[pairs[:2]]] = -np.inf
        return means.reshape(shape)

    def _seed(self) -> np.uint64:
        return np.uint64(self._rng.bit_generator.random_raw())

    def _draw(
        self, step: Step, pairs: Pairs, values: Floats, groups: Ints | None = None, room: int = 0
    ) -> tuple[Floats, Floats, Floats, Ints]:
        """The mean rewards; the mean and variance of reward + value; the arrivals by group; and a record of them."""
        size, laws = len(pairs[0]), step.laws
        moments, record = np.empty((2, size)), np.empty((3, room), dtype=np.int64)
        groups = np.empty(0, dtype=np.int64) if groups is None else groups
        tally = np.zeros((size, groups.max(initial=-1) + 1))
        draw_rewards(step.rewards, step.weights, step.bernoulli, pairs, self._seed(), moments)
        rewards, relative = moments[0].copy(), values - values[0]  # which keeps the variance accurate
        if room or tally.size or relative.any():
            law = laws.tables, laws.width, step.rows, step.weights
            record = record[:, : draw_outcomes(*law, pairs, relative, self._seed(), moments, record, groups, tally)]
        moments[0] += values[0]
        return rewards, moments, tally, record

    def _move(self, step: Step, pairs: Pairs, owners: Ints) -> tuple[Floats, "csr_array[Any]"]:
        """Each pair's mean reward, and the next-state counts of the pairs that have each owner."""
        from scipy.sparse import csr_array

        room = most_records(step.laws, step.weights.shape[2], pairs[2])
        rewards, _, _, (pair, states, counts) = self._draw(step, pairs, np.zeros(self.states), room=room)
        return rewards, csr_array((counts, (owners[pair], states)), shape=(owners.max(initial=-1) + 1, self.states))

    def _follow(self, h: int, policy: Ints, s: Ints, a: Ints, n: Ints) -> Floats:
        """Mean returns, by moving each start's counts through the states."""
        pairs, start, totals = (s, a, n), np.arange(len(n)), np.zeros(len(n))
        for later in range(h, self.horizon):
            rewards, counts = self._move(self._mdp.steps[later], pairs, start)
            totals += np.bincount(start, rewards * pairs[2], len(n))
            if later + 1 < self.horizon:
                start, s = (np.array(x, dtype=np.int64) for x in counts.tocoo().coords)
                pairs = (s, policy[later + 1, s], counts.data)
        return totals / np.maximum(n, 1)

    def _law_of_return(self, policy: Ints) -> Floats:
        """law[s, total] under a policy for the last steps. It carries on from the previous call where it can."""
        known, law = self._returns
        if not np.array_equal(known, policy[max(len(policy) - len(known), 0) :]):
            known, law = policy[:0], np.ones((self.states, 1))
        for left in range(len(known) + 1, len(policy) + 1):
            chance, onward = self._mdp.steps[-left].under(policy[-left], law)
            paid = onward * np.clip(chance, 0, 1)[:, None]
            law = np.zeros((self.states, left + 1))
            law[:, :-1] = onward - paid
            law[:, 1:] += paid
        self._returns = (policy, law)
        return law
