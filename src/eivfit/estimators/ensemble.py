"""The default estimator: an average of low-rank, sparse and ridge fits."""

from typing import Any, Self

from numpy.typing import ArrayLike
from tqdm import tqdm

from eivfit.estimators.folded import FoldedModel
from eivfit.estimators.inputs import TrainingData, read_training
from eivfit.selection.ensemble import fit_ensemble

MOST_RESPONSES = 1000  # or rows, if those are fewer, for which the responses' covariance is formed


class CorrectedEnsembleCV(FoldedModel):
    """Regression on noisy, incomplete covariates that finds the structure of the effects itself.

    Low-rank, sparse and ridge fits are averaged, with the weights that give the least held-out
    loss. That loss is corrected for the noise, as the fits are. Use this class if unsure. X and y
    may hold NaN. In a `Pipeline`, `standardize` replaces a scaler, which would change the units of
    `noise_cov`.

    Parameters
    ----------
    noise_cov : float, array of shape (n_features,) or (n_features, n_features), optional
        The variance or covariance of the errors in X, in the data's own units, or the result of
        `noise_from_replicates`.
    reliability : float or array of shape (n_features,), optional
        In place of `noise_cov`: the share of each column's variance that is not error. The errors
        are then taken to be independent.
    noise_cross_cov : array of shape (n_features, n_targets), optional
        The covariance of the errors in X with those in y, in the data's own units.
    cv : int, splitter or iterable of splits, optional
        A number means shuffled folds that do not depend on the order of the rows, or `GroupKFold`
        if `fit` is given groups. For rows in a time series, pass a splitter. The default is five
        folds, of which as few as two are held out if X has over 1,000 of both rows and columns.
    standardize : bool
        Whether to scale the columns of X and y to unit variance for the fit.
    fit_intercept : bool
        Whether to centre X and y.
    verbose : int
        Above 0, show progress.

    Attributes
    ----------
    coef_ : array of shape (n_targets, n_features) or (n_features,)
        The slopes on the error-free covariates, in the data's own units.
    intercept_ : array of shape (n_targets,) or float
    weights_ : dict
        The weight of each structure; they sum to 1. `"low_rank"`: a few patterns that the responses
        share. `"sparse_rows"`: a few covariates that act on many responses. `"sparse_entries"`: a
        few separate effects. `"ridge"`: many small effects or no clear structure. `"null"`: no
        effect. They say what predicted best, and are not probabilities or tests.
    losses_ : dict
        The held-out loss of the best fit of each structure that was tried: a corrected mean squared
        error, on the standardised scale.

    References
    ----------
    L. Breiman (1996). Stacked regressions. Machine Learning 24, 49–64.

    Examples
    --------
    >>> import numpy as np
    >>> from eivfit import CorrectedEnsembleCV
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(1000, 20))
    >>> Y = X[:, :5] + rng.normal(size=(1000, 5))  # each response has one covariate
    >>> measured = X + 0.5 * rng.normal(size=X.shape)
    >>> model = CorrectedEnsembleCV(noise_cov=0.25).fit(measured, Y)
    >>> max(model.weights_, key=model.weights_.get)
    'sparse_entries'
    >>> print(np.diag(model.coef_).mean().round(1))
    1.0
    """

    def __init__(
        self,
        *,
        noise_cov: object = None,
        reliability: ArrayLike | None = None,
        noise_cross_cov: ArrayLike | None = None,
        cv: Any = None,
        standardize: bool = True,
        fit_intercept: bool = True,
        verbose: int = 0,
    ) -> None:
        self.noise_cov = noise_cov
        self.reliability = reliability
        self.noise_cross_cov = noise_cross_cov
        self.cv = cv
        self.standardize = standardize
        self.fit_intercept = fit_intercept
        self.verbose = verbose

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        noise_scale: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Weigh the members and refit them on all rows. Rows of one group stay in one fold.

        Row i's errors have `noise_scale[i]` times the stated covariance.
        """
        return self._fit_alone(read_training(self, X, y, groups, noise_scale, sample_weight))

    def _fit(self, data: TrainingData) -> None:
        training, folds = self._folds(data, with_y_gram=min(data.Y.shape) <= MOST_RESPONSES)
        with tqdm(desc="Fits", unit="", disable=not self.verbose) as progress:
            found = fit_ensemble(training.sample, folds, progress.update)
        self.weights_, self.losses_ = found.weights, found.losses
        self._store_theta(training, found.theta, found.covariance)
