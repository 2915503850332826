"""`rlstruct.make` and `rlstruct.learn`: one instance, and one learner on it, with no sweep and no output folder."""

from typing import Any

import numpy as np

from rlstruct.core import registry
from rlstruct.core.errors import InputError, unknown
from rlstruct.core.trial import Cell, Choice, Code, Trial, build
from rlstruct.sweep.cells import choose, parameters
from rlstruct.sweep.library import Library, Preset

_ROOT = "report 0"  # as in an experiment that has the usual root seed
# For an instance that comes with no name.
_GIVEN = Choice(registry.Component("env", "given", object, ()), {}, "", "", Code(""), {})


def make(name: str, /, *, seed: int = 0, **params: Any) -> Any:
    """Build a named environment.

    Parameters
    ----------
    name
        An environment or a preset, as `rlstruct list` shows them, or one that you have registered.
    seed
        For an environment that is drawn at random, which instance: the one that a sweep meets at this seed.
    **params
        Its keys, without "env.".

    Examples
    --------
    >>> import rlstruct
    >>> rlstruct.make("riverswim", states=10).r.shape
    (10, 2)
    """
    return build(_choice(Library().preset("env", name), params), f"{_ROOT}/{_checked(seed)}")


def learn(algo: str, model: Any, *, seed: int = 0, setting: str | None = None, **params: Any) -> Any:
    """Run one learner on one instance, and return what it has learned.

    Parameters
    ----------
    algo
        An algorithm or a preset, as `rlstruct list` shows them, or one that you have registered.
    model
        An instance, such as `rlstruct.make` returns; or the name of an environment.
    seed
        The same seed gives the same result.
    setting
        By default, the first of the learner's settings that has the keys given. So `gamma` means discounted.
    **params
        The keys of the setting, such as `budget` or `episodes`, and those of the learner, without "algo.".

    Returns
    -------
    With a generative model, an answer with `policy`, `samples` and the learner's estimates. Online, the trained
    agent, with `act(h, x)`. In a setting of your own, the trial's `result`.

    Raises
    ------
    InputError
        On bad input.
    Infeasible
        If the budget is too small.

    Examples
    --------
    >>> import rlstruct
    >>> rlstruct.learn("plug_in", rlstruct.make("riverswim", states=4), budget=1e4).policy
    array([1, 1, 1, 1])
    >>> agent = rlstruct.learn("adaql", "oil", episodes=200)
    >>> agent.act(0, [0.5]).shape
    (1,)
    """
    library = Library()
    learner = library.preset("algo", algo)
    params = {key: value for key, value in params.items() if value is not None or key in _keys(learner)}
    game = _setting_for(learner, setting, set(params), library)
    own = {key: params.pop(key) for key in _keys(game) & params.keys()}
    env = _choice(library.preset("env", model), {}) if isinstance(model, str) else _GIVEN
    if env is not _GIVEN and not set(env.component.families) & set(game.component.families):
        raise InputError(f"{algo} plays in the setting {game.name}, and {model} does not")
    if model is None:
        raise InputError("the model is None; give an instance, or the name of an environment")
    cell = Cell(_choice(game, own), env, _choice(learner, params), _ROOT, key="")
    trial = Trial(cell, _checked(seed), model if env is _GIVEN else build(env, f"{_ROOT}/{seed}"))
    trial.scored = False
    trial.play()
    return trial.result


def _setting_for(learner: Preset, wanted: str | None, keys: set[str], library: Library) -> Preset:
    families = learner.component.families
    if wanted is not None:
        game = library.preset("setting", wanted)
        if game.component.rules.algos not in families:
            raise InputError(f"{learner.name} is a learner for {' and '.join(families)}, not for {wanted}")
        return game
    games = [library.preset("setting", name) for family in families for name in registry.games_for(family)]
    if not games:
        raise InputError(f"no setting takes algorithms of the family {' or '.join(families)}")
    game = max(games, key=lambda one: len(keys & _keys(one)))
    for key in sorted(keys - _keys(game) - _keys(learner)):
        mistake = unknown(f"parameter of {learner.name}", key, _keys(game) | _keys(learner))
        raise InputError(f"{mistake} (its setting is {game.name}; else leave {key} out)")
    if "gamma" in _keys(game) - keys:  # a discount is never guessed
        raise InputError(f"{learner.name} is a learner for {game.name}; give gamma")
    return game


def _keys(preset: Preset) -> set[str]:
    return set(parameters(preset.component).model_fields)


def _choice(preset: Preset, params: dict[str, Any]) -> Choice:
    if (needs := preset.component.requires) and not registry.is_installed(needs):
        raise InputError(f"{preset.name} is not available: it needs {needs[0]}, from rlstruct's '{needs[1]}' extra")
    for key in sorted(params.keys() - _keys(preset)):
        raise unknown(f"key of {preset.name}", key, _keys(preset))
    plain = {key: value.item() if isinstance(value, np.generic) else value for key, value in params.items()}
    return choose(preset, plain)


def _checked(seed: int) -> int:
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"seed={seed!r} is not valid: expected a whole number, 0 or more")
    return int(seed)
