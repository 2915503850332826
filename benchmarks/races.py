"""The planner's own linear algebra against the plain way by a library, in CPU time. The values must agree."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np
from scipy.sparse import csr_array, eye_array
from scipy.sparse.linalg import spsolve
from threadpoolctl import threadpool_limits

from rlstruct.core.kernels import kernel
from rlstruct.envs.finite.garnet import garnet
from rlstruct.envs.finite.queue import queue
from rlstruct.mdp import FiniteMDP, solve_average, solve_discounted
from rlstruct.mdp.planners.batch import solve_many

GAMMA = 0.9999
Row = tuple[str, str, str]


def timed(job: Callable[[], Any]) -> tuple[float, Any]:
    times = []
    for _ in range(4):
        start, answer = time.process_time(), job()
        times.append(time.process_time() - start)
    return min(times), answer


def race(name: str, own: Callable[[], Any], library: Callable[[], Any]) -> Row:
    (ours, found), (theirs, expected) = timed(own), timed(library)
    np.testing.assert_allclose(found, expected, rtol=1e-7, err_msg=name)
    return name, f"{1e3 * ours:.3g} ms by hand", f"{1e3 * theirs:.3g} ms by the library, {theirs / ours:.1f}x"


@kernel(error_model="numpy", fastmath={"reassoc"})
def compiled_bicgstab(data: Any, starts: Any, columns: Any, right: Any, rtol: float, most: int) -> tuple[Any, bool]:
    """Van der Vorst's method, with no Python and no temporary array in its loop. The planner uses SciPy's."""
    n = len(right)
    x, residual, direction = np.zeros(n), right.copy(), right.copy()
    shadow, along, across = np.sin(1.0 + np.arange(n) ** 2), np.empty(n), np.empty(n)

    def dot(one: Any, other: Any) -> float:
        total = 0.0
        for i in range(n):
            total += one[i] * other[i]
        return total

    def multiply(vector: Any, out: Any) -> None:
        for i in range(n):
            total = 0.0
            for k in range(starts[i], starts[i + 1]):
                total += data[k] * vector[columns[k]]
            out[i] = total

    rho, enough = dot(shadow, residual), rtol**2 * dot(right, right)
    for _ in range(most):
        if not dot(residual, residual) > enough:
            break
        multiply(direction, along)
        alpha = rho / dot(shadow, along)
        for i in range(n):
            residual[i] -= alpha * along[i]
        multiply(residual, across)
        omega = dot(across, residual) / (dot(across, across) + 1e-300)
        for i in range(n):
            x[i] += alpha * direction[i] + omega * residual[i]
            residual[i] -= omega * across[i]
        previous, rho = rho, dot(shadow, residual)
        for i in range(n):
            direction[i] = residual[i] + rho / previous * alpha / omega * (direction[i] - omega * along[i])
    return x, not dot(residual, residual) <= enough


def bicgstab(states: int) -> Row:
    """A whole solve of a random graph with five absorbing states, which is too slow for sweeps."""
    free = garnet(np.random.default_rng(0), states=states, actions=3)
    entries, r = free.rows.tocoo(), free.r + 2 * (np.arange(states) < 5)[:, None]
    targets = np.where(entries.row < 15, entries.row // 3, entries.col)
    mdp = FiniteMDP(csr_array((entries.data, (entries.row, targets)), shape=entries.shape), r)

    def compiled(A: Any, right: Any, x0: Any, rtol: float, maxiter: int) -> Any:
        return compiled_bicgstab(A.data, A.indptr.view("u4"), A.indices.view("u4"), right, rtol, maxiter)

    def with_compiled() -> Any:
        with patch("scipy.sparse.linalg.bicgstab", compiled):
            return solve_average(mdp).gain

    return race(f"BiCGSTAB, {states:,} states", with_compiled, lambda: solve_average(mdp).gain)


def by_sparse_lu(mdp: FiniteMDP) -> Any:
    states, policy, seen = np.arange(mdp.states), mdp.r.argmax(axis=1), set()
    while policy.tobytes() not in seen:
        seen.add(policy.tobytes())
        moves = csr_array(mdp.rows[states * mdp.actions + policy])
        values = spsolve((eye_array(mdp.states) - GAMMA * moves).tocsc(), mdp.r[states, policy])
        policy = (mdp.r + GAMMA * (mdp.rows @ values).reshape(mdp.r.shape)).argmax(axis=1)
    return values


def elimination(states: int) -> Row:
    mdp = queue(states=states)
    name = f"Elimination against sparse LU, a queue of {states:,} states"
    return race(name, lambda: solve_discounted(mdp, GAMMA).values, partial(by_sparse_lu, mdp))


def by_lapack(P: Any, r: Any) -> Any:
    (models, states), policy, previous = np.indices(r.shape[:2]), r.argmax(axis=2), None
    while not np.array_equal(policy, previous):
        system = np.eye(r.shape[1]) - GAMMA * P[models, states, policy]
        values = np.linalg.solve(system, r[models, states, policy][..., None])[..., 0]
        previous, policy = policy, (r + GAMMA * np.einsum("msat,mt->msa", P, values)).argmax(axis=2)
    return values


def lanes(states: int, actions: int) -> Row:
    rng = np.random.default_rng(0)
    P, r = rng.dirichlet(np.ones(states), (10_000, states, actions)), rng.random((10_000, states, actions))
    name = f"solve_many against stacked LAPACK, 10,000 models of {states} x {actions}"
    return race(name, lambda: solve_many(P, r, GAMMA).values, partial(by_lapack, P, r))


def rows() -> Iterator[Row]:
    with threadpool_limits(1):
        yield from map(bicgstab, (2000, 20_000, 100_000))
        yield from map(elimination, (500, 5000))
        yield from (lanes(2, 2), lanes(10, 4))


if __name__ == "__main__":
    for row in rows():
        print(*row, sep=" | ", flush=True)
