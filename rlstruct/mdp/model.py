"""A finite MDP, checked when it is built."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rlstruct.core.arrays import Bools, Floats
from rlstruct.core.errors import InputError
from rlstruct.core.kernels import kernel

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Rows: TypeAlias = "np.ndarray[Any, Any] | csr_array[Any]"  # shape (S*A, S), with row s*A + a
Indices = NDArray[np.unsignedinteger[Any]]  # unsigned, which spares the kernels a test for negative indices
# What kernels read: probabilities, where each row starts, and columns. Dense rows share one row of columns.
Flat = tuple[Floats, Indices, Indices]
Labels = Sequence[str | int]

SMALL = 32  # up to this many states, dense arrays and elimination are quickest whatever the structure
LARGEST_REWARD = 1e100
EXACT_SUM = 2e-14  # a row that is this close to 1 is left as it is
FLOAT_ROUNDING = 1e-5  # what single precision may lose
DECIMAL_ROUNDING = 0.005  # the most that short decimals may lose, as in 0.333 three times


class FiniteMDP:
    """P[s, a, s_next], or scipy sparse of shape (S*A, S); r[s, a], which is -inf where s lacks the action a.

    A row that misses 1 by rounding is normalised, and any other fault raises InputError. Arrays that are
    already float64 are not copied, so do not change them afterwards. `labels` names (states, actions).
    """

    __slots__ = ("_labels", "flat", "lookahead", "r", "rows", "unevenness")
    rows: Rows
    r: Floats
    flat: Flat
    # Checking a large dense model takes about as long as solving it, so the same pass learns these for the planner.
    unevenness: float  # no row is further than this from uniform, in L2
    lookahead: Floats | None  # [s, a]: the mean of the next state's best reward

    def __init__(self, P: Any, r: Any, labels: tuple[Labels, Labels] | None = None) -> None:
        self._labels = labels
        self.r = r = as_floats(r, "r")
        if r.ndim != 2 or not r.size:
            raise InputError(f"r must have the shape (states, actions), not {r.shape}")
        states, actions = r.shape
        if labels and (len(labels[0]), len(labels[1])) != r.shape:
            raise InputError(f"the labels must name {states} states and {actions} actions")
        if hasattr(P, "tocsr"):
            self.rows = _sparse_rows(P, states, actions)
        elif (P := as_floats(P, "P")).shape == (states, actions, states) or P.shape == (r.size, states):
            self.rows = P.reshape(-1, states)
        else:
            hint = "; from_toolbox reads the layout (A, S, S)" if P.shape == (actions, states, states) else ""
            raise InputError(f"P must have the shape {states, actions, states} to go with r, not {P.shape}{hint}")
        self.flat = data, starts, _ = flatten(self.rows)
        self.unevenness, self.lookahead = 1.0, None
        if states > SMALL and isinstance(self.rows, np.ndarray):
            self.lookahead = np.empty(r.shape)
            squares = _check(data, starts, r, r.max(axis=1), self.lookahead)
            self.unevenness = (abs(squares - 1 / states) + 1e-12) ** 0.5
        else:
            squares = _check(data, starts, r, None, None)
        if squares == math.inf:
            self.unevenness, self.lookahead = 1.0, None
            self._mend_or_refuse()

    @classmethod
    def unchecked(cls, rows: Rows, r: Floats) -> Self:
        """From float64 arrays that are right by construction, such as an empirical model's."""
        mdp = cls.__new__(cls)
        mdp.rows, mdp.r, mdp.flat, mdp._labels = rows, r, flatten(rows), None
        mdp.unevenness, mdp.lookahead = 1.0, None
        return mdp

    @property
    def states(self) -> int:
        return len(self.r)

    @property
    def actions(self) -> int:
        return int(self.r.shape[1])

    @property
    def state_labels(self) -> Labels:
        return self._labels[0] if self._labels else range(self.states)

    @property
    def action_labels(self) -> Labels:
        return self._labels[1] if self._labels else range(self.actions)

    @property
    def allowed(self) -> Bools:
        return self.r > -np.inf

    @property
    def P(self) -> Floats:
        """Dense, in the shape (S, A, S)."""
        rows = self.rows if isinstance(self.rows, np.ndarray) else self.rows.toarray()
        return rows.reshape(self.states, self.actions, self.states)

    @property
    def nbytes(self) -> int:
        return self.r.nbytes + sum(array.nbytes for array in self.flat)

    def __repr__(self) -> str:
        form = "dense" if isinstance(self.rows, np.ndarray) else "sparse"
        return f"<FiniteMDP: {self.states} states, {self.actions} actions, {form}>"

    def under(self, policy: ArrayLike) -> "FiniteMDP":
        """The one-action model that a policy leaves: an action for each state, or probabilities[s, a]."""
        states, actions = self.r.shape
        policy = np.asarray(policy)
        if policy.shape == (states,) and policy.dtype.kind in "iu" and policy.min() >= 0 and policy.max() < actions:
            chosen = np.arange(0, self.r.size, actions) + policy.astype(np.int64)
            rows, r = self.rows[chosen], self.r.ravel()[chosen]
        elif policy.shape == self.r.shape and policy.min() >= 0 and abs(policy.sum(axis=1) - 1).max() < 1e-4:
            shares = policy.astype(np.float64) / policy.sum(axis=1, keepdims=True, dtype=np.float64)
            rows, r = self._mixed_rows(shares), (shares * np.where(shares > 0, self.r, 0)).sum(axis=1)
        else:
            raise InputError(
                f"a policy is {states} whole numbers below {actions}, or {states} rows of {actions} probabilities"
            )
        if r.min() == -np.inf:
            raise InputError(f"the policy takes an action that state {self.state_labels[int(r.argmin())]} lacks")
        return FiniteMDP.unchecked(rows, r.reshape(states, 1))

    def _mixed_rows(self, shares: Floats) -> Rows:
        if isinstance(self.rows, np.ndarray):
            return np.asarray(np.einsum("sa,sat->st", shares, self.P))
        from scipy.sparse import csr_array

        pairs = np.arange(shares.size + 1, dtype=self.rows.indices.dtype)
        return csr_array((shares.ravel(), pairs[:-1], pairs[:: self.actions].copy())) @ self.rows

    def _mend_or_refuse(self) -> None:
        data, starts, _ = self.flat
        r, allowed = self.r.ravel(), self.allowed.ravel()
        for pair in np.flatnonzero(~(np.abs(r) <= LARGEST_REWARD) & (r != -np.inf))[:1]:
            raise self._fault(pair, f"the reward is {r[pair]}; it must be a number within ±{LARGEST_REWARD:g}")
        for state in np.flatnonzero(~self.allowed.any(axis=1))[:1]:
            raise InputError(f"state {self.state_labels[state]} has no action; to end there, let it lead to itself")
        for entry in np.flatnonzero(~((data >= 0) & (data < np.inf)))[:1]:
            raise self._fault(np.searchsorted(starts, entry, "right") - 1, f"{data[entry]} is not a probability")
        sums = np.where(allowed, self.rows.sum(axis=1), 1.0)
        for pair in np.flatnonzero(np.abs(sums - 1) > FLOAT_ROUNDING):
            if abs(sums[pair] - 1) > _decimal_rounding(data[starts[pair] : starts[pair + 1]]):
                hint = "" if sums[pair] else "; give a reward of -inf to an action that a state lacks"
                raise self._fault(pair, f"the probabilities sum to {sums[pair]:.10g}, not 1{hint}")
        if isinstance(self.rows, np.ndarray):
            self.rows = self.rows / sums[:, None]
        else:
            self.rows = self.rows.copy()
            self.rows.data /= np.repeat(sums, np.diff(self.rows.indptr))
        self.flat = flatten(self.rows)

    def _fault(self, pair: Any, fault: str) -> InputError:
        state, action = divmod(int(pair), self.actions)
        return InputError(f"state {self.state_labels[state]}, action {self.action_labels[action]}: {fault}")


