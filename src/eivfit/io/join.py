"""The people and scans that a study's tables have in common."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from eivfit.arrays import Array
from eivfit.io.log import Log
from eivfit.io.messages import examples
from eivfit.io.sources import Source, Sources
from eivfit.io.variables import natural_order


def check_overlap(first: Source, others: Sequence[Source]) -> None:
    """Tables that share under half of the smaller one's IDs probably spell them differently."""
    ours = set(first.subjects)
    for other in others:
        theirs = set(other.subjects)
        if 2 * len(shared := ours & theirs) < min(len(ours), len(theirs)):
            lone = (sorted({*s.spelt[~_among(s.subjects, [*shared])]})[:3] for s in (first, other))
            unshared = [
                f"{source.table.source} (column {source.id_column!r}) has " + examples(ids)
                for source, ids in zip((first, other), lone, strict=True)
            ]
            raise ValueError(
                f"the tables share only {len(shared)} IDs: {unshared[0]}, but {unshared[1]}. "
                r"Give the part to match with --id-pattern, such as '(\d+)$', "
                "or the column with --id"
            )


def spellings(sources: Sequence[Source], subjects: Array) -> Array:
    """Each ID as the first table that has it spells it."""
    # Sorted, so that of one person's spellings the same is taken in any order of rows.
    spelt = pd.concat([pd.Series(s.spelt, s.subjects).sort_values() for s in reversed(sources)])
    spelt = spelt[~spelt.index.duplicated(keep="last")]
    return spelt.reindex(subjects, fill_value="").to_numpy(dtype=object)


def row_labels(subjects: Array, scans: Array, by_position: bool) -> dict[str, Array]:
    """The columns that say whose row a prediction is."""
    return {"row" if by_position else "subject": subjects} | ({"scan": scans} if scans[0] else {})


def common_rows(sources: Sequence[Source], log: Log) -> tuple[Array, Array]:
    """The subjects and scans that every table has, in an order that owes nothing to the files'."""
    people = pd.unique(np.concatenate([source.subjects for source in sources]))
    for source in sources:
        present = _among(people, source.subjects)
        log.drop(spellings(sources, people[~present]), f"not in {source.table.source}")
        people = people[present]
    people = np.array(sorted(people, key=natural_order), dtype=object)

    scanned = [source for source in sources if source.scans is not None]
    labels = sorted({s for source in scanned for s in _scans(source)} or [""], key=natural_order)
    # A row is a place among the people times the number of labels, plus a place among those.
    places = []
    for source in scanned:
        person = pd.Index(people).get_indexer(pd.Index(source.subjects))
        place = person * len(labels) + pd.Index(labels).get_indexer(pd.Index(_scans(source)))
        places.append(place[person >= 0])
    rows = np.unique(np.concatenate(places)) if scanned else np.arange(len(people))
    for source, own in zip(scanned, places, strict=True):
        person, scan = np.divmod(np.setdiff1d(rows, own), len(labels))
        absent = zip(spellings(sources, people[person]), scan, strict=True)
        log.drop((f"{who}, scan {labels[s]}" for who, s in absent), f"not in {source.table.source}")
        rows = np.intersect1d(rows, own)
    if not len(rows):
        raise ValueError("no person, or no scan, is in all of the tables")
    return people[rows // len(labels)], np.array(labels, dtype=object)[rows % len(labels)]


def account_for_rows(sources: Sources, subjects: Array, scans: Array, log: Log) -> pd.DataFrame:
    """What became of each input row, given the subjects and scans that are used.

    People who are only in a retest or among the participants are logged as dropped.
    """
    measured = np.concatenate([source.subjects for source in sources.x + sources.y])
    parts = []
    for role, listed in sources.items():
        retest = role.endswith("retest")
        for source in listed:
            file, who = source.table.source, spellings(sources.everything, source.subjects)
            reason = "only in the retest" if retest else f"no scan: only in {file}"
            log.drop(who[~_among(source.subjects, measured)], reason)
            own = _scans(source)
            if sources.x_retest and (retest or role == "x" or (role == "y" and sources.y_retest)):
                own = np.full(len(who), "2" if retest else "1", dtype=object)
            used = (
                _among(who + "\n" + own, subjects + "\n" + scans)
                if own[0]
                else _among(who, subjects)
            )
            status = np.full(len(who), "used", dtype=object)
            for row in np.flatnonzero(~used):
                why = log.dropped.get(f"{who[row]}, scan {own[row]}") or log.dropped.get(who[row])
                status[row] = why or "no such scan in X and Y"
            rows = {"row": source.table.rows, "subject": who, "scan": own, "status": status}
            parts.append(pd.DataFrame({"role": role, "file": file, **rows}))
            if source.skipped:
                skipped = pd.DataFrame(source.skipped, columns=["row", "subject", "status"])
                parts.append(skipped.assign(role=role, file=file, scan=""))
    return pd.concat(parts, ignore_index=True)


def _scans(source: Source) -> Array:
    return np.full(len(source.subjects), "", dtype=object) if source.scans is None else source.scans


def _among(labels: Array, others: Array | list[str]) -> Array:
    """numpy.isin, which takes quadratic time on text."""
    return pd.Index(labels, dtype=object).isin(others)
