"""What a user states of the errors, and its size in a given table."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from eivfit.arrays import Array, ratio
from eivfit.inference.design import Design
from eivfit.inference.errors import Error, Reliability, Rescans
from eivfit.moments.covariance import FactorCovariance
from eivfit.moments.noise import StatedNoise, seen_scales


@dataclass(frozen=True, eq=False)
class ErrorModel:
    """Errors in the data's units, and reliabilities, which are shares of a variance.

    Attributes
    ----------
    scale : array of shape (rows,)
        Each row's multiple of the error. A reliability is that of a row whose scale is 1.
    known : tuple of Error
    reliability, y_reliability : arrays, optional
        One for each variable, and for each response. 1 means no error.
    reference : Design, optional
        A reliability is a share of the variance that this leaves: by default, of the total.
    people : float, optional
        From how many people the reliabilities were estimated.
    correlation : float or "measured"
        Of any two errors among the `related` variables, which by default are all.
    """

    scale: Array
    known: tuple[Error, ...] = ()
    reliability: Array | None = None
    y_reliability: Array | None = None
    reference: Design | None = None
    people: float | None = None
    correlation: float | Literal["measured"] = 0.0
    related: Array | None = None

    @classmethod
    def of(cls, noise: StatedNoise, scale: Array, width: int, people: float | None) -> Self:
        """From an estimator's options."""
        known: tuple[Error, ...] = ()
        if noise.replicates is not None:
            rescans = Rescans.of(noise.replicates, scale)
            if noise.cross is not None and noise.cross is not noise.replicates.cross_covariance:
                rescans = replace(rescans, cross=noise.cross, y_differences=None)
            known = (rescans,)
        elif noise.covariance is not None or noise.cross is not None:
            covariance = noise.covariance or FactorCovariance.independent(np.zeros(width))
            known = (Error(scale, covariance, noise.cross),)
        return cls(scale, known, noise.reliability, people=people)

    def errors(self, x: Array, y: Array, design: Design, added: Error | None = None) -> list[Error]:
        """For these tables. If they hold pseudo-values, `added` is those values' own error."""
        if self.reliability is None and self.y_reliability is None:
            return list(self.known)
        reference = self.reference or Design.of(len(x), weights=design.weights)
        reliability = np.ones(x.shape[1]) if self.reliability is None else self.reliability
        variances, y_variances = self._error(x, reliability, reference, added), None
        if self.y_reliability is not None:
            y_variances = self._error(y, self.y_reliability, reference, added, of_y=True)
        covariance = FactorCovariance.independent(variances)
        related = variances > 0 if self.related is None else self.related & (variances > 0)
        if self.correlation == "measured":
            residuals = design.residuals(np.where(np.isnan(x), np.nanmean(x, axis=0), x))
            products = residuals.T @ residuals
            products -= 0 if added is None else len(x) * added.among(np.arange(x.shape[1])[None])[0]
            rest = np.flatnonzero(~related)  # such as confounds, whose part is no error
            if rest.size:
                sizes = np.abs(products[rest, rest]) ** 0.5
                across = ratio(products[:, rest], sizes)
                products -= across @ np.linalg.pinv(ratio(across[rest], sizes[:, None])) @ across.T
                products[rest, rest] = 1
            products *= np.outer(related, related) | np.eye(len(related), dtype=bool)
            covariance = FactorCovariance.nearest(products).with_variances(variances)
        elif self.correlation:
            covariance = covariance.correlated(self.correlation * related)
        stated = Reliability(
            self.scale,
            covariance,
            y_variances=y_variances,
            reference=reference,
            reliability=reliability,
            people=self.people,
            like_measurements=self.correlation == "measured",
        )
        return [*self.known, stated]

    def _error(
        self,
        table: Array,
        reliability: Array,
        reference: Design,
        added: Error | None,
        of_y: bool = False,
    ) -> Array:
        noisy = reliability < 1
        scale = seen_scales(table, reference.weights, self.scale)
        measured = measured_variances(table, reference, added, of_y, noisy)
        return ratio((1 - reliability) * measured, reliability + scale * (1 - reliability))


def measured_variances(
    table: Array, design: Design, added: Error | None, of_y: bool, wanted: Array | None = None
) -> Array:
    """After what `design` absorbs, and less the error that was `added` to make pseudo-values."""
    variances = np.zeros(table.shape[1])
    columns = slice(None) if wanted is None or wanted.all() else wanted
    variances[columns] = design.variances(table[:, columns])
    if added is not None and (more := added.y_variances if of_y else added.variances) is not None:
        variances -= more * len(table) / max(design.df, 1)
    return np.maximum(variances, 0)
