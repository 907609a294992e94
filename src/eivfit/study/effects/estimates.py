"""Tables of effects, and which of them count as found."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from eivfit.arrays import Array
from eivfit.inference.effects import false_discovery_rates
from eivfit.study.effects.models import Kind
from eivfit.study.effects.questions import Question

LEVEL = 0.05
SIZES = tuple(size + end for size in ("partial_r", "cohen_d") for end in ("", "_lower", "_upper"))
COLUMNS = ("estimate", "stderr", "lower", "upper", "p", "q", "uncorrected", "p_familywise")
MORE_COLUMNS = ("n", "df", *SIZES)
CORRELATED = COLUMNS[:6]  # given again for errors that correlate as the measurements do


@dataclass(frozen=True, eq=False)
class Estimates:
    """One family of effects: of one term, and one kind.

    Attributes
    ----------
    family : str
        The formula's term, such as "X" or "X:age", with its scope if there are visits.
    labels : DataFrame
        A row for each effect: its `covariate` and `term` by name; its `variable` in X, or −1; for
        a pair of levels, the one that it is `against`; and whether it is a `main` effect.
    values : dict of arrays
        By the names of effects.csv's columns, each effects × responses. Where there is no effect,
        they are NaN. A column that does not apply is absent.
    tests : DataFrame
        The terms of several columns: `term`, `variable`, `response` (a position), `p` and `q`.
    """

    question: Question
    kind: Kind
    family: str
    labels: pd.DataFrame
    values: dict[str, Array]
    tests: pd.DataFrame
    messages: tuple[str, ...]  # why some are not identified
    correlated: Estimates | None = None  # if the errors correlate as the measurements do
    clusters: pd.DataFrame | None = None  # `row` and `response` of the peak, `size`, `mass`, `p`
    overall_p: float = np.nan  # for no association between any of them and any response
    permutations: int = 0

    def __getitem__(self, column: str) -> Array:
        if column not in (*COLUMNS, *MORE_COLUMNS, "p_cluster"):
            raise KeyError(column)
        return self.values.get(column, np.broadcast_to(np.nan, self.values["p"].shape))

    @cached_property
    def names(self) -> list[str]:
        return list(self.labels["covariate"])

    @cached_property
    def found(self) -> Array:
        """If the errors' correlation is unknown, an effect must be found at both of its ends."""
        found = self["q"] <= LEVEL
        if (other := self.correlated) is not None:
            found &= other.found & (self["estimate"] * other["estimate"] > 0)
        return found

    @cached_property
    def n_tested(self) -> int:
        return int(np.count_nonzero(~np.isnan(self["p"])))

    @cached_property
    def n_found(self) -> int:
        return int(np.count_nonzero(self.found))

    @property
    def n_dependent(self) -> int:
        """How many are found at only one end of what the errors' correlation may be."""
        if self.correlated is None:
            return 0
        return int(np.count_nonzero(((self["q"] <= LEVEL) | self.correlated.found) & ~self.found))

    @cached_property
    def threshold(self) -> float:
        """The p-value that an effect must reach to be among those found."""
        return LEVEL * max(int(np.count_nonzero(self["q"] <= LEVEL)), 1) / max(self.n_tested, 1)

    @cached_property
    def rows(self) -> Array:
        """The rows that can be said to have an effect, clearest first."""
        return _involved(self["p"], self.found)

    @cached_property
    def responses(self) -> Array:
        return _involved(self["p"].T, self.found.T)

    def effect(self, row: int, response: int) -> Effect:
        return Effect(self, int(row), int(response))

    def strongest(self, most: int) -> list[Effect]:
        """The effects with the smallest p-values, in that order, but with those found first."""
        cells = self.strongest_cells(most if self.correlated is None else max(most, 1000))
        cells = cells[
            np.argsort(~self.found.flat[cells], kind="stable")[: min(most, self.n_tested)]
        ]
        return [self.effect(*divmod(cell, self["p"].shape[1])) for cell in cells]

    def strongest_cells(self, most: int) -> Array:
        """Their flat positions. Last come those that only correlated errors would identify."""
        p = self["p"].ravel()
        if self.correlated is not None:
            p = np.where(np.isnan(p), 2 + self.correlated["p"].ravel(), p)
        if not (most := min(most, int(np.count_nonzero(~np.isnan(p))))):
            return np.zeros(0, int)
        cells = np.flatnonzero(p <= np.partition(p, most - 1)[most - 1])  # NaN sorts last
        with np.errstate(divide="ignore", invalid="ignore"):  # p is 0 for all overwhelming ones
            statistic = np.abs(self["estimate"].flat[cells]) / self["stderr"].flat[cells]
        return cells[np.lexsort((-statistic, p[cells]))[:most]]

    def table(self, cells: Array, y_names: Sequence[str], x_sd: Array) -> pd.DataFrame:
        """These rows of effects.csv. `x_sd` is each covariate's true standard deviation."""
        rows, columns = np.divmod(cells, self["p"].shape[1])
        labels = self.labels.iloc[rows]
        table = {
            "covariate": labels["covariate"].array,
            "response": pd.Index(y_names).array[columns],
            "kind": self.kind,
        }
        table |= {name: self[name][rows, columns] for name in COLUMNS}
        table |= {"term": labels["term"].array} | {
            name: self[name][rows, columns] for name in MORE_COLUMNS
        }
        if "p_cluster" in self.values:
            table["p_cluster"] = self["p_cluster"][rows, columns]
        if self.correlated is not None:
            table |= {
                f"{name}_correlated": self.correlated[name][rows, columns] for name in CORRELATED
            }
        if family := self.question.regression.family:
            steps = {"": 1, "_per_sd": np.append(x_sd, np.nan)[labels["variable"]]}
            with np.errstate(over="ignore"):
                for per, step in steps.items():
                    for name, end in (("estimate", ""), ("lower", "_lower"), ("upper", "_upper")):
                        column = family.ratio.replace(" ", "_") + per + end
                        table[column] = np.exp(step * self[name][rows, columns])
        return pd.DataFrame(table)


@dataclass(frozen=True)
class Effect:
    """One cell of a table. `effect["p"]` is its number in that column of effects.csv."""

    estimates: Estimates = field(repr=False)
    row: int
    response: int

    def __getitem__(self, column: str) -> float:
        return float(self.estimates[column][self.row, self.response])

    @property
    def label(self) -> pd.Series:
        return self.estimates.labels.iloc[self.row]

    @property
    def found(self) -> bool:
        return bool(self.estimates.found[self.row, self.response])


def _involved(p: Array, found: Array) -> Array:
    """The rows with a finding that also pass as rows, by Simes's test and a false discovery rate.

    One finding in twenty may be false, and among thousands those would touch every row.
    """
    rows, simes = np.flatnonzero(found.any(axis=1)), np.ones(len(p))
    if not rows.size:
        return rows
    ordered = np.sort(p[rows], axis=1)  # NaN sorts last
    counts = np.count_nonzero(~np.isnan(ordered), axis=1)
    simes[rows] = counts * np.nanmin(ordered / np.arange(1, p.shape[1] + 1), axis=1)
    passed = np.count_nonzero(false_discovery_rates(simes[~np.isnan(p).all(axis=1)]) <= LEVEL)
    return rows[np.argsort(simes[rows], kind="stable")[: max(passed, 1)]]
