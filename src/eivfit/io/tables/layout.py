"""Where a table lies in a text file or a worksheet: its titles, its header and its body."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, compress, islice
from typing import Self
from unicodedata import normalize

import numpy as np

from eivfit.arrays import Array
from eivfit.io.tables.cells import Cells
from eivfit.io.tables.identifiers import named_like_id
from eivfit.io.tables.spelling import as_cells, is_missing, loose_numbers
from eivfit.io.tables.table import UNNAMED, Table, numbered_columns

Row = tuple[int, list[str]]  # its number in the file, and its cells
ReadBody = Callable[[int], tuple[Array, Cells]]  # the rows from one on: their numbers and cells

HEAD = 30  # rows by which the layout is judged


@dataclass(frozen=True)
class Layout:
    source: str
    top: int  # the number of the first row that is no title
    first: list[str]  # that row's cells, one for each column
    below: list[list[str]]  # the next few filled rows
    numbers: list[int]  # theirs
    titled: bool

    @classmethod
    def of(cls, source: str, rows: Iterable[Row], row_names: bool = False) -> Self:
        """With `row_names`, the header may lack its first cell, as R's write.table has it."""
        if not (head := list(islice((row for row in rows if filled_width(row[1])), HEAD))):
            raise ValueError(f"{source} is empty")
        titles = _count_titles([cells for _, cells in head])
        (top, first), below = head[titles], [cells for _, cells in head[titles + 1 :]]
        all_longer = all(len(cells) == len(first) + 1 for cells in below)
        if row_names and all_longer and any(cells[-1].strip() for cells in below):
            first = ["", *first]
        width = max(filled_width(first), min(map(len, [first, *below])))
        first = [normalize("NFC", cell.strip()) for cell in first[:width]]
        numbers = [number for number, _ in head[titles + 1 :]]
        return cls(source, top, first, below, numbers, titles > 0)

    def fit[Cell](self, number: int, cells: list[Cell]) -> list[Cell]:
        """A row less any empty cells past the last column. Any other width is an error."""
        if not filled_width(cells) <= len(self.first) <= len(cells):
            raise ValueError(
                f"{self.source}, row {number} has {len(cells)} cells, but the header (row "
                f"{self.top}) has {len(self.first)}. Mend that row, or delete any text above or "
                "below the table"
            )
        return cells[: len(self.first)]


def filled_width(cells: Sequence[object]) -> int:
    """The number of cells up to the last filled one."""
    return next((j + 1 for j in reversed(range(len(cells))) if str(cells[j]).strip()), 0)


def build_table(layout: Layout, read_body: ReadBody) -> Table:
    source, top, names = layout.source, layout.top, layout.first
    notes = [f"{source}: skipped the title above row {top}."] if layout.titled else []
    if numbered := _starts_with_data(layout):
        names = numbered_columns(source, len(names))
        notes.append(f"{source} has no header, so its columns are numbered.")
    elif not layout.below:
        raise ValueError(f"{source} has a header but no rows")
    start = top if numbered else layout.numbers[_count_descriptions(layout.below)]
    if not numbered and start > layout.numbers[0]:
        notes.append(f"{source}: skipped the descriptions between the header and row {start}.")
    rows, (values, text) = read_body(start)

    used = [
        j
        for j, cell in enumerate(layout.first)
        if cell or any(text.get(j, ())) or not np.isnan(values[:, j]).all()
    ]
    if nameless := [j + 1 for j in used[1:] if not names[j]]:
        raise ValueError(
            f"{source}, row {top}: column {nameless[0]} has no name. "
            "Name every column in one header row, and delete any rows above it"
        )
    columns = {j: names[j] or UNNAMED for j in used}
    return Table(
        source,
        list(columns.values()),
        values if len(used) == len(names) else values[:, used],
        rows,
        {columns[j]: cells for j, cells in text.items() if j in columns},
        tuple(notes),
        numbered=numbered,
    )


def _count_titles(rows: list[list[str]]) -> int:
    """Rows of one leading cell are titles if a row of names follows them."""
    for index, cells in enumerate(rows):
        if filled_width(cells) > 1:
            return index if any(map(str.isalpha, "".join(cells))) else 0
    return 0


def _count_descriptions(rows: list[list[str]]) -> int:
    """Rows without a number describe the columns if they have several words above numbers."""
    count = next((i for i, row in enumerate(rows[:4]) if np.isfinite(loose_numbers(row)).any()), 0)
    for row in rows[:count]:
        numeric = np.isfinite(loose_numbers(rows[count]))
        words = as_cells(compress(row, numeric))
        if is_missing(words).any() or len(words.unique()) < 2:
            return 0
    return count


def _starts_with_data(layout: Layout) -> bool:
    """Whether the first row holds values. Numbers are names only if they are unlike the rest."""
    header = layout.first
    first = loose_numbers(header)
    numeric, words = ~np.isnan(first), np.isnan(first) & ~is_missing(as_cells(header))
    if not numeric.any() or words.sum() > 1:
        return all(cell.lower() == "nan" for cell in header)  # as MATLAB and NumPy write no value
    labels = first[numeric]
    whole = all(header[j].isdecimal() for j in np.flatnonzero(numeric))
    if _rises(labels):
        rows = [row for row in layout.below if len(row) == len(header)]
        below = loose_numbers(chain(*rows)).reshape(-1, len(header))[:, numeric]
        after_ids = not numeric[0] and (named_like_id(header[0]) or (whole and not header[0]))
        above_fractions = whole and np.count_nonzero(below == below.round()) < below.size / 4
        if after_ids or above_fractions or (len(labels) >= 10 and not any(map(_rises, below))):
            return False
    if words.any() or (whole and np.array_equal(labels, np.arange(len(labels)))):
        raise ValueError(
            f"{layout.source}, row {layout.top} holds data, or may: add a row of column names"
        )
    return True


def _rises(numbers: Array) -> bool:
    return bool((numbers[1:] > numbers[:-1]).all())
