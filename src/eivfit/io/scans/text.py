"""One person's text or .npy file: a connectivity matrix, or a table."""

from pathlib import Path

import pandas as pd

from eivfit.io.scans.connectome import Matrix, is_symmetric
from eivfit.io.scans.labels import LabelTable
from eivfit.io.scans.rows import one_row
from eivfit.io.tables.identifiers import named_like_id, session_columns
from eivfit.io.tables.readers import read_table
from eivfit.io.tables.table import Table


def read_text(path: Path, labels: LabelTable | None, encoding: str | None) -> Matrix | Table:
    table = read_table(path, encoding=encoding, sampled=10)  # all cells are of one kind
    if table.numbered:
        return _unlabelled(path, table, labels)
    first, *others = table.columns
    if (size := len(table.rows)) == 1 or named_like_id(first) or session_columns(table):
        return table
    if len(others) + 1 == size and not table.is_text(first):
        return Matrix(path, table.columns, table.numbers(table.columns, finite=False))
    if len(others) != size:
        return table
    own = list(table.labels(first))
    if sorted(own) == sorted(others):
        order = pd.Index(own).get_indexer(pd.Index(others))
        return Matrix(path, others, table.numbers(others, finite=False)[order])
    if is_symmetric(table.values[:, 1:]):  # rows are numbered, or R has changed the header
        named = table.is_text(first) and len(set(own) - {""}) == size
        return Matrix(path, own if named else others, table.numbers(others, finite=False))
    return table


def _unlabelled(path: Path, table: Table, labels: LabelTable | None) -> Matrix | Table:
    values = table.numbers(table.columns, finite=False)
    if (size := max(values.shape)) != min(values.shape) > 1:
        return table
    parcels = labels.in_order() if labels else [f"parcel({number + 1})" for number in range(size)]
    if labels and len(parcels) != size:
        raise ValueError(f"{path} has {size} parcels, but {labels.path} names {len(parcels)}")
    if 1 in values.shape:
        return one_row(path, dict(zip(parcels, values.flat, strict=True)))
    return Matrix(path, parcels, values)
