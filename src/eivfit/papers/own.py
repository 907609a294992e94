"""A reader's own scikit-learn regressor, fitted and scored as the figures' methods are."""

from dataclasses import dataclass

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils import get_tags

from eivfit.arrays import Array
from eivfit.papers.imputation import impute_means

TEST_ROWS = 2000


@dataclass(frozen=True)
class OwnEstimator:
    label: str
    template: BaseEstimator

    def fit(self, Z: Array, y: Array, noise_cov: Array | None) -> BaseEstimator:
        """A fitted copy. An unset `noise_cov` gets the errors' covariance, always as a matrix."""
        noise = np.zeros((Z.shape[1],) * 2) if noise_cov is None else noise_cov
        model, given = clone(self.template), {"noise_cov": noise, "random_state": 0}
        unset = {key for key, value in model.get_params(deep=False).items() if value is None}
        model.set_params(**{key: given[key] for key in given.keys() & unset})
        return model.fit(Z if get_tags(model).input_tags.allow_nan else impute_means(Z), y)

    def predict(self, Z: Array, Y: Array, noise_cov: Array | None, clean: Array) -> Array:
        """Fit to the measured `Z`, and predict each column of `Y` for the error-free `clean`."""
        together = Y.shape[1] > 1 and get_tags(self.template).target_tags.multi_output
        fits = (self.fit(Z, y, noise_cov) for y in ([Y] if together else Y.T))
        return np.column_stack([getattr(fit, "predict_clean", fit.predict)(clean) for fit in fits])

    def risk(
        self, Z: Array, Y: Array, noise_cov: Array | None, theta: Array, covariance: Array
    ) -> float:
        """The variance of the errors of prediction for error-free rows, summed over the responses.

        The rows are Gaussian, with exactly this covariance Σ. So a fit needs no `coef_`, and for a
        linear one that misses Θ by Δ the risk is exactly tr(ΔᵀΣΔ).
        """
        normals = np.random.default_rng(0).standard_normal((TEST_ROWS, len(covariance)))
        white = np.sqrt(TEST_ROWS) * np.linalg.qr(normals - normals.mean(axis=0)).Q
        clean = white @ np.linalg.cholesky(covariance).T
        return float((self.predict(Z, Y, noise_cov, clean) - clean @ theta).var(axis=0).sum())

    def relative_error(self, data: dict[str, Array], noise_cov: Array | None) -> float:
        """That risk on a draw's `Z` and `Y`, over the risk of the zero estimate."""
        theta, covariance = data["theta"], data["covariance"]
        risk = self.risk(data["Z"], data["Y"], noise_cov, theta, covariance)
        return risk / float(np.vdot(theta, covariance @ theta))
