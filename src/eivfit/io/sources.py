"""A study's files, read and with every row assigned to a person and a scan."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from eivfit.arrays import Array
from eivfit.io.log import Log
from eivfit.io.messages import examples
from eivfit.io.options import Data, Inputs, Reading
from eivfit.io.paths import expand
from eivfit.io.scans.read import read_scans
from eivfit.io.space import Fitted
from eivfit.io.tables.codes import blank
from eivfit.io.tables.identifiers import (
    check_orientation,
    id_columns,
    session_columns,
    split_visits,
    subject_keys,
)
from eivfit.io.tables.long import widen
from eivfit.io.tables.positions import check_lengths, check_order
from eivfit.io.tables.readers import read_table, table_in_memory
from eivfit.io.tables.summaries import closing_summaries, summary_rows
from eivfit.io.tables.table import UNNAMED, Table

ROLES = ("x", "y", "x_retest", "y_retest", "participants")
SESSION = "session"


@dataclass(frozen=True, eq=False)
class Source:
    table: Table
    id_column: str | None  # None: rows are matched by position
    scan_column: str | None
    subjects: Array  # each row's ID, in the form that is compared
    spelt: Array  # and as the file has it
    scans: Array | None  # None: a row holds for all of a person's scans
    skipped: tuple[tuple[int, str, str], ...] = ()  # rows that are nobody's: number, ID, reason
    presumed: bool = False  # whether each row is taken for a person only for want of IDs

    @property
    def voxelwise(self) -> bool:
        return self.table.space is not None and self.table.space.voxelwise

    def find(self, subjects: Array, scans: Array) -> Array:
        """The row of each scan, or -1."""
        if self.scans is None:
            return pd.Index(self.subjects).get_indexer(pd.Index(subjects))
        own = pd.MultiIndex.from_arrays([self.subjects, self.scans])
        return own.get_indexer(pd.MultiIndex.from_arrays([subjects, scans]))


@dataclass(frozen=True, eq=False)
class Sources:
    """The tables in each role, and the options with which they were read."""

    x: list[Source]
    y: list[Source]
    x_retest: list[Source]
    y_retest: list[Source]
    participants: list[Source]
    reading: Reading

    def items(self) -> list[tuple[str, list[Source]]]:
        return [(role, getattr(self, role)) for role in ROLES]

    @property
    def everything(self) -> list[Source]:
        return [source for _, listed in self.items() for source in listed]

    def without_values(self) -> Sources:
        """These with their numbers let go of, once a study has copied those that it uses."""

        def emptied(source: Source) -> Source:
            return replace(source, table=replace(source.table, values=np.empty((0, 0))))

        return Sources(**{r: list(map(emptied, s)) for r, s in self.items()}, reading=self.reading)

    @property
    def by_position(self) -> bool:
        return self.x[0].id_column is None

    @property
    def has_rescans(self) -> bool:
        return bool(self.reading.scan or self.reading.repeated_rows or self.x_retest)


def load_sources(
    inputs: Inputs, reading: Reading, log: Log, fitted: Fitted | None = None
) -> Sources:
    """Read every input, and find whose each row is. A model gives the spaces that it `fitted`."""
    read = cache(lambda path: read_table(path, reading.not_missing, reading.encoding))
    tables: list[tuple[str, Table]] = []
    for role in ROLES:
        first_scans = [table.space for own, table in tables if role == f"{own}_retest"]
        like = fitted if fitted and role == "x" else Fitted([*filter(None, first_scans)])
        tables += [(role, t) for t in _read_role(getattr(inputs, role), role, reading, like, read)]
    plain = [table for _, table in tables]
    log.note(*(note for table in plain for note in table.notes))

    ids: list[str | None] = [None] * len(plain)
    if not reading.by_position:
        plain, ids = _find_ids(plain, reading)
    if None in ids:
        _check_positions(plain, ids, reading)
        if len({table.source for table in plain}) > 1:
            log.note("Rows were matched by their position, not by ID.")
    sources: dict[str, list[Source]] = {role: [] for role in ROLES}
    for (role, _), table, id_column in zip(tables, plain, ids, strict=True):
        sources[role].append(_source(table, id_column, role, reading, log))
    return Sources(**sources, reading=reading)


def _read_role(
    given: Sequence[Data], role: str, reading: Reading, like: Fitted, read: Callable[[Path], Table]
) -> list[Table]:
    paths = expand(str(entry) for entry in given if isinstance(entry, str | Path))
    scans, others = read_scans(paths, role[0], reading, like)
    tables = [*map(read, others), *scans]
    name = role.upper() if role in ("x", "y") else role
    return tables + [
        table_in_memory(entry, f"{name}[{number}]" if len(given) > 1 else name, reading.not_missing)
        for number, entry in enumerate(given)
        if not isinstance(entry, str | Path)
    ]


def _find_ids(tables: list[Table], reading: Reading) -> tuple[list[Table], list[str | None]]:
    """Each table's ID column. DataFrames that have no other are joined by their indexes."""
    ids = id_columns(tables, reading.id, reading.id_pattern)
    if not reading.id:
        check_orientation(tables, ids)
    indexed = all(table.in_memory for table in tables) and any(table.index for table in tables)
    if indexed and set(ids) <= {None, UNNAMED}:
        return [_with_index(table) for table in tables], [UNNAMED] * len(tables)
    return tables, ids


