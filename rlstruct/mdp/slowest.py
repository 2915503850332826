"""A search for the policy that mixes most slowly, where there are too many to try them all.

Even to tell whether some policy has two recurrent classes is NP-hard, so the search may fall short. A slow policy
nearly always keeps two sets of states apart, or nearly cycles. It is sought in these ways:

1. Plain policies: the optimal one, those that keep to one action, and those that stay put most and least.
2. Watersheds: every state moves away from a divide, which is placed between two states that are far apart.
3. Policy iteration on the mean time to hit a stationary state, which is Kemeny's constant, from many starts.
4. In a model of a few states, changes of one action; in a large one, policy iteration on the bias span.
"""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import dijkstra

from rlstruct.core.arrays import Bools, Floats, Ints
from rlstruct.core.errors import RunError
from rlstruct.core.kernels import kernel
from rlstruct.mdp.classes import graph_of, transitions
from rlstruct.mdp.model import FiniteMDP
from rlstruct.mdp.planners.elimination import LONGEST_STAY
from rlstruct.mdp.planners.planning import solve_average

STARTS = 80  # of policy iteration on hitting times
START_WORK = 1e9  # starts times states squared times pairs
DISCOUNT = 1 - 1e-8  # keeps a hitting time finite where a state is never hit
CYCLES = 0.99 * np.exp(2j * np.pi / np.array([2, 3, 4, 5, 5 / 2, 6]))  # near the eigenvalues of short cycles
NEIGHBOUR_WORK = 3e5  # policies times states cubed, for changing one action at a time
LARGE = 64  # states
ROUNDS = 12  # the most, of any policy iteration

Times = Callable[[Ints], Iterable[float]]  # how long each of a stack of policies takes to mix, at least roughly


def slowest_policies(mdp: FiniteMDP, times: Times) -> tuple[Ints, float]:
    """The two slowest policies that are found, and the longer time. They depend on the model alone."""
    search = _Search(mdp, times)
    search.time(_plain_policies(mdp))
    _try_watersheds(search)
    _try_hitting_times(search)
    (_widen_bias_span if mdp.states > LARGE else _try_neighbours)(search)
    return search.slowest(2), search.longest


class _Search:
    """The policies that have been tried, with their times."""

    def __init__(self, mdp: FiniteMDP, times: Times) -> None:
        self.mdp, self.times, self.longest = mdp, times, 0.0
        self.tried: dict[bytes, float] = {}

    def time(self, policies: Iterable[Ints]) -> list[float]:
        keys = [policy.tobytes() for policy in policies]
        new = [key for key in dict.fromkeys(keys) if key not in self.tried]
        if new and self.longest < math.inf:
            self.tried.update(zip(new, self.times(self._policies(new)), strict=True))
            self.longest = max(self.tried.values())
        return [self.tried.get(key, math.inf) for key in keys]

    def slowest(self, count: int) -> Ints:
        return self._policies(sorted(self.tried, key=self.tried.__getitem__, reverse=True)[:count])

    def _policies(self, keys: list[bytes]) -> Ints:
        return np.frombuffer(b"".join(keys), np.int64).reshape(-1, self.mdp.states).copy()


def wide_bias(chain: FiniteMDP) -> Floats:
    """The bias of a reward in [0, 1] that makes its span large: 1 is paid wherever the last bias was positive."""
    bias, found = np.arange(chain.states) - chain.states / 2, [np.zeros(chain.states)]
    with suppress(RunError):
        for _ in range(3):
            bias = solve_average(FiniteMDP.unchecked(chain.rows, (bias > 0).astype(float)[:, None])).bias
            found.append(bias)
    return max(found, key=np.ptp)


def _greedy(mdp: FiniteMDP, worth: ArrayLike) -> Ints:
    return np.asarray(np.where(mdp.allowed, worth, -np.inf).argmax(axis=-1))


