"""Results as one tidy table."""

from typing import Any

import numpy as np
import pandas as pd

from rlstruct.core.errors import InputError
from rlstruct.sweep.execute import Results
from rlstruct.sweep.jobs import concatenate


def labels_table(rows: list[dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(list(map(plain_labels, rows)))


def plain_labels(labels: dict[str, Any]) -> dict[str, Any]:
    return {key: value if isinstance(value, int | float | None) else str(value) for key, value in labels.items()}


def results_table(results: Results) -> pd.DataFrame:
    """A row per trial and checkpoint: the point's labels, then the seed and the setting's columns."""
    blocks = [block.columns for _, block in results.blocks]
    labels = labels_table([labels for labels, _ in results.blocks])
    table = labels.iloc[np.repeat(labels.index, [len(block["seed"]) for block in blocks])].reset_index(drop=True)
    for name, values in concatenate([block for block in blocks if len(block["seed"])] or blocks).items():
        if name in labels:
            raise InputError(f"the learner or the setting returns a score '{name}', which is a key of the sweep too")
        table[name] = values == 1 if name == "infeasible" else values
    return table.assign(**{str(name): np.nan for name in labels if labels[name].isna().all()})


def text_columns(table: pd.DataFrame) -> dict[str, list[Any]]:
    """The columns that hold text, each with its values that are not text. A CSV file cannot tell "01" from 1."""
    values = {name: table[name].dropna().unique().tolist() for name in table.select_dtypes(exclude=["number", "bool"])}
    return {str(name): [value for value in found if not isinstance(value, str)] for name, found in values.items()}
