"""Which states can reach which."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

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
    pairs, targets, chances = transitions(mdp)
    sources = pairs // mdp.actions
    graph = csr_array((chances, (sources, targets)), shape=(mdp.states, mdp.states))
    count, of_state = connected_components(graph, connection="strong")
    closed = np.ones(count, bool)
    closed[of_state[sources[of_state[sources] != of_state[targets]]]] = False
    return Classes(of_state.astype(np.int64), closed)
