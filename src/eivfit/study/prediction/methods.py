"""The fits that a study compares."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from eivfit.arrays import Array
from eivfit.estimators.base import CorrectedModel, fit_sharing
from eivfit.estimators.ensemble import CorrectedEnsembleCV
from eivfit.estimators.error_in_operator import ErrorInOperatorCV
from eivfit.estimators.inputs import TrainingData
from eivfit.estimators.lasso import CorrectedLassoCV
from eivfit.estimators.low_rank import CorrectedLowRankCV
from eivfit.model import Affine, Model
from eivfit.moments.tables import Tables
from eivfit.selection.splits import Splits, affordable
from eivfit.study.prediction.noise import Noise
from eivfit.study.prediction.prepare import Prepared, Rows
from eivfit.study.prediction.ridge import tuned_ridge

CORRECTED, UNCORRECTED, RIDGE, PLUG_IN = "corrected", "uncorrected", "ridge", "plug-in"
CONFOUNDS, MEAN = "confounds alone", "mean"
_PLAIN_NAMES = {"auto": "ensemble", "sparse": "sparse", "nuclear": "low-rank", "rank": "low-rank"}


@dataclass(frozen=True, eq=False)
class Methods:
    """What stays the same from fold to fold."""

    penalty: str
    noisy: bool
    incomplete: bool  # X has missing values
    confounded: bool
    grouped: bool

    @classmethod
    def of(cls, everyone: Prepared, penalty: str) -> Methods:
        noisy, incomplete = everyone.noise is not None, bool(np.isnan(everyone.x.sum()))
        confounded = everyone.confounds.matrix.shape[1] > 0
        return cls(penalty, noisy, incomplete, confounded, everyone.grouped)

    @property
    def main(self) -> str:
        """The name of the fit that the study reports."""
        return CORRECTED if self.noisy or self.incomplete else _PLAIN_NAMES[self.penalty]


@dataclass(frozen=True, eq=False)
class Fits:
    """The methods on one set of rows. What does not depend on the error, they work out once."""

    methods: Methods
    rows: Rows
    splits: Splits

    def compared(self, noise: Noise | None) -> Iterator[tuple[str, Model]]:
        """The study's own fit; the same less one thing, the error or else EM; the standard ones.

        The last fill X with its means, in place. So the rows must be a copy, as a fold's are, and
        each model must be used before the next is made.
        """
        methods = self.methods
        yield methods.main, self.model(self.estimator(noise))
        if methods.noisy:
            yield UNCORRECTED, self.model(self.estimator(None))
        plain = self._mean_filled() if methods.incomplete else self
        if methods.incomplete and not methods.noisy:
            yield UNCORRECTED, plain._uncalibrated(_effect(plain.estimator(None)))
        yield from plain._standard_fits()

    def estimator(self, noise: Noise | None) -> CorrectedModel:
        """Fitted with this error."""
        penalty, splits = self.methods.penalty, self.splits
        estimator: CorrectedEnsembleCV | CorrectedLassoCV | CorrectedLowRankCV
        if penalty in ("nuclear", "rank"):
            estimator = CorrectedLowRankCV(penalty=penalty, cv=splits)
        else:  # without groups, these deal the rows into folds by their values
            kind = CorrectedEnsembleCV if penalty == "auto" else CorrectedLassoCV
            grouped = self.methods.grouped
            estimator = kind(cv=affordable(splits, self.rows.x.shape) if grouped else None)
        estimator.set_params(fit_intercept=self._centre)
        if noise is not None:
            estimator.set_params(noise_cov=noise.covariance, noise_cross_cov=noise.cross)
        return fit_sharing(estimator, self._data)

    def coefficients(self, noise: Noise | None) -> Array:
        return _effect(self.estimator(noise)).coefficients

    def model(self, estimator: CorrectedModel) -> Model:
        """The fit, calibrated for one scan: a mean of several has less error than a new row."""
        rows = self.rows
        return Model(rows.x_removed, rows.y_removed, _effect(estimator), estimator.calibration(1.0))

    @property
    def _centre(self) -> bool:
        return not self.rows.centred

    @cached_property
    def _data(self) -> TrainingData:
        rows = self.rows
        groups = rows.groups if self.methods.grouped else None
        return TrainingData(rows.x, rows.y, None, None, groups, rows.noise_scale, None)

    @property
    def _tables(self) -> Tables:
        return self._data.tables(centre=self._centre, standardize=True)

    def _mean_filled(self) -> Fits:
        x = self.rows.x
        np.copyto(x, self._tables.X.mean, where=np.isnan(x))
        return replace(self)  # with nothing yet worked out

    def _standard_fits(self) -> Iterator[tuple[str, Model]]:
        """Standard practice, on standardised covariates that lack no values."""
        X, y = self._tables.X, self.rows.y
        fits = {RIDGE: tuned_ridge(self._tables, affordable(self.splits, X.shape))}
        if y.shape[1] == 1:
            seen = ~np.isnan(y[:, 0])
            place = seen.cumsum() - 1
            splits = [
                (place[a[seen[a]]], place[b[seen[b]]]) for a, b in self.splits if seen[b].any()
            ]
            plug_in = ErrorInOperatorCV(cv=splits, fit_intercept=self._centre)
            fits[PLUG_IN] = _effect(plug_in.fit(X[np.flatnonzero(seen)], y[seen]))
        for name, fit in fits.items():
            slopes = X.scatter(fit.coefficients.T).T * X.factor[:, None]
            yield name, self._uncalibrated(Affine(slopes, fit.intercept - X.mean @ slopes))

    def _uncalibrated(self, effect: Affine) -> Model:
        """Such a model fills a new X with what it removes from it, so it removes the mean."""
        mean, removed = self._tables.X.mean, self.rows.x_removed
        removed = replace(removed, intercept=removed.intercept + mean)
        return Model(removed, self.rows.y_removed, replace(effect, intercept=effect(mean)))


def _effect(estimator: CorrectedModel | ErrorInOperatorCV) -> Affine:
    return Affine(np.atleast_2d(estimator.coef_).T, np.atleast_1d(estimator.intercept_))
