"""Apply the overrides of `rlstruct plot` to a run's figures."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from rlstruct.analysis.curves import rows_where
from rlstruct.analysis.spec import Where, matches
from rlstruct.core.errors import InputError, unknown
from rlstruct.core.validation import checked
from rlstruct.figures.spec import Figure
from rlstruct.sweep.experiment import assign
from rlstruct.sweep.grammar import parse_values, split_override

_TEXT = {"title", "xlabel", "ylabel", "label", "labels", "colors"}  # taken as typed, commas and all
_LISTS = {"formats", "by"}


def changes_of(overrides: Sequence[str]) -> list[tuple[str, Any]]:
    return [(key, _value(key, text)) for key, text in map(split_override, overrides)]


def restyle(
    figures: Mapping[str, Figure], changes: Iterable[tuple[str, Any]], table: pd.DataFrame
) -> dict[str, Figure]:
    """A figure's key applies to all figures, `figures.NAME.key` to one, and a column keeps only those rows."""
    configs = {name: figure.model_dump(mode="json") for name, figure in figures.items()}
    for key, value in changes:
        names = list(configs)
        if key.startswith("figures."):
            name, _, key = key.removeprefix("figures.").partition(".")
            if name not in configs:
                raise unknown("figure", name, configs)
            names = [name]
        key = f"where.{key}" if key in table and key not in Figure.model_fields else key
        if key.split(".")[0] not in Figure.model_fields:
            raise unknown("key", key, [*Figure.model_fields, *table.columns])
        value = [value] if key in _LISTS and not isinstance(value, list) else value
        if key.startswith("where."):
            _check_rows(table, key.removeprefix("where."), value)
        for name in names:
            assign(configs[name], key, value)
            for panel in configs[name]["panels"] if key != "title" else ():
                panel.pop(key, None)
                _narrow(panel.get("where", {}), key.removeprefix("where."), value)
    return {name: checked(Figure, config) for name, config in configs.items()}


def _value(key: str, text: str) -> Any:
    if key.rpartition(".")[2] == "case" and not set(text) & set("'\"[("):
        return [name.strip() for name in text.split(",")]
    if _TEXT & set(key.split(".")) and not text.startswith("{"):
        quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
        return text[1:-1] if quoted else text
    values = parse_values(key, text)
    return values[0] if len(values) == 1 else values


def _narrow(where: Where, column: str, wanted: Any) -> None:
    """A panel's own choice of rows replaces the figure's, so it too must keep only what is wanted."""
    if isinstance(own := where.get(column), list | str) and own != "last":
        where[column] = [value for value in ([own] if isinstance(own, str) else own) if matches(value, wanted)]


def _check_rows(table: pd.DataFrame, column: str, wanted: Any) -> None:
    for value in wanted if isinstance(wanted, list) else [wanted]:
        if rows_where(table, {column: value}).empty:
            if isinstance(value, str):
                raise unknown(column, value, map(str, table[column].dropna().unique()))
            raise InputError(f"the table has no row with {column}={value}")
