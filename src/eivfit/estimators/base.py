"""What the penalised, corrected estimators share: reading the data, storing a fit, predicting."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils import Tags, check_array, check_consistent_length

from eivfit.arrays import Array
from eivfit.estimators.inputs import TrainingData, read_new, read_noise
from eivfit.estimators.training import Training
from eivfit.moments.calibration import Calibration
from eivfit.moments.centring import Centring
from eivfit.moments.missing.conditioning import never_seen_together
from eivfit.moments.noise import seen_scales
from eivfit.moments.sample import Rotations, Sample
from eivfit.solvers.low_rank import RESOLUTION
from eivfit.validation import check_number, check_same_index, name_columns, warn_caller, with_nan


class NeverSeenTogetherWarning(UserWarning):
    """No row has both of two columns, so the data cannot tell their effects apart."""


class Regressor(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """A regressor whose score pairs rows safely, and leaves out missing responses."""

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R² of `predict`, averaged over the responses. NaN in `y` is left out."""
        check_same_index(X, y)
        predicted = self.predict(X)
        truth = check_array(
            with_nan(y), ensure_2d=False, input_name="y", ensure_all_finite="allow-nan"
        )
        if not np.isnan(truth).any():
            return float(r2_score(truth, predicted, sample_weight=sample_weight))
        check_consistent_length(truth, predicted, sample_weight)
        weights = np.ones(len(truth)) if sample_weight is None else np.asarray(sample_weight)
        columns = (table.reshape(len(truth), -1).T for table in (truth, predicted))
        scores = [
            r2_score(column[seen], guess[seen], sample_weight=weights[seen])
            for column, guess in zip(*columns, strict=True)
            if (seen := ~np.isnan(column)).sum() > 1
        ]
        if not scores:
            raise ValueError("R² needs a response that is seen in at least two rows.")
        return float(np.mean(scores))


class CorrectedModel(Regressor):
    """A subclass's `_fit` calls `_prepare`, finds standardised slopes, and calls `_store`."""

    noise_cov: object
    reliability: ArrayLike | None
    noise_cross_cov: ArrayLike | None
    missing: str
    standardize: bool
    fit_intercept: bool

    def predict(self, X: ArrayLike, noise_scale: float | None = None) -> Array:
        """Predict for measured rows, which may lack values.

        What is predicted is the response without any error that it shares with X. The rows are
        taken to be as noisy as the training rows were on average, or to have this `noise_scale`.
        """
        rows = read_new(self, X, allow_nan=True)
        calibration = self.calibration_ if noise_scale is None else self.calibration(noise_scale)
        parts = calibration.parts(len(rows))
        return np.concatenate([self._linear(calibration.clean(rows[part])) for part in parts])

    def predict_clean(self, X: ArrayLike) -> Array:
        """Predict for complete, error-free rows: `X @ coef_.T + intercept_`."""
        return self._linear(read_new(self, X, allow_nan=False))

    def calibration(self, noise_scale: float) -> Calibration:
        """The map from measured rows of this noise scale to the error-free ones to expect."""
        check_number(noise_scale, "noise_scale")
        return self.calibration_.with_noise(noise_scale / (self.noise_scale_ or 1))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _fit(self, data: TrainingData) -> None:
        raise NotImplementedError

    def _fit_alone(self, data: TrainingData) -> Self:
        """Fit, and keep no tie to the data."""
        self._fit(data)
        self.calibration_: Calibration = self.calibration_.detached()
        return self

    def _linear(self, rows: Array) -> Array:
        return rows @ self.coef_.T + self.intercept_

    def _prepare(
        self, data: TrainingData, rotations: Rotations, with_y_gram: bool = False
    ) -> Training:
        if self.missing not in ("em", "moments"):
            raise ValueError(f'missing must be "em" or "moments"; got {self.missing!r}.')
        tables = data.tables(centre=self.fit_intercept, standardize=self.standardize)
        X, Y = tables.X, tables.Y
        sizes = X.variances * X.factor**2
        if (lost := (sizes > 0) & (sizes < RESOLUTION * sizes.max())).any():
            raise ValueError(
                f"X varies too little in {name_columns(lost, data.x_names)}, beside its other "
                "columns, to be resolved. Rescale it, or use standardize=True."
            )
        noise = read_noise(self, data, X)
        if not self.fit_intercept and noise.replicates is None:
            # The fit's moments are about zero, but a column's mean has no error in it.
            variances = Centring(data.X, weights=data.sample_weight, centre=True).variances
            noise = noise.for_variances(variances, seen_scales(data.X, data.weights, data.scales))
        if X.has_missing:
            _warn_if_never_seen_together(data)
        sample = Sample(
            tables,
            noise,
            data.scales,
            pairwise=self.missing == "moments",
            rotations=rotations,
            with_y_gram=with_y_gram,
        )
        return Training(data, X, Y, sample)

    def _store(self, training: Training, standardised: Array, calibration: Calibration) -> None:
        """Keep slopes in standard units, responses × covariates, over all the user's columns."""
        self.coef_ = training.coefficients(standardised)
        self.intercept_ = training.intercept(self.coef_)
        self.calibration_, self.noise_scale_ = calibration, training.sample.mean_scale


def fit_sharing(estimator: CorrectedModel, data: TrainingData) -> CorrectedModel:
    """One of several fits to data that will not change. Its calibration may refer to them."""
    estimator._fit(data)
    return estimator


def _warn_if_never_seen_together(data: TrainingData) -> None:
    if pairs := never_seen_together(data.X):
        named = name_columns(np.isin(np.arange(data.X.shape[1]), pairs[0]), data.x_names)
        others = " Other pairs are like them." if len(pairs) > 1 else ""
        warn_caller(
            f"No row has both of {named}, so their effects cannot be told apart: the penalty, not "
            f"the data, divides the effect between them.{others}",
            NeverSeenTogetherWarning,
        )
