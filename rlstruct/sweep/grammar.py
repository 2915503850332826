"""The values that a key may take: Hydra's override grammar, `logspace`, and formulas."""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping
from functools import cache
from itertools import islice
from typing import Any

from hydra._internal.grammar.functions import Functions
from hydra.core.override_parser.overrides_parser import OverridesParser, create_functions
from hydra.core.override_parser.types import ChoiceSweep, Override, RangeSweep, Transformer
from hydra.errors import HydraException

from rlstruct.core.errors import InputError, unknown

MOST_VALUES = 100_000
_CALL = re.compile(r"(logspace|range|choice|int|float|sort|glob|interval|shuffle)\(")


class Computed(float):
    """A value from `logspace` or a formula. An integer parameter rounds it, where it would refuse 2.5."""


def split_override(override: str) -> tuple[str, str]:
    key, equals, text = override.partition("=")
    if not equals:
        raise InputError(f"'{override}' is not of the form key=value")
    return key.strip().lstrip("+"), text.strip()


def parse_values(key: str, text: str) -> list[Any]:
    """The values of `key=text`. What Hydra's grammar cannot read, such as a path with accents, is text."""
    try:
        override = _parser().parse_overrides([f"value={text}"])[0]
    except HydraException as error:
        if _CALL.match(text):
            raise InputError(f"{key}={text}: {str(error).splitlines()[0]}") from None
        return [text]
    if not override.is_sweep_override():
        return [override.value()]
    if not (override.is_range_sweep() or isinstance(override.value(), ChoiceSweep)):
        raise InputError(f"{key}={text} cannot be listed; use a,b,c or range(...) or logspace(...)")
    values = _listed(override, key, text)
    if len(values) > MOST_VALUES:
        raise InputError(f"{key}={text} has more than the limit of {MOST_VALUES:,} values")
    return values


def _listed(override: Override, key: str, text: str) -> list[Any]:
    sweep = override.value()
    if isinstance(sweep, RangeSweep) and not sweep.step:
        raise InputError(f"{key}={text}: the step cannot be 0")
    if isinstance(sweep, ChoiceSweep):
        return [Override._convert_value(value) for value in sweep.list]
    values: list[Any] = list(islice(override.sweep_iterator(Transformer.identity), MOST_VALUES + 1))
    values = [_tidy(value) if isinstance(value, float) else value for value in values]
    return [value for value in values if isinstance(sweep, RangeSweep) and value != sweep.stop]


def expand(key: str, written: Any) -> list[Any]:
    """The values of a key as a YAML file gives them: one, a list, or text such as `logspace(1, 100, 3)`."""
    values = []
    for item in written if isinstance(written, list) else [written]:
        grammar = isinstance(item, str) and (_CALL.match(item) or "," in item) and not is_formula(item)
        values += parse_values(key, item) if grammar else [item]
    return values


def _logspace(start: int | float, stop: int | float, points: int) -> ChoiceSweep:
    if start * stop <= 0 or not 2 <= points <= MOST_VALUES:
        raise ValueError(f"it needs two ends of one sign, and from 2 to {MOST_VALUES:,} points")
    steps = (start * (stop / start) ** (i / (points - 1)) for i in range(points))
    return ChoiceSweep(list=[Computed(_tidy(value)) for value in steps])


def _tidy(value: float) -> float:
    """Without the rounding error that would make 0.30000000000000004 a different trial from 0.3."""
    return float(f"{value:.12g}")


@cache
def _parser() -> OverridesParser:
    functions: Functions = create_functions()
    functions.register(name="logspace", func=_logspace)
    return OverridesParser(functions)


_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
}


def is_formula(value: Any) -> bool:
    return isinstance(value, str) and value.startswith("=")


def formula_keys(formula: str) -> list[str]:
    return re.findall(r"(?<![\w.])[A-Za-z_][\w.]*", formula)


def evaluate(formula: str, values: Mapping[str, Any]) -> Computed:
    """Arithmetic on numbers and other keys, as in `= 4 * C * env.t_minorize`. Nothing else is run."""

    def value_of(node: ast.expr) -> float:
        match node:
            case ast.Constant(value=int(number) | float(number)):
                return float(number)
            case ast.Name() | ast.Attribute():
                if (key := ast.unparse(node)) not in values:
                    raise unknown("key", key, values)
                return float(values[key])
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](value_of(left), value_of(right))
            case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](value_of(operand))
        raise ValueError("only numbers, keys and + - * / ** are allowed")

    try:
        return Computed(f"{value_of(ast.parse(formula[1:].strip(), mode='eval').body):.15g}")
    except (ArithmeticError, SyntaxError, TypeError, ValueError) as error:
        raise InputError(f"in the formula '{formula}': {error}") from None