def as_floats(given: Any, name: str) -> Floats:
    try:
        return np.asarray(given, np.float64, "C")
    except (TypeError, ValueError):
        raise InputError(f"{name} must be a rectangular array of numbers") from None


def flatten(rows: Rows) -> Flat:
    if isinstance(rows, np.ndarray):
        starts, columns = _dense_pattern(rows.shape)
        return rows.ravel(), starts, columns
    if rows.indices.itemsize == 4:
        return rows.data, rows.indptr.view(np.uint32), rows.indices.view(np.uint32)
    if len(rows.data) < 100_000:  # a copy costs less than compiling the kernels again
        return rows.data, rows.indptr.astype(np.uint32), rows.indices.astype(np.uint32)
    return rows.data, rows.indptr.view(np.uint64), rows.indices.view(np.uint64)


@lru_cache(maxsize=64)
def _dense_pattern(shape: tuple[int, int]) -> tuple[Indices, Indices]:
    pairs, states = shape
    unsigned = np.uint32 if pairs * states < 2**32 else np.uint64
    return np.arange(0, pairs * states + 1, states, dtype=unsigned), np.arange(states, dtype=unsigned)


def _sparse_rows(P: Any, states: int, actions: int) -> Rows:
    from scipy.sparse import csr_array

    if P.shape != (states * actions, states):
        raise InputError(f"a sparse P must have the shape {states * actions, states} to go with r, not {P.shape}")
    rows = P if isinstance(P, csr_array) and P.dtype == np.float64 else csr_array(P, dtype=np.float64)
    if flatten(rows)[2].max(initial=0) >= states:
        raise InputError(f"a sparse P has a column index outside 0 to {states - 1}")
    return rows


def _decimal_rounding(row: Floats) -> float:
    """How far from 1 a row may be, had it been rounded to the decimals that it shows."""
    for decimals in range(3, 7):
        if np.abs(row.round(decimals) - row).max(initial=0) < 1e-7:
            return min(float(np.count_nonzero(row)) * 0.501 * 10.0**-decimals, DECIMAL_ROUNDING)
    return 0.0


@kernel(fastmath={"reassoc", "contract"}, no_cfunc_wrapper=True, _nrt=False)
def _check(data: Floats, starts: Indices, r: Floats, best: Floats | None, lookahead: Floats | None) -> float:
    """The largest sum of squares of a row; or infinity, if something must be mended or refused.

    For dense rows, `lookahead` can receive the mean of `best` under each.
    """
    states, actions = r.shape
    clean, most = True, 0.0
    for s in range(states):
        has_action = False
        for a in range(actions):
            total = squares = mean = 0.0
            start, negatives = starts[s * actions + a], 0
            for k in range(np.uint64(start), np.uint64(starts[s * actions + a + 1])):
                total += data[k]
                squares += data[k] * data[k]
                negatives += data[k] < 0
                if best is not None:
                    mean += data[k] * best[np.uint64(k) - np.uint64(start)]
            if lookahead is not None:
                lookahead[s, a] = mean
            most = squares if squares > most else most
            clean &= (negatives == 0) & (total < np.inf)
            if r[s, a] != -np.inf:
                has_action = True
                clean &= (abs(total - 1) <= EXACT_SUM) & (abs(r[s, a]) <= LARGEST_REWARD)
        clean &= has_action
    return most if clean else np.inf
