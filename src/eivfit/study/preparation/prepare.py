"""All that is learnt from a set of people before a fit: sessions, confounds and the error."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from eivfit.arrays import Array
from eivfit.model import Affine
from eivfit.moments.centring import blocks
from eivfit.moments.noise import ExcessiveNoiseError
from eivfit.study.cohort import Cohort
from eivfit.study.preparation.adjustment import Adjustment
from eivfit.study.preparation.confounds import ConfoundDesign, IndependentResiduals, averaging
from eivfit.study.preparation.noise import (
    Errors,
    MeanErrors,
    Noise,
    noise_as_stated,
    noise_of_rescans,
)
from eivfit.study.preparation.sessions import Offsets

FEWEST_ROWS = 5  # to tune a fit on
LEAST_FREEDOM = 0.4  # the share of the people's degrees of freedom that confounds must leave


@dataclass(frozen=True, eq=False)
class Rows:
    """Independent rows for an estimator, and what was taken out of the people's means for it."""

    x: Array
    y: Array
    groups: Array
    noise_scale: Array
    centred: bool  # the intercept went with the confounds, and must not be fitted again
    x_removed: Affine
    y_removed: Affine


@dataclass(frozen=True, eq=False)
class Prepared:
    """A row for each person: the mean of their scans, in the data's units, with NaN if missing."""

    ids: Array
    x: Array
    y: Array
    x_names: list[str]
    y_names: list[str]
    groups: Array  # integers; one for each person, unless `grouped`
    grouped: bool
    sites: bool  # the groups are large, as sites are and families are not
    noise: Noise | None
    noise_scale: Array  # each person's multiple of `noise`
    offsets: Offsets
    confounds: ConfoundDesign
    x_from_confounds: Affine
    y_from_confounds: Affine
    x_sd: Array  # after confounds; zero if they leave nothing
    y_sd: Array
    y_mean: Array

    def residuals(self, columns: Array | slice = slice(None)) -> tuple[Array, Array]:
        """X, and these columns of Y, less the confounds' fit."""
        return (
            self._residuals(self.x, self.x_from_confounds, self.x_sd, slice(None)),
            self._residuals(self.y, self.y_from_confounds, self.y_sd, columns),
        )

    def independent_rows(self) -> Rows:
        x_fit, y_fit = self.x_from_confounds, self.y_from_confounds
        if self.confounds.rank == 1:  # the estimators fit an intercept themselves
            nothing = (Affine(0 * fit.coefficients, 0 * fit.intercept) for fit in (x_fit, y_fit))
            return Rows(self.x, self.y, self.groups, self.noise_scale, False, *nothing)
        missing = np.isnan(self.x).sum(axis=1) + np.isnan(self.y).sum(axis=1)
        independent = IndependentResiduals(self.confounds, missing)

        def rows(table: Array, fit: Affine, sd: Array) -> Array:
            found = np.empty((len(independent.kept), table.shape[1]))
            for columns in blocks(*table.shape[::-1], least=64):
                found[:, columns] = independent(self._residuals(table, fit, sd, columns))
            return _without_empty_columns(found)

        x, y = rows(self.x, x_fit, self.x_sd), rows(self.y, y_fit, self.y_sd)
        scale = independent.noise_scale(self.noise_scale)
        if not np.ptp(self.noise_scale):
            scale[:] = self.noise_scale[0]  # as it is, but for rounding
        return Rows(x, y, self.groups[independent.kept], scale, True, x_fit, y_fit)

    def _residuals(self, table: Array, fit: Affine, sd: Array, columns: Array | slice) -> Array:
        residuals = table[:, columns] - fit.take(columns)(self.confounds.matrix)
        residuals[:, sd[columns] == 0] = 0
        return residuals


