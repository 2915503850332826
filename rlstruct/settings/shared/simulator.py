"""What a generative learner holds: it draws next states from any pair, counts every draw, and hides the model."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from rlstruct.core.arrays import Bools, Floats, Ints
from rlstruct.core.errors import Infeasible, InputError
from rlstruct.mdp.model import FiniteMDP, Rows
from rlstruct.mdp.sampling.generative_model import GenerativeModel
from rlstruct.mdp.sampling.matrix_sampler import MatrixSampler
from rlstruct.mdp.sampling.sampler import NO_SUCH_PAIR, Sampler, Step
from rlstruct.parameters import MOST_SAMPLES

_RAISE_IT = "lower the budget, or give the GenerativeModel a larger most_draws"


def sampler_of(model: FiniteMDP | GenerativeModel) -> Sampler:
    if not isinstance(model, FiniteMDP | GenerativeModel):
        raise InputError(f"the model must be a FiniteMDP or a GenerativeModel, not a {type(model).__name__}")
    return MatrixSampler(model) if isinstance(model, FiniteMDP) else model


class Simulator:
    """All that a learner may see. As in the poster, rewards are known and transitions are not.

    `rewards[s, a]` is -inf where `allowed[s, a]` is false. `pairs` counts the allowed pairs. `gamma` is the
    discount, and None under average reward. `budget` is None if the learner is to stop by itself, which
    it should by `default_limit` samples. More than `most_rounds` calls of `sample` would take too long.
    """

    def __init__(
        self, sampler: Sampler, rng: np.random.Generator, budget: int | None, gamma: float | None = None
    ) -> None:
        self._sampler, self._rng, self._used = sampler, rng, 0
        self._refuse_above_limit(budget or 0)
        self.budget, self.gamma = budget, gamma
        self.states, self.actions, self.pairs = sampler.states, sampler.actions, sampler.pairs
        self.lowest_reward, self.reward_span = sampler.lowest_reward, sampler.reward_span
        self.default_limit, self.most_rounds = sampler.default_limit, sampler.most_rounds
        self.rewards: Floats = sampler.rewards.copy()

    @classmethod
    def of(
        cls,
        model: FiniteMDP | GenerativeModel,
        rng: np.random.Generator,
        budget: int | None,
        gamma: float | None = None,
    ) -> Self:
        return cls(sampler_of(model), rng, budget, gamma)

    @cached_property
    def allowed(self) -> Bools:
        return self._sampler.allowed.copy()

    @cached_property
    def unit_rewards(self) -> Floats:
        """The rewards moved onto [0, 1], where the papers have them."""
        return (self.rewards - self.lowest_reward) / self.reward_span

    @property
    def used(self) -> int:
        return self._used

    @property
    def remaining(self) -> int:
        return (self.budget or MOST_SAMPLES) - self._used

    def per_pair(self) -> int:
        """How many draws from every pair the rest of the budget pays for: at least 1, or it is infeasible."""
        if self.budget is None:
            raise Infeasible("this method needs a budget")
        if self.remaining < self.pairs:
            raise Infeasible(f"one sample from each pair takes {self.pairs:,}, and {self.remaining:,} are left")
        return self.remaining // self.pairs

    def sample(self, n: int | Ints) -> Rows:
        """Draw `n` (or `n[s, a]`) next states from each pair. Returns counts[s*A + a, s_next], dense or sparse."""
        if isinstance(n, int) or np.ndim(n) == 0:
            whole: Any = int(n)
            self._charge(whole * self.pairs, valid=whole == n and whole >= 0)
        else:
            wanted = np.where(self._sampler.allowed, n, 0).ravel()
            rough = wanted.sum(dtype=float)  # the exact sum could overflow
            self._charge(
                int(rough if rough > 2 * MOST_SAMPLES else (whole := wanted.astype(np.int64)).sum()),
                valid=bool((wanted == wanted.round()).all() and wanted.min() >= 0),
            )
        return self._sampler.counts(whole, self._rng)

    def estimate(self, n: int, rewards: Floats | None = None) -> FiniteMDP:
        """The empirical MDP from `n` fresh draws per pair, with other `rewards` if those are given."""
        if n < 1:
            raise Infeasible("the budget is below one sample from each pair")
        frequencies: Any = self.sample(n) / float(n)
        return FiniteMDP.unchecked(frequencies, self.rewards if rewards is None else rewards)

    def draw(self, state: ArrayLike, action: ArrayLike, size: int | None = None) -> Any:
        """A next state; or, for arrays of states and actions, one for each. `size` adds a first axis of repeats."""
        if size is None and isinstance(state, int | np.integer) and isinstance(action, int | np.integer):
            if not (0 <= state < self.states and 0 <= action < self.actions and self._sampler.allowed[state, action]):
                raise ValueError(NO_SUCH_PAIR)
            self._charge(1)
            return self._sampler.one(int(state) * self.actions + int(action), self._rng)
        try:
            pairs = np.ravel_multi_index((state, action), self.rewards.shape)  # type: ignore[arg-type]
        except ValueError:
            raise ValueError(NO_SUCH_PAIR) from None
        if not self._sampler.allowed.ravel()[pairs].all():
            raise ValueError(NO_SUCH_PAIR)
        repeats = () if size is None else (int(size),)
        self._charge(pairs.size * (size := 1 if size is None else int(size)), valid=size >= 0)
        return self._sampler.draws(np.ravel(pairs), size, self._rng).reshape(repeats + pairs.shape)

    def interact(self, step: Step, memory: Any, first_pair: int, draws: int) -> None:
        """Draw one next state at a time, for a learner whose choice of pair depends on its last draw.

        `step(memory, pair, next_state, uniform)` updates `memory`, a tuple of arrays and numbers, and returns
        the next pair, numbered s*A + a. `uniform` is a fresh number in [0, 1) for its own use. If `step` is
        a kernel, a matrix is sampled in a compiled loop.
        """
        self.refuse_slow(draws, self._sampler.most_single_draws)
        self._charge(draws, valid=draws >= 0)
        self._sampler.walk(step, tuple(memory), int(first_pair), draws, self._rng)

    def refuse_slow(self, draws: int, limit: int = MatrixSampler.most_single_draws) -> None:
        """Refuse at once to handle so many draws one by one that a sweep would take hours."""
        if draws > limit:
            advice = _RAISE_IT if limit != MatrixSampler.most_single_draws else "ask for fewer samples"
            raise InputError(f"this learner would take {draws:,} draws one by one; the limit is {limit:,}, so {advice}")

    def _refuse_above_limit(self, samples: int) -> None:
        if samples > (limit := self._sampler.most_draws):
            raise InputError(f"{samples:,} samples are more than this model's limit of {limit:,}; {_RAISE_IT}")

    def _charge(self, samples: int, valid: bool = True) -> None:
        if not valid:
            raise ValueError("a number of draws must be a whole number, 0 or more")
        if samples > self.remaining:
            raise Infeasible(f"it asks for {samples:,} samples, and {self.remaining:,} are left in the budget")
        self._refuse_above_limit(self._used + samples)
        self._used += samples
