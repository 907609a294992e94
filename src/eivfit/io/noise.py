"""The measurement error that a user states, matched to the columns by name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from eivfit.arrays import Array
from eivfit.io.messages import examples
from eivfit.io.options import Data
from eivfit.io.paths import expand
from eivfit.io.tables.identifiers import is_row_number
from eivfit.io.tables.readers import read_table, table_in_memory
from eivfit.io.tables.table import Table, matching


@dataclass(frozen=True, eq=False)
class Statement:
    """A number for each column, or NaN if the user gave none."""

    values: Array
    by_name: Array  # the column was named in full, and not reached by a pattern or a lone number
    people: float | None = None  # from whom a study's measurement_error.csv was estimated


def read_statement(
    given: Sequence[Any], option: str, names: Sequence[str], own: int, encoding: str | None = None
) -> Statement:
    """From numbers, `name=value`, dicts and tables, of which later ones override earlier ones.

    A lone number is for the first `own` columns. A name in full overrides any pattern.
    """
    values, by_name, people = np.full(len(names), np.nan), np.zeros(len(names), bool), None
    position, flag = {name: j for j, name in enumerate(names)}, "--" + option.replace("_", "-")
    unused: set[str] = set()
    for entry in given:
        if isinstance(entry, Real):
            values[:own][~by_name[:own]] = entry
        elif isinstance(entry, Mapping):
            for pattern, value in entry.items():
                if not (found := [pattern] if pattern in position else matching(pattern, names)):
                    near = ", ".join(get_close_matches(pattern, names[:5000], 3, 0))
                    kind = (
                        "response" if option == "y_reliability" else "covariate or numeric confound"
                    )
                    raise ValueError(
                        f"{flag} {pattern!r} matches no {kind}; the nearest are {near}"
                    )
                columns = np.array([position[name] for name in found])
                in_full = found[0].lower() == pattern.lower()
                values[columns[in_full | ~by_name[columns]]] = value
                by_name[columns] |= in_full
        else:
            listed, people, others = _from_table(
                _table(entry, option, encoding), option, names, own
            )
            values = np.where(np.isnan(listed), values, listed)
            by_name |= ~np.isnan(listed)
            unused |= others
    # A table may list other columns too, as a published one does, but not a misspelling of ours.
    for j in np.flatnonzero(np.isnan(values))[:100].tolist():
        for other in get_close_matches(names[j], unused, 1, 0.85):
            raise ValueError(
                f"{flag} lists {other!r}, which matches no column, and not {names[j]!r}. If that "
                f"is exact, add {names[j]}={int(option != 'noise_variance')}"
            )
    wrong = values < 0 if option == "noise_variance" else (values <= 0) | (values > 1)
    if wrong.any():
        fault = "is negative" if option == "noise_variance" else "is not above 0 and at most 1"
        raise ValueError(f"{flag} of {examples(np.array(names)[wrong])} {fault}")
    return Statement(values, by_name, people)


def read_covariance(
    given: Data, names: Sequence[str], own: int, encoding: str | None = None
) -> Array:
    """The errors' covariance, in the order of `names`. It must list the first `own` of them."""
    table, matrix = _table(given, "noise_cov", encoding), np.zeros((len(names), len(names)))
    if table.numbered:
        if table.values.shape != (own, own):
            raise ValueError(
                f"{table.source} has the shape {table.values.shape}, but there are {own} covariates"
            )
        matrix[:own, :own] = table.numbers(table.columns)
    else:
        labels = _label_column(table, names)
        if not labels and len(table.columns) != len(table.rows):
            raise ValueError(f"{table.source} is not a square matrix")
        columns = _positions(table, table.columns, names)
        rows = _positions(table, list(table.categories(labels)), names) if labels else columns
        listed = (rows >= 0) & (columns >= 0)
        if not listed[:own].all():
            raise ValueError(
                f"{table.source} does not list {examples(np.array(names)[:own][~listed[:own]])}"
            )
        found = table.numbers([table.columns[j] for j in columns[listed]])
        matrix[np.ix_(listed, listed)] = found[rows[listed]]
    if pairs := [
        f"{names[i]} with {names[j]}" for i, j in np.argwhere(np.isnan(matrix))[:5].tolist()
    ]:
        raise ValueError(f"{table.source} has no covariance of {', '.join(pairs)}: fill every cell")
    return matrix


def _table(given: Data, option: str, encoding: str | None) -> Table:
    if isinstance(given, str | Path):
        return read_table(expand([str(given)])[0], encoding=encoding)
    return table_in_memory(given, option)


def _from_table(
    table: Table, option: str, names: Sequence[str], own: int
) -> tuple[Array, float | None, set[str]]:
    """Each name's value, how many people those came from, and the table's other names."""
    people, labels = None, _label_column(table, names)
    if labels and table.has("error_sd") and table.has("reliability"):  # as a study writes it
        listed = list(table.categories(labels))
        numbers = (
            table.column("error_sd") ** 2
            if option == "noise_variance"
            else table.column("reliability")
        )
        if table.has("n") and not np.isnan(table.column("n")).all():
            people = float(np.nanmin(table.column("n")))
    elif labels:
        numeric = [name for name in table.columns if name != labels and not table.is_text(name)]
        if len(numeric) > 1:
            numeric = [name for name in numeric if not is_row_number(table, name)]
        if len(numeric) != 1:
            raise ValueError(
                f"{table.source} needs one column of numbers beside {labels!r}, "
                f"and has {examples(numeric) or 'none'}"
            )
        listed, numbers = list(table.categories(labels)), table.numbers(numeric)[:, 0]
    elif table.numbered and table.values.shape == (own, 1):
        listed, numbers = list(names[:own]), table.numbers(table.columns)[:, 0]
    elif len(table.rows) == 1 and (_positions(table, table.columns, names) >= 0).any():
        listed = [table.columns[j] for j in _positions(table, table.columns, names) if j >= 0]
        numbers = table.numbers(listed)[0]
    else:
        raise ValueError(
            f"{table.source} needs a header and two columns: a column's name, "
            f"such as {examples(names, 2)}, and its value"
        )
    rows = _positions(table, listed, names)
    values = np.append(numbers, np.nan)[rows]
    if (lacking := (rows >= 0) & np.isnan(values)).any():
        raise ValueError(f"{table.source} has no value for {examples(np.array(names)[lacking])}")
    return values, people, set(listed) - {listed[row] for row in rows if row >= 0}


def _label_column(table: Table, names: Sequence[str]) -> str | None:
    """The column that names each row's variable."""
    wanted = {name.lower() for name in names}
    others = (c for c in dict.fromkeys([*table.text, table.names[0]]) if c.lower() not in wanted)
    return next((c for c in others if wanted.intersection(map(str.lower, table.labels(c)))), None)


def _positions(table: Table, listed: Sequence[str], names: Sequence[str]) -> Array:
    """Each name's place in `listed`, in its own letter case or else in any; −1 if it has none."""
    position = {name: index for index, name in enumerate(listed)}
    if len(position) < len(listed):
        twice = [name for index, name in enumerate(listed) if position[name] != index]
        raise ValueError(f"{table.source} lists {examples(twice)} more than once")
    lowered = {name.lower(): position[name] for name in position.keys() - set(names)}
    return np.array([position.get(name, lowered.get(name.lower(), -1)) for name in names])
