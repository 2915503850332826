"""Policy iteration in Howard's multichain form, on the evaluation of `elimination`. gamma = 1 is average reward."""

import numpy as np

from rlstruct.core.arrays import Floats, Ints
from rlstruct.core.kernels import kernel
from rlstruct.mdp.model import Indices
from rlstruct.mdp.planners.elimination import NODE, Nodes, add, eliminate, gain_above, inner, substitute

EPSILON = float(np.finfo(float).eps)
TIE = 4 * EPSILON  # two actions tie when they differ by this share of the terms that were summed
MARGINAL = 1e4  # a round that gains under this many ties may be chasing rounding, so it widens the tie
EAGER = 6

# What a pass of elimination pays. With several gains, the bias is that of each reward's excess over the gain.
# A bias is then centred on its long-run mean, which is the gain of a chain that pays the bias.
# Discounted values are refined by paying their residual, which counts where they mix those of several classes.
REWARDS, EXCESS, BIAS, RESIDUAL = range(4)


@kernel(error_model="numpy", no_cfunc_wrapper=True)
def iterate(
    data: Floats,
    starts: Indices,
    columns: Indices,
    r: Floats,
    gamma: float,
    lower: int,
    upper: int,
    policy: Ints,
    answer: Floats,
) -> tuple[float, float]:
    """Improve `policy` until it is optimal; if it starts with -1, begin with the best rewards.

    No transition goes more than `lower` states down or `upper` states up. `answer` receives a row of values (or
    biases) and one of gains. Returns a bound on the error per step, and the largest reward in use.
    """
    n, actions = r.shape
    chain, both = np.empty(n * (min(lower + upper, n) + 1) + lower), np.empty(2 * n, NODE)
    nodes, extra = both[:n], both[n:]
    if policy[0] < 0:
        for s in range(n):
            policy[s] = 0
            for a in range(actions):
                if r[s, a] > r[s, policy[s]]:
                    policy[s] = a
    tie, rounds, remembered, settled, stage = TIE, 0, -1, False, REWARDS
    error = scale = 0.0
    while True:
        current = nodes if stage == REWARDS else extra
        for s in range(n):
            if stage <= EXCESS:
                current[s].reward = r[s, policy[s]] - (nodes[s].gain if stage == EXCESS else 0.0)
            else:
                current[s].reward = nodes[s].high if stage == BIAS else nodes[s].reward
        _load(data, starts, columns, actions, gamma, lower, upper, policy, chain, current)
        classes = eliminate(chain, lower, upper, current, 1 - gamma)
        substitute(chain, lower, upper, current, 1 - gamma)
        for s in range(n):
            if stage == EXCESS:
                nodes[s].high, nodes[s].low = extra[s].high, extra[s].low
            elif stage != REWARDS:
                change = -extra[s].gain if stage == BIAS else extra[s].high
                nodes[s].high, nodes[s].low = add(nodes[s].high, nodes[s].low, change)
        if gamma == 1 and classes > 1 and stage != BIAS:
            stage += 1
            continue
        if settled:
            break
        mark = 0
        for s in range(n):
            mark = (mark * 1_000_003 + policy[s] + 1) % 1_000_000_000_039
        switch = mark != remembered
        ties, error, residual, scale = improve(data, starts, columns, r, gamma, nodes, policy, tie, rounds, switch)
        if ties == 0:
            if stage != REWARDS or (gamma < 1 and residual <= 16 * tie * scale):
                break
            stage, settled = (BIAS, True) if gamma == 1 else (RESIDUAL, False)
            continue
        stage, rounds = REWARDS, rounds + 1
        if ties < MARGINAL:
            tie *= 2
        if rounds & (rounds - 1) == 0:  # Brent's test for a cycle, which only rounding can cause
            remembered = mark
    for s in range(n):
        answer[0, s], answer[1, s] = nodes[s].high, nodes[s].gain
    return error, scale


