"""The rows that effects are estimated from: each person's mean over their scans, or each visit."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from eivfit.arrays import Array, has_two_levels
from eivfit.inference.clusters import Clusters
from eivfit.study.cohort import Cohort, frame_of
from eivfit.study.sessions import MeanErrors, Offsets, check_same_units, with_sessions
from eivfit.study.spec import NO_SITES, StudySpec

LARGEST_FAMILY = 6  # people; of larger groups, the user is asked what they are


@dataclass(frozen=True, eq=False)
class People:
    """In the data's units, with NaN where a value is missing."""

    ids: Array
    x: Array
    y: Array
    named: pd.DataFrame  # the other columns that the model names
    groups: Array | None  # clusters, as integers
    sites: Array | None
    scale: Array  # each row's multiple of the stated error; for rescans, of an average scan's
    person: Array | None = None  # if the rows are visits
    rescans: Cohort | None = None  # of those who have several, as if all were of one session
    fewer_scans: Array | None = None  # each covariate's error over `scale`, if scans lack values

    @classmethod
    def of(cls, cohort: Cohort, spec: StudySpec) -> Self:
        scale = np.ones(len(cohort.x)) if cohort.noise_scale is None else cohort.noise_scale
        rescans = fewer_scans = person = None
        rows, x, y, confounds = cohort.starts, cohort.x, cohort.y, cohort.confounds
        if visits := spec.visits and cohort.rescanned:
            rows, person = np.arange(len(x)), cohort.person
        elif cohort.rescanned:
            cohort = replace(with_sessions(cohort), noise_scale=scale / scale.mean())
            if spec.noise_scale is None:  # with scales, the user has said that sessions differ so
                check_same_units(cohort)
            offsets, means = Offsets.of(cohort), MeanErrors.of(cohort, scale / scale.mean())
            numeric = [variable.level is None for variable in cohort.confound_variables]
            aligned = np.where(numeric, offsets.aligned_confounds(cohort).toarray(), confounds)
            again = cohort.scan_counts[cohort.person] > 1
            rescans = replace(offsets.aligned(cohort, again), confounds=aligned[again])
            (x, y), confounds = offsets.person_means(cohort, False), cohort.person_means(aligned)
            scale, fewer_scans = means.scale, means.within_column
        named = frame_of(confounds, cohort.confound_variables)
        groups = cohort.units[cohort.person[rows]] if cohort.grouped or visits else None
        sites = named[spec.site_column].cat.codes.to_numpy() if spec.site_column else None
        people = cls(
            cohort.subjects[rows], x, y, named, groups, sites, scale, person, rescans, fewer_scans
        )
        if cohort.grouped and spec.sites is None and str(spec.groups) not in named:
            _ask_if_sites(cohort, str(spec.groups))
        return people

    @cached_property
    def numeric(self) -> list[str]:
        """The named columns that are numbers."""
        return [str(name) for name, kind in self.named.dtypes.items() if kind == np.float64]

    @cached_property
    def two_valued(self) -> Array:
        """For X's columns and then the `numeric` ones."""
        tables = self.x, self.named[self.numeric].to_numpy(float)
        return np.concatenate([has_two_levels(table) for table in tables])


def _ask_if_sites(cohort: Cohort, name: str) -> None:
    """Within large groups and across them, a slope can be quite different."""
    groups, x = Clusters(cohort.people, cohort.units), cohort.x[cohort.starts]
    first = np.unique(groups.codes, return_index=True)[1]
    if (
        np.median(groups.sizes[groups.codes]) > LARGEST_FAMILY
        and (np.abs(x - x[first[groups.codes]]) > 0).any()
    ):
        raise ValueError(
            f"the groups of {name} are large, and a covariate varies within them, so say what to "
            f"compare. For people within each {name}, as is usual for sites, give --sites {name} "
            f"in place of --groups. To also generalise to new ones, give both --sites {name} and "
            f"--groups {name}. To compare people across groups too, as for families or classes, "
            f"add --sites {NO_SITES}"
        )
