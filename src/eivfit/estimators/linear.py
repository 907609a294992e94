"""Unshrunk corrected effects, with standard errors, intervals and p-values."""

from typing import Self

from numpy.typing import ArrayLike
from sklearn.utils import Tags

from eivfit.arrays import Array
from eivfit.estimators.base import Regressor
from eivfit.estimators.inputs import read_new, read_training
from eivfit.estimators.unshrunk import Unshrunk
from eivfit.validation import NotIdentifiedWarning as NotIdentifiedWarning


class CorrectedLinearRegression(Unshrunk, Regressor):
    """Linear regression corrected for measurement error in X, with intervals and tests.

    Nothing is shrunk, so it needs more rows than covariates. Standard errors allow for uneven
    residuals, clusters, missing values, and the sampling error of noise estimated from rescans.

    Parameters
    ----------
    noise_cov : float, array of shape (n_features,) or (n_features, n_features), or ReplicateNoise
        The variance or covariance of the errors in X, in the data's own units; 0 for a covariate
        that has none. Pass the result of `noise_from_replicates` itself, and the intervals
        include its uncertainty. With neither this nor `reliability`, the fit is least squares.
    reliability : float or array of shape (n_features,)
        In place of `noise_cov`: the share of each column's variance that is not error. The errors
        are taken to be independent. A column with two values is exact, whatever is stated.
    reliability_n : int
        From how many people the reliability was estimated. Without it, it is taken as exact.
    noise_cross_cov : array of shape (n_features, n_targets)
        The covariance of the errors in X with those in y.
    fit_intercept : bool

    Attributes
    ----------
    coef_ : array of shape (n_targets, n_features) or (n_features,)
        The slopes on the error-free covariates, in the data's own units.
    intercept_ : array of shape (n_targets,) or float
    stderr_, pvalues_ : arrays shaped like `coef_`
        A p-value is for a slope of zero, and is below 0.05 when `conf_int()` excludes zero.
    uncorrected_coef_ : array shaped like `coef_`
        The slopes of least squares.
    messages_ : tuple of str
        Why some effects are not identified. Their intervals are unbounded, and their entries in
        `coef_` mean nothing. Each message is also a `NotIdentifiedWarning`.

    References
    ----------
    Fuller, W. A. (1987). *Measurement Error Models*. Wiley.

    Examples
    --------
    Fuller's corn yields, on soil nitrogen that was measured with an error variance of 57:

    >>> nitrogen = [[70], [97], [53], [64], [95], [64], [50], [70], [94], [69], [51]]
    >>> harvest = [86, 115, 90, 86, 110, 91, 99, 96, 99, 104, 96]
    >>> model = CorrectedLinearRegression(noise_cov=57).fit(nitrogen, harvest)
    >>> model.summary()[["uncorrected", "estimate", "stderr"]].round(2)
       uncorrected  estimate  stderr
    0         0.34      0.41    0.17
    """

    def __init__(
        self,
        *,
        noise_cov: object = None,
        reliability: ArrayLike | None = None,
        reliability_n: int | None = None,
        noise_cross_cov: ArrayLike | None = None,
        fit_intercept: bool = True,
    ) -> None:
        self.noise_cov = noise_cov
        self.reliability = reliability
        self.reliability_n = reliability_n
        self.noise_cross_cov = noise_cross_cov
        self.fit_intercept = fit_intercept

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        noise_scale: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Estimate the effects.

        Parameters
        ----------
        X : array of shape (n_samples, n_features)
        y : array of shape (n_samples,) or (n_samples, n_targets)
            NaN marks a missing value, in either.
        groups : array of shape (n_samples,), optional
            Clusters, such as families or sites, whose rows may depend on each other.
        noise_scale : array of shape (n_samples,), optional
            Row i's error covariance is this times the stated one: 1 / 3 for a mean of three scans.
        sample_weight : array of shape (n_samples,), optional
            Only the ratios matter: a weight of 2 does not count as two independent rows.
        """
        data = read_training(self, X, y, groups, noise_scale, sample_weight)
        self._fit_effects(data, getattr(y, "name", None))
        return self

    def predict(self, X: ArrayLike) -> Array:
        """Predict for rows measured like the training rows: as noisy, and maybe lacking values.

        For such rows the uncorrected slopes are the right ones, so this is least squares, but for
        any error that y shares with X. Given `noise_scale`, it is for rows of the mean scale.
        """
        rows = read_new(self, X, allow_nan=True)
        predicted = self._solution.predict(rows)
        return predicted[:, 0] if self._one_response else predicted

    def predict_clean(self, X: ArrayLike) -> Array:
        """Predict for complete, error-free rows: `X @ coef_.T + intercept_`."""
        return read_new(self, X, allow_nan=False) @ self.coef_.T + self.intercept_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
