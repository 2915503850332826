import gymnasium
import numpy as np
import pytest
from scipy.sparse import coo_matrix, csr_array, csr_matrix

from rlstruct.core.errors import InputError
from rlstruct.mdp import FiniteMDP, solve_discounted, solve_finite_horizon
from rlstruct.mdp.convert import from_gymnasium, from_toolbox

P = np.array([[[0.1, 0.9, 0], [1, 0, 0]], [[0.1, 0, 0.9], [1, 0, 0]], [[0.1, 0, 0.9], [1, 0, 0]]])
R = np.array([[0, 0], [0, 1], [4, 2]])
VALUES = [26.244, 29.484, 33.484]  # of always taking action 0, at gamma = 0.9: v1 = v0 0.91 / 0.81, v2 = v1 + 4
BY_ACTION = P.transpose(1, 0, 2)
PER_TRANSITION = R.T[:, :, None] + np.where(BY_ACTION == 0.1, 9, 0) - np.where(BY_ACTION == 0.9, 1, 0)


@pytest.mark.parametrize(
    "build",
    [
        lambda: FiniteMDP(P.tolist(), R.tolist()),
        lambda: FiniteMDP(P.astype(np.float32), R.astype(np.float32)),
        lambda: FiniteMDP(np.asfortranarray(P), np.asfortranarray(R)),
        lambda: FiniteMDP(coo_matrix(P.reshape(6, 3)), R),
        lambda: FiniteMDP(csr_array(P.reshape(6, 3) * (1 + 1e-6)), R),
        lambda: from_toolbox(BY_ACTION, R),
        lambda: from_toolbox(BY_ACTION, PER_TRANSITION),
        lambda: from_toolbox([csr_matrix(matrix) for matrix in BY_ACTION], PER_TRANSITION),
        lambda: from_toolbox(BY_ACTION, [csr_matrix(matrix) for matrix in PER_TRANSITION]),
    ],
)
def test_every_form_gives_one_answer(build):
    assert solve_discounted(build(), 0.9).values == pytest.approx(VALUES, rel=1e-6)


def test_toolbox_rewards_by_state():
    assert from_toolbox(BY_ACTION, [1, 2, 3]).r.tolist() == [[1, 1], [2, 2], [3, 3]]


def with_row(row):
    changed = P.copy()
    changed[1, 0] = row
    return changed


@pytest.mark.parametrize("third", [0.333, 0.3333, 0.333333333])
def test_rounding_is_normalised_without_touching_the_input(third):
    given = with_row([third] * 3)
    assert FiniteMDP(given, R).P[1, 0] == pytest.approx([1 / 3] * 3, abs=1e-15)
    assert given[1, 0, 0] == third


@pytest.mark.parametrize("form", [np.asarray, lambda P: csr_array(P.reshape(6, 3))])
@pytest.mark.parametrize(
    "row", [[0.33] * 3, [0.5, 0.496, 0], [1.1, -0.1, 0], [1, -1e-30, 0], [np.nan, 1, 0], [np.inf, 0, 0], [0, 0, 0]]
)
def test_a_faulty_row_is_refused_by_name(form, row):
    with pytest.raises(InputError, match="state 1, action 0"):
        FiniteMDP(form(with_row(row)), R)


@pytest.mark.parametrize(
    ("transitions", "r", "cause"),
    [
        (P, [[0, 0], [0, np.nan], [0, 0]], "state 1, action 1: the reward"),
        (P, [[0, 0], [0, np.inf], [0, 0]], "state 1, action 1: the reward"),
        (P, [[0, 0], [-np.inf, -np.inf], [0, 0]], "state 1 has no action"),
        (P, [0, 0, 0], "shape"),
        (BY_ACTION, R, "from_toolbox"),
        ([[[1], [1, 0]]], [[0, 0]], "rectangular"),
        (csr_array(([1.0], [5], [0, 1]), shape=(1, 1)), [[0]], "column index"),
    ],
)
def test_other_faults_are_refused(transitions, r, cause):
    with pytest.raises(InputError, match=cause):
        FiniteMDP(transitions, r)


def test_a_gymnasium_episode_earns_nothing_after_it_terminates():
    cliff = from_gymnasium(gymnasium.make("CliffWalking-v1"))
    assert solve_finite_horizon(cliff, 50).values[0, 36] == -13  # up, eleven to the right, and down
    assert cliff.state_labels[-1] == "terminal"
    lake = from_gymnasium(gymnasium.make("FrozenLake-v1").unwrapped.P)
    assert solve_finite_horizon(lake, 5000).values[0, 0] == pytest.approx(14 / 17)


@pytest.mark.parametrize("table", [{0: {0: [(1.0, 3, 0.0, False)]}}, {0: {0: [(1.0, 0)]}}, 7])
def test_a_faulty_gymnasium_table_is_refused(table):
    with pytest.raises(InputError):
        from_gymnasium(table)
