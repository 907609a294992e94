"""Tables that are each one person's, stacked."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from eivfit.io.limits import check_values
from eivfit.io.messages import examples, most_often
from eivfit.io.scans.names import describe, identify
from eivfit.io.tables.table import Table


def by_kind(columns: Iterable[tuple[Path, Sequence[str]]]) -> list[list[Path]]:
    """Files, given with their columns, are of one kind if they share most of those."""
    kinds: dict[frozenset[str], list[Path]] = {}
    for path, names in columns:
        own = frozenset(names)
        alike = (kind for kind in kinds if 2 * len(own & kind) > min(len(own), len(kind)))
        kinds.setdefault(next(alike, own), []).append(path)
    largest = max(kinds.values(), key=len, default=[])
    for kind, files in kinds.items():
        if 2 * len(files) < len(largest):
            raise ValueError(
                f"{files[0]} has other columns ({examples(sorted(kind))}) than "
                f"{describe(largest)}: give the same files for each person"
            )
    return list(kinds.values())


def stack(files: Sequence[Path], tables: Sequence[Table], may_repeat: bool) -> Table:
    """The files' tables as one, with columns matched by name, and IDs taken from the paths."""
    source, sizes = describe(files), [len(table.rows) for table in tables]
    times = Counter(name for table in tables for name in table.columns)
    check_values(source, sum(sizes) * len(times))
    position = {name: index for index, name in enumerate(times)}
    values = np.full((sum(sizes), len(times)), np.nan)
    ids = identify(files, may_repeat)
    text = {name: np.repeat(cells, sizes) for name, cells in ids.items() if name not in times}
    for table, end in zip(tables, np.cumsum(sizes), strict=True):
        rows = slice(end - len(table.rows), end)
        values[rows, [position[name] for name in table.columns]] = table.values
        for name, cells in table.text.items():
            if name not in text:
                text[name] = np.full(len(values), "", dtype=object)
            text[name][rows] = cells
    notes = list(tables[0].notes)
    if absent := most_often(times, [len(files) - number for number in times.values()], "file"):
        notes.append(f"{source}: missing from some files are {absent}.")
    origins = [f"{table.source}, row {row}" for table in tables for row in table.rows]
    numbers = np.arange(1, len(values) + 1)
    return Table(source, list(times), values, numbers, text, tuple(notes), origins=origins)


def one_row(path: Path, values: Mapping[str, float]) -> Table:
    return Table(str(path), list(values), np.array([[*values.values()]]), np.array([1]))
