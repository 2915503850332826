"""A learner sees only what it has paid for: two models that it has not told apart look the same to it."""

import numpy as np
import pytest
from scipy.sparse import csr_array, issparse

from rlstruct import FiniteHorizonMDP, FiniteMDP, Infeasible, kernel
from rlstruct.envs.finite.garnet import garnet
from rlstruct.settings.shared.horizon_simulator import HorizonSimulator
from rlstruct.settings.shared.simulator import Simulator

rng = np.random.default_rng


def laid_bare(thing):
    """All that can be read off a value through public names, down to how its arrays are stored."""
    if issparse(thing):
        return thing.format, laid_bare((thing.shape, thing.data, thing.indices, thing.indptr))
    if isinstance(thing, np.ndarray):
        return str(thing.dtype), repr(thing.tolist())
    if isinstance(thing, tuple):
        return [laid_bare(part) for part in thing]
    if isinstance(thing, FiniteMDP):
        return laid_bare((thing.rows, thing.r, thing.nbytes))
    if isinstance(thing, Simulator | HorizonSimulator):
        public = {name: getattr(thing, name) for name in dir(thing) if not name.startswith("_")}
        return {name: laid_bare(value) for name, value in public.items() if not callable(value)}
    return thing


@pytest.mark.parametrize("states", [5, 80])
def test_before_any_draw_all_models_with_the_same_rewards_look_alike(states):
    narrow, wide = (garnet(rng(branching), states=states, branching=branching) for branching in (1, 5))
    models = [FiniteMDP(P, narrow.r) for P in (narrow.P, csr_array(narrow.rows), wide.P, csr_array(wide.rows))]
    views = [
        laid_bare((sim, sim.sample(0), sim.sample(np.zeros((states, 4))), sim.backup(np.arange(states), 0), sim.used))
        for sim in (Simulator.of(model, rng(0), 100) for model in models)
    ]
    assert views[0] == views[1] == views[2] == views[3]


@pytest.mark.parametrize("states", [5, 80])
def test_counts_show_neither_the_storage_nor_a_successor_that_was_not_drawn(states):
    P, r = np.roll(np.eye(states), 1, axis=1), np.zeros((states, 1))
    columns = np.stack([np.arange(states)[::-1], P.argmax(axis=1), P.argmax(axis=1)], axis=1).ravel()
    unsorted = csr_array((np.tile([1e-15, 0.5, 0.5], states), columns, 3 * np.arange(states + 1)), shape=P.shape)
    views = [
        laid_bare((sim.sample(7), sim.estimate(7), sim.sample(np.arange(states)[:, None] % 2)))
        for sim in (Simulator.of(FiniteMDP(rows, r), rng(0), None) for rows in (P, csr_array(P), unsorted))
    ]
    assert views[0] == views[1] == views[2]


@pytest.mark.parametrize("bernoulli", [False, True])
def test_over_a_horizon_a_pair_with_no_draws_shows_neither_its_reward_nor_its_law(bernoulli):
    views = []
    for seed, branching in ((0, 1), (1, 4)):
        mdp = garnet(rng(seed), states=4, actions=2, branching=branching)
        r = np.array([mdp.r] * 2)
        r[0, 0] = 0, 1  # the range is known
        model = FiniteHorizonMDP([mdp.P] * 2, r, bernoulli=bernoulli, forbidden=np.eye(4, 2, -2) * [0, 1])
        sim, values = HorizonSimulator(model, rng(0), 1), np.arange(4)
        drawn = sim.sample(1, values, 0, groups=values)
        views.append(laid_bare((sim, drawn, sim.transitions(1, 0), sim.rollout(0, np.zeros((2, 4)), 0))))
        assert np.isnan(drawn.reward).all()
    assert views[0] == views[1]


def simulators():
    mdp = garnet(rng(0), states=3, actions=2)
    steps = FiniteHorizonMDP([mdp.P] * 4, [mdp.r] * 4)
    return (
        (lambda: Simulator.of(mdp, rng(0), 30), lambda sim: sim.sample(4)),
        (lambda: HorizonSimulator(steps, rng(0), 30), lambda sim: sim.rollout(0, np.zeros((4, 3)), 1)),
    )


@pytest.mark.parametrize(("fresh", "spend"), simulators())
def test_writing_on_the_simulator_buys_nothing_and_leaves_no_trace_in_the_next_trial(fresh, spend):
    sim, before = fresh(), laid_bare((other := fresh(), spend(other)))
    for name in ("budget", "used", "remaining"):
        with pytest.raises(AttributeError):
            setattr(sim, name, 10**9)
    for name in laid_bare(sim):
        if isinstance(array := getattr(sim, name), np.ndarray):
            array[...] = 0
    sim.pairs = sim.states = sim.actions = sim.horizon = 0
    spend(sim)[...] = 0
    assert sim.used == 24
    with pytest.raises(Infeasible):
        spend(sim)
    other = fresh()
    assert laid_bare((other, spend(other))) == before


def note(memory, pair, s_next, uniform):
    seen, done = memory
    seen[done[0], 0], seen[done[0], 1] = s_next, uniform
    done[0] += 1
    return 0


@pytest.mark.parametrize("step", [note, kernel(note)])
def test_the_uniform_numbers_of_a_step_are_not_from_the_stream_of_the_next_states(step):
    seen = np.zeros((2, 50, 2))
    for earlier, record in zip((False, True), seen, strict=True):
        sim = Simulator.of(FiniteMDP(np.full((2, 1, 2), 0.5), [[0], [0]]), rng(0), None)
        if earlier:
            sim.draw(0, 0)  # which moves the simulator's stream on
        sim.interact(step, (record, np.zeros(1, np.int64)), 0, 50)
    assert (seen[0, :, 0] != seen[1, :, 0]).any()
    assert (seen[0, :, 1] == seen[1, :, 1]).all()
