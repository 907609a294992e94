"""Tables in which no IDs were found: whether their rows line up, and are each another person's."""

import shlex
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from eivfit.arrays import Array
from eivfit.io.limits import MIN_PEOPLE
from eivfit.io.tables.identifiers import is_row_number, is_serial
from eivfit.io.tables.table import Table

EDGE = 25  # columns at each end of a table, where its IDs would be


def check_lengths(tables: Sequence[Table]) -> None:
    for table in tables[1:]:
        rule = f"without IDs, rows are matched by position, but {tables[0].source}"
        if len(table.rows) != len(tables[0].rows):
            raise ValueError(
                f"{rule} has {len(tables[0].rows)} filled rows and {table.source} has "
                f"{len(table.rows)}"
            )
        if np.ptp(table.rows - tables[0].rows):
            raise ValueError(
                f"{rule} and {table.source} have empty rows in different places: delete them, or "
                "write NA in them"
            )


def check_order(tables: Sequence[Table]) -> None:
    """Refuse what may be IDs: serial numbers in a first column, or one column in two orders."""
    seen: dict[tuple[str, bytes], tuple[str, str, Array]] = {}
    for table in {table.source: table for table in tables}.values():
        for name, labels in _labelling(table).items():
            counter = is_row_number(table, name)
            if name == table.names[0] and not counter and is_serial(table.column(name)):
                raise _question(table, name)
            codes, levels = pd.factorize(labels, sort=True)
            # Few levels, or ranks, may be alike by chance, so they need the same name too.
            kind = name.lower() if counter or len(levels) < MIN_PEOPLE else ""
            if counter and name == table.names[0]:
                kind = "row names"
            key = kind, np.sort(codes if counter else pd.util.hash_array(labels)).tobytes()
            source, other, order = seen.setdefault(key, (table.source, name, codes))
            if source != table.source and (order != codes).any():
                raise ValueError(
                    f"{source} (column {other!r}) and {table.source} (column {name!r}) hold the "
                    "same values in different orders. To match rows by them, add --id "
                    f"{shlex.join(dict.fromkeys([other, name]))}; to ignore them, add --by-position"
                )


def check_no_visits(table: Table, known: Collection[str]) -> None:
    """Refuse a column, unless it is `known`, whose repeats mark rows as alike as a person's are."""
    size, ranks = len(table.rows), None
    for name, labels in _labelling(table).items():
        codes, levels = pd.factorize(labels, sort=True)
        if name in known or not max(MIN_PEOPLE**2, 2 * size) <= len(levels) ** 2:
            continue
        if ranks is None:
            ranks = pd.DataFrame({n: table.column(n) for n in _edges(table)}).rank()
        varied = ranks.loc[:, ranks.nunique() >= max(MIN_PEOPLE, len(levels) / 2)]
        if _are_clusters(varied.drop(columns=name, errors="ignore")[codes >= 0], codes[codes >= 0]):
            raise _question(table, name)


def _are_clusters(values: pd.DataFrame, codes: Array) -> bool:
    """Whether, in some column, rows with one code are more alike than rows with adjacent codes.

    People of one age are no more alike than those a year apart, and the ages' means run smoothly.
    """
    groups = values.groupby(codes)
    means, sizes = groups.mean(), groups.count()
    steps, within_df = means.diff() ** 2, (sizes - 1).clip(lower=0).sum()
    within = (groups.var() * (sizes - 1)).sum() / within_df
    ratio = (steps / (1 / sizes + 1 / sizes.shift())).mean() / within
    p = fdtrc(steps.count() / 1.5, within_df, ratio)  # adjacent steps share a mean
    strong = (ratio > 1 + sizes.mean() / 2) & (p < 1e-4 / max(len(p), 1))
    return bool((strong & (within_df >= MIN_PEOPLE) & (steps.mean() > means.var())).any())


def _edges(table: Table) -> list[str]:
    named = not (table.numbered or table.space)
    return list(dict.fromkeys(table.columns[:EDGE] + table.columns[-EDGE:])) if named else []


def _labelling(table: Table) -> dict[str, Array]:
    """The columns that could label rows: text, and whole numbers."""
    columns = {n: table.labels(n) if table.is_text(n) else table.column(n) for n in _edges(table)}
    return {n: c for n, c in columns.items() if c.dtype == object or not (c % 1 > 0).any()}


def _question(table: Table, name: str) -> ValueError:
    return ValueError(
        f"{table.source}: is {name!r} the subject ID? If so, name it with --id; if it marks "
        "families or the like, with --groups; if it is a measurement, add --by-position"
    )
