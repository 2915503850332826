"""A bound on a policy's loss that holds with probability 1 - delta, at all times and under any allocation.

docs/certified.md gives the argument. For any h, the largest residual r + gamma P h - h bounds the optimal
level from above, and the least residual of a policy bounds its level from below. We write h = anchor + u.
The anchor is fixed before its draws, so P anchor has an interval whose width does not grow with the number of
successors. u is fitted to the data, so P u is bounded over a confidence set for the whole row, as in
KL-UCRL (Filippi, Cappé and Garivier, 2010). Both allow for successors that have never been seen.

Rewards are on [0, 1]. Arrays over pairs are flat, with index s*A + a.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from rlstruct.algos.average_reward.shared.solved_model import SolvedModel, pairs_of, solve_model
from rlstruct.core.arrays import Floats, Ints
from rlstruct.mdp.tally import Tally

POLES = 64  # an anchor's interval picks its pole from this many, fixed beforehand
MOST_STEPS = 8  # of robust policy iteration; each step's bound is valid, so stopping early only loosens it
SLACK = 0.05  # stop once further steps could tighten the bound by no more than this share
ROUNDING = 1e-14  # added to each side, times the size of h


def upper_mean(tally: Tally, h: Floats, beta: Floats | float, on_grid: bool = False) -> tuple[Floats, Floats]:
    """Each pair's bound on the mean of h(next state), and the tilted frequencies that come near to attaining it.

    For any pole above max h, the bound is pole - exp(mean of log(pole - h) - beta / n). It holds for
    every row within KL divergence beta / n of the frequencies. The pole below is close to the best.
    """
    span, pair = np.ptp(h) or 1.0, tally.pair
    radius = beta / np.maximum(tally.n, 1e-300)
    mean, deviations = tally.centre(h - h.max())
    highest = np.zeros(len(mean))
    np.maximum.at(highest, pair, deviations)
    pole = np.maximum(mean + highest + np.sqrt(tally.mean(deviations**2) / (2 * radius)), span * 2.0 ** (-POLES // 2))
    if on_grid:
        pole = span * 2.0 ** np.minimum(np.log2(pole / span).round(), POLES // 2 - 1)
    # Working relative to the mean keeps the digits of a width that is 1e-9 of the pole.
    distance = pole - mean
    ratios = deviations / distance[pair]
    exponent = tally.mean(np.log1p(-ratios)) - radius
    upper = h.max() + np.minimum(mean - distance * np.expm1(exponent), 0)
    return upper, tally.frequency * np.exp(exponent)[pair] / (1 - ratios)


def row_threshold(tally: Tally, delta: float) -> Floats:
    """beta such that n KL(frequencies, row) <= beta for all pairs at all times, with probability 1 - delta."""
    states = tally.counts.shape[1]
    seen = np.maximum(tally.total(None), 1)
    supports = np.log(seen * (seen + 1)) + seen * np.log(math.e * states / seen)
    types = (seen - 1) * np.log(math.e * (tally.n + seen) / np.maximum(seen - 1, 1))
    return math.log(np.count_nonzero(tally.n) / delta) + supports + types  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Anchor:
    """The `number`-th h to be fixed, counting from 1, and the draws made since."""

    h: Floats
    number: int
    fresh: Tally

    def upper_mean(self, sign: int, delta: float) -> Floats:
        """Bounds on P (sign * h), for both signs, all pairs, all anchors and all times with probability 1 - delta."""
        events = 2 * np.count_nonzero(self.fresh.n) * POLES * self.number * (self.number + 1)
        return upper_mean(self.fresh, sign * self.h, math.log(events / delta), on_grid=True)[0]


class Certificate:
    """What the draws so far prove. Every allowed pair must have been drawn, in `tally` and since the anchor."""

    def __init__(self, tally: Tally, estimate: SolvedModel, delta: float, anchor: Anchor | None = None) -> None:
        self._tally, self._estimate = tally, estimate
        self._beta = row_threshold(tally, delta / 2)
        self._anchor = np.zeros_like(estimate.h) if anchor is None else anchor.h
        self._anchor_above = {sign: anchor.upper_mean(sign, delta / 2) if anchor else 0.0 for sign in (1, -1)}

    def half_widths(self) -> Floats:
        """Of the residuals at the estimate's h. Off the policy, only the upper side matters."""
        estimate, u = self._estimate, self._estimate.h - self._anchor
        above, below = (self._anchor_above[sign] + upper_mean(self._tally, sign * u, self._beta)[0] for sign in (1, -1))
        widths: Floats = above - estimate.rows @ estimate.h
        widths[estimate.chosen] = (above + below)[estimate.chosen] / 2
        return estimate.gamma * np.maximum(widths, 0)

    def loss_bound(self, policy: Ints) -> float:
        """On the loss of gain, or (1 - gamma) times the loss of value, at the worst state."""
        rewards = self._estimate.rewards
        costs, chosen = np.full(rewards.shape, -np.inf), pairs_of(policy, rewards)
        costs.flat[chosen] = -rewards.flat[chosen]
        return max(float((self._ceiling(rewards, 1) + self._ceiling(costs, -1)).max()), 0.0)

    def _ceiling(self, rewards: Floats, sign: int) -> Floats:
        """A bound on the best level that `rewards` allow, from each state. With sign -1, they are negated ones."""
        estimate, gamma, anchor = self._estimate, self._estimate.gamma, sign * self._anchor
        shaped = rewards.ravel() + gamma * self._anchor_above[sign] - anchor.repeat(rewards.shape[1])
        u = sign * estimate.h - anchor
        ceiling = np.full(len(u), rewards.max())
        for _ in range(MOST_STEPS):
            above, tilted = upper_mean(self._tally, u, self._beta)
            residuals = (shaped + gamma * above).reshape(rewards.shape).max(axis=1) - u
            rounding = ROUNDING * (1 + np.abs(anchor).max() + np.abs(u).max())
            ceiling = np.minimum(ceiling, (1 - gamma) * (anchor + u) + residuals.max() + rounding)
            if np.ptp(residuals) <= SLACK * np.abs(ceiling - sign * estimate.level).max():
                break
            rows = self._optimistic_rows(tilted, int(u.argmax()))
            u = solve_model(
                rows, (shaped + gamma * (above - rows @ u)).reshape(rewards.shape), gamma, 1e-4 * np.ptp(residuals)
            ).h
        return ceiling

    def _optimistic_rows(self, tilted: Floats, best_state: int) -> Any:
        """The tilted frequencies, and the rest of the mass at the best state. They only steer the search for u.

        A full column would ruin a sparse model's band, so there the frequencies are rescaled.
        """
        tally, mass = self._tally, self._tally.total(tilted)
        if not isinstance(tally.counts, np.ndarray):
            return tally.rows(tilted / np.maximum(mass, 1e-300)[tally.pair])
        rows = tally.rows(tilted / np.maximum(mass, 1)[tally.pair])
        rows[:, best_state] += np.maximum(1 - mass, 0)
        return rows
