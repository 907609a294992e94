"""What the lasso and the ensemble share: their folds, and a fit that may be sparse."""

from numbers import Integral
from typing import Any

from tqdm import tqdm

from eivfit.arrays import Array
from eivfit.estimators.base import CorrectedModel
from eivfit.estimators.inputs import TrainingData
from eivfit.estimators.training import Training
from eivfit.moments.calibration import Calibration
from eivfit.moments.sample import Rotations
from eivfit.selection.held_out import Fold, make_folds
from eivfit.selection.splits import affordable, make_splits, shuffled_by_value


class FoldedModel(CorrectedModel):
    cv: Any
    verbose: int
    missing = "em"

    def _folds(self, data: TrainingData, with_y_gram: bool = False) -> tuple[Training, list[Fold]]:
        # A wide table is turned into its rows' span; a sparse fit turns back the columns it needs.
        training = self._prepare(data, Rotations(), with_y_gram)
        cv = 5 if self.cv is None else self.cv
        if data.groups is None and isinstance(cv, Integral):
            cv = shuffled_by_value(int(cv), training.X, training.Y)
        splits = make_splits(cv, data.X, data.y, data.groups, data.sample_weight)
        splits = affordable(splits, data.X.shape) if self.cv is None else splits
        return training, make_folds(
            training.sample, tqdm(splits, "Folds", disable=not self.verbose)
        )

    def _store_theta(self, training: Training, theta: Array, covariance: Array) -> None:
        """Keep a standardised Θ, given the error-free covariates' covariance."""
        X, sample = training.X, training.sample
        calibration = Calibration.of(X, sample, covariance, 0)
        if sample.x_span is not None and sample.column_noise is not None:
            calibration = calibration.beyond_span(X, sample.column_noise, sample.mean_scale)
        self._store(training, X.scatter(training.Y.scatter(theta).T), calibration)
