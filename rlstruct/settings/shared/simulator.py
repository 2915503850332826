"""What a generative learner holds: it draws next states from any pair, counts every draw, and hides the model."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from rlstruct.core.arrays import Floats, Ints
from rlstruct.core.errors import Infeasible, InputError
from rlstruct.mdp.model import FiniteMDP, Rows
from rlstruct.mdp.sampling.generative_model import GenerativeModel
from rlstruct.mdp.sampling.matrix_sampler import MatrixSampler
from rlstruct.mdp.sampling.sampler import NO_SUCH_PAIR, Sampler, Update
from rlstruct.settings.shared.meter import At, Meter, per_pair, total, whole

_RAISE_IT = "lower the budget, or give the GenerativeModel a larger most_draws"


def sampler_of(model: FiniteMDP | GenerativeModel) -> Sampler:
    if not isinstance(model, FiniteMDP | GenerativeModel):
        raise InputError(f"the model must be a FiniteMDP or a GenerativeModel, not a {type(model).__name__}")
    return MatrixSampler(model) if isinstance(model, FiniteMDP) else model


class Simulator(Meter):
    """All that a learner may see. As in the poster, rewards are known and transitions are not.

    A call that would exceed the budget raises Infeasible.

    Attributes
    ----------
    rewards
        `rewards[s, a]`, which is -inf where the action is not `allowed`. They lie from `lowest_reward` to that plus
        `reward_span`.
    gamma
        The discount, and None under average reward.

    Examples
    --------
    >>> import rlstruct
    >>> @rlstruct.algorithm("discounted")
    ... def look_around(sim, rng):  # on two states that swap
    ...     print(sim.sample(3).tolist(), sim.backup([0, 10], 1).tolist(), sim.draw(0, 0), sim.used)
    ...     return rlstruct.solve_discounted(sim.estimate(sim.per_pair()), sim.gamma).policy
    >>> swap = rlstruct.FiniteMDP([[[0, 1]], [[1, 0]]], [[1], [0]])
    >>> rlstruct.learn("look_around", swap, budget=20, gamma=0.5).samples
    [[0, 3], [3, 0]] [[6.0], [0.0]] 1 9
    19
    """

    def __init__(
        self, sampler: Sampler, rng: np.random.Generator, budget: int | None, gamma: float | None = None
    ) -> None:
        Meter.__init__(self, sampler.allowed, sampler.pairs, budget)
        self._sampler, self._rng, self._budget, self.gamma = sampler, rng, budget, gamma
        self.lowest_reward, self.reward_span = sampler.lowest_reward, sampler.reward_span
        self.rewards: Floats = sampler.rewards.copy()
        if budget and budget > sampler.most_draws:
            raise self._above_limit(budget)

    @classmethod
    def of(
        cls,
        model: FiniteMDP | GenerativeModel,
        rng: np.random.Generator,
        budget: int | None,
        gamma: float | None = None,
    ) -> Self:
        return cls(sampler_of(model), rng, budget, gamma)

    @property
    def budget(self) -> int | None:
        """None if the learner is to stop by itself."""
        return self._budget

    @property
    def default_limit(self) -> int:
        """The samples by which a learner that has no budget should stop."""
        return self._sampler.default_limit

    @property
    def most_rounds(self) -> int:
        """More calls of `sample` than this would take too long."""
        return self._sampler.most_single_draws // self._pairs

    @cached_property
    def unit_rewards(self) -> Floats:
        """The rewards moved onto [0, 1], where the papers have them."""
        return (self.rewards - self.lowest_reward) / self.reward_span

    def per_pair(self) -> int:
        """How many draws from every pair the rest of the budget pays for: at least 1, or it is infeasible."""
        if self._budget is None:
            raise Infeasible("this method needs a budget")
        return per_pair(self._budget - self._used, self._pairs)

    def sample(self, n: int | Ints) -> Rows:
        """Draw next states from every pair, and count them.

        Parameters
        ----------
        n
            The draws from each pair: a number, or `n[s, a]`.

        Returns
        -------
        counts[s*A + a, s_next]. They are dense up to 64 states, and beyond that a sparse array of what was drawn.
        """
        sampler = self._sampler
        if isinstance(n, int) and n >= 0:
            self._charge(n * self._pairs)
            return sampler.counts(sampler.every_pair, n * sampler.one_each, self._rng)
        draws = self._request(np.broadcast_to(n, self._allowed.shape), None)[0][2]
        self._charge(total(draws))
        return sampler.counts(sampler.every_pair, draws, self._rng)

    def estimate(self, n: int, rewards: Floats | None = None) -> FiniteMDP:
        """The empirical MDP.

        Parameters
        ----------
        n
            The fresh draws from each pair.
        rewards
            Its rewards, if not the true ones.
        """
        if n < 1:
            raise Infeasible("the budget is below one sample from each pair")
        self._charge((n := whole(n)) * self._pairs)
        frequencies = self._sampler.frequencies(n, self._rng)
        return FiniteMDP.unchecked(frequencies, self.rewards if rewards is None else rewards)

    def backup(self, values: ArrayLike, n: ArrayLike, at: At = None) -> Floats:
        """The mean of reward + gamma * values[s_next], where gamma is 1 under average reward.

        Parameters
        ----------
        values
            A number for each state.
        n
            The draws from each pair. The mean is NaN where that is 0, and -inf for an action that the state lacks.
        at
            (states, actions), to sample only those pairs. They and `n` broadcast, and give the result its shape.
        """
        (s, a, draws), shape = self._request(n, at)
        self._charge(total(draws))
        sums = self._sampler.counts(s * self._sampler.actions + a, draws, self._rng) @ np.asarray(values, dtype=float)
        means = self.rewards[s, a] + (1 if self.gamma is None else self.gamma) * sums / np.maximum(draws, 1)
        return np.where((draws == 0) & (means > -np.inf), np.nan, means).reshape(shape)

    def draw(self, state: ArrayLike, action: ArrayLike, size: int | None = None) -> Any:
        """A next state.

        Parameters
        ----------
        state, action
            One pair, or arrays of them, with a next state for each.
        size
            Adds a first axis of that many repeats.
        """
        states, actions = self._allowed.shape
        if size is None and isinstance(state, int | np.integer) and isinstance(action, int | np.integer):
            if not (0 <= state < states and 0 <= action < actions and self._allowed[state, action]):
                raise ValueError(NO_SUCH_PAIR)
            self._charge(1)
            return self._sampler.one(int(state) * actions + int(action), self._rng)
        try:
            pairs = np.ravel_multi_index((state, action), (states, actions))  # type: ignore[arg-type]
        except ValueError:
            raise ValueError(NO_SUCH_PAIR) from None
        if not self._allowed.ravel()[pairs].all():
            raise ValueError(NO_SUCH_PAIR)
        repeats = 1 if size is None else whole(size)
        self._charge(pairs.size * repeats)
        drawn = self._sampler.draws(np.ravel(pairs), repeats, self._rng)
        return drawn.reshape(pairs.shape if size is None else (repeats, *pairs.shape))

    def interact(self, step: Update, memory: Any, first_pair: int, draws: int) -> None:
        """Draw one next state at a time, for a learner whose choice of pair depends on its last draw.

        Parameters
        ----------
        step
            `step(memory, pair, next_state, uniform)` updates `memory`, and returns the next pair. `uniform` is a
            fresh number in [0, 1) for its own use. If `step` is a kernel, a matrix is sampled in a compiled loop.
        memory
            A tuple of arrays and numbers.
        first_pair
            Where to begin. A pair is numbered s*A + a.
        draws
            How many to take.
        """
        self.refuse_slow(draws := whole(draws), self._sampler.most_single_draws)
        self._charge(draws)
        self._sampler.walk(step, tuple(memory), int(first_pair), draws, self._rng, self._uniforms)

    @cached_property
    def _uniforms(self) -> np.random.Generator:
        """For a learner's steps, which must not see the stream that draws the next states."""
        return self._rng.spawn(1)[0]

    def refuse_slow(self, draws: int, limit: int = MatrixSampler.most_single_draws) -> None:
        """Refuse at once to handle so many draws one by one that a sweep would take hours."""
        if draws > limit:
            advice = _RAISE_IT if limit != MatrixSampler.most_single_draws else "ask for fewer samples"
            raise InputError(f"this learner would take {draws:,} draws one by one; the limit is {limit:,}, so {advice}")

    def _charge(self, samples: int) -> None:
        if self._sampler.most_draws < self._used + samples <= self._limit:
            raise self._above_limit(self._used + samples)
        Meter._charge(self, samples)

    def _above_limit(self, samples: int) -> InputError:
        limit = self._sampler.most_draws
        return InputError(f"{samples:,} samples are more than this model's limit of {limit:,}; {_RAISE_IT}")
