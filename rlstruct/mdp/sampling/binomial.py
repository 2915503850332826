"""Uniform, binomial and multinomial draws for compiled loops. Each takes the generator's state, and returns the next.

The generator is SplitMix64 (Steele, Lea and Flood 2014), whose state stays in a register. The binomial goes by
inversion at a small mean, and else by Hörmann's transformed rejection (1993). It holds for any int64 count, where
NumPy's and numba's do not. benchmarks/binomial.py races them, for speed and for exactness.
"""

import math

import numpy as np

from rlstruct.core.arrays import Floats, Ints
from rlstruct.core.kernels import kernel, nonallocating

State = np.uint64
_STEP, _FIRST, _SECOND = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_FEW_TRIALS = 16
_SMALL_MEAN = 12
_INVERSES = 1 / np.arange(1, 129)


def seed_from(rng: np.random.Generator) -> int:
    """A kernel starts from `State(seed)`. Handing it the Generator itself would cost more than a small draw."""
    return rng.bit_generator.random_raw() >> 1


@kernel
def uniform(state: State) -> tuple[float, State]:
    state += _STEP
    bits = (state ^ (state >> np.uint64(30))) * _FIRST
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND
    return float(np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(11))) * 2.0**-53, state


@nonallocating
def multinomial(
    n: int, weights: Floats, start: int, size: int, tails: Floats, counts: Ints, state: State
) -> tuple[int, State]:
    """Share `n` draws out in proportion to `size` of the `weights`, from `start` on, using `tails` as scratch space.

    It stops when no draw is left, and returns the number of `counts` that it has written.
    """
    tail = 0.0
    for j in range(size - 1, -1, -1):  # summed from the end, since subtracting would lose a rare outcome
        tails[j] = tail
        tail += weights[start + j]
    written = 0
    while n and written < size:
        count, state = binomial(n, weights[start + written], tails[written], state)
        counts[written], n, written = count, n - count, written + 1
    return written, state


@kernel(error_model="numpy")
def binomial(n: int, heads: float, tails: float, state: State) -> tuple[int, State]:
    """The heads in `n` tosses at the odds `heads` : `tails`. One chance could not tell 1 - 1e-17 from 1."""
    rarer, count = min(heads, tails), 0
    if rarer > 0:
        p = rarer / (heads + tails)
        if n <= _FEW_TRIALS:
            for _ in range(n):
                u, state = uniform(state)
                count += u < p
        elif n * p < _SMALL_MEAN:
            count, state = _by_inversion(n, p, state)
        else:
            count, state = _by_rejection(n, p, state)
    return (n - count if heads > tails else count), state


@kernel(error_model="numpy")
def _by_inversion(n: int, p: float, state: State) -> tuple[int, State]:
    while True:  # a second round is for a draw that rounding has left beyond the total mass
        u, state = uniform(state)
        if u < 1 - n * p:  # which is below the chance of 0
            return 0, state
        mass, odds = math.exp(n * math.log1p(-p)), p / (1 - p)
        for k in range(min(n + 1, len(_INVERSES))):
            u -= mass
            if u < 0:
                return k, state
            mass *= (n - k) * odds * _INVERSES[k]


@kernel(error_model="numpy")
def _by_rejection(n: int, p: float, state: State) -> tuple[int, State]:
    spread = math.sqrt(n * p * (1 - p))
    b = 1.15 + 2.53 * spread
    a = -0.0873 + 0.0248 * b + 0.01 * p
    whole = int(n * p)  # kept apart from the rest, since above 2^53 a float skips counts
    while True:
        u, state = uniform(state)
        v, state = uniform(state)
        edge = 0.5 - abs(u - 0.5)
        rest = np.floor((2 * a / edge + b) * (u - 0.5) + (n * p - whole) + 0.5)
        if edge >= 0.07 and v * b <= 0.92 * b - 4.2:
            return whole + int(rest), state
        if -whole <= rest <= n - whole:
            height = v * (2.83 + 5.1 / b) * spread / (a / edge**2 + b)
            if _under_mass(height, whole + int(rest), n, p):
                return whole + int(rest), state


@kernel(error_model="numpy")
def _under_mass(height: float, k: int, n: int, p: float) -> bool:
    """Whether `height` is at most the chance of k, as a share of the chance of the mode."""
    mode, odds = int((n + 1) * p), p / (1 - p)
    away = k - mode
    if abs(away) <= 12:
        rise = fall = 1.0
        for i in range(min(k, mode), max(k, mode)):
            rise, fall = rise * ((n - i) * odds), fall * (i + 1)
        return height * fall <= rise if away > 0 else height * rise <= fall
    # Stirling's formula, arranged so that no terms of size n cancel.
    below, above = mode + 1.0, n - mode + 1.0
    return math.log(height) <= (
        away * math.log(odds * above / below)
        - (k + 0.5) * math.log1p(away / below)
        - (n - k + 0.5) * math.log1p(-away / above)
        + (_stirling_rest(mode) - _stirling_rest(k) + _stirling_rest(n - mode) - _stirling_rest(n - k))
    )


@kernel(error_model="numpy")
def _stirling_rest(k: int) -> float:
    x = k + 1.0
    if k < 30:
        return math.lgamma(x) - (x - 0.5) * math.log(x) + x - 0.5 * math.log(2 * math.pi)
    y = 1 / x
    return (1 / 12 - (1 / 360 - y * y / 1260) * y * y) * y
