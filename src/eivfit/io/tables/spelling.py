"""How numbers and missing values are spelt. Cells are Arrow arrays of text."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eivfit.arrays import Array

_MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", ".")
_PLAIN = r"(?i)[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)"
_SPACING = "['’\xa0\u202f]"  # between thousands in Switzerland and France
_OTHER_MARK = {".": ",", ",": "."}


def as_cells(texts: Iterable[str]) -> pa.Array:
    return pc.utf8_trim_whitespace(pa.array(texts, pa.large_string()))


def matches(cells: pa.Array, pattern: str) -> Array:
    return np.asarray(pc.match_substring_regex(cells, f"^({pattern})$"))


def is_missing(cells: pa.Array) -> Array:
    found = pc.binary_length(cells).to_numpy() <= max(map(len, _MISSING))
    found[found] = pc.is_in(pc.ascii_lower(cells.filter(found)), as_cells(_MISSING))
    return found


def plain_numbers(cells: pa.Array, mark: str = ".") -> Array:
    """The numbers that are spelt like -1234.5, with `mark` for the point; NaN for other cells."""
    if mark == ",":  # in all the bytes at once, which is ten times as quick as cell by cell
        valid, offsets, data = cells.buffers()
        data = pa.py_buffer(data.to_pybytes().translate(bytes.maketrans(b",.", b".,")))
        cells = pa.Array.from_buffers(
            cells.type, len(cells), [valid, offsets, data], 0, cells.offset
        )
    try:
        numbers = cells.cast(pa.float64())
    except pa.ArrowInvalid:  # Arrow has no cast that skips what it cannot read
        cells = pc.utf8_trim_whitespace(cells)
        numbers = pc.if_else(matches(cells, _PLAIN), cells, None).cast(pa.float64())
    return numbers.to_numpy(zero_copy_only=False)


def loose_numbers(texts: Iterable[str]) -> Array:
    """Numbers in which either mark is taken as a decimal one; NaN for other texts."""
    return plain_numbers(as_cells([text.replace(",", ".").replace("−", "-") for text in texts]))


class Marks(NamedTuple):
    """A file's convention. A mark is empty where the file leaves it open."""

    decimal: str
    thousands: str


def parse_numbers(cells: pa.Array, column: Array, marks: Marks) -> Array:
    """Each cell's number, in any spelling that has one reading, or NaN. `column` is each cell's.

    2,210 and 2.210 may be decimals or thousands. Another cell of the column settles which, as 2,5
    and 4,471.0 do. Failing that, the file's `marks` do; but beside 831, they are never decimals.
    """
    numbers = np.full(len(cells), np.nan)
    spaced = rf"\d{{1,3}}({_SPACING}\d{{3}})+([.,]\d+)?"
    places = np.flatnonzero(
        matches(cells, rf"(?i)[-+−]?([\d.,]+(e[-+−]?\d+)?|{spaced}|inf(inity)?)")
    )
    cells, column = pc.replace_substring(cells.take(places), "−", "-"), column[places]
    cells = pc.replace_substring_regex(cells, _SPACING, "")

    def in_column(found: Array) -> Array:
        return np.isin(column, column[found])

    def read(chosen: Array, mark: str) -> None:
        ungrouped = pc.replace_substring(cells.filter(chosen), _OTHER_MARK[mark], "")
        numbers[places[chosen]] = plain_numbers(ungrouped, mark)

    read(~matches(cells, r".*[.,].*"), ".")
    decimal = {mark: _may_be_decimal(cells, mark) for mark in ".,"}
    grouped = {mark: _may_be_grouped(cells, mark) for mark in ".,"}
    hundreds = in_column(matches(cells, r"[1-9]\d\d"))
    for mark, other in _OTHER_MARK.items():
        sure_decimal, sure_grouped = decimal[mark] & ~grouped[mark], grouped[mark] & ~decimal[mark]
        shows_decimals = in_column(sure_decimal | (grouped[other] & ~decimal[other]))
        shows_groups = in_column(sure_grouped)
        settled = shows_decimals | shows_groups | in_column(decimal[other] & ~grouped[other])
        shows_decimals |= ~settled & (mark == marks.decimal) & ~hundreds
        shows_groups |= ~settled & (mark == marks.thousands)
        read(sure_decimal | (decimal[mark] & shows_decimals & ~shows_groups), mark)
        read(sure_grouped | (grouped[mark] & shows_groups & ~shows_decimals), other)
    return numbers


def file_marks(cells: pa.Array, column: Array, semicolons: bool = False) -> Marks:
    """The convention that the numbers with only one reading show."""
    decimal = {mark: _may_be_decimal(cells, mark) for mark in ".,"}
    grouped = {mark: _may_be_grouped(cells, mark) for mark in ".,"}
    point, comma = (decimal[mark] & ~grouped[mark] for mark in ".,")
    spelt = np.any([*decimal.values(), *grouped.values()], axis=0)
    dotted = np.isin(column, column[~spelt & matches(cells, r"[\d.,]+[.,]\d+")])  # as 10.0.0.1
    grouping = [mark for mark in ".," if (grouped[mark] & ~decimal[mark] & ~dotted).any()]
    if len(grouping) == 1 and not (point if grouping == ["."] else comma).any():
        return Marks(_OTHER_MARK[grouping[0]], grouping[0])
    if len(np.unique(column[point])) >= max(len(np.unique(column[comma])), semicolons):
        usual = "."
    else:
        no_lists = comma & ~matches(cells, r"\d,\d")  # 1,2 may be the runs 1 and 2
        usual = "," if not point.any() and (semicolons or no_lists.any()) else ""
    return Marks("" if usual in grouping else usual, "")


def _may_be_decimal(cells: pa.Array, mark: str) -> Array:
    return matches(cells, rf"[-+−]?(\d+[{mark}]\d*|[{mark}]\d+)([eE][-+]?\d+)?")


def _may_be_grouped(cells: pa.Array, mark: str) -> Array:
    """Whether `mark` may separate a cell's thousands."""
    return matches(cells, rf"[-+−]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([{_OTHER_MARK[mark]}]\d+)?")
