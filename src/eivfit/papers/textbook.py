"""The textbook correction, Γ⁻¹Υ, and the usual tests: what ours are compared with."""

import numpy as np
from scipy.special import stdtr, stdtrit

from eivfit.arrays import Array


def textbook_interval(Z: Array, y: Array, noise_cov: Array) -> tuple[Array, Array, Array]:
    """The slopes, and 95% limits from their sandwich variance (HC1) and Student's t.

    With a `noise_cov` of zeros this is least squares with robust standard errors.
    """
    n, d = Z.shape
    Z, y, freedom = Z - Z.mean(axis=0), y - y.mean(), n - d - 1
    inverse = np.linalg.inv(Z.T @ Z - (n - 1) * noise_cov)
    slopes = inverse @ (Z.T @ y)
    influences = (Z * (y - Z @ slopes)[:, None] + noise_cov @ slopes) @ inverse
    reach = stdtrit(freedom, 0.975) * np.sqrt(np.sum(influences**2, axis=0) * n / freedom)
    return slopes, slopes - reach, slopes + reach


def least_squares_tests(X: Array, Y: Array) -> dict[str, Array]:
    """The first covariate's p-values, by Student's t on the classical variance and on HC2."""
    design = np.c_[X, np.ones(len(X))]
    inverse, df = np.linalg.pinv(design), len(X) - design.shape[1]
    squares, leverages = (Y - design @ (inverse @ Y)) ** 2, np.sum(design * inverse.T, axis=1)
    variances = {
        "classical": inverse[0] @ inverse[0] * squares.sum(axis=0) / df,
        "HC2": inverse[0] ** 2 / (1 - leverages) @ squares,
    }
    with np.errstate(invalid="ignore"):
        return {name: 2 * stdtr(df, -abs(inverse[0] @ Y) / v**0.5) for name, v in variances.items()}
