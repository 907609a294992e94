"""Effects on images and matrices: which maps there are, and their peaks."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from eivfit.arrays import Array
from eivfit.report.study.wording import Side
from eivfit.study.effects.estimates import Effect, Estimates


@dataclass(frozen=True)
class EffectPeak:
    effect: Effect
    column: int  # of the side that the map lies over
    place: str
    size: int  # of its cluster, in voxels, vertices or parcels


def along(side: Side, values: Array) -> Array:
    """A table of covariates × responses, with a row for each map over `side`."""
    return values.T if side.letter == "X" else values


def leading_maps(estimates: Estimates, side: Side, most: int) -> Array:
    """The other side's variables that have the smallest p-values, smallest first."""
    smallest = np.fmin.reduce(along(side, estimates.p), axis=1)
    return np.argsort(smallest, kind="stable")[:most]


def peaks(estimates: Estimates, side: Side, maps: Array, most: int) -> list[EffectPeak]:
    """The clearest effect in each cluster of effects found; at most `most` in a map."""
    found = [peak for index in maps for peak in _peaks_of(estimates, side, index, most)]
    return sorted(found, key=lambda peak: peak.effect.p)


def _peaks_of(estimates: Estimates, side: Side, index: int, most: int) -> Iterator[EffectPeak]:
    if not (found := along(side, estimates.found)[index]).any():
        return
    estimate, stderr = (along(side, t)[index] for t in (estimates.estimate, estimates.stderr))
    statistic = np.where(found, estimate / np.maximum(stderr, 1e-9 * np.abs(estimate) + 1e-30), 0)
    position = {side.names[column]: column for column in np.flatnonzero(found)}
    for space in side.spaces:
        for peak in space.peaks(statistic, side.names, most):
            column = position[peak.column]
            cell = (column, index) if side.letter == "X" else (index, column)
            yield EffectPeak(estimates.effect(*cell), int(column), peak.place, peak.size)
