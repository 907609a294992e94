"""Which column of a table says whose row it is."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from eivfit.arrays import Array
from eivfit.io.messages import examples
from eivfit.io.tables.spelling import as_cells
from eivfit.io.tables.table import UNNAMED, Table

_SUBJECT = re.compile(
    r"(src_)?(sub|subj|subjects?|participants?|patients?|person|individual)"
    r"([ _.-]?(id|ids|no|nr|num|number|code|name|key|label)([ _.-].*)?)?"
    r"|ids?|eid|iid|pid|rid|ptid"
    r"|[lr]h\.[\w.]+\.(thickness|area|volume|meancurv|gauscurv|foldind|curvind)(std)?|measure:\w+",
    re.IGNORECASE,
)
_OTHER_ID = re.compile(r"(?i:(^|[ _.-])id($|[ _.-]))|[a-z](ID|Id)$")
_SAVED_INDEX = re.compile(r"\(unnamed\)|unnamed: [\d.]+|\.\.\.1", re.I)
_ROW_NUMBER = re.compile(rf"{_SAVED_INDEX.pattern}|index|row|no\.?|nr\.?|#|x", re.I)
# Not `ses`, which is as often socioeconomic status.
_SESSION = re.compile(r"(session|visit|run|timepoint)([ _.-]?(id|no|nr|num|number))?", re.I)
_A_PERSON = re.compile(r"sub-\w+|(sub|subj|subject|participant|patient)[ _-]?\d+", re.I)
_A_REGION = re.compile(r"([lr]h|left|right|ctx)[ _.-][a-z].*|(roi|region|parcel)[ _-]?\d+", re.I)
# FreeSurfer's longitudinal VISIT.long.PERSON, and BIDS's PERSON_ses-1.
_VISITS = (r"^.+\.long\.(.+)$", r"^(sub-[A-Za-z0-9+]+)_(?:ses|run)-.+$")


class _Candidate(NamedTuple):
    name: str
    keys: Array  # for each row
    distinct: set[str]
    counter: bool  # whether it may merely number the rows


def named_like_id(name: str) -> bool:
    return bool(_SUBJECT.fullmatch(name) or _OTHER_ID.search(name))


def session_columns(table: Table) -> list[str]:
    return [name for name in table.names if _SESSION.fullmatch(name)]


def is_bookkeeping(table: Table, name: str) -> bool:
    """Whether a column identifies, or counts, people, sessions or rows."""
    labelling = named_like_id(name) or _SESSION.fullmatch(name)
    return not _is_diagnosis(table, name) if labelling else is_row_number(table, name)


def is_row_number(table: Table, name: str) -> bool:
    """Whether a column counts the rows, in any order, or is the index that R or pandas saved."""
    values = table.column(name)
    if _ROW_NUMBER.fullmatch(name):
        return bool(_SAVED_INDEX.fullmatch(name)) or is_serial(values)
    size = len(values)
    return size > 2 and 0 <= values[0] <= size and is_serial(values, within=size)


def subject_keys(labels: Array, pattern: str | None) -> Array:
    """IDs in the form in which they are compared; empty where `pattern` does not match."""
    if pattern:
        keys = as_cells([name_parts(label, pattern) for label in labels])
    else:
        keys = _people(as_cells(labels))
    keys = pc.replace_substring_regex(
        pc.utf8_normalize(keys, "NFC"), "^sub-", "", max_replacements=1
    )
    return pc.replace_substring_regex(keys, r"^0+(\d+)$", r"\1").to_numpy(zero_copy_only=False)


def name_parts(name: str, pattern: str) -> str:
    """What the groups of a regular expression capture, or else all that it matches."""
    match = re.search(pattern, name)
    return ("".join(match.groups("")) if match.groups() else match[0]) if match else ""


def split_visits(labels: Array) -> tuple[Array, Array] | None:
    """The people and the sessions in IDs that name a visit, if there are such IDs."""
    people = _people(as_cells(labels)).to_numpy(zero_copy_only=False)
    if (people == labels).all():
        return None
    named = pd.Series(labels, dtype=str).str.extract(r"((?:ses|run)-[^.]+)")[0]
    rank = pd.Series(labels).groupby(people).rank(method="dense").astype(int).astype(str)
    return people, (named.fillna("") if named.notna().any() else rank).to_numpy(dtype=object)


def id_columns(
    tables: Sequence[Table], named: Sequence[str], pattern: str | None
) -> list[str | None]:
    """Each table's ID column: of its candidates, the one that best matches the other tables."""
    files = {table.source: table for table in tables}.values()
    times = Counter(name for table in files if table.space is None for name in table.names)
    options = [
        [_candidate(table, name, pattern) for name in _candidates(table, named, times)]
        for table in tables
    ]
    apart = [own for t, own in zip(tables, options, strict=True) if t.source != tables[0].source]
    first = _best(tables[0], options[0], [option for own in apart for option in own], None)
    chosen = [first]
    for table, own in zip(tables[1:], options[1:], strict=True):
        chosen.append(_best(table, own, [first] if first else [], tables[0]))
        if first and chosen[-1] and (first.counter or chosen[-1].counter) and not named:
            _check_agreement((tables[0], table), (first, chosen[-1]), (options[0], own))
    return [option.name if option else None for option in chosen]


