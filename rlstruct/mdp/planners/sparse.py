"""Policy iteration for large models that mix too slowly for sweeps, and are too wide for elimination.

A policy is evaluated by BiCGSTAB, which suits random graphs, or else by sparse LU, which suits grids and paths.
Either is refined against a residual that is taken in two floats.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import splu
from threadpoolctl import ThreadpoolController

from rlstruct.core.arrays import Floats, Ints
from rlstruct.core.kernels import kernel
from rlstruct.mdp.classes import communicating_classes, transitions
from rlstruct.mdp.model import FiniteMDP, Indices, flatten
from rlstruct.mdp.planners.elimination import NODE, Nodes, add
from rlstruct.mdp.planners.howard import MARGINAL, TIE, improve
from rlstruct.mdp.planners.sweeps import row_mean

SAME_GAIN = 1e-12  # gains this close, as a share of the rewards, are made equal
_libraries = cache(ThreadpoolController)


def iterate_sparse(mdp: FiniteMDP, gamma: float, policy: Ints, answer: Floats) -> tuple[float, float]:
    """As `howard.iterate`."""
    seen: set[int] = set()
    tie, direct = TIE, False
    with _libraries().limit(limits=1), np.errstate(all="ignore"):
        while True:
            chain = _Chain(mdp.under(policy), gamma, direct)
            try:
                nodes, moved = chain.evaluate()
            except (RuntimeError, MemoryError):  # singular to working precision, or too much fill
                return np.inf, 0.0
            mark, direct = hash(policy.tobytes()), chain.factors is not None
            ties, error, residual, scale = improve(
                *mdp.flat, mdp.r, gamma, nodes, policy, tie, len(seen), mark not in seen
            )
            if not ties:
                break
            seen.add(mark)
            tie *= 2 if ties < MARGINAL else 1
        answer[0], answer[1] = nodes["high"], nodes["gain"]
        if gamma == 1:
            answer[0] -= chain.split(answer[0])[0]
    return error + 2 * (residual + moved) if np.isfinite(answer).all() else np.inf, scale


class _Chain:
    """I - gamma P, where one state of each recurrent class gives up its column to the class's reward per step."""

    def __init__(self, chain: FiniteMDP, gamma: float, direct: bool) -> None:
        self.chain, self.gamma, self.direct, n = chain, gamma, direct, chain.states
        self.factors: Callable[[Floats], Floats] | None = None
        self.sources, self.targets, self.chances = transitions(chain)
        of_state, closed = communicating_classes(chain)
        firsts = np.unique(of_state, return_index=True)[1]
        self.roots = firsts[closed]
        # With one class every state has its gain; with several, the transient states are solved for afterwards.
        self.later = ~closed[of_state] & (len(self.roots) > 1)
        self.root_of = np.where(closed[of_state], firsts[of_state], self.roots[0])
        states, members = np.arange(n), np.flatnonzero(~self.later)
        rows, columns = np.r_[states, self.sources], np.r_[states, self.targets]
        kept = self.root_of[columns] != columns
        entries = np.r_[np.r_[np.ones(n), -gamma * self.chances][kept], np.ones(len(members))]
        places = np.r_[rows[kept], members], np.r_[columns[kept], self.root_of[members]]
        self.system = csr_array((entries, tuple(place.astype(np.int32) for place in places)), shape=(n, n))

    def evaluate(self) -> tuple[Nodes, float]:
        """The policy's values, and the most that a gain was moved to make it equal to another."""
        r, n, kill = self.chain.r[:, 0], self.chain.states, 1 - self.gamma
        gain, high, low, residual, scale = np.zeros(n), np.zeros(n), np.zeros(n), r, np.abs(r).max()
        for _ in range(5):
            level, relative = self.split(residual)
            if kill:
                high, low = add(high, low, level / kill)
            else:
                gain += level
            high, low = add(high, low, relative)
            steps = self.chances * ((high[self.targets] - high[self.sources]) + (low[self.targets] - low[self.sources]))
            residual = r - gain - kill * high + self.gamma * np.bincount(self.sources, steps, n)
            if (np.abs(residual) <= TIE * (scale + np.bincount(self.sources, np.abs(steps), n))).all():
                break
        nodes, distinct = np.zeros(n, NODE), np.unique(gain)
        distinct = distinct[np.r_[True, np.diff(distinct) > SAME_GAIN * scale]]
        nodes["high"], nodes["low"], nodes["gain"] = high, low, distinct[np.searchsorted(distinct, gain, "right") - 1]
        return nodes, float((gain - nodes["gain"]).max())

    def split(self, rewards: Floats) -> tuple[Floats, Floats]:
        """g and h such that the value is g / (1 - gamma) + h; with no discount, the gain and a bias."""
        relative = self._solve(rewards)
        level = np.where(self.later, 0, relative[self.root_of])
        relative[self.roots] = 0
        if self.later.any():
            entering = self.later * (self.chain.rows @ level)
            reached = self.later * self._solve(entering)
            if self.gamma < 1:
                return level, relative + self.gamma / (1 - self.gamma) * reached
            entering = level + reached  # now the whole gain, which one more solve refines
            level = entering + self.later * self._solve(self.later * (self.chain.rows @ entering - entering))
            relative -= self.later * self._solve(self.later * level)
        return level, relative

    def _solve(self, right: Floats) -> Floats:
        if not self.direct:
            size = np.abs(right).max() or 1.0
            solution, solved = _bicgstab(*flatten(self.system), right / size, 100 + int(len(right) ** 0.5))
            if solved:
                return size * solution
        self.direct, self.factors = True, self.factors or splu(self.system.tocsc()).solve
        return self.factors(right)


@kernel(error_model="numpy")
def _bicgstab(data: Floats, starts: Indices, columns: Indices, right: Floats, most: int) -> tuple[Floats, bool]:
    """Van der Vorst's method, until the residual is 1e-10 of `right`. Its sums have one order, on any threads."""
    n = len(right)
    x, residual, direction = np.zeros(n), right.copy(), right.copy()
    shadow, along, across = np.empty(n), np.empty(n), np.empty(n)
    for i in range(n):
        shadow[i] = np.sin(1.0 + i * i)  # any fixed vector that no structure makes orthogonal to the residuals
    rho, enough = _dot(shadow, residual), 1e-20 * _dot(right, right)
    for _ in range(most):
        if not _dot(residual, residual) > enough:
            break
        for i in range(n):
            along[i] = row_mean(data, columns, starts[i], starts[i + 1], direction)
        alpha = rho / _dot(shadow, along)
        for i in range(n):
            residual[i] -= alpha * along[i]
        for i in range(n):
            across[i] = row_mean(data, columns, starts[i], starts[i + 1], residual)
        omega = _dot(across, residual) / (_dot(across, across) + 1e-300)
        for i in range(n):
            x[i] += alpha * direction[i] + omega * residual[i]
            residual[i] -= omega * across[i]
        previous, rho = rho, _dot(shadow, residual)
        beta = rho / previous * alpha / omega
        for i in range(n):
            direction[i] = residual[i] + beta * (direction[i] - omega * along[i])
    return x, _dot(residual, residual) <= enough


@kernel(fastmath={"reassoc"})
def _dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total
