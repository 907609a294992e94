"""Read a table from a text file, a workbook or another binary file, or a DataFrame or array."""

import gzip
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa

from eivfit.io.limits import MAX_PARSED_BYTES, check_size, check_values
from eivfit.io.messages import read_as
from eivfit.io.paths import split_sheet
from eivfit.io.tables.cells import parse_frame
from eivfit.io.tables.codes import without_missing_words
from eivfit.io.tables.table import UNNAMED, Table, numbered_columns
from eivfit.io.tables.text import TextFile
from eivfit.io.tables.workbooks import read_workbook


def read_table(
    path: Path,
    not_missing: Sequence[str] = (),
    encoding: str | None = None,
    sampled: int | None = None,
) -> Table:
    """A file's table. In text, the first `sampled` rows show how numbers are spelt."""
    try:
        match split_sheet(path)[0].suffix.lower():
            case ".xlsx" | ".xlsm" | ".xls":
                table = read_workbook(path)
            case ".parquet":
                table = _arrow(path, "parquet")
            case ".feather" | ".arrow":
                table = _arrow(path, "feather")
            case ".dta":
                table = _stata(path)
            case ".npy":
                table = _npy(path)
            case _:
                table = TextFile(path, encoding or "cp1252").table(sampled)
    except (gzip.BadGzipFile, zlib.error, EOFError, pa.ArrowException) as error:
        raise ValueError(f"{path} cannot be read as {path.suffix or 'text'}: {error}") from None
    except UnicodeError as error:
        raise ValueError(f"{path}: {error}. Name its encoding with --encoding") from None
    return without_missing_words(table, not_missing)


def table_in_memory(data: object, name: str, not_missing: Sequence[str] = ()) -> Table:
    """A DataFrame, Series or array as a table, which messages call `name`."""
    if hasattr(data, "to_pandas"):
        data = data.to_pandas()
    if isinstance(data, pd.Series):
        data = data.to_frame(name if data.name is None else data.name)
    if not isinstance(data, pd.DataFrame):
        return _from_array(np.asanyarray(data), name)
    table = without_missing_words(_from_frame(data, name), not_missing)
    index = table.columns[0] if _has_index(data) else None
    categorical = frozenset(str(name).strip() for name in data.select_dtypes("category"))
    return replace(table, in_memory=True, index=index, categorical=categorical)


def _arrow(path: Path, kind: str) -> Table:
    from pyarrow.dataset import dataset

    file = dataset(path, format=kind)
    check_values(path, file.count_rows() * len(file.schema), bytes_each=32)
    # Integers stay whole beside missing values: long IDs lose digits as floats.
    options = {"integer_object_nulls": True, "split_blocks": True, "self_destruct": True}
    table = _from_frame(file.to_table().to_pandas(**options), str(path))
    pa.default_memory_pool().release_unused()  # or Arrow keeps as much again for itself
    return table


def _stata(path: Path) -> Table:
    check_size(path, path.stat().st_size, MAX_PARSED_BYTES, "bytes", "save it as Parquet or .npy")
    with read_as("a Stata file", path):
        frame = pd.read_stata(path)
    return _from_frame(frame, str(path))


def _npy(path: Path) -> Table:
    with read_as("an array of numbers", path):
        array = np.lib.format.open_memmap(path, mode="r")
    return _from_array(array, str(path))


def _has_index(frame: pd.DataFrame) -> bool:
    return any(frame.index.names) or not frame.index.equals(pd.RangeIndex(len(frame)))


def _from_frame(frame: pd.DataFrame, source: str) -> Table:
    if frame.empty:
        raise ValueError(f"{source} has no rows, or no columns")
    check_values(source, frame.size)
    levels = frame.index.names if _has_index(frame) else []
    index = [str(name or (f"level_{j}" if j else UNNAMED)) for j, name in enumerate(levels)]
    shared = [name for name in index if name in frame.columns and name in levels]
    if copies := [n for n in shared if np.array_equal(frame[n], frame.index.get_level_values(n))]:
        frame = frame.drop(columns=copies)  # as set_index(drop=False) leaves them
    if numbered := frame.columns.equals(pd.RangeIndex(frame.shape[1])):
        names = numbered_columns(source, frame.shape[1])
    else:
        names = [":".join(map(str, n)) if isinstance(n, tuple) else str(n) for n in frame.columns]
    names = [normalize("NFC", name.strip()) for name in index + names]

    parts = [pd.Series(frame.index.get_level_values(j)) for j in range(len(index))]
    values, text = parse_frame(pd.concat([*parts, frame.reset_index(drop=True)], axis=1))
    rows, by_name = np.arange(1, len(frame) + 1), {names[j]: cells for j, cells in text.items()}
    return Table(source, names, values, rows, by_name, numbered=numbered)


def _from_array(array: np.ndarray, source: str) -> Table:
    if array.ndim not in (1, 2) or array.dtype.kind not in "biuf" or not array.size:
        raise ValueError(
            f"{source} must hold real numbers, a row for each person, "
            f"not {array.dtype} of shape {array.shape}"
        )
    check_values(source, array.size)
    floats = array.astype(np.result_type(array, np.float32), copy=False)
    values = np.asarray(np.ma.filled(floats, np.nan)).reshape(len(array), -1)
    names = numbered_columns(source, values.shape[1])
    return Table(source, names, values, np.arange(1, len(values) + 1), numbered=True)
