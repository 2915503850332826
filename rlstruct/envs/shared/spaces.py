"""Map a Gymnasium space to the unit cube and back."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rlstruct.core.arrays import Floats, Ints
from rlstruct.core.errors import InputError

Bounds = float | list[float] | None
UNBOUNDED = 1e30  # some environments write the largest float32 for infinity


@dataclass(frozen=True, eq=False)
class Cube:
    """The coordinates `kept` of a space. Whole numbers get an interval each, and stand at its centre."""

    space: Any
    kept: Ints
    low: Floats
    high: Floats
    whole: bool

    def into(self, point: Any) -> Floats:
        """A point beyond the bounds goes to the nearest face."""
        unit: Floats = (np.ravel(point)[self.kept] - self.low + self.whole / 2) / self._widths
        return unit.clip(0.0, 1.0)

    def out_of(self, unit: Floats) -> Any:
        point = np.minimum(self.low + unit * self._widths, self.high)
        point = (np.floor(point) if self.whole else point).astype(self.space.dtype).reshape(self.space.shape)
        return point.item() if self.whole and not self.space.shape else point

    @property
    def _widths(self) -> Floats:
        return np.maximum(self.high - self.low + self.whole, 1e-300)


def cube_of(space: Any, what: str, keys: str, low: Bounds, high: Bounds, keep: list[int] | None = None) -> Cube:
    """`keys` begins the names of the config keys for `low` and `high`, for use in messages."""
    own_low, own_high = (np.ravel(bound).astype(float) for bound in _bounds(space, what))
    kept = np.arange(len(own_low)) if keep is None else np.array(keep, dtype=np.int64)
    if not len(kept) or kept.max() >= len(own_low):
        raise InputError(f"env.keep={keep} must list some of the {what}'s coordinates, 0 to {len(own_low) - 1}")
    lows, highs = _given(low, own_low[kept], f"{keys}low"), _given(high, own_high[kept], f"{keys}high")
    if (endless := kept[np.maximum(np.abs(lows), np.abs(highs)) > UNBOUNDED]).size:
        raise InputError(
            f"the {what} space is unbounded in coordinates {np.array2string(endless, separator=',', threshold=12)}. "
            f"Give bounds with {keys}low and {keys}high: one number, or a list of {len(kept)}"
            + (". Or leave those coordinates out, with a projection such as env.keep=[0]" if keys == "env." else "")
        )
    if (lows > highs).any():
        raise InputError(f"{keys}low={lows.tolist()} must not exceed {keys}high={highs.tolist()}")
    if what == "action" and ((lows < own_low).any() or (highs > own_high).any()):
        raise InputError(f"{keys}low and {keys}high must lie within the action space, {space}")
    whole = bool(np.issubdtype(space.dtype, np.integer))
    return Cube(space, kept, np.ceil(lows) if whole else lows, np.floor(highs) if whole else highs, whole)


def _bounds(space: Any, what: str) -> tuple[Any, Any]:
    from gymnasium import spaces

    if isinstance(space, spaces.Box):
        return space.low, space.high
    if isinstance(space, spaces.Discrete):
        return space.start, space.start + space.n - 1
    if isinstance(space, spaces.MultiDiscrete):
        return space.start, space.start + space.nvec - 1
    raise InputError(
        f"the {what} space is a {type(space).__name__}, and env=gym takes Box, Discrete and MultiDiscrete. "
        "Register a wrapped environment in a file, and load it with --plugin"
    )


def _given(bound: Bounds, own: Floats, key: str) -> Floats:
    if isinstance(bound, list) and len(bound) != len(own):
        raise InputError(f"{key} has {len(bound)} numbers; give one, or one for each of the {len(own)} coordinates")
    return own if bound is None else np.full(len(own), bound, dtype=float)
