"""A table's body as numbers and text, from a text file's cells or from a DataFrame."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from eivfit.arrays import Array
from eivfit.io.tables.spelling import (
    Marks,
    as_cells,
    file_marks,
    is_missing,
    matches,
    parse_numbers,
    plain_numbers,
)
from eivfit.io.tables.table import column_blocks


class Cells(NamedTuple):
    values: Array  # rows × columns; NaN where a cell is empty or no number
    text: dict[int, Array]  # by column, the cells that say more than a number; the others are ""


def parse_blocks(blocks: Iterator[pa.Array], ids: Array, semicolons: bool, sampled: int) -> Cells:
    """Blocks of whole rows. The first `sampled` rows show the decimal mark and the text columns.

    `ids` says of each column whether it may hold IDs, which are kept as they are typed.
    """
    width, first = len(ids), next(blocks)
    sample = pc.utf8_trim_whitespace(first[: sampled * width])
    column = np.arange(len(sample)) % width
    marks = file_marks(sample, column, semicolons)
    unread = np.isnan(parse_numbers(sample, column, marks))
    unread |= np.isnan(plain_numbers(sample, marks.decimal))
    words = (unread & ~is_missing(sample)) | matches(sample, r"0\d.*|\d{16,}")  # 007 is not 7
    is_text = ids | words.reshape(-1, width).any(axis=0) | unread.reshape(-1, width).all(axis=0)

    # Plain numbers are cast block by block. The other cells wait until their whole column is seen.
    stored, places, texts = bytearray(), [], []  # a bytearray grows without being copied
    for cells in chain([first], blocks):
        values, kept = np.full(len(cells), np.nan), np.tile(is_text, len(cells) // width)
        plain = ~kept & ~is_missing(cells)
        values[plain] = plain_numbers(cells.filter(plain), marks.decimal)
        kept |= plain & np.isnan(values)
        places.append(len(stored) // values.itemsize + np.flatnonzero(kept))
        texts.append(pc.utf8_trim_whitespace(cells.filter(kept)))
        stored += values.data
    row, column = np.divmod(np.concatenate(places), width)
    numbers = np.frombuffer(stored).reshape(-1, width)
    return _with_text(numbers, row, column, pa.concat_arrays(texts), marks)


def parse_frame(frame: pd.DataFrame) -> Cells:
    """A frame's floats and columns of numbers as they are, and its other cells as text."""
    values = np.full(frame.shape, np.nan)
    numeric = np.array([dtype.kind in "biuf" for dtype in frame.dtypes])
    for block in column_blocks(*frame.shape):
        taken = block.start + np.flatnonzero(numeric[block])
        numbers = frame.iloc[:, taken].to_numpy(dtype=float, na_value=np.nan)
        values[:, taken] = numbers
        numeric[taken] = ~(np.abs(numbers) >= 2**53).any(axis=0)  # long IDs lose digits
    others = np.flatnonzero(~numeric)
    mixed = frame.iloc[:, others].astype(object).to_numpy()
    is_float = np.array([isinstance(c, float) for c in mixed.flat], bool).reshape(mixed.shape)
    values[:, others] = np.where(is_float, mixed, np.nan)
    row, column = np.nonzero(~is_float & pd.notna(mixed))
    cells = as_cells([str(int(c) if isinstance(c, bool) else c) for c in mixed[row, column]])
    return _with_text(values, row, others[column], cells, file_marks(cells, column))


def _with_text(values: Array, row: Array, column: Array, cells: pa.Array, marks: Marks) -> Cells:
    """Add cells of text to `values`, each at its row and column."""
    values[row, column] = parse_numbers(cells, column, marks)
    worded, position = np.unique(column, return_inverse=True)
    text = np.full((len(worded), len(values)), "", dtype=object)
    text[position, row] = cells.to_numpy(zero_copy_only=False)
    return Cells(values, dict(zip(worded.tolist(), text, strict=True)))
