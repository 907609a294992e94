"""Values that stand apart from the rest of their column, as codes for missing values do.

The rules look at a column's levels, its distinct values, so a code cannot hide by being common.
"""

import re
from collections.abc import Iterator

import numpy as np

from eivfit.arrays import Array

MOST_CODES = 5  # at each end of a column
MANY = 10  # levels, or rows, which show how far a column spreads
COMMON = 5  # rows of one level, which do not lie beyond a gap by chance
NEAR, FAR, VERY_FAR = 0.7, 1.6, 10  # in spans of the other levels; the first is about 2.3 sd
_BLATANT = re.compile(r"-?9{3,}(\.9)?|-32768|-2147483648")  # nines, or the least integer


def strays(values: Array) -> Iterator[tuple[int, list[float]]]:
    """The number of each column that has such values, and those values."""
    extreme = (values == np.fmin.reduce(values)) | (values == np.fmax.reduce(values))
    for index in np.flatnonzero(_may_be_code(values).any(axis=0) | (extreme.sum(axis=0) > COMMON)):
        column = values[:, index]
        levels, counts = np.unique(column[~np.isnan(column)], return_counts=True)
        if codes := {*_distant(levels, counts), *_below_scale(levels, counts)}:
            yield int(index), sorted(codes)


def _may_be_code(values: Array) -> Array:
    return (values == values.round()) | (np.abs(values) == 999.9)


def _distant(levels: Array, counts: Array) -> Iterator[float]:
    """The levels that lie too far beyond a wide gap near either end of the column."""
    centre = len(levels) // 2 if len(levels) > MANY else np.abs(levels).argmin()
    gaps = np.diff(levels)
    ends = gaps[:centre][:MOST_CODES], gaps[centre:][::-1][:MOST_CODES]
    wide = (np.ptp(levels) - sum(end.max(initial=0) for end in ends)) / 3
    low, high = (1 + end.argmax() if end.max(initial=0) > wide else 0 for end in ends)
    inner = slice(low, len(levels) - high)
    rest, tail = levels[inner], len(levels) // 20
    span = (rest[-1 - tail] - rest[tail]) * len(rest) / max(len(rest) - 1, 1)
    # A lone level, as one new person's, has nothing but zero to be compared with.
    distance = np.maximum(rest[0] - levels, levels - rest[-1]) if len(gaps) else np.abs(levels)
    comparable = span > 0 and counts[inner].sum() >= MANY
    for j in np.flatnonzero((distance > NEAR * span) & (_may_be_code(levels) | (counts >= COMMON))):
        too_far = comparable and distance[j] > span * _allowance(levels[j], counts[j], rest)
        if too_far or _BLATANT.fullmatch(f"{levels[j]:.10g}"):
            yield levels[j]


def _allowance(value: float, count: int, rest: Array) -> float:
    """How far from the `rest` a measurement may lie."""
    digits, many = set(f"{abs(value):.0f}"), len(rest) >= MANY
    uneven = not many and np.ptp(np.diff(rest)) > 0  # as doses are, and a rating is not
    if value in (-9, -99, 99) or (many and value <= 0 < rest[0]):
        return NEAR
    if digits <= set("789") and abs(value) > 9:
        return FAR if count > 1 else VERY_FAR
    if digits <= set("789") and count >= COMMON and not uneven:
        return NEAR
    if count == 1:
        return np.inf
    return VERY_FAR if uneven or value % 5 == 0 else FAR  # doses and ceilings are round


def _below_scale(levels: Array, counts: Array) -> list[float]:
    """The few negative levels of a column whose scale does not run on through zero."""
    below, scale = levels[levels < 0], levels[levels >= 0]
    if not 0 < len(below) <= MOST_CODES or len(scale) < 2 or not _may_be_code(below).all():
        return []
    skips = np.diff(levels[: len(below) + 1])[-2:] > np.median(np.diff(scale))
    if not skips.any() or np.array_equal(levels, -levels[::-1]):
        return []
    beyond = below if skips[-1] else below[:-1]
    sure = (counts[: len(beyond)] >= COMMON) | (beyond <= -99)
    if counts[len(below)] >= COMMON:  # the scale plainly starts there
        sure |= (-beyond > scale[-1]) | (scale[0] > 0 and len(scale) < MANY)
    mirrored = (beyond % 10 == 0) & (-beyond <= scale[-1])  # as -100 is, in a laterality quotient
    return below.tolist() if (sure & ~mirrored).any() else []
