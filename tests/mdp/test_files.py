import numpy as np
import pytest

from rlstruct.core.errors import InputError
from rlstruct.mdp.files import read_mdp

HEADER = "state,action,next_state,probability,reward\n"
CLEAN = HEADER + "NA,007,NA,0.75,1250.5\nNA,007,1e3,0.25,-2\n1e3,wait,NA,1,3\n"


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "m.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_mdp(tmp_path / "m.csv")

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ",").replace("1250", "1.250"),
        "My model,,,,\n\n" + CLEAN.replace("\n", ",,\n") + ",,,,,,\n",
        CLEAN.replace(HEADER, '"State","Action","Next State","Probability","Reward"\n'),
        CLEAN.replace(HEADER, "idstatefrom,idaction,idstateto,probability,reward\n"),
        CLEAN.replace("0.75", "75%").replace("0.25", "1/4").replace("1250.5", '"1,250.5"').replace("-2", "(2)"),
        CLEAN.replace("NA,007,NA,0.75,1250.5\n", "NA,007,NA,0.375,1250\nNA,007,NA,0.375,1251\n"),
        "note,reward,probability,next_state,action,state\nx,1250.5,.75,NA,007,NA\n,-2,.25,1e3,007,NA\n,3,1,NA,wait,1e3",
    ],
)
def test_a_spreadsheets_forms_give_the_clean_model(read, text):
    mdp = read(text)
    assert (mdp.state_labels, mdp.action_labels) == (["NA", "1e3"], ["007", "wait"])
    assert mdp.P.tolist() == [[[0.75, 0.25], [0, 0]], [[0, 0], [1, 0]]]
    assert mdp.r.tolist() == [[0.75 * 1250.5 - 0.5, -np.inf], [-np.inf, 3]]


def test_numbered_states_go_in_order_and_a_large_model_is_sparse(read):
    mdp = read(HEADER + "".join(f"{s},0,{s % 40 + 1},0.9999999,{s}\n" for s in range(40, 0, -1)))
    assert mdp.state_labels == [str(s) for s in range(1, 41)]
    assert mdp.rows.nnz == 40
    assert mdp.P[:, 0].tolist() == np.roll(np.eye(40), 1, axis=1).tolist()
    assert mdp.r[:, 0] == pytest.approx(np.arange(1, 41), rel=1e-15)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("0.25", "0.24"), "state NA, action 007: the probabilities sum to 0.99"),
        (CLEAN.replace("0.25", "-0.25"), "line 3: the probability -0.25"),
        (CLEAN.replace("0.25", ""), "line 3: the probability is missing"),
        (CLEAN.replace("-2", "nan"), "line 3: the reward 'nan'"),
        (CLEAN.replace("0.25", "0,25"), "line 3: there are more cells"),
        (CLEAN.replace("wait,NA", "wait,end"), "line 4: state end has no way out"),
        (CLEAN.replace("NA,1,3", "NA,0,3"), "state 1e3, action wait: every probability is 0"),
        (CLEAN.replace("reward", "cost"), "it lacks reward"),
        (HEADER + 'a,b,a,1,"1,234"', "line 2: the reward '1,234'"),
        (HEADER, "no transitions"),
        ("", "the header must be"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_fault_is_refused_with_its_place(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_npz_dense_and_sparse(tmp_path, wide):
    mdp, path = wide(6, 2), tmp_path / "m.npz"
    np.savez(path, P=mdp.P, r=mdp.r, actions=["x", "y", "z"])
    assert (read_mdp(path).P.tolist(), read_mdp(path).action_labels) == (mdp.P.tolist(), ["x", "y", "z"])
    np.savez(path, data=mdp.rows.data, indices=mdp.rows.indices, indptr=mdp.rows.indptr, r=mdp.r)
    assert read_mdp(path).P.tolist() == mdp.P.tolist()


@pytest.mark.parametrize(
    ("save", "cause"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.write_text("text"), "not an archive"),
        (lambda path: np.savez(path, T=[1]), "it holds T"),
        (lambda path: np.savez(path, P=np.array([{}]), r=[[1]]), "allow_pickle"),
    ],
)
def test_a_faulty_npz_is_refused(tmp_path, save, cause):
    save(tmp_path / "m.npz")
    with pytest.raises(InputError, match=cause):
        read_mdp(tmp_path / "m.npz")
