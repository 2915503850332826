"""Exact planning beside QuantEcon and mdpsolver, each at the best of its settings that finish.

Every time covers building the model, with our validation, and solving it to 1e-6; our default, which goes on to
rounding, is shown too. Turning arrays into mdpsolver's lists is not counted. The values must agree.
"""

import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from rlstruct.envs.finite.garnet import garnet
from rlstruct.envs.finite.queue import queue
from rlstruct.mdp import FiniteMDP, solve_average, solve_discounted
from rlstruct.mdp.planners.batch import solve_many

TOLERANCE = 1e-6
GAMMAS = (0.99, 0.9999)
clock = time.perf_counter
Solver = Callable[[float], Any]  # from gamma to values


def timed(job: Callable[[], Any]) -> tuple[float, Any]:
    """The best of up to seven runs, within about a second and a half, and the answer."""
    times: list[float] = []
    while len(times) < 2 or (len(times) < 7 and sum(times[1:]) < 1.5):
        start, answer = clock(), job()
        times.append(clock() - start)
    return min(times), answer


def quantecon(P: Any, r: Any, methods: str) -> dict[str, Solver]:
    if not find_spec("quantecon"):
        return {}
    from quantecon.markov import DiscreteDP

    pairs = np.indices(r.shape).reshape(2, -1) if P.ndim == 2 else ()

    def solve(gamma: float, **options: Any) -> Any:
        model = DiscreteDP(r.ravel() if len(pairs) else r, P, gamma, *pairs)
        return model.solve(epsilon=TOLERANCE, max_iter=10**6, **options).v

    settings = {"pi": [{}], "mpi": [{"k": 5}, {"k": 20}]}
    return {
        f"QuantEcon {method}{options.get('k', '')}": partial(solve, method=method, **options)
        for method in methods.split()
        for options in settings[method]
    }


def mdpsolver(P: Any, r: Any, methods: str) -> dict[str, Solver]:
    if not find_spec("mdpsolver") or not methods:
        return {}
    from mdpsolver import model as Model

    def by_pair(entries: Any) -> list[Any]:
        rows = [entries[start:stop].tolist() for start, stop in pairwise(P.indptr)]
        return [rows[first : first + r.shape[1]] for first in range(0, r.size, r.shape[1])]

    given = {"rewards": r.tolist()}
    if P.ndim == 2:
        given |= {"tranMatProbs": by_pair(P.data), "tranMatColumns": by_pair(P.indices)}
    else:
        given["tranMatWithZeros"] = P.tolist()

    def solve(gamma: float, **options: Any) -> Any:
        model = Model()
        model.mdp(discount=gamma, **given)
        model.solve(tolerance=TOLERANCE, **options)
        return model.getValueVector()

    return {
        f"mdpsolver {method}{' parallel' * parallel}": partial(solve, algorithm=method, parallel=parallel)
        for method in methods.split()
        for parallel in (False, True)
    }


def race(name: str, ours: dict[str, Solver], peers: dict[str, Solver], gammas: Any = GAMMAS) -> Iterator[Any]:
    for gamma in gammas:
        mine = {how: timed(partial(solve, gamma)) for how, solve in ours.items()}
        theirs = {how: timed(partial(solve, gamma)) for how, solve in peers.items()}
        for how, (_, values) in theirs.items():
            assert np.abs(values - next(iter(mine.values()))[1]).max() < 10 * TOLERANCE, f"{how} disagrees on {name}"
        best = min(theirs, key=lambda how: theirs[how][0], default=None)
        ratios = ", ".join(f"{theirs[best][0] / seconds:.1f}x" for seconds, _ in mine.values()) if best else ""
        yield (
            f"{name}, gamma {gamma}",
            ", ".join(f"{1e3 * seconds:.3g} ms {how}" for how, (seconds, _) in mine.items()),
            f"{ratios} {best} ({1e3 * theirs[best][0]:.3g} ms)" if best else "no peer is installed",
        )


