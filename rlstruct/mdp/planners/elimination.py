"""The values of a Markov chain by eliminating its states, for any discount up to and including 1.

As in Grassmann, Taksar and Heyman's method, a pivot is the sum of a state's ways out and never a difference,
so slow mixing costs no accuracy. A state with no way out is the last of a recurrent class, which gives a
gain per class. States leave from either end of the order, the shorter stay first: this fills nothing
outside the band, and keeps a much-visited state to the last. A value is the sum of two floats, so that the
difference of two values is still right when both are near 1 / (1 - gamma). So is a gain, which keeps in sight a
chance of 1e-40 of ending in a worse class.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlstruct.core.arrays import Floats, Ints
from rlstruct.core.kernels import kernel, nonallocating
from rlstruct.mdp.storage import Flat

NODE = np.dtype(
    (
        np.record,
        [
            ("gain", float),  # under a discount it ends as 0
            ("gain_low", float),  # what one float cannot hold
            ("gain_size", float),  # of the terms that went into the gain, to which its rounding is proportional
            ("value", float),  # or bias
            ("value_low", float),
            ("residual", float),  # of the policy's Bellman equation
            ("reward", float),  # earned during `time`
            ("time", float),  # steps spent here and in the eliminated states that a visit leads to
            ("exit", float),  # the chance of entering a recurrent class that is already eliminated
            ("first", np.int64),  # the range of the successors that outlast this state
            ("stop", np.int64),
            ("order", np.int64),  # which state went at this step
        ],
    )
)
Nodes = NDArray[Any]  # a NODE for each state
Bandwidth = tuple[Floats, int, int]  # room for a chain's matrix, and its longest jumps down and up

LONGEST_STAY = 1e100  # longer stays are cut to this, and rarer exits raised to its inverse: no overflow, no lost path
# Quicker to compile and to call, for kernels that allocate nothing. Only other kernels may call them.
inner = nonallocating(forceinline=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)


@inner
def solve_chain(flat: Flat, gamma: float, policy: Ints, band: Bandwidth, nodes: Nodes) -> int:
    """Give each node the value and the gain of being paid the nodes' rewards. Counts the recurrent classes."""
    (data, starts, columns), (chain, lower, upper), n = flat, band, len(nodes)
    actions = (len(starts) - 1) // n
    for k in range(len(chain)):
        chain[k] = 0.0
    for s in range(n):
        node = nodes[s]
        node.time = 1.0
        node.exit = node.gain = node.gain_low = node.gain_size = 0.0
        pair, row = s * actions + policy[s], s * min(lower + upper, n) + lower
        shared = starts[pair] if len(columns) < len(data) else np.uint32(0)
        for k in range(starts[pair], starts[pair + 1]):
            if data[k] > 0:
                chain[np.uint64(row + columns[k - shared])] += gamma * data[k]
    classes = _eliminate(chain, lower, upper, nodes, 1 - gamma)
    _substitute(chain, lower, upper, nodes, 1 - gamma)
    return classes