def _plain_policies(mdp: FiniteMDP) -> list[Ints]:
    pairs, targets, chances = transitions(mdp)
    stay = np.bincount(pairs, chances * (targets == pairs // mdp.actions), mdp.r.size).reshape(mdp.r.shape)
    constant = [-abs(np.arange(mdp.actions) - a) for a in np.linspace(0, mdp.actions - 1, 4)]
    policies = [_greedy(mdp, worth) for worth in (stay, -stay, *constant)]
    with suppress(RunError):
        policies.append(solve_average(mdp).policy)
    return policies


def _watershed(mdp: FiniteMDP, height: Floats, divide: float) -> Ints:
    """States above the divide go as high as they can, and the others as low."""
    ahead = (mdp.rows @ height).reshape(mdp.r.shape)
    return _greedy(mdp, np.where(height[:, None] > divide, ahead, -ahead))


def _try_watersheds(search: _Search) -> None:
    """A state's height is how many steps nearer it is to one far state than to the other."""
    mdp, backwards = search.mdp, graph_of(search.mdp).T
    far, steps_to = 0, []
    for _ in range(3):
        steps_to.append(np.minimum(dijkstra(backwards, indices=[far], unweighted=True)[0], mdp.states))
        far = int(steps_to[-1].argmax())
    height = steps_to[1] - steps_to[2]
    divides = np.unique(height)
    while len(divides):  # narrow down to the slowest of five divides, and its surroundings
        places = np.linspace(0, len(divides) - 1, 5).round().astype(int)
        times = search.time(_watershed(mdp, height, divide) for divide in divides[places])
        best = int(np.argmax(times))
        if len(divides) <= len(places) or times[best] >= LONGEST_STAY:
            break
        divides = divides[places[max(best - 1, 0)] : places[min(best + 1, 4)] + 1]


def _widen_bias_span(search: _Search) -> None:
    """States with a positive bias raise it, and the others lower theirs."""
    policy = search.slowest(1)[0]
    for _ in range(ROUNDS):
        policy = _watershed(search.mdp, wide_bias(search.mdp.under(policy)), 0.0)
        if policy.tobytes() in search.tried or search.time([policy])[0] >= LONGEST_STAY:
            break


def _try_neighbours(search: _Search) -> None:
    """Try every change of one action in the slowest policy that has not had it, for as long as that is cheap."""
    states, actions = np.nonzero(search.mdp.allowed)
    done: set[bytes] = set()
    for _ in range(min(ROUNDS, int(NEIGHBOUR_WORK / len(states) / search.mdp.states**3))):
        for policy in [p for p in search.slowest(len(done) + 1) if p.tobytes() not in done][:1]:
            done.add(policy.tobytes())
            neighbours = np.tile(policy, (len(states), 1))
            neighbours[np.arange(len(states)), states] = actions
            search.time(neighbours)


def _try_hitting_times(search: _Search) -> None:
    """Try the best few local maxima of Kemeny's constant, and of its like for chains that nearly cycle."""
    mdp, rng = search.mdp, np.random.default_rng(0)
    if not (count := min(STARTS, int(START_WORK / mdp.states**2 / mdp.r.size))):
        return
    P, allowed, finalists = mdp.P, mdp.allowed, []
    for zs, kept in ((np.full(count, DISCOUNT), 4), (np.resize(CYCLES, count // 4), 2)):
        starts, found = _greedy(mdp, rng.random((len(zs), *allowed.shape))), dict[float, Ints]()
        starts[:1] = search.slowest(1)
        for turn, (z, policy) in enumerate(zip(zs, starts, strict=True)):
            if turn % 2:  # every other start keeps half of the best policy so far
                np.copyto(policy, found[max(found)], where=rng.random(mdp.states) < 0.5)
            found[round(_raise_kemeny_constant(P, allowed, z, policy), 3)] = policy
        finalists += [found[constant] for constant in sorted(found)[-kept:]]
    search.time(finalists)


@kernel(error_model="numpy", fastmath={"reassoc", "contract"})
def _raise_kemeny_constant(P: Floats, allowed: Bools, z: complex, policy: Ints) -> float:
    """Improve `policy` a state at a time, and return the sum of Re 1 / (1 - z lambda) over its chain's eigenvalues.

    That is the trace of the fundamental matrix Z = (I - z (P - 1 / n))^-1. Sherman and Morrison's formula gives
    the exact effect on it of a change of one row. Z starts as I, which is that of uniform rows.
    """
    n, actions = allowed.shape
    Z, column, twice, row = np.full((n, n), 0 * z), np.full(n, z), np.full(n, z), np.full(n, z)
    chain, trace = np.full((n, n), 1 / n), float(n)
    for s in range(n):
        Z[s, s] = 1.0
    for sweep in range(ROUNDS):
        changed = False
        for s in range(n):
            for i in range(n):
                column[i] = Z[i, s]
            for i in range(n):
                total = 0 * z
                for j in range(n):
                    total += Z[i, j] * column[j]
                twice[i] = total
            best, factor = 1e-6 * abs(trace) if sweep else -np.inf, 0 * z
            for a in range(actions):
                if allowed[s, a] and (sweep or a == policy[s]):  # the first sweep only puts the policy in place
                    rise, pivot = 0 * z, 1 + 0 * z
                    for j in range(n):
                        change = z * (P[s, a, j] - chain[s, j])
                        rise, pivot = rise + change * twice[j], pivot - change * column[j]
                    if pivot != 0 and (rise / pivot).real > best:
                        best, factor, policy[s] = (rise / pivot).real, z / pivot, a
            if factor != 0:
                changed, trace, row[:] = True, trace + best, 0.0
                for i in range(n):
                    change, chain[s, i] = factor * (P[s, policy[s], i] - chain[s, i]), P[s, policy[s], i]
                    if change != 0:
                        for j in range(n):
                            row[j] += change * Z[i, j]
                for i in range(n):
                    for j in range(n):
                        Z[i, j] += column[i] * row[j]
        if not changed:
            break
    return trace
