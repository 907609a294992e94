"""Delimited text, compressed with gzip or not."""

import csv
import gzip
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import chardet
import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eivfit.arrays import Array
from eivfit.io.limits import MAX_PARSED_BYTES, check_size
from eivfit.io.messages import progress
from eivfit.io.tables.cells import Cells, parse_blocks
from eivfit.io.tables.identifiers import named_like_id
from eivfit.io.tables.layout import HEAD, Layout, build_table
from eivfit.io.tables.table import BLOCK, Table

_SEPARATOR = "\0"  # between the cells of a row, once their quotes are gone: no text holds it
_BLANK = f"{_SEPARATOR} \t\n\xa0"
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16")


class TextFile:
    """A file's delimiter and layout. `encoding` applies unless the file is Unicode."""

    def __init__(self, path: Path, encoding: str) -> None:
        name = path.name.lower()
        self.path, self._open = path, gzip.open if name.endswith(".gz") else open
        with self._open(path, "rb") as raw:
            size = raw.seek(0, io.SEEK_END)
            check_size(path, size, MAX_PARSED_BYTES, "bytes", "save it as Parquet or .npy")
            raw.seek(0)
            self.encoding = chardet.detect(
                raw.read(),
                max_bytes=size + 1,
                include_encodings=(*_UNICODE, encoding),
                no_match_encoding=encoding,
            )["encoding"]
        if self.encoding is None:
            raise ValueError(
                f"{path} is not plain text. Tables are read from text, xlsx, xls, Parquet, "
                "Feather, .dta and .npy files: save it as one of these, with its usual suffix"
            )
        with self._open(path, "rt", encoding=self.encoding) as file:
            head = list(islice(file, HEAD))
        spaces = "" if name.removesuffix(".gz").endswith((".csv", ".tsv")) else " "
        sample = "".join(head)[:10_000].replace(_SEPARATOR, "")
        dialect = clevercsv.Sniffer().sniff(sample, [*",;\t|", *spaces])
        self.delimiter = (dialect and dialect.delimiter) or ","
        # Unquoted decimal commas, too, leave every row longer than the header.
        row_names = self.delimiter != "," or bool(re.search(r'(?m)^"|\d\.\d', "".join(head[1:])))
        rows = ((number, row.split(_SEPARATOR)) for number, row in self._rows())
        self.layout = Layout.of(str(path), rows, row_names)

    def table(self, sampled: int | None = None) -> Table:
        """The first `sampled` rows, or else a block's, show how the file spells its numbers."""
        table = build_table(self.layout, lambda start: self._read_body(start, sampled))
        if str(self.encoding).lower() in _UNICODE:
            return table
        note = f"{self.path} is not Unicode, and was read as {self.encoding}; see --encoding."
        return replace(table, notes=(note, *table.notes))

    def _read_body(self, start: int, sampled: int | None) -> tuple[Array, Cells]:
        """The filled rows from the row `start` on: their numbers, and their cells."""
        header = self.layout.first
        numbers: list[int] = []
        size = max(10, BLOCK // len(header))

        def blocks() -> Iterator[pa.Array]:
            rows = self._rows(start)
            while block := dict(islice(rows, size)):
                numbers.extend(block)
                yield self._split(block)

        ids = np.array([j == 0 or named_like_id(name) for j, name in enumerate(header)])
        watched = iter(progress(blocks(), f"Reading {self.path}"))
        cells = parse_blocks(watched, ids, self.delimiter == ";", sampled or size)
        return np.array(numbers), cells

    def _split(self, rows: dict[int, str]) -> pa.Array:
        """The cells of some rows, one for each column in each."""
        cells = pc.split_pattern(pa.array([*rows.values()], pa.large_string()), _SEPARATOR)
        if (cells.value_lengths().to_numpy() != len(self.layout.first)).any():
            fitted = [self.layout.fit(*row) for row in zip(rows, cells.to_pylist(), strict=True)]
            cells = pa.array(fitted, cells.type)
        return cells.flatten()

    def _rows(self, start: int = 1) -> Iterator[tuple[int, str]]:
        """Each filled row's number, and its cells joined by the separator."""
        delimiter, number = self.delimiter, 1
        with self._open(self.path, "rt", encoding=self.encoding) as file:
            for line in file:
                if _SEPARATOR in line:
                    raise ValueError(f"{self.path} is not plain text: row {number} has a NULL byte")
                if '"' in line or delimiter == " ":
                    row, lines = self._unquote(number, line, file)
                else:
                    row, lines = line.rstrip("\n").replace(delimiter, _SEPARATOR), 1
                if number >= start and row.lstrip(_BLANK):
                    yield number, row
                number += lines

    def _unquote(self, number: int, line: str, rest: Iterator[str]) -> tuple[str, int]:
        """The row that starts with `line`, and how many lines its quoted cells make it take."""
        delimiter = self.delimiter
        # R quotes only the start of most lines, and the csv module is slow on the rest.
        end = line.find(delimiter, line.rfind('"'))
        if end < 0 or line.count('"') % 2 or delimiter == " ":
            end = len(line)
        reader = csv.reader(chain([line[:end]], rest), delimiter=delimiter, skipinitialspace=True)
        try:
            cells = next(reader)
        except csv.Error:  # a cell grew past the module's limit
            cells = []
        # A cell may hold line breaks, but hardly as many delimiters as its row too.
        swallowed = sum(cell.count(delimiter) for cell in cells if "\n" in cell)
        if not cells or swallowed >= max(1, line.count(delimiter), len(cells) - 1):
            raise ValueError(
                f'{self.path}, row {number}: a quote (") opens a cell that runs on into the next '
                "rows. Delete the quote, or close it"
            )
        unquoted = line[end:].rstrip("\n").replace(delimiter, _SEPARATOR)
        return _SEPARATOR.join(cells) + unquoted, reader.line_num