def check_orientation(tables: Sequence[Table], ids: Sequence[str | None]) -> None:
    """Refuse a table whose columns are people: named like them, or as another table's rows are."""
    labels = [set(t.labels(name)) if name else set() for t, name in zip(tables, ids, strict=True)]
    for table, own in zip(tables, labels, strict=True):
        names = table.columns[1:200]
        if table.space is not None or len(names) < 10:
            continue
        rows = {name for name in names if any(name in keys for keys in labels) and name not in own}
        people = [n for n in names if _A_PERSON.fullmatch(n) or (n in rows and not n.isdecimal())]
        if 2 * len(people) > len(names) or 2 * len([*filter(_A_REGION.fullmatch, own)]) > len(own):
            raise ValueError(
                f"{table.source} seems to have a column for each person ({examples(names, 2)}). "
                "Transpose it, to have a row for each; or, if its rows are people, add --id"
            )


def _people(labels: pa.Array) -> pa.Array:
    for visit in _VISITS:
        labels = pc.replace_substring_regex(labels, visit, r"\1")
    return labels


def _candidate(table: Table, name: str, pattern: str | None) -> _Candidate:
    keys, values = subject_keys(table.labels(name), pattern), table.column(name)
    counter = name.lower() in ("id", "ids") and values[0] <= 1 and (np.diff(values) == 1).all()
    return _Candidate(name, keys, set(keys) - {""}, bool(counter))


def _candidates(table: Table, named: Sequence[str], times: Counter[str]) -> list[str]:
    """The columns that could be IDs. `times` counts the tables that have each name."""
    if given := [name for pattern in named for name in table.match(pattern)]:
        return given
    if table.index is not None and (table.index != UNNAMED or table.is_text(UNNAMED)):
        return [table.index]
    names = [*table.text] if table.space or table.numbered else table.names
    alike = [name for name in names if named_like_id(name) and not _is_diagnosis(table, name)]
    certain = [name for name in alike if _SUBJECT.fullmatch(name)]
    others = (name for name in table.text if name not in certain)
    words = [name for name in others if table.is_text(name) and _tells_apart(table, name)]
    serial = [
        name
        for name in (alike if certain else names)
        if (times[name] > 1 or name == UNNAMED)
        and is_serial(table.column(name))
        and not (_ROW_NUMBER.fullmatch(name) and is_serial(table.column(name), len(table.rows)))
        and not table.numbered
    ]
    likely = certain or [name for name in alike if _tells_apart(table, name)]
    return list(dict.fromkeys(likely + serial + words))


def _best(
    table: Table, own: list[_Candidate], others: list[_Candidate], first: Table | None
) -> _Candidate | None:
    """The candidate that matches `others`. Against the `first` table, a tie is an error."""

    def merit(option: _Candidate) -> tuple[bool, bool, bool, bool, bool, int]:
        """What speaks for a column, the weightiest first. The last only breaks ties."""
        shared = [len(option.distinct & other.distinct) for other in others]
        matched = [
            other.name
            for other, count in zip(others, shared, strict=True)
            if 2 * count >= min(len(option.distinct), len(other.distinct)) and 2 * count > 2
        ]
        certain, alike = bool(_SUBJECT.fullmatch(option.name)), named_like_id(option.name)
        same_name = option.name in matched
        return bool(matched), alike, not option.counter, certain, same_name, max(shared, default=0)

    if len(own) < 2:
        return own[0] if own else None
    best, rival, *_ = sorted(own, key=merit, reverse=True)
    if first and merit(best)[0] and merit(best)[:-1] == merit(rival)[:-1]:
        differ = (best.keys != rival.keys) & (best.keys != "") & (rival.keys != "")
        if 2 * differ.sum() > len(differ):
            raise ValueError(
                f"{table.source}: both {best.name!r} and {rival.name!r} match the IDs of "
                f"{first.source}, but pair the rows differently. Name the ID column with --id"
            )
    return best


def _check_agreement(
    tables: tuple[Table, Table],
    chosen: tuple[_Candidate, _Candidate],
    options: tuple[list[_Candidate], list[_Candidate]],
) -> None:
    """Refuse to join by row counters if a column of both tables says otherwise."""
    theirs = {option.name: option for option in options[1]}
    for ours in options[0]:
        if ours.name in theirs and ours.name not in (chosen[0].name, chosen[1].name):
            shared = ours.distinct & theirs[ours.name].distinct
            pairs = set(zip(chosen[0].keys, ours.keys, strict=True))
            pairs &= set(zip(chosen[1].keys, theirs[ours.name].keys, strict=True))
            if 2 * len(shared) > len(ours.distinct) and 2 * len(pairs) < len(shared):
                raise ValueError(
                    f"{chosen[1].name!r} and {ours.name!r} pair the rows of {tables[0].source} and "
                    f"{tables[1].source} differently. Name the ID column with --id"
                )


def _is_diagnosis(table: Table, name: str) -> bool:
    """Whether a column named `patient` says who is one, and not which."""
    if name.lower() not in ("patient", "patients"):
        return False
    return len(set(table.labels(name)) - {""}) <= min(2, len(table.rows) - 1)


def _tells_apart(table: Table, name: str) -> bool:
    """A first column may repeat, as it does with rescans, but has more values than sites do."""
    distinct, rows = len(set(table.labels(name)) - {""}), len(table.rows)
    return 2 * distinct > rows or (name == table.names[0] and distinct > max(10, rows / 10))


def is_serial(values: Array, within: int | None = None) -> bool:
    """Whether the values are distinct whole numbers: if `within` is given, 0 or 1 to that many."""
    start = values[:20].tolist()  # most columns fail here, at little cost
    if not all(value.is_integer() for value in start) or len(set(start)) < len(start):
        return False
    if within and not (values.min() in (0, 1) and np.ptp(values) == within - 1):
        return False
    return bool((values == values.round()).all()) and len(np.unique(values)) == len(values)
