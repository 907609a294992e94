"""What a report counts as found: clusters where there are neighbours, else single effects."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from eivfit.arrays import Array
from eivfit.report.study.sides import Side
from eivfit.study.effects.estimates import LEVEL, Effect, Estimates

MOST_SHOWN, NEAREST_SHOWN = 8, 3


def found_cells(estimates: Estimates) -> Array:
    return estimates.found if estimates.clusters is None else estimates["p_cluster"] <= LEVEL


def found_clusters(estimates: Estimates) -> pd.DataFrame:
    clusters = estimates.clusters
    if clusters is None:
        return pd.DataFrame(columns=["row", "response", "size", "mass", "p"])
    return clusters[clusters["p"] <= LEVEL]


def found_tests(estimates: Estimates) -> pd.DataFrame:
    return estimates.tests[estimates.tests["q"] <= LEVEL]


def has_finding(estimates: Estimates) -> bool:
    return bool(found_cells(estimates).any() or len(found_tests(estimates)))


def leading(estimates: Estimates, most: int) -> list[Effect]:
    """The peaks of the heaviest clusters that were found, or else the clearest effects."""
    peaks = found_clusters(estimates)[["row", "response"]].to_numpy()[:most]
    return [estimates.effect(*peak) for peak in peaks] or estimates.strongest(most)


def shown(estimates: Estimates) -> list[Effect]:
    """The effects that a table or a forest has: some findings, and those that came nearest."""
    return leading(estimates, min(estimates.n_found + NEAREST_SHOWN, MOST_SHOWN))


@dataclass(frozen=True, eq=False)
class EffectMap:
    """The effects of one covariate over the responses, or on one response over the covariates."""

    estimates: Estimates
    side: Side  # that the map lies over
    index: int  # the row, or the response

    def of(self, table: Array) -> Array:
        """This map's part of a table of rows × responses, for each variable of its side."""
        if self.side.letter == "Y":
            return table[self.index]
        variables = _variables(self.estimates)
        values = np.full(len(self.side.names), np.nan)
        values[variables] = table[variables.index, self.index]
        return values

    @property
    def found(self) -> Array:
        return self.of(found_cells(self.estimates)) == 1

    @property
    def peaks(self) -> Array:
        """The variables at the peaks of the clusters that were found, heaviest first."""
        rows, responses = found_clusters(self.estimates)[["row", "response"]].to_numpy(int).T
        if self.side.letter == "Y":
            return responses[rows == self.index]
        return self.estimates.labels["variable"].to_numpy()[rows[responses == self.index]]


def clearest_maps(estimates: Estimates, side: Side, most: int) -> list[EffectMap]:
    """Those with most findings, and then with the smallest p-values."""
    if not estimates.n_tested or (side.letter == "X" and not _variables(estimates).is_unique):
        return []
    axis = int(side.letter == "Y")
    order = np.lexsort((np.fmin.reduce(estimates["p"], axis), -found_cells(estimates).sum(axis)))
    return [EffectMap(estimates, side, int(index)) for index in order[:most]]


def _variables(estimates: Estimates) -> pd.Series:
    labels = estimates.labels
    return labels["variable"][labels["against"].isna() & (labels["variable"] >= 0)]
