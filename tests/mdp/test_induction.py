from rlstruct.mdp.planners.induction import backward_induction


def test_each_step_is_backed_up_from_the_next():
    values = backward_induction(lambda h, ahead: [h + 2 * ahead[1], 1 + ahead[0]], horizon=3, states=2)
    assert values.tolist() == [[6, 4], [3, 3], [2, 1], [0, 0]]
