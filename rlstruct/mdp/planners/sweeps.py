"""Bellman sweeps that skip the actions that cannot win: modified policy iteration, and the steps of a finite horizon.

The current policy's rows are kept together, and swept often. Every other action has a ceiling on its value, and
its row is read only if it might win. Rising values lift all ceilings at once, so each is stored less the lift.
"""

import numpy as np

from rlstruct.core.arrays import Floats, Ints
from rlstruct.core.kernels import kernel, nonallocating
from rlstruct.mdp.planners.elimination import inner
from rlstruct.mdp.planners.howard import EPSILON
from rlstruct.mdp.planners.induction import backward_induction
from rlstruct.mdp.storage import Flat, Indices, Storage, dense_mean

Held = tuple[Floats, Indices, Indices, Indices, Floats]  # probabilities, columns, row starts, row stops, rewards

AIM = 2e-14  # with no tolerance given, the error per step to reach, as a share of the rewards and relative values
BLOCK = 256  # states whose rivals are listed before any is read, so that reads can overlap


def sweep(
    model: Storage, gamma: float, aim: float | None, policy: Ints, answer: Floats, budget: int
) -> tuple[float, float]:
    """As `howard.iterate`, but it gives up after `budget` passes over a policy's rows, with an infinite error.

    It iterates on relative values h. Whatever they are, the optimal reward per step lies between the least and the
    greatest entry of Th - h.
    """
    (n, actions), left = model.r.shape, budget
    previous = zeros = np.zeros(n)
    first_ceilings, unevenness = model.r, 1.0
    if model.first_sweep:  # it holds one sweep already
        weights, span, means, unevenness = model.first_sweep
        previous, first_ceilings = span * weights, model.r + gamma * span * means
    ceilings = first_ceilings.copy()
    held, h = _start(model, ceilings, policy)
    rewards, backed = held[-1], np.empty(n)
    lift, changed = 0.0, n * (actions > 1)
    least, most, _ = _compare(h, previous, 1.0)
    size = float(np.abs(rewards).max())
    while left > 0:
        target = max(aim or 0.0, AIM * size) / 2
        # An evaluation is wasted beyond the change that the next improvement will bring.
        rough = (most - least) * min(0.03, changed / n / 4)
        left -= _relax(held, rewards, gamma, h, backed, max(target, rough), min(left, 50) if changed else left)
        lift += gamma * _compare(h, previous, unevenness)[2]
        top = gamma * _compare(h, zeros, unevenness)[2]
        changed, read = _challenge(model.flat, model.r, gamma, h, ceilings, lift, top, policy, held, backed)
        left -= 1 + read // n
        least, most, _ = _compare(backed, h, 1.0)
        scale = float(np.abs(rewards).max())
        size = scale + float(np.abs(h).max())
        if most - least <= max(aim or 0.0, AIM * size) * 0.75:
            level = (least + most) / 2
            if gamma < 1:
                answer[0] = backed + gamma * level / (1 - gamma)
            else:  # a bias is centred on its long-run mean, which is the gain of paying it
                previous[:] = 0
                if _relax(held, h, gamma, previous, backed, 50 * target, 2 * budget) == 2 * budget:
                    break
                answer[0], answer[1] = h - (backed[0] - previous[0]), level
            if model.borrowed and model.first_sweep:  # a row whose ceiling stands has had no effect
                model.verify(np.flatnonzero(ceilings != first_ceilings))
            return most - least + 8 * EPSILON * size, scale
        previous, h = h, backed - backed[0]
    return np.inf, 0.0


def induct(model: Storage, gamma: float, horizon: int) -> tuple[Ints, Floats]:
    """The best action and the value at each step and state."""
    model.verify()
    n, ceilings, lift = len(model.r), model.r.copy(), 0.0
    policy, backed = np.empty((horizon, n), np.int64), np.empty(n)
    held, _ = _start(model, ceilings, policy[-1])

    def backup(h: int, ahead: Floats) -> Floats:
        nonlocal lift
        lift = _step(model.flat, model.r, gamma, ahead, ceilings, lift, policy, h, held, backed)
        return backed

    return policy, backward_induction(backup, horizon, n)[:-1]


def _start(model: Storage, ceilings: Floats, policy: Ints) -> tuple[Held, Floats]:
    """Hold the best actions, and give their values. Sparse rows are copied, with room for any other."""
    (data, starts, columns), n, values = model.flat, len(policy), np.empty(len(policy))
    if len(columns) < len(data):
        held = data, columns, np.empty(n, starts.dtype), np.empty(n, starts.dtype), np.empty(n)
    else:
        firsts = np.empty(n, starts.dtype)
        room = _make_room(starts, firsts)
        held = np.empty(room), np.empty(room, columns.dtype), firsts, firsts.copy(), np.empty(n)
    _hold_best(model.flat, model.r, ceilings, policy, held, values)
    return held, values


@kernel
def _make_room(starts: Indices, firsts: Indices) -> int:
    room, actions = 0, (len(starts) - 1) // len(firsts)
    for s in range(len(firsts)):
        firsts[s], longest = room, 0
        for pair in range(s * actions, (s + 1) * actions):
            longest = max(longest, int(np.int64(starts[pair + 1] - starts[pair])))
        room += longest
    return room


@nonallocating(forceinline=False)
def _hold_best(flat: Flat, r: Floats, ceilings: Floats, policy: Ints, held: Held, values: Floats) -> None:
    for s in range(len(r)):
        best, most = 0, ceilings[s, 0]
        for a in range(1, r.shape[1]):
            best, most = a if ceilings[s, a] > most else best, max(most, ceilings[s, a])
        policy[s], values[s] = best, most
    for s in range(len(r)):
        _hold(flat, r, ceilings, s, policy[s], held)


