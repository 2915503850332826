"""The values that a key may take: Hydra's override grammar, `logspace`, and formulas."""

import ast
import math
import operator
import os
import re
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import cache, partial
from itertools import accumulate
from os import PathLike
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser, create_functions
from hydra.core.override_parser.types import ChoiceSweep, Glob, Quote, QuotedString, Sweep
from hydra.errors import HydraException

from rlstruct.core.errors import InputError, unknown

MOST_VALUES = 100_000
DEEPEST = 40
TEXT_KEYS = {"title", "about", "says", "xlabel", "ylabel", "label", "source_label", "case"}
_OF_MANY = ("choice", "sort", "shuffle", "int", "float", "str", "bool")
_CALL = re.compile(rf"(^|,)\s*({'|'.join(_OF_MANY)}|logspace|range|glob|interval|tag)\(")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})*,0\d\d(,\d{3})*")


class Computed(float):
    """A value from `logspace` or a formula. An integer parameter rounds it, where it would refuse 2.5."""


class Switch(str):
    """An unquoted yes, no, on or off in YAML. It is text to a parameter that takes text, and else a boolean."""

    @property
    def on(self) -> bool:
        return self.lower() in ("yes", "on")


def switched(value: Any) -> Any:
    """The value with a boolean for each Switch in it."""
    if isinstance(value, dict):
        return {key: switched(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return list(map(switched, value))
    return value.on if isinstance(value, Switch) else value


def split_override(override: str) -> tuple[str, str]:
    key, equals, text = override.partition("=")
    if not equals:
        raise InputError(f"'{override}' is not of the form key=value")
    return key.strip().lstrip("+"), text.strip()


def parse_values(key: str, text: str) -> list[Any]:
    """The values of `key=text`. What Hydra's grammar cannot read, such as a path with accents, is text."""
    if max(accumulate((c in "([{") - (c in ")]}") for c in text), default=0) > DEEPEST:
        raise InputError(f"{key} is nested more than {DEEPEST} deep")
    if _THOUSANDS.fullmatch(text):
        raise InputError(f"{key}={text}: a comma separates values; write the number without one")
    try:
        parsed = _parser().parse_override(f"value={text}").value()
    except HydraException as error:
        if not _CALL.search(text):
            return [text]
        cut = text.count("(") > text.count(")")
        why = "a bracket is not closed; in a YAML list, put the call in quotes" if cut else str(error).splitlines()[0]
        raise InputError(f"{key}={text}: {why}") from None
    try:
        if isinstance(parsed, Sweep | Glob) and not isinstance(parsed, ChoiceSweep):
            raise ValueError("it cannot be listed; use a,b,c or range(...) or logspace(...)")
        return list(map(_plain, _spliced([parsed])))
    except ValueError as error:
        raise InputError(f"{key}={text}: {error}") from None


def written(key: str, value: Any) -> str:
    """The text that `parse_values` reads as this one value."""
    value = value.tolist() if hasattr(value, "tolist") else value
    match value:
        case None | bool():
            return {None: "null", True: "true", False: "false"}[value]
        case int() | float():
            return repr(value)
        case str() | PathLike():
            text = os.fspath(value)
            plain = re.fullmatch(r"[\w./-]+", text, re.ASCII) and parse_values(key, text) == [text]
            return text if plain else QuotedString(text, Quote.single).with_quotes()
        case list() | tuple() | range():
            return f"[{','.join(written(key, one) for one in value)}]"
        case dict():
            return "{" + ",".join(f"{name}:{written(key, one)}" for name, one in value.items()) + "}"
    raise InputError(f"{key} is a {type(value).__name__}; give numbers, text, lists or dicts, and code by its name")


def is_sweep(item: Any) -> bool:
    return isinstance(item, str) and bool(_CALL.match(item) or "," in item) and not is_formula(item)


def expand(key: str, given: Any) -> list[Any]:
    """The values of a key as a YAML file gives them: one, a list, or text such as `logspace(1, 100, 3)`."""
    values = []
    for item in given if isinstance(given, list) else [given]:
        values += parse_values(key, item) if is_sweep(item) else [item]
    return values


def _spliced(items: Iterable[Any]) -> list[Any]:
    """The items, with each sweep among them replaced by its values."""
    values = []
    for item in items:
        values += _spliced(item.list) if isinstance(item, ChoiceSweep) else [item]
        _check_count(len(values))
    return values


def _check_count(count: int) -> None:
    if count > MOST_VALUES:
        raise ValueError(f"it has more than the limit of {MOST_VALUES:,} values")


def _plain(value: Any) -> Any:
    if isinstance(value, Sweep | Glob):
        raise ValueError("a sweep cannot stand there; to sweep an entry of a map, write key.entry=a,b")
    if isinstance(value, dict):
        return {_plain(key): _plain(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    return value.text if isinstance(value, QuotedString) else value


def _range(start: int | float, stop: int | float | None = None, step: int | float = 1) -> ChoiceSweep:
    """Exact in the decimals that were written, and listed at once, so that `sort` and casts see its values."""
    numbers = (0, start, step) if stop is None else (start, stop, step)
    if not step or not all(map(math.isfinite, numbers)):
        raise ValueError("it needs finite ends, and a step that is not 0")
    first, last, stride = (Fraction(str(number)) for number in numbers)
    _check_count(count := math.ceil((last - first) / stride))
    kind = int if all(isinstance(number, int) for number in numbers) else float
    return ChoiceSweep(list=[kind(first + i * stride) for i in range(count)])


def _logspace(start: int | float, stop: int | float, points: int) -> ChoiceSweep:
    if not (start and 0 < stop / start < math.inf and 2 <= points <= MOST_VALUES):
        raise ValueError(f"it needs two ends of one sign, and from 2 to {MOST_VALUES:,} points")
    # Twelve digits drop the rounding error that would make 999.9999999999999 a different trial from 1000.
    between = (f"{start * (stop / start) ** (i / (points - 1)):.12g}" for i in range(1, points - 1))
    return ChoiceSweep(list=[Computed(start), *map(Computed, between), Computed(stop)])


def _call_on_values(function: Callable[..., Any], *args: Any, **keywords: Any) -> Any:
    """Lets a sweep stand among other arguments, as in `sort(range(3), 10)`."""
    if any(isinstance(arg, ChoiceSweep) for arg in args):
        args = (ChoiceSweep(list=_spliced(args), simple_form=True),)
    return function(*args, **keywords)


@cache
def _parser() -> OverridesParser:
    """Hydra's parser. Its table of functions is not a documented interface, and is touched only here."""
    table = create_functions()
    table.register(name="logspace", func=_logspace)
    table.functions["range"] = _range
    table.functions |= {name: partial(_call_on_values, table.functions[name]) for name in _OF_MANY}
    return OverridesParser(table)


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
