"""Which states can reach which."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from rlstruct.core.arrays import Bools, Floats, Ints
from rlstruct.mdp.model import FiniteMDP


class Classes(NamedTuple):
    of_state: Ints
    closed: Bools  # for each class, whether no action leaves it


def transitions(mdp: FiniteMDP) -> tuple[Ints, Ints, Floats]:
    """The pair, the next state and the probability of every transition that can happen."""
    entries = csr_array(mdp.rows).tocoo()
    possible = (entries.data > 0) & mdp.allowed.ravel()[entries.row]
    return entries.row[possible].astype(np.int64), entries.col[possible].astype(np.int64), entries.data[possible]


def communicating_classes(mdp: FiniteMDP) -> Classes:
    """The largest sets of states that can all reach one another, under some choice of actions."""
    graph = graph_of(mdp)
    sources, targets = graph.nonzero()
    count, of_state = connected_components(graph, connection="strong")
    closed = np.ones(count, bool)
    closed[of_state[sources[of_state[sources] != of_state[targets]]]] = False
    return Classes(of_state.astype(np.int64), closed)


def graph_of(mdp: FiniteMDP) -> "csr_array[np.float64]":
    """An edge from each state to each that some action can move it to."""
    pairs, targets, chances = transitions(mdp)
    ends = (pairs // mdp.actions).astype(np.int32), targets.astype(np.int32)
    return csr_array((chances, ends), shape=(mdp.states, mdp.states))


def mixes(chain: FiniteMDP) -> bool:
    """Whether a one-action model has a single recurrent class, and that aperiodic."""
    of_state, closed = communicating_classes(chain)
    if closed.sum() > 1:
        return False
    recurrent = np.flatnonzero(closed[of_state])
    graph = graph_of(chain)[recurrent][:, recurrent]
    depth, (sources, targets) = dijkstra(graph, indices=[0], unweighted=True)[0].astype(np.int64), graph.nonzero()
    return bool(np.gcd.reduce(depth[sources] + 1 - depth[targets]) == 1)
