"""The measurement error that a user states, matched to the covariates by name."""

from collections.abc import Mapping, Sequence
from itertools import compress
from numbers import Real
from pathlib import Path

import numpy as np
import pandas as pd

from eivfit.arrays import Array
from eivfit.io.messages import examples
from eivfit.io.options import Data
from eivfit.io.paths import expand
from eivfit.io.tables.identifiers import is_row_number
from eivfit.io.tables.readers import read_table, table_in_memory
from eivfit.io.tables.table import Table
from eivfit.io.variables import Variable

type Stated = "Data | Mapping[str, float] | float"


def read_variances(
    given: Stated, variables: Sequence[Variable], encoding: str | None = None
) -> Array:
    """Each covariate's error variance. Categories have no error."""
    values, source = _per_covariate(given, "noise_variance", variables, encoding, exact=0.0)
    if wrong := [v.name for v in compress(variables, values < 0)]:
        raise ValueError(f"{source}: the error variance of {examples(wrong)} is negative")
    return values


def read_reliabilities(
    given: Stated, variables: Sequence[Variable], encoding: str | None = None
) -> Array:
    """Each covariate's reliability. That of categories is 1."""
    values, source = _per_covariate(given, "reliability", variables, encoding, exact=1.0)
    if wrong := [v.name for v in compress(variables, (values <= 0) | (values > 1))]:
        raise ValueError(f"{source}: the reliability of {examples(wrong)} is not in (0, 1]")
    return values


def read_covariance(
    given: Stated, variables: Sequence[Variable], encoding: str | None = None
) -> Array:
    """The errors' covariance, with its rows and columns in the order of `variables`."""
    table, names = _table(given, "noise_cov", encoding), [variable.name for variable in variables]
    if table.numbered:
        if table.values.shape != (len(names), len(names)):
            raise ValueError(
                f"{table.source} has the shape {table.values.shape}, "
                f"but there are {len(names)} covariates"
            )
        matrix = table.numbers(table.columns).astype(float)
    else:
        _positions(table, table.columns, names)
        labels = _label_column(table, names)
        if not labels and len(table.columns) != len(table.rows):
            raise ValueError(f"{table.source} is not a square matrix")
        row_names = list(table.categories(labels)) if labels else table.columns
        matrix = table.numbers(names)[_positions(table, row_names, names)]
    if pairs := [f"{names[i]} with {names[j]}" for i, j in np.argwhere(np.isnan(matrix))[:5]]:
        raise ValueError(f"{table.source} has no covariance of {', '.join(pairs)}: fill every cell")
    return matrix


def _table(given: Stated, option: str, encoding: str | None) -> Table:
    if isinstance(given, str | Path):
        return read_table(expand([str(given)])[0], encoding=encoding)
    return table_in_memory(pd.Series(given) if isinstance(given, Mapping) else given, option)


def _per_covariate(
    given: Stated, option: str, variables: Sequence[Variable], encoding: str | None, exact: float
) -> tuple[Array, str]:
    """One number for every measured covariate, or a table; and what to call it in a message."""
    measured = np.array([variable.level is None for variable in variables])
    names = [variable.name for variable in variables if variable.level is None]
    values = np.full(len(variables), exact)
    if isinstance(given, Real):
        values[measured] = given
        return values, option
    table = _table(given, option, encoding)
    labels = _label_column(table, names)
    if labels:
        numeric = [name for name in table.columns if name != labels and not table.is_text(name)]
        if len(numeric) > 1:
            numeric = [name for name in numeric if not is_row_number(table, name)]
        if len(numeric) != 1:
            raise ValueError(
                f"{table.source} needs one column of numbers beside {labels!r}, "
                f"and has {examples(numeric) or 'none'}"
            )
        rows = _positions(table, list(table.categories(labels)), names)
        values[measured] = table.numbers(numeric)[rows, 0]
    elif table.numbered and table.values.shape == (len(names), 1):
        values[measured] = table.numbers(table.columns)[:, 0]
    elif len(table.rows) == 1:
        _positions(table, table.columns, names)
        values[measured] = table.numbers(names)[0]
    else:
        raise ValueError(
            f"{table.source} needs a header and two columns: a covariate's name, "
            f"such as {examples(names, 2)}, and its value"
        )
    if lacking := [v.name for v in compress(variables, np.isnan(values))]:
        raise ValueError(f"{table.source} has no value for {examples(lacking)}")
    return values, table.source


def _label_column(table: Table, names: Sequence[str]) -> str | None:
    """The column that names each row's covariate."""
    wanted = set(names)
    others = (name for name in dict.fromkeys([*table.text, table.names[0]]) if name not in wanted)
    return next((name for name in others if wanted.intersection(table.labels(name))), None)


def _positions(table: Table, listed: Sequence[str], names: Sequence[str]) -> list[int]:
    position = {name: index for index, name in enumerate(listed)}
    if len(position) < len(listed):
        twice = [name for index, name in enumerate(listed) if position[name] != index]
        raise ValueError(f"{table.source} lists {examples(twice)} more than once")
    if absent := [name for name in names if name not in position]:
        raise ValueError(f"{table.source} does not list {examples(absent)}")
    return [position[name] for name in names]
