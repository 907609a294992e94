"""The measurement error of a study: from what the user states, or from its rescans."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from eivfit.arrays import Array, ratio
from eivfit.moments.centring import blocks
from eivfit.moments.covariance import FactorCovariance
from eivfit.moments.noise import StatedNoise
from eivfit.moments.replicates import ReplicateNoise, noise_from_replicates
from eivfit.moments.shrinkage import with_pooled_variances
from eivfit.study.cohort import Cohort
from eivfit.study.preparation.adjustment import Adjustment
from eivfit.study.preparation.confounds import indicators

Source = Literal["rescans", "reliability", "variance", "covariance"]


@dataclass(frozen=True, eq=False)
class Errors:
    """What the user says of the errors in X."""

    source: Source
    stated: StatedNoise | None = None  # None for rescans
    correlation: float | None = None  # between any two covariates' errors


@dataclass(frozen=True, eq=False)
class Noise:
    """The error of one scan of average noise scale, in the data's units."""

    source: Source
    covariance: FactorCovariance  # what the fit subtracts
    variances: Array  # a cautious covariance has less than these on its diagonal
    reliability: Array  # after confounds; NaN for a covariate of which they leave nothing
    correlation: float | None = None
    cross: Array | None = None  # with the errors of Y
    replicates: ReplicateNoise | None = None
    cautious: bool = False  # the errors' correlations are unknown: the fit takes the lesser error

    @property
    def independent(self) -> FactorCovariance:
        return FactorCovariance.independent(self.variances)

    def without_variance(self, removed: Array) -> Noise:
        """The same error, with its reliability once so much of the true variance is removed."""
        measured = ratio(self.variances, 1 - self.reliability) - removed
        left = _reliability(self.variances, np.maximum(measured, self.variances))
        return replace(self, reliability=np.where(self.variances > 0, left, self.reliability))


def noise_as_stated(errors: Errors, adjusted: Adjustment, mean_scale: float) -> Noise | None:
    """For people with one scan each, whose noise scales have this mean. None if it is zero."""
    assert errors.stated is not None
    covariance = errors.stated.given(adjusted.x_variances, mean_scale)
    if covariance is None:
        return None
    covariance = mean_scale * covariance
    variances = covariance.variances
    unknown = errors.correlation is None and errors.source == "reliability"
    cautious = unknown and int(np.count_nonzero(variances)) > 1
    if errors.correlation:
        shared = np.sqrt(errors.correlation * variances)[:, None]
        covariance = FactorCovariance((1 - errors.correlation) * variances, shared)
    elif cautious:
        covariance = _cautious(variances, adjusted)
    if errors.source != "reliability":
        covariance = covariance.scaled(_within(adjusted.x_variances, variances))
    reliability = _reliability(variances, adjusted.x_variances)
    return Noise(
        errors.source, covariance, variances, reliability, errors.correlation, cautious=cautious
    )


def _cautious(variances: Array, adjusted: Adjustment) -> FactorCovariance:
    """In each principal direction, the lesser of two errors that have these variances.

    Real errors lie between independent ones and ones that correlate as the measurements do, and
    the data cannot say where. To subtract more than there is does more harm than no correction.
    """
    noisy = np.flatnonzero(variances)
    eigenvalues, factors = adjusted.x_correlations(noisy)
    factors *= np.sqrt(np.minimum(eigenvalues, 1))
    factors *= np.sqrt(variances[noisy, None])
    if len(noisy) < len(variances):
        factors = indicators(noisy, len(variances)).T @ factors
    return FactorCovariance(np.zeros(len(variances)), factors)


def noise_of_rescans(
    rescans: Cohort, adjusted: Adjustment, shares: MeanErrors, scale: Array
) -> Noise:
    """From the aligned scans of the people who have several, and those scans' noise scales."""
    spread = np.sqrt(rescans.person_means(scale[:, None]))[rescans.person]
    x: Array | pd.DataFrame = (rescans.x - adjusted.x_fit(rescans.confounds)) / spread
    y = (rescans.y - adjusted.y_fit(rescans.confounds)) / spread if rescans.y_rescanned else None
    if np.isnan(
        rescans.x.sum()
    ):  # a column may then have too few rescans, and the error should name it
        x = pd.DataFrame(x, columns=pd.Index(rescans.x_names), copy=False)
    replicates = noise_from_replicates(x, rescans.person, y, rescans.scans)

    one_scan, cross, measured = (
        replicates.covariance,
        replicates.cross_covariance,
        adjusted.x_variances,
    )
    covariance = shares.between_columns * one_scan
    unshared = np.maximum(shares.within_column - shares.between_columns, 0) * one_scan.variances
    covariance = replace(covariance, unique=covariance.unique + unshared)
    of_means = shares.scale.mean() * covariance.variances
    of_one_scan = np.where(measured > 0, measured - of_means + one_scan.variances, 0)
    capped = _within(measured, of_means)
    covariance = covariance.scaled(capped)
    return Noise(
        "rescans",
        with_pooled_variances(covariance, measured, replicates.freedom),
        covariance.variances,
        _reliability(one_scan.variances, of_one_scan),
        cross=None if cross is None else shares.between_columns * capped[:, None] * cross,
        replicates=replicates,
    )


@dataclass(frozen=True, eq=False)
class MeanErrors:
    """The errors of people's means, as multiples of one scan's.

    A value that some of a person's scans lack is a mean of fewer. That raises its variance, but
    not its covariance with the other columns: the two multipliers, 1 for complete scans, say so.
    """

    scale: Array  # of each person, averaged over the columns
    within_column: Array  # of each column
    between_columns: float

    @classmethod
    def of(cls, cohort: Cohort, scan_scale: Array) -> MeanErrors:
        if_complete = cohort.person_sums(scan_scale) / cohort.scan_counts**2
        width = cohort.x.shape[1]
        if not (cohort.rescanned and np.isnan(cohort.x.sum())):
            return cls(if_complete, np.ones(width), 1.0)

        def scales(columns: slice) -> Array:
            seen = ~np.isnan(cohort.x[:, columns])
            total = cohort.person_sums(seen * scan_scale[:, None])
            return ratio(total, cohort.person_sums(seen) ** 2)

        parts = list(blocks(*cohort.x.shape[::-1], least=64))
        sums = sum(np.stack([s.sum(axis=1), (s > 0).sum(axis=1)]) for s in map(scales, parts))
        scale = np.divide(*np.asarray(sums))
        within = [ratio(s.sum(axis=0), scale @ (s > 0)) for s in map(scales, parts)]
        return cls(scale, np.concatenate(within), if_complete.sum() / scale.sum())


def _within(measured: Array, errors: Array) -> Array:
    """The factors that keep each error within its covariate's whole variance.

    Few rescans can put it above, and so can holding out the noisiest site.
    """
    return np.sqrt(np.minimum(ratio(measured, errors), 1))


def _reliability(errors: Array, measured: Array) -> Array:
    return np.where(measured > 0, np.clip(1 - ratio(errors, measured), 0, 1), np.nan)
