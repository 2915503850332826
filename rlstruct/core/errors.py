"""The errors that rlstruct reports in plain words, with no traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the cause; the command line exits with status 2."""


class Infeasible(Exception):
    """The budget is too small for the method. The trial is recorded as infeasible, with no score."""


class RunError(RuntimeError):
    """A run could not finish, through no fault of its input. The command line exits with status 1."""


def unknown(what: str, name: str, valid: Iterable[str]) -> InputError:
    """The error for a name that does not exist, with the nearest one that does."""
    names = sorted(set(valid))
    nearest = get_close_matches(name.lower(), names, n=1, cutoff=0.6)
    hint = f"did you mean '{nearest[0]}'?" if nearest else f"choose from: {', '.join(names) or '(none)'}"
    return InputError(f"unknown {what} '{name}'; {hint}")
