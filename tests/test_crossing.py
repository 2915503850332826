import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlstruct.core.crossing import crossing


@given(st.floats(0.1, 3), st.floats(1.01, 9999))
def test_a_power_law_is_crossed_exactly(power, needed):
    budgets = np.array([1, 7, 300, 10_000])
    assert crossing(budgets, budgets**-power, needed**-power) == pytest.approx(needed)


def test_each_curve_has_its_last_crossing_or_an_open_end():
    curves = [[4, 0.5, 2, 0.5], [3, 2, 1, 2], [1, 1, 0.5, 0], [9, 9, 2, 0], [np.inf, 0.5, 0.1, 0]]
    assert crossing([1, 4, 16, 64], curves, 1).tolist() == pytest.approx([32, np.inf, 0, 32, 2])