@inner
def _hold(flat: Flat, r: Floats, ceilings: Floats, s: int, a: int, held: Held) -> None:
    (data, starts, columns), (chances, targets, firsts, stops, rewards) = flat, held
    start, stop = starts[s * r.shape[1] + a], starts[s * r.shape[1] + a + 1]
    rewards[s], ceilings[s, a] = r[s, a], -np.inf
    if len(columns) < len(data):
        firsts[s], stops[s] = start, stop
        return
    place = np.uint64(firsts[s])
    for k in range(start, stop):
        chances[place], targets[place] = data[k], columns[k]
        place += np.uint64(1)
    stops[s] = place


@nonallocating(no_cpython_wrapper=True, no_cfunc_wrapper=True)
def _row_mean(data: Floats, columns: Indices, start: int, stop: int, values: Floats) -> float:
    if len(columns) < len(data):
        return dense_mean(data, start, values)
    total = 0.0
    for k in range(start, stop):
        total += data[k] * values[columns[k]]
    return total


@nonallocating(forceinline=False)
def _relax(held: Held, rewards: Floats, gamma: float, h: Floats, backed: Floats, target: float, most: int) -> int:
    """Sweep relative values `h` until one more step, left in `backed`, has a change of span `target` or less."""
    chances, targets, firsts, stops, _ = held
    done = 0
    while True:
        least, greatest, done = np.inf, -np.inf, done + 1
        for s in range(len(h)):
            backed[s] = step = rewards[s] + gamma * _row_mean(chances, targets, firsts[s], stops[s], h)
            least, greatest = min(least, step - h[s]), max(greatest, step - h[s])
        if greatest - least <= target or done >= most:
            return done
        origin = backed[0]
        for s in range(len(h)):
            h[s] = backed[s] - origin


@kernel
def _challenge(
    flat: Flat,
    r: Floats,
    gamma: float,
    values: Floats,
    ceilings: Floats,
    lift: float,
    top: float,
    policy: Ints,
    held: Held,
    backed: Floats,
) -> tuple[int, int]:
    """Raise `backed` from the policy's step to the best one. Counts the switches, and the rows read.

    No row has more than `top` ahead of it, which is a second ceiling.
    """
    (data, starts, columns), (n, actions) = flat, r.shape
    rivals, means = np.empty((BLOCK * actions + 1, 2), np.uint64), np.empty(BLOCK * actions)
    changed = read = 0
    for first in range(0, n, BLOCK):
        count = np.uint64(0)
        for s in range(np.uint64(first), np.uint64(min(first + BLOCK, n))):
            bar, reward_bar = backed[s] - lift, backed[s] - top
            for a in range(np.uint64(actions)):
                rivals[count, 0], rivals[count, 1] = s, a
                count += np.uint64((ceilings[s, a] > bar) & (r[s, a] > reward_bar))
        if len(columns) == len(data):
            for i in range(count):  # touching both ends of each row fetches many rows from memory at once
                pair = rivals[i, 0] * np.uint64(actions) + rivals[i, 1]
                start, last = starts[pair], starts[pair + np.uint64(1)] - np.uint64(1)
                means[i] = data[start] + data[last] + (columns[start] + columns[last])
        for i in range(count):
            pair = rivals[i, 0] * np.uint64(actions) + rivals[i, 1]
            means[i] = _row_mean(data, columns, starts[pair], starts[pair + np.uint64(1)], values)
        beaten = False
        for i in range(count):
            s, a = rivals[i, 0], rivals[i, 1]
            q = r[s, a] + gamma * means[i]
            ceilings[s, a] = q - lift
            if q > backed[s]:
                ceilings[s, policy[s]], backed[s], policy[s], beaten = backed[s] - lift, q, a, True
            if beaten and (i + 1 == count or rivals[i + 1, 0] != s):
                _hold(flat, r, ceilings, int(np.int64(s)), policy[s], held)
                changed, beaten = changed + 1, False
        read += int(np.int64(count))
    return changed, read


@nonallocating(forceinline=False)
def _compare(new: Floats, old: Floats, unevenness: float) -> tuple[float, float, float]:
    """The least and the greatest change, and a bound on its mean under any row, by Cauchy and Schwarz."""
    least, most, mean, squares = np.inf, -np.inf, 0.0, 0.0
    for s in range(len(new)):
        change = new[s] - old[s]
        least, most, mean = min(least, change), max(most, change), mean + change
    if unevenness >= 1:
        return least, most, most
    mean /= len(new)
    for s in range(len(new)):
        squares += (new[s] - old[s] - mean) ** 2
    return least, most, min(most, mean + unevenness * np.sqrt(squares))


@kernel
def _step(
    flat: Flat,
    r: Floats,
    gamma: float,
    ahead: Floats,
    ceilings: Floats,
    lift: float,
    policy: Ints,
    h: int,
    held: Held,
    backed: Floats,
) -> float:
    """Back `ahead` up into `backed` and `policy[h]`, beginning with the next step's actions. Returns the new lift."""
    top = -np.inf
    for s in range(len(r)):
        top, policy[h, s] = max(top, gamma * ahead[s]), policy[min(h + 1, len(policy) - 1), s]
    _relax(held, held[-1], gamma, ahead, backed, np.inf, len(r))
    _challenge(flat, r, gamma, ahead, ceilings, lift, top, policy[h], held, backed)
    return lift + gamma * _compare(backed, ahead, 1.0)[2]
