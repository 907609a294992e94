from types import SimpleNamespace

import numpy as np
import pytest
from scipy.linalg import toeplitz


@pytest.fixture(scope="session")
def regression():
    """Clean X, measured Z and Y for a kind of truth, and the relative error of a fitted model."""

    def regression(truth, n=300, d1=20, d2=8, *, noise=0.3, sd=1.0, seed=0):
        rng = np.random.default_rng(seed)
        cov, theta = toeplitz(0.5 ** np.arange(d1)), np.zeros((d1, d2))
        if truth == "low_rank":
            theta = np.outer(rng.normal(size=d1), rng.normal(size=d2))
        elif truth == "sparse_rows":
            theta[rng.choice(d1, 3, replace=False)] = rng.normal(size=(3, d2))
        elif truth == "sparse_entries":
            theta[rng.choice(d1, d2, replace=d2 > d1), np.arange(d2)] = 1
        elif truth == "ridge":
            theta = rng.normal(size=(d1, d2))
        theta *= np.sqrt(d2 / (np.vdot(theta, cov @ theta) or 1))
        X = rng.normal(size=(n, d1)) @ np.linalg.cholesky(cov).T
        Y = X @ theta + sd * rng.normal(size=(n, d2))
        Z = X + np.sqrt(noise) * rng.normal(size=X.shape)

        def error(model):
            delta = np.atleast_2d(model.coef_).T - theta
            return np.vdot(delta, cov @ delta) / d2

        return SimpleNamespace(X=X, Z=Z, Y=Y, theta=theta, error=error)

    return regression
