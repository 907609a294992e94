"""Rows that sum up the others, as a spreadsheet's totals and means do, in any language."""

import numpy as np
import pandas as pd

from eivfit.arrays import Array
from eivfit.io.limits import MIN_PEOPLE
from eivfit.io.tables.table import Table

MOST = 8  # such rows in a table
COLUMNS = 30  # which are enough to tell


def summary_rows(table: Table, ids: Array) -> Array:
    """Whether each row is one. They are looked for among IDs that are spelt like no other."""
    found = np.zeros(len(ids), dtype=bool)
    shapes = pd.Series(ids, dtype=str).str.replace(r"\d+", "0", regex=True)
    odd, numbered = ~shapes.duplicated(keep=False).to_numpy(), shapes.str.contains("0").to_numpy()
    values = table.values[:, :COLUMNS]
    if table.space or len(ids) <= MIN_PEOPLE or not odd.any():
        return found
    if odd.sum() <= MOST:
        worded = ~numbered[odd] & numbered[~odd].any()
        exact, near = _compare(values[odd], values[~odd])
        found[odd] = exact | (near & worded)
        return found
    for end in range(len(ids) - MOST, len(ids)):  # the IDs are names, and the list may end anywhere
        found[end:] |= odd[end:] & _compare(values[end:], values[:end])[0]
    return found


def _compare(rows: Array, others: Array) -> tuple[Array, Array]:
    """Whether each row, in most columns, is one statistic of the `others`; and whether nearly so.

    The first is too close for chance. The second allows for rounding, and for a stale total.
    """
    people = pd.DataFrame(np.where(np.isfinite(others), others, np.nan))
    varied = (people.std() > 0).to_numpy()
    people, rows = people.loc[:, varied], rows[:, varied]
    statistics = [people.sum(), people.mean(), people.std(), people.std(ddof=0)]
    statistics += [people.median(), people.min(), people.max(), people.count()]
    distance = np.abs(rows - np.array(statistics)[:, None]) / people.std().to_numpy()
    half = np.count_nonzero(~np.isnan(rows), axis=1) / 2
    # A value that others have too is no more of a coincidence than theirs.
    chance = np.fmax(distance[:4], [(people == row).mean() for row in rows])
    hits = (chance < 0.02) & ~np.isnan(rows)
    exact = (hits.sum(axis=2) > half) & (np.where(hits, chance, 1).prod(axis=2) < 1e-5)
    outside = (rows < people.min().to_numpy()) | (rows > people.max().to_numpy())
    near = (np.sum([*(distance < 0.05), outside], axis=2) > half).any(axis=0)
    return exact.any(axis=0), near
