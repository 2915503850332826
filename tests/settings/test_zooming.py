"""Covering numbers against exact counts, and the zooming dimension where it is known."""

import numpy as np
import pytest

from rlstruct import InputError
from rlstruct.measures.zooming import covering_numbers, dimension


def test_small_covers_are_counted_exactly():
    def gap(pairs):
        return np.abs(pairs[:, 0] ** 2 - pairs[:, 1]) / 3

    def count(side):
        return np.sum(gap((np.indices((side, side)).reshape(2, -1).T + 0.5) / side) <= 1 / side)

    assert covering_numbers(gap, 2, 8, np.random.default_rng(0)).tolist() == [count(2**k) for k in range(1, 9)]


@pytest.mark.parametrize(("axes", "power", "known"), [(4, 1, 0), (2, 1, 2), (2, 2, 3), (1, 4, 3.75), (0, 1, 4)])
def test_sampled_covers_find_the_dimension(axes, power, known):
    def gap(pairs):
        return (np.abs(pairs[:, :axes] - 0.41) ** power).sum(axis=1) / 8

    assert dimension(covering_numbers(gap, 4, 12, np.random.default_rng(0))) == pytest.approx(known, abs=0.12)


def test_by_default_it_is_the_largest_over_the_steps(run):
    table = run("oil_zooming", "case=laplace", "env.dim=1", "step=null", "seeds=1", "figures={}", "claims={}")
    assert table.zooming_dimension.iloc[0] == pytest.approx(2, abs=0.05)  # the last step's
    assert table.exponent.iloc[0] == pytest.approx(0.75, abs=0.01)


@pytest.mark.parametrize(("override", "cause"), [("step=5", "past the horizon"), ("env.dim=9", "none is affordable")])
def test_refusals(run, override, cause):
    with pytest.raises(InputError, match=cause):
        run("oil_zooming", "case=laplace", "seeds=1", override)
