"""One step's model for AdaMB+: a binary partition of the state-action cube, with two quadratics in every box.

One fits the reward and the other the next state's value. Each is shrunk towards its parent's, the more so where
its own residuals are noisy, so a noiseless reward is resolved finely while a noisy future stays smooth.
Everything is in units of the reward's range.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from rlstruct.algos.online.shared.quadratics import expand, regress, restrict
from rlstruct.algos.online.shared.records import Records, record
from rlstruct.core.arrays import Floats
from rlstruct.core.kernels import kernel

NODE = record(
    child=int,  # the first of two; 0 in a leaf
    axis=int,
    depth=int,
    first=int,  # its samples, in the order that the fit leaves them
    count=int,
    doubt=float,  # how many plays it takes to move its Q half way to what they show
    plays=int,  # since the fit
    surprise=float,  # the sum of their errors
)
HALVINGS = 16  # of each axis, at most
ROOT_DEVIATION = 0.3  # of the root's coefficients, before any data
DEVIATION = 0.075  # of a child's coefficients from its parent's, per unit of its width
NOISE_FLOOR = 0.2  # the least noise, as a share of the deviation: a few samples can fit a kink too well
FIRST_NOISE = 0.04  # the variance that the root expects. A child expects its parent's,
NOISE_WEIGHT = 3  # with the weight of this many samples


class FittedTree(NamedTuple):
    nodes: Records
    boxes: Floats  # [node, 0] is the centre, and [node, 1] the reciprocals of the half sides
    thetas: Floats  # Q, in the box's own coordinates


@kernel(error_model="numpy")
def fit(points: Any, dim: int, targets: Floats, free: Floats, share: bool) -> tuple[Records, Floats, Floats]:
    """The tree for targets[0] + targets[1] at points[:, :dim]. Only the terms where `free` is 1 are used."""
    total, terms = len(points), len(free)
    room = 8 * total // terms + 64
    nodes, boxes = np.zeros(room, NODE), np.empty((room, 2, dim))
    thetas, noises = np.empty((room, 2, terms)), np.empty((room, 2))
    gram, work, freedom = np.empty((terms, terms)), np.empty((terms + 1, terms)), np.empty(terms)
    order = np.arange(total)
    nodes[0].count, boxes[0, 0], boxes[0, 1], thetas[0], noises[0] = total, 0.5, 2.0, 0.0, FIRST_NOISE
    index, end = 0, 1
    while index < end:  # parents first
        node = nodes[index]
        width = 2.0 ** (-node.depth / dim)  # the geometric mean of its sides
        # A box that is sure to split is only a prior for its children, and some of its samples will do.
        used = min(node.count, max(400, int(3 * _enough(terms, width, noises[index, 0] + noises[index, 1]))))
        v, features, residuals = np.empty((dim + 1, used)), np.empty((terms, used)), np.empty((2, used))
        for sample in range(used):
            row = order[node.first + sample * node.count // used]
            v[0, sample], residuals[0, sample], residuals[1, sample] = 1.0, targets[0, row], targets[1, row]
            for axis in range(dim):
                v[axis + 1, sample] = (points[row, axis] - boxes[index, 0, axis]) * boxes[index, 1, axis]
        expand(v, features, gram)
        deviation = DEVIATION * width if index and share else ROOT_DEVIATION
        for part in range(2):
            noise = noises[index, part] + (NOISE_FLOOR * DEVIATION * width) ** 2
            for term in range(terms):
                freedom[term] = free[term] * deviation / math.sqrt(noise)
            if index == 0:
                freedom[0] = 1e4  # the level is free
            squares = regress(features, gram, residuals[part], freedom, thetas[index, part], work)
            noises[index, part] = (squares + NOISE_WEIGHT * noise) / (used + NOISE_WEIGHT - min(used, terms) / 2)
        noise = noises[index, 0] + noises[index, 1]
        node.doubt = 2 + noise / (DEVIATION * width) ** 2
        if node.count >= _enough(terms, width, noise) and node.depth < HALVINGS * dim and end + 2 <= room:
            _split(nodes, boxes, thetas, noises, index, end, points, order)
            end += 2
        index += 1
    return nodes[:end], boxes[:end], thetas[:end]


@kernel
def _enough(terms: int, width: float, noise: float) -> float:
    """The samples at which a box splits: once its bias, which goes with its width, outweighs its noise."""
    return terms * (0.6 / math.sqrt(width) + 25 * noise / width**2)


@kernel
def _split(
    nodes: Records, boxes: Floats, thetas: Floats, noises: Floats, index: int, end: int, points: Any, order: Any
) -> None:
    """Halve a box on its next axis in turn. The halves start from its fits, and take its samples."""
    node, dim = nodes[index], boxes.shape[2]
    node.child, node.axis = end, node.depth % dim
    middle = node.first
    for place in range(node.first, node.first + node.count):
        if points[order[place], node.axis] < boxes[index, 0, node.axis]:
            order[place], order[middle] = order[middle], order[place]
            middle += 1
    nodes[end].first, nodes[end].count = node.first, middle - node.first
    nodes[end + 1].first, nodes[end + 1].count = middle, node.count - nodes[end].count
    for child in range(end, end + 2):
        nodes[child].depth, centre = node.depth + 1, child - end - 0.5
        for part in range(2):
            noises[child, part] = noises[index, part]
            for axis in range(dim):
                boxes[child, part, axis] = boxes[index, part, axis]
            for term in range(thetas.shape[2]):
                thetas[child, part, term] = thetas[index, part, term]
            restrict(thetas[child, part], dim, node.axis, centre)
        boxes[child, 0, node.axis] += centre / boxes[index, 1, node.axis]
        boxes[child, 1, node.axis] *= 2