def _with_index(table: Table) -> Table:
    """The table with pandas' default index, 0, 1, 2 and so on, if it has no other."""
    if table.index:
        return table
    return replace(table, text={UNNAMED: (table.rows - 1).astype(str).astype(object)} | table.text)


def _check_positions(tables: Sequence[Table], ids: Sequence[str | None], reading: Reading) -> None:
    """Rows are matched by position only if no table has IDs, and the tables line up."""
    if any(ids):
        having = next(table for table, name in zip(tables, ids, strict=True) if name)
        raise ValueError(
            f"{having.source} has IDs ({next(filter(None, ids))!r}), but none were found in "
            f"{tables[ids.index(None)].source}. Name its ID column with --id, or add "
            "--by-position if the rows are in the same order"
        )
    if not reading.by_position:
        if reading.id_pattern or reading.scan or reading.repeated_rows:
            raise ValueError(f"found no ID column in {tables[0].source}: name it with --id")
        check_order(tables)
    check_lengths(tables)


def _source(table: Table, id_column: str | None, role: str, reading: Reading, log: Log) -> Source:
    if id_column is None:
        numbers = np.arange(1, len(table.rows) + 1).astype(str).astype(object)
        if not (table.numbered or table.space) and (found := closing_summaries(table)).any():
            raise ValueError(
                f"{table.source}, row {table.rows[found.argmax()]} holds the sums, means or "
                "spreads of the rows above it, and is no person: delete it"
            )
        table = blank(table, reading.missing)
        return Source(table, None, None, numbers, numbers, None, presumed=not reading.by_position)

    if not reading.id_pattern and (visits := split_visits(table.labels(id_column))):
        derived = {id_column: visits[0]} | ({} if table.has(SESSION) else {SESSION: visits[1]})
        table = replace(table, text=table.text | derived)
        log.note(f"The IDs in {table.source} name visits: each was split into person and session.")
    scan = next(iter(table.match(reading.scan)), None) if reading.scan else None
    long = [name for pattern in reading.long for name in table.match(pattern)]
    keys = [id_column, scan] if scan else [id_column]
    table, skipped = _with_ids(table, id_column, reading.id_pattern, log)
    table = blank(table, reading.missing, keys + long)
    if len(long) == 2:
        segments = reading.segments[-1 if role.startswith("y") else 0]
        table = widen(table, keys, long[0], long[1], segments, reading.not_missing)

    spelt = table.labels(id_column)
    subjects = subject_keys(spelt, reading.id_pattern)
    scans = table.categories(scan) if scan else None
    source = Source(table, id_column, scan, subjects, spelt, scans, skipped)
    if reading.repeated_rows and len(set(subjects)) < len(subjects):
        order = pd.Series(subjects).groupby(subjects).cumcount().to_numpy() + 1
        source = replace(source, scans=order.astype(str).astype(object))
    _check_unique(source)
    return source


def _with_ids(
    table: Table, id_column: str, pattern: str | None, log: Log
) -> tuple[Table, tuple[tuple[int, str, str], ...]]:
    """The table less the rows that are nobody's, and those rows."""
    labels = table.labels(id_column)
    unmatched = ((subject_keys(labels, pattern) if pattern else labels) == "") & (labels != "")
    if 2 * unmatched.sum() > len(labels):
        raise ValueError(
            f"{table.source}: --id-pattern does not match IDs such as {examples(labels[unmatched])}"
        )
    reasons = np.full(len(labels), "", dtype=object)
    reasons[unmatched] = "--id-pattern does not match the ID"
    reasons[summary_rows(table, labels)] = "a summary row, not a person"
    reasons[labels == ""] = "no ID"
    kept = reasons == ""
    skipped = tuple(zip(table.rows[~kept].tolist(), labels[~kept], reasons[~kept], strict=True))
    for row, label, reason in skipped:
        log.drop([label or f"{table.source}, row {row}"], reason)
    if not kept.any():
        raise ValueError(f"{table.source}: the ID column {id_column!r} is empty")
    return table if kept.all() else table.take(kept), skipped


def _check_unique(source: Source) -> None:
    table, scans = source.table, source.scans
    if source.scan_column:
        table.check_filled(source.scan_column)
    keys = pd.DataFrame({"subject": source.subjects, "scan": "" if scans is None else scans})
    if (repeats := keys.duplicated().to_numpy()).any():
        rows = table.rows[(keys == keys[repeats].iloc[0]).all(axis=1).to_numpy()]
        column = next(iter(session_columns(table)), "COLUMN")
        fix = (
            f"If they are rescans of an unchanged value, add --scan {column}, or --repeated-rows; "
            f"if they are visits between which values may change, add --visits {column}"
            if scans is None
            else f"They have the same {source.scan_column} too"
        )
        raise ValueError(
            f"{table.source}: IDs repeat in column {source.id_column!r}: "
            f"{examples(dict.fromkeys(source.spelt[repeats]))} "
            f"(the first in rows {examples(rows)}). {fix}"
        )
