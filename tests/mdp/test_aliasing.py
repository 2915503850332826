"""A model and the arrays that it was built from never change each other."""

import pickle
import tracemalloc
from functools import partial

import numpy as np
import pytest
from scipy.sparse import coo_array, csc_matrix, csr_array, csr_matrix

from rlstruct.core.errors import InputError
from rlstruct.mdp import (
    FiniteMDP,
    evaluate_average,
    mixing_time,
    model,
    solve_average,
    solve_discounted,
    solve_finite_horizon,
)
from rlstruct.mdp.convert import from_toolbox
from rlstruct.mdp.horizon_model import FiniteHorizonMDP
from rlstruct.mdp.planners.batch import solve_many

IN_PLACE = [
    lambda P: P.sum(),
    lambda P: P.sum_duplicates(),
    lambda P: P.eliminate_zeros(),
    lambda P: P.data.fill(0.25),
]


def untidy(index=np.int64, dtype=float):
    """Out of order, with a repeat and a zero. Each state moves to state 1 with probability 7/8."""
    data, columns = np.tile([0.5, 0, 0.125, 0.375], 2).astype(dtype), np.tile([1, 0, 0, 1], 2)
    P = csr_array((data, columns, np.arange(0, len(data) + 1, 4)), shape=(2, 2))
    P.indices, P.indptr = P.indices.astype(index), P.indptr.astype(index)
    return P


def contents(P):
    return [x.tolist() for x in (P.data, P.indices, P.indptr)]


@pytest.mark.parametrize("change", IN_PLACE)
@pytest.mark.parametrize("form", [lambda P: P, csr_matrix, coo_array, csc_matrix])
@pytest.mark.parametrize(("index", "dtype"), [(np.int64, float), (np.int32, float), (np.int32, np.float32)])
def test_a_sparse_model_outlasts_changes_to_its_matrix(change, form, index, dtype):
    P = form(untidy(index, dtype))
    mdp = FiniteMDP(P, [[0.0], [1.0]])
    change(P)
    assert solve_average(mdp).gain.tolist() == mdp.P[:, 0, 1].tolist() == [0.875] * 2


@pytest.mark.parametrize("change", IN_PLACE[:3])
@pytest.mark.parametrize("index", [np.int32, np.int64])
def test_tidying_a_models_own_rows_changes_nothing(change, index):
    for mdp in (FiniteMDP(untidy(index), [[0.0], [1.0]]), FiniteMDP.unchecked(untidy(index), np.array([[0.0], [1.0]]))):
        change(mdp.rows)
        assert solve_average(mdp).gain.tolist() == [0.875] * 2


@pytest.mark.parametrize("rounding", [1, 1 + 1e-7])
def test_the_callers_matrix_is_left_as_it_was(rounding):
    P, R = untidy(), untidy()
    P.data *= rounding
    before = contents(P), contents(R)
    for mdp in (FiniteMDP(P, [[0.0], [1.0]]), from_toolbox([P], [R])):
        mixing_time(mdp), solve_average(mdp), mdp.rows.sum()
    FiniteHorizonMDP([P], [[[0.0], [1.0]]]).optimal_values()
    assert (contents(P), contents(R)) == before


def discounted_values(mdp):
    return solve_discounted(mdp, 0.9).values


def random_model(states, actions=4, seed=0):
    rng = np.random.default_rng(seed)
    return rng.dirichlet(np.ones(states), (states, actions)), rng.random((states, actions))


@pytest.mark.parametrize("states", [3, 100])
@pytest.mark.parametrize(
    "values",
    [
        lambda P, r: partial(discounted_values, FiniteMDP(P, r)),
        lambda P, r: partial(discounted_values, from_toolbox(P.transpose(1, 0, 2), r)),
        lambda P, r: FiniteHorizonMDP([P, P], r[None].repeat(2, axis=0)).optimal_values,
        lambda P, r: FiniteHorizonMDP(P[None], r[None]).optimal_values,
        lambda P, r: solve_many(P[None], r[None], 0.9).values.copy,
    ],
)
def test_buffers_may_be_filled_again(states, values):
    P, r = random_model(states)
    later, expected = values(P, r), values(P.copy(), r.copy())()
    P[:], r[:] = random_model(states, seed=1)
    assert later().tolist() == expected.tolist()


def test_what_a_model_hands_out_cannot_change_it():
    labels = ["a", "b", "c"], list("wxyz")
    mdp = FiniteMDP(*random_model(3), labels)
    labels[0].reverse()
    assert mdp.state_labels == ["a", "b", "c"]
    for array in (mdp.P, mdp.r):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


USES = [
    discounted_values,
    lambda mdp: solve_average(mdp).gain,
    lambda mdp: solve_finite_horizon(mdp, 3).values,
    lambda mdp: evaluate_average(mdp, np.zeros(200, int)),
    lambda mdp: evaluate_average(mdp, np.full((200, 4), 0.25)),
    lambda mdp: mdp.P,
    lambda mdp: solve_average(pickle.loads(pickle.dumps(mdp))).gain,
]


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("band", [1, 200])
def test_a_large_dense_model_answers_as_it_was_built_or_says_that_it_cannot(use, band):
    rng, (P, r) = np.random.default_rng(0), random_model(200)
    P *= abs(np.arange(200) - np.arange(200)[:, None, None]) <= band
    P /= P.sum(axis=2, keepdims=True)
    for rewards in (r, r[:, :1].repeat(4, axis=1), r > 0.9):
        expected = use(FiniteMDP(P.copy(), rewards))
        for s, a, share in zip(rng.integers(200, size=12), [0, 1, 2, 3] * 3, [1, 1e-3, 1e-6] * 4, strict=True):
            buffer = P.copy()
            mdp = FiniteMDP(buffer, rewards)
            buffer[s, a] += share * (np.eye(200)[s] - buffer[s, a])
            try:
                assert np.array_equal(use(mdp), expected)
            except InputError as error:
                assert "P.copy()" in str(error)  # noqa: PT017
    mdp = FiniteMDP(P, r)
    P[:] = random_model(200, seed=1)[0]
    with pytest.raises(InputError, match="P was changed"):
        use(mdp)


@pytest.mark.parametrize("use", [*USES[:4], *USES[5:]])
def test_a_huge_sparse_model_outlasts_tidying_and_notices_any_other_change(use, monkeypatch):
    monkeypatch.setattr(model, "LARGEST_SPARSE_COPY", 0)
    dense, r = random_model(200)
    tidy = csr_array(dense.reshape(-1, 200))
    expected = use(FiniteMDP(tidy.copy(), r))
    for P in (tidy.copy(), csr_array((tidy.data[::-1], tidy.indices[::-1], tidy.indptr))[::-1]):
        mdp = FiniteMDP(P, r)
        for change in IN_PLACE[:3]:
            change(P)
        np.testing.assert_allclose(use(mdp), expected, rtol=1e-10)
    for part in ("data", "indices", "indptr"):
        mdp = FiniteMDP(P := tidy.copy(), r)
        getattr(P, part)[[5, 6]] = getattr(P, part)[[6, 5]]
        with pytest.raises(InputError, match="P was changed"):
            use(mdp)


def test_a_large_dense_model_is_not_copied_to_be_solved_and_nor_is_any_on_request():
    P, r = random_model(400)
    rows = csr_array(P.reshape(-1, 400))
    for build in (lambda: FiniteMDP(P, r), lambda: FiniteMDP(rows, r, copy=False)):
        solve_discounted(build(), 0.9)
        tracemalloc.start()
        solve_discounted(build(), 0.9)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < P.nbytes / 2
    assert P.flags.writeable
