"""Our binomial and generator against NumPy's and numba's: the CPU time of a draw, and the law at the largest counts."""

from collections.abc import Iterator
from functools import partial

import numba
import numpy as np

from benchmarks.generative import seconds
from rlstruct.mdp.sampling.binomial import binomial, seed_from, uniform

SIZE = 200_000


@numba.njit
def ours(n, p, seed):
    drawn, state = np.empty(len(p), np.int64), np.uint64(seed)
    for i in range(len(p)):
        drawn[i], state = binomial(n, p[i], 1 - p[i], state)
    return drawn


@numba.njit
def numbas(n, p, rng):
    return np.array([rng.binomial(n, chance) for chance in p])


@numba.njit
def our_uniforms(size, seed):
    total, state = 0.0, np.uint64(seed)
    for _ in range(size):
        u, state = uniform(state)
        total += u
    return total


@numba.njit
def numpys_uniforms(size, rng):
    total = 0.0
    for _ in range(size):
        total += rng.random()
    return total


def rows() -> Iterator[tuple[str, str, str]]:
    rng = np.random.default_rng(0)
    ways = (lambda n, p: ours(n, p, seed_from(rng)), rng.binomial, lambda n, p: numbas(n, p, rng))

    chances = rng.random(SIZE)  # a new one for each draw, as in a multinomial
    for n in (10, 100, 10**4, 10**12):
        own, numpy_, numba_ = (seconds(partial(way, n, chances)) / SIZE * 1e9 for way in ways)
        yield f"A binomial, n = {n:.0e}", f"{own:.0f} ns", f"NumPy {numpy_:.0f} ns, numba {numba_:.0f} ns"

    loops = (lambda size: our_uniforms(size, seed_from(rng)), lambda size: numpys_uniforms(size, rng))
    own, theirs = (seconds(partial(loop, 10**7)) * 100 for loop in loops)
    yield "A uniform number in a kernel", f"{own:.1f} ns", f"a Generator {theirs:.1f} ns"
    own, theirs = (seconds(lambda loop=loop: [loop(1) for _ in range(10**4)]) * 100 for loop in loops)
    yield "Handing the stream to a kernel", f"{own:.1f} µs", f"a Generator {theirs:.1f} µs"

    for p in (5e-16, 5e-17):
        own, numpy_, numba_ = (way(10**17, np.full(SIZE, p)).var() / (1e17 * p) for way in ways)
        yield f"Variance over the true one, n = 1e17, p = {p}", f"{own:.2f}", f"NumPy {numpy_:.2f}, numba {numba_:.2f}"
    own, numpy_, numba_ = ((way(10**18, np.full(SIZE, 0.3)) % 2).mean() for way in ways)
    yield "Share of odd counts, n = 1e18, p = 0.3", f"{own:.2f}", f"NumPy {numpy_:.2f}, numba {numba_:.2f}"


if __name__ == "__main__":
    for row in rows():
        print(*row, sep=" | ")