@inner
def _load(
    data: Floats,
    starts: Indices,
    columns: Indices,
    actions: int,
    gamma: float,
    lower: int,
    upper: int,
    policy: Ints,
    chain: Floats,
    nodes: Nodes,
) -> None:
    n = len(nodes)
    for k in range(len(chain)):
        chain[k] = 0.0
    for s in range(n):
        node = nodes[s]
        node.time = 1.0
        node.exit = node.gain = node.gain_low = node.blur = 0.0
        pair, row = s * actions + policy[s], s * min(lower + upper, n) + lower
        shared = starts[pair] if len(columns) < len(data) else np.uint32(0)
        for k in range(starts[pair], starts[pair + 1]):
            if data[k] > 0:
                chain[np.uint64(row + columns[k - shared])] += gamma * data[k]


@kernel(error_model="numpy", no_cfunc_wrapper=True, _nrt=False)
def improve(
    data: Floats,
    starts: Indices,
    columns: Indices,
    r: Floats,
    gamma: float,
    nodes: Nodes,
    policy: Ints,
    tie: float,
    rounds: int,
    switch: bool,
) -> tuple[float, float, float, float]:
    """Switch each state to its best action, by gain and then by bias, keeping the current one on a tie.

    Returns the largest improvement made, in ties; a bound on the error per step, if the values are the policy's;
    how far they are from that; and the largest reward in use. A difference within a tie is one that changing
    the probabilities by the share `tie` would explain, and that moves no value by more than 2 n such shares.

    After EAGER rounds a switch also raises `nodes` at once, so that news can cross a long chain in one round.
    Each node's `reward` receives its residual.
    """
    n, actions = r.shape
    scale = ties = doubt = residual = largest = 0.0
    for s in range(n):
        scale = max(scale, abs(r[s, policy[s]]))
    raised = False  # once a gain is raised, biases cannot be compared until the next evaluation
    for visit in range(n):
        s = visit if rounds % 2 else n - 1 - visit
        node, held = nodes[s], policy[s]
        level = node.gain + (1 - gamma) * node.high
        unseen = 4 * n * EPSILON**2 * abs(node.high)  # beyond even two floats
        own = own_size = own_drift = own_crossing = best = best_drift = 0.0
        for turn in range(actions):
            a = held if turn == 0 else turn - (turn <= held)
            if r[s, a] == -np.inf:
                continue
            pair = np.uint64(s * actions + a)
            shared = starts[pair] if len(columns) < len(data) else np.uint32(0)
            rise = size = drift = crossing = 0.0
            for k in range(starts[pair], starts[pair + np.uint64(1)]):
                successor = nodes[columns[k - shared]]
                step = data[k] * ((successor.high - node.high) + (successor.low - node.low))
                rise += step
                size += abs(step)
                if gamma == 1:
                    step = data[k] * gain_above(successor, node)
                    drift += step
                    crossing += abs(step) + (data[k] * (successor.blur + node.blur) if step else 0.0)
            advantage, size = r[s, a] - level + gamma * rise, size + scale
            if turn == 0:
                own, own_size, own_drift, own_crossing = advantage, size, drift, crossing
                node.reward = own
                largest, residual = max(largest, size), max(residual, abs(advantage) - tie * size)
                continue
            hope, advantage, margin = advantage - min(own, 0.0), advantage - own, tie * (size + own_size)
            if abs(drift) > 2 * abs(own_drift) + 4 * tie * (crossing + own_crossing):
                if drift > 0:
                    doubt = max(doubt, scale)
                    if switch and drift > best_drift:
                        best_drift, policy[s], ties = drift, a, np.inf
            elif hope + margin + unseen > 0:
                largest = max(largest, size)
                doubt = max(doubt, hope - margin + unseen)
                if switch and best_drift == 0 and not raised and advantage > max(best, margin + unseen):
                    best, policy[s] = advantage, a
                    ties = max(ties, advantage / (margin + unseen))
        if ties and rounds > EAGER:
            if best_drift or own_drift > 4 * tie * own_crossing:
                node.gain, node.gain_low = add(node.gain, node.gain_low, max(best_drift, own_drift))
                raised = True
            elif best + own > 2 * tie * own_size + unseen:
                node.high, node.low = add(node.high, node.low, best + own)
    return ties, doubt + 4 * tie * min(largest, 2 * n * scale), residual, scale