@inner
def _eliminate(chain: Floats, lower: int, upper: int, nodes: Nodes, kill: float) -> int:
    """Remove every state in turn, and return the number of recurrent classes.

    gamma P[i, j] is chain[i * stride + lower + j] within the band, and `kill` is 1 - gamma.
    """
    n = len(nodes)
    stride = min(lower + upper, n)
    left, right, classes = 0, n - 1, 0
    for step in range(n):
        left_stop, right_first = min(left + upper, right) + 1, max(right - lower, left)
        left_out, right_out = nodes[left].exit, nodes[right].exit
        for j in range(left + 1, left_stop):
            left_out += chain[np.uint64(left * stride + lower + j)]
        for j in range(right_first, right):
            right_out += chain[np.uint64(right * stride + lower + j)]
        # A state that is known to be transient, or the last of its class, has no reason to wait.
        shorter = nodes[left].time * right_out <= nodes[right].time * left_out
        if nodes[left].exit > 0 or left_out == 0 or (shorter and nodes[right].exit == 0 and right_out > 0):
            k, out, first, stop = left, left_out, left + 1, left_stop
            sources_first, sources_stop = left + 1, min(left + lower, right) + 1
            left += 1
        else:
            k, out, first, stop = right, right_out, right_first, right
            sources_first, sources_stop = max(right - upper, left), right
            right -= 1
        node, row = nodes[k], k * stride + lower
        nodes[step].order, node.first, node.stop = k, first, stop
        pivot, rate = out + kill * node.time, node.reward / node.time
        if out == 0:
            node.gain, node.exit, node.time, node.reward = rate / kill if kill else rate, 1.0, 0.0, 0.0
            classes += 1
        else:
            node.time = min(node.time / pivot, LONGEST_STAY)
            node.reward = rate * node.time
            node.exit /= pivot
            for j in range(first, stop):
                chain[np.uint64(row + j)] /= pivot
        for i in range(sources_first, sources_stop):
            source, source_row = nodes[i], i * stride + lower
            flow = chain[np.uint64(source_row + k)]
            if flow > 0:
                source.time += flow * node.time
                source.reward += flow * node.reward
                if node.exit > 0:
                    leaving = max(flow * node.exit, 1 / LONGEST_STAY)
                    near, far = (node, source) if leaving > source.exit else (source, node)
                    pull = min(leaving, source.exit) / (leaving + source.exit) * gain_above(far, near)
                    source.gain, source.gain_low = add(near.gain, near.gain_low, pull)
                    sizes = source.exit * source.gain_size + leaving * node.gain_size
                    source.gain_size = abs(pull) + sizes / (source.exit + leaving)
                    source.exit += leaving
                for j in range(first, stop):
                    chain[np.uint64(source_row + j)] += flow * chain[np.uint64(row + j)]
    return classes


@inner
def _substitute(chain: Floats, lower: int, upper: int, nodes: Nodes, kill: float) -> None:
    """Bring the states back, each as a small step from its likeliest successor.

    A bias comes out right only if the gain is the same everywhere.
    """
    n = len(nodes)
    stride = min(lower + upper, n)
    for step in range(n - 1, -1, -1):
        k = nodes[step].order
        node, row = nodes[k], k * stride + lower
        high = low = 0.0
        if kill:  # until now, `gain` has been the mean over the exits: of their gains, or else of their values
            high, low, node.gain, node.gain_low = node.gain, node.gain_low, 0.0, 0.0
        likeliest, near, exit_high, exit_low = node.exit, node, high, low
        for j in range(node.first, node.stop):
            if chain[np.uint64(row + j)] > likeliest:
                likeliest, near, high, low = chain[np.uint64(row + j)], nodes[j], nodes[j].value, nodes[j].value_low
        drift, rise = node.exit * gain_above(node, near), node.exit * ((exit_high - high) + (exit_low - low))
        node.gain_size = node.exit * node.gain_size + abs(drift)
        for j in range(node.first, node.stop):
            chance, above = chain[np.uint64(row + j)], gain_above(nodes[j], near)
            drift += chance * above
            node.gain_size += chance * (nodes[j].gain_size + abs(above))
            rise += chance * ((nodes[j].value - high) + (nodes[j].value_low - low))
        node.gain, node.gain_low = add(near.gain, near.gain_low, drift)
        node.value, node.value_low = add(high, low, rise + (node.reward - node.time * (node.gain + kill * high)))


@inner
def gain_above(one: Any, other: Any) -> Any:
    return (one.gain - other.gain) + (one.gain_low - other.gain_low)


@inner
def value_above(one: Any, other: Any) -> Any:
    return (one.value - other.value) + (one.value_low - other.value_low)


@kernel
def add(high: Any, low: Any, term: Any) -> tuple[Any, Any]:
    """(high + low) + term as two floats, by Knuth's error-free sum."""
    term = term + low
    total = high + term
    taken = total - high
    return total, (high - (total - taken)) + (term - taken)
