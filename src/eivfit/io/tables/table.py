"""A table in memory, whatever it came from."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import translate
from functools import cached_property
from typing import TYPE_CHECKING, Self
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from eivfit.arrays import Array
from eivfit.io.messages import examples
from eivfit.io.tables.spelling import as_cells, matches

if TYPE_CHECKING:
    from eivfit.io.space import Space

UNNAMED = "(unnamed)"
BLOCK = 2**17  # cells that are worked on at a time, so that no step copies a whole table

# Numbers in spellings that are not read: 1 234.5, (3), 12%, 2.5 mm. Dates are none of them.
_MEANT_AS_NUMBER = r"[-+−(<>]?[.,]?\d[\d.,'’\s\pZ]*([-)%]|\s?[a-zµ]{1,5}[23²³]?)?"
_DATE = r"\d+\.\d\d?\.\d.*"
_ABBREVIATED = {word: word[0] for word in ("male", "female", "left", "right", "yes", "no")}


@dataclass(frozen=True, eq=False)
class Table:
    source: str
    columns: list[str]
    values: Array  # rows × columns; NaN where a cell is empty or no number
    rows: Array  # each row's number in the file
    # Cells as typed, where the number does not say all: words, 007. The others are "".
    text: dict[str, Array] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    space: Space | None = None  # where the columns lie, if they came from images
    in_memory: bool = False  # whether it was a DataFrame, and no file
    index: str | None = None  # the column that was a DataFrame's index
    categorical: frozenset[str] = frozenset()  # the columns that a DataFrame typed as categories
    numbered: bool = False  # whether the columns had no names
    origins: Sequence[str] = ()  # by row number, its file and row there, if files were stacked

    def __post_init__(self) -> None:
        if len(self.position) < len(self.columns):
            check_names(self.source, self.columns)

    @cached_property
    def position(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.columns)}

    @cached_property
    def names(self) -> list[str]:
        """All columns, those first that were derived from file names or IDs."""
        return [name for name in self.text if name not in self.position] + self.columns

    def has(self, name: str) -> bool:
        return name in self.position or name in self.text

    def match(self, pattern: str) -> list[str]:
        return [pattern] if self.has(pattern) else matching(pattern, self.names)

    def column(self, name: str) -> Array:
        if name not in self.position:
            return np.full(len(self.rows), np.nan)
        return self.values[:, self.position[name]]

    def labels(self, name: str) -> Array:
        """A column as text, in which 12.0 is 12 and a missing value is empty."""
        codes, numbers = pd.factorize(self.column(name))
        cells = np.append(numbers.astype(str), "").astype(object)[codes]
        if name in self.text:
            cells = np.where(self.text[name] == "", cells, self.text[name])
        whole = pc.replace_substring_regex(as_cells(cells), r"^(-?\d+)[.,]0+$", r"\1")
        return whole.to_numpy(zero_copy_only=False)

    def categories(self, name: str) -> Array:
        """A column's labels. Two spellings of one label are an error."""
        codes, typed = pd.factorize(self.labels(name))
        tidy = [" ".join(normalize("NFC", label).split()) for label in typed]
        seen: dict[str, str] = {}
        for code, label in enumerate(tidy):
            if (first := seen.setdefault(category_key(label), label)) != label:
                raise ValueError(
                    f"{self.where(int(np.argmax(codes == code)), name)}: {label!r} is also "
                    f"spelt {first!r}; use one spelling"
                )
        return np.array(tidy, dtype=object)[codes]

    def is_text(self, name: str) -> bool:
        """Whether most of a column's filled cells are not meant as numbers."""
        if not len(rows := self._unread(name)):
            return name in self.categorical
        cells = as_cells(self.text[name][rows])
        words = int(np.count_nonzero(~matches(cells, _MEANT_AS_NUMBER) | matches(cells, _DATE)))
        return 2 * words > len(rows) + int(np.count_nonzero(~np.isnan(self.column(name))))

    def numbers(self, names: Sequence[str], finite: bool = True) -> Array:
        """Numeric columns. Any other filled cell is an error."""
        for name in filter(self.text.__contains__, names):
            if len(rows := self._unread(name)):
                cell = self.text[name][rows[0]]
                ambiguous = re.fullmatch(r"[-+−]?\d{1,3}[.,]\d{3}", cell)
                doubt = " with one reading: it may be decimals or thousands" if ambiguous else ""
                raise ValueError(
                    f"{self.where(rows[0], name)}: {cell!r} is not a number{doubt}. Write it like "
                    "-1234.5, or pass it to --missing if it marks a missing value"
                )
        values = self.values[:, [self.position[name] for name in names]]
        if finite and (infinite := np.isinf(values)).any():
            row, column = np.argwhere(infinite)[0]
            raise ValueError(f"{self.where(int(row), names[int(column)])}: the value is infinite")
        return values

    def check_filled(self, name: str) -> None:
        if (empty := self.labels(name) == "").any():
            raise ValueError(f"{self.where(int(empty.argmax()), name)} is empty")

    def where(self, row: int, name: str) -> str:
        number = self.rows[row]
        line = self.origins[number - 1] if self.origins else f"{self.source}, row {number}"
        return f"{line}, column {name!r}"

    def take(self, rows: Array) -> Self:
        text = {name: cells[rows] for name, cells in self.text.items()}
        return replace(self, values=self.values[rows], rows=self.rows[rows], text=text)

    def _unread(self, name: str) -> Array:
        """The rows whose cell is filled, but not with a number."""
        if name not in self.text:
            return np.empty(0, dtype=int)
        rows = np.flatnonzero(np.isnan(self.column(name)))
        return rows[self.text[name][rows] != ""]


def category_key(label: str) -> str:
    """What two spellings of one category share."""
    key = normalize("NFKC", label).casefold().rstrip(".")
    return _ABBREVIATED.get(key, key)


def matching(pattern: str, names: Collection[str]) -> list[str]:
    """The names that a name or wildcard pattern picks: in its own letter case, or else in any."""
    if pattern in names:
        return [pattern]
    same_case, any_case = (re.compile(translate(pattern), case).match for case in (0, re.I))
    return list(filter(same_case, names)) or list(filter(any_case, names))


def check_names(source: str, names: Sequence[str]) -> None:
    if repeated := [name for name, times in Counter(names).items() if times > 1]:
        raise ValueError(f"{source}: more than one column is named {examples(repeated)}")


def numbered_columns(source: str, width: int) -> list[str]:
    stem = source.replace("\\", "/").rpartition("/")[2].partition(".")[0]
    return [f"{stem}{index + 1}" for index in range(width)]


def column_blocks(rows: int, columns: int) -> list[slice]:
    step = max(1, 8 * BLOCK // rows)
    return [slice(start, min(start + step, columns)) for start in range(0, columns, step)]
