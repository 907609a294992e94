"""A study's numbers: a row for each scan, with a person's scans together and in order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from eivfit.arrays import Array
from eivfit.io.variables import Variable


@dataclass(frozen=True, eq=False)
class Cohort:
    subjects: Array
    scans: Array  # labels, empty without rescans
    groups: Array  # clusters: the subjects themselves, unless the user says
    x: Array
    y: Array
    confounds: Array  # every other column that the model names, with an indicator for each level
    x_variables: list[Variable]
    y_variables: list[Variable]
    confound_variables: list[Variable]
    y_rescanned: bool = False
    noise_scale: Array | None = None  # each row's multiple of the stated error covariance
    account: pd.DataFrame | None = None  # each input row: role, file, row, subject, scan, status

    @cached_property
    def starts(self) -> Array:
        """The row of each person's first scan."""
        return np.flatnonzero(np.r_[True, self.subjects[1:] != self.subjects[:-1]])

    @cached_property
    def scan_counts(self) -> Array:
        return np.diff(self.starts, append=len(self.subjects))

    @cached_property
    def person(self) -> Array:
        return np.repeat(np.arange(self.people), self.scan_counts)

    @property
    def scan_number(self) -> Array:
        return np.arange(len(self.subjects)) - self.starts[self.person]

    @property
    def people(self) -> int:
        return len(self.starts)

    @property
    def rescanned(self) -> int:
        return int(np.count_nonzero(self.scan_counts > 1))

    @cached_property
    def units(self) -> Array:
        """Each person's group, as an integer."""
        return pd.factorize(self.groups[self.starts])[0]

    @property
    def grouped(self) -> bool:
        return not np.array_equal(self.groups, self.subjects)

    @property
    def has_missing(self) -> Array:
        return np.isnan(self.x.sum(axis=1) + self.y.sum(axis=1))

    @cached_property
    def missing_shares(self) -> tuple[Array, Array]:
        """Of each column of X and of Y. A Y that was measured once counts once for a person."""
        measured = slice(None) if self.y_rescanned else self.starts
        return np.isnan(self.x).mean(axis=0), np.isnan(self.y)[measured].mean(axis=0)

    @property
    def x_names(self) -> list[str]:
        return [variable.name for variable in self.x_variables]

    @property
    def y_names(self) -> list[str]:
        return [variable.name for variable in self.y_variables]

    def take(self, rows: Array) -> Self:
        arrays = ("subjects", "scans", "groups", "x", "y", "confounds")
        scale = None if self.noise_scale is None else self.noise_scale[rows]
        return replace(self, **{n: getattr(self, n)[rows] for n in arrays}, noise_scale=scale)

    def person_sums(self, values: Array) -> Array:
        scans = len(self.subjects)
        members = np.ones(scans), np.arange(scans), np.append(self.starts, scans)
        return sparse.csr_array(members, (self.people, scans)) @ values

    def person_means(self, values: Array) -> Array:
        """Means over each person's scans, of the values that were observed."""
        if not self.rescanned:
            return values
        missing = np.isnan(values)
        if not missing.any():
            return self.person_sums(values) / self.scan_counts[:, None]
        seen = self.person_sums(~missing)
        return self.person_sums(np.where(missing, 0, values)) / np.where(seen, seen, np.nan)


def frame_of(values: Array, variables: Sequence[Variable]) -> pd.DataFrame:
    """A column for each of a file's columns: its numbers, or its indicators as one category."""
    columns: dict[str, object] = {}
    for name, run in groupby(range(len(variables)), lambda j: variables[j].column):
        own = values[:, (places := list(run))]
        if variables[places[0]].level is None:
            columns[name] = own[:, 0].astype(float)
        else:
            codes = np.where(np.isnan(own[:, 0]), -1, own.argmax(axis=1))
            levels = pd.Index([variables[j].level for j in places])
            columns[name] = pd.Categorical.from_codes(codes, levels).remove_unused_categories()
    return pd.DataFrame(columns, index=range(len(values)))