def prepare(cohort: Cohort, errors: Errors | None, scans: Array | None = None) -> Prepared:
    """Of all scans, or of these. The cohort's `scans` must be sessions: see `with_sessions`."""
    cohort = cohort if scans is None else cohort.take(scans)
    offsets, again = Offsets.of(cohort), cohort.scan_counts[cohort.person] > 1
    given = np.ones(len(cohort.x)) if cohort.noise_scale is None else cohort.noise_scale
    scale = given / given.mean()
    shares, rescans = MeanErrors.of(cohort, scale), offsets.aligned(cohort, again)
    x, y = map(_without_empty_columns, offsets.person_means(cohort, overwrite=scans is not None))
    design = _design(cohort, offsets.aligned_confounds(cohort))
    by_reliability = errors is not None and errors.source == "reliability"
    # A reliability is measured at one site, and is a share of the variance there.
    by_site = by_reliability and cohort.sites and not design.contains(cohort.units)
    adjusted = Adjustment.of(x, y, design, design.rank > 1 or (by_reliability and not by_site))

    noise: Noise | None = None
    if errors is not None and errors.source == "rescans":
        if not again.any():
            raise ValueError("nobody has a rescan")
        noise = noise_of_rescans(rescans, adjusted, shares, scale[again])
        if not noise.variances.any():  # only Y differs between scans
            noise = None
    elif errors is not None:
        within = Adjustment.of(x, y, design.within(cohort.units), True) if by_site else adjusted
        noise = noise_as_stated(errors, within, given.mean())
    return Prepared(
        cohort.subjects[cohort.starts],
        x,
        y,
        cohort.x_names,
        cohort.y_names,
        cohort.units,
        cohort.grouped,
        cohort.sites,
        noise,
        shares.scale,
        offsets,
        design,
        adjusted.x_fit,
        adjusted.y_fit,
        np.sqrt(adjusted.x_variances),
        np.sqrt(adjusted.y_variances),
        adjusted.y_mean,
    )


def with_reliability_within_sites(people: Prepared) -> Prepared:
    """Give a measured reliability the meaning that a stated one has. No fit depends on it."""
    noise, design = people.noise, people.confounds
    if noise is None or noise.source == "reliability" or not people.sites:
        return people
    within = Adjustment.of(people.x, people.y[:, :1], design.within(people.groups), True)
    between = people.x_sd**2 - within.x_variances
    return replace(people, noise=noise.without_variance(between))


def check_stated_error(errors: Errors, cohort: Cohort, everyone: Prepared) -> None:
    """Refuse more error than X varies by. A fold is not checked: it may lack the noisiest site."""
    if errors.stated is None:
        return
    rank, scale = everyone.confounds.rank, cohort.noise_scale
    n_seen = np.maximum(np.sum(~np.isnan(everyone.x), axis=0) - rank + 1, 2)
    variances, mean_scale = (
        (everyone.x_sd**2, everyone.y_sd**2),
        1 if scale is None else scale.mean(),
    )
    try:
        errors.stated.check_size(*variances, n_seen, mean_scale, everyone.x_names)
    except ExcessiveNoiseError as error:
        where = "once the confounds are removed from X, " if rank > 1 else ""
        message = str(error).replace("noise_cov", f"the stated error {errors.source}")
        raise ValueError(where + message) from None


def _design(cohort: Cohort, terms: sparse.csr_array) -> ConfoundDesign:
    categories: dict[str, list[int]] = {}
    for term, variable in enumerate(cohort.confound_variables):
        if variable.level is not None:
            categories.setdefault(variable.column, []).append(term)
    means = averaging(cohort.person) @ terms
    design = ConfoundDesign.of(means, [np.array(found) for found in categories.values()])
    if cohort.people - design.rank < LEAST_FREEDOM * (cohort.people - 1):
        raise ValueError(
            f"{design.rank - 1:,} confound columns are too many for {cohort.people:,} people; "
            "a category with few people in each level, such as family, belongs in --groups"
        )
    if cohort.people - design.rank < FEWEST_ROWS - (design.rank == 1):
        after = f" for {design.rank - 1} confound columns" if design.rank > 1 else ""
        raise ValueError(f"{cohort.people} people are too few{after}")
    return design


def _without_empty_columns(table: Array) -> Array:
    """Zeros for a column that all of these people lack, as those of one fold may."""
    empty = np.isnan(np.fmax.reduce(table))
    return np.where(empty, 0, table) if empty.any() else table