def one(name: str, P: Any, r: Any, of_quantecon: str, of_mdpsolver: str, gammas: Any = GAMMAS) -> Iterator[Any]:
    ours: dict[str, Solver] = {
        "to 1e-6": lambda gamma: solve_discounted(FiniteMDP(P, r), gamma, TOLERANCE).values,
        "by default": lambda gamma: solve_discounted(FiniteMDP(P, r), gamma).values,
    }
    yield from race(name, ours, quantecon(P, r, of_quantecon) | mdpsolver(P, r, of_mdpsolver), gammas)


def many(rng: np.random.Generator, states: int, actions: int, models: int = 10_000) -> Iterator[Any]:
    P, r = rng.dirichlet(np.ones(states), (models, states, actions)), rng.random((models, states, actions))
    ours: dict[str, Solver] = {
        "by solve_many": lambda gamma: solve_many(P, r, gamma).values,
        "in a loop": lambda gamma: [solve_discounted(FiniteMDP(P[m], r[m]), gamma).values for m in range(models)],
    }
    each = [quantecon(*model, "pi") | mdpsolver(*model, "vi mpi pi") for model in zip(P, r, strict=True)]

    def by(how: str, gamma: float, count: int = models) -> Any:
        return [solvers[how](gamma) for solvers in each[:count]]

    # A pilot leaves the two best settings, since the parallel ones can take minutes on models this small.
    quickest = sorted(each[0], key=lambda how: timed(partial(by, how, GAMMAS[0], 20))[0])[:2]
    peers: dict[str, Solver] = {how: partial(by, how) for how in quickest}
    yield from race(f"{models:,} models, {states} x {actions}", ours, peers)


def dense(rng: np.random.Generator, states: int, actions: int) -> Iterator[Any]:
    P, r = rng.dirichlet(np.ones(states), (states, actions)), rng.random((states, actions))
    yield from one(f"Dense {states} x {actions}", P, r, "pi mpi", "mpi")
    yield from one(f"Dense {states} x {actions}, rewards by state", P, r[:, :1].repeat(actions, 1), "pi mpi", "")


def random_graph(rng: np.random.Generator, states: int, actions: int, branching: int) -> Iterator[Any]:
    mdp = garnet(rng, states=states, actions=actions, branching=branching)
    name = f"Garnet {states:,} x {actions}, branching {branching}"
    yield from one(name, csr_array(mdp.rows), mdp.r, "mpi", "vi mpi" if states <= 20_000 else "")


def queues(states: int) -> Iterator[Any]:
    """At the longer horizon, methods that sweep take seconds."""
    mdp = queue(states=states)
    yield from one(f"Queue {states:,} x 5", mdp.rows, mdp.r, "pi mpi", "mpi", GAMMAS[:1])
    yield from one(f"Queue {states:,} x 5", mdp.rows, mdp.r, "pi", "", GAMMAS[1:])


def million(rng: np.random.Generator) -> Iterator[Any]:
    mdp = garnet(rng, states=10**6, actions=10, branching=5)
    yield from one("Garnet 1,000,000 x 10, branching 5", mdp.rows, mdp.r, "mpi", "", GAMMAS[:1])
    tracemalloc.start()
    start, _ = clock(), solve_average(FiniteMDP(mdp.rows, mdp.r))
    seconds, peak = clock() - start, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield (
        "The same, average reward",
        f"{seconds:.3g} s, {peak / 1e6:.0f} MB more",
        f"the model is {mdp.nbytes / 1e6:.0f} MB",
    )


def rows() -> Iterator[tuple[str, str, str]]:
    rng = np.random.default_rng(0)
    yield from many(rng, 2, 2)
    yield from many(rng, 10, 4)
    yield from dense(rng, 200, 5)
    yield from dense(rng, 1000, 10)
    yield from random_graph(rng, 1000, 4, 3)
    yield from random_graph(rng, 20_000, 10, 5)
    yield from random_graph(rng, 100_000, 10, 10)
    yield from queues(500)
    yield from queues(5000)
    yield from million(rng)


if __name__ == "__main__":
    for row in rows():
        print(*row, sep=" | ", flush=True)
