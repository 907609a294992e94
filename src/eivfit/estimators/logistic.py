"""Corrected odds ratios, with standard errors, intervals and p-values."""

from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from eivfit.arrays import Array
from eivfit.estimators.inputs import read_new, read_training
from eivfit.estimators.unshrunk import Unshrunk
from eivfit.inference.families import FAMILIES
from eivfit.validation import check_same_index


class CorrectedLogisticRegression(Unshrunk, ClassifierMixin, BaseEstimator):
    """Logistic regression corrected for normal measurement error in X, with intervals and tests.

    It solves the conditional score Σ (y − expit(βᵀΔ)) Δ = 0, where Δ = z + (y − ½) Wβ for a
    measured row z and the errors' covariance W. That is consistent whatever the distribution of
    the true covariates. Nothing is shrunk. Rows that lack a covariate are left out of the fit.

    Parameters
    ----------
    noise_cov, reliability, reliability_n, fit_intercept
        As for `CorrectedLinearRegression`. With no error, the fit is maximum likelihood.

    Attributes
    ----------
    classes_ : array of shape (2,)
        The second is the event.
    coef_ : array of shape (1, n_features)
        The logarithm of the odds ratio, for one unit of each error-free covariate.
    intercept_ : array of shape (1,)
    stderr_, pvalues_, uncorrected_coef_ : arrays shaped like `coef_`
    messages_ : tuple of str
        Why some effects are not identified, as when the classes are separated. Their intervals are
        unbounded, and their entries in `coef_` are NaN. Each is also a `NotIdentifiedWarning`.

    References
    ----------
    Stefanski, L. A. and Carroll, R. J. (1987). Conditional scores and optimal scores for
    generalized linear measurement-error models. *Biometrika* 74, 703-716.

    Examples
    --------
    >>> import numpy as np
    >>> from scipy.special import expit
    >>> from eivfit import CorrectedLogisticRegression
    >>> rng = np.random.default_rng(0)
    >>> x, error = rng.normal(size=(2, 50_000, 1))
    >>> ill = rng.random(50_000) < expit(np.log(3) * x[:, 0])
    >>> model = CorrectedLogisticRegression(reliability=0.8).fit(x + error / 2, ill)
    >>> np.exp([model.uncorrected_coef_[0, 0], model.coef_[0, 0]]).round(1)
    array([2.3, 3. ])
    """

    def __init__(
        self,
        *,
        noise_cov: object = None,
        reliability: ArrayLike | None = None,
        reliability_n: int | None = None,
        fit_intercept: bool = True,
    ) -> None:
        self.noise_cov = noise_cov
        self.reliability = reliability
        self.reliability_n = reliability_n
        self.fit_intercept = fit_intercept

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        noise_scale: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Estimate the effects. `y` has two classes; the rest is as for the linear class."""
        check_same_index(X, y)
        labels = column_or_1d(y, warn=True)
        check_classification_targets(labels)
        self.classes_, events = np.unique(labels, return_inverse=True)
        data = read_training(self, X, 1.0 * events, groups, noise_scale, sample_weight)
        if (count := len(np.unique(events[data.weights > 0]))) != 2:
            raise ValueError(
                "Only binary classification is supported. "
                f"y has {count} class{'es' * (count > 1)}, and odds need two."
            )
        named = replace(data, y=data.Y, y_names=[getattr(y, "name", None) or "y"])
        self._fit_effects(named, None, FAMILIES["logistic"])
        self.coef_ = self._shaped(self._solution.effects.estimate[0])
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """The log odds of the event, for rows measured like the training rows.

        For such rows the uncorrected fit is the calibrated one, so this is that fit's.
        """
        rows = read_new(self, X, allow_nan=True)
        return self._solution.predict(rows)[:, 0]

    def predict_proba(self, X: ArrayLike) -> Array:
        """The chance of each class, as (n_samples, 2)."""
        return expit(np.outer(self.decision_function(X), [-1, 1]))

    def predict(self, X: ArrayLike) -> Array:
        likelier = self.decision_function(X) > 0
        return self.classes_[likelier.astype(int)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan, tags.classifier_tags.multi_class = True, False
        return tags
