"""Weights that can be changed, and drawn from, in logarithmic time.

With n weights, tree[n:] holds them, each earlier node holds the sum of its two children, and tree[1] is the total.
"""

import numpy as np

from rlstruct.core.arrays import Floats
from rlstruct.core.kernels import nonallocating


def sum_tree(weights: Floats) -> Floats:
    tree = np.concatenate([np.zeros(len(weights)), weights])
    add_up(tree)
    return tree


@nonallocating
def add_up(tree: Floats) -> None:
    for node in range(len(tree) // 2 - 1, 0, -1):
        tree[node] = tree[2 * node] + tree[2 * node + 1]


@nonallocating
def set_weight(tree: Floats, index: int, weight: float) -> None:
    node = len(tree) // 2 + index
    tree[node] = weight
    while node > 1:
        weight += tree[node ^ 1]
        node >>= 1
        tree[node] = weight


@nonallocating
def draw_index(tree: Floats, uniform: float) -> tuple[int, float]:
    """An index, drawn in proportion to its weight, and what is left of `uniform`, which is uniform again."""
    size, node, mass = len(tree) // 2, 1, uniform * tree[1]
    while node < size:
        left = tree[2 * node]
        right = (mass >= left) & (tree[2 * node + 1] > 0)  # rounding must never lead to a weight of 0
        node, mass = 2 * node + right, mass - left * right
    return node - size, mass / tree[node]
