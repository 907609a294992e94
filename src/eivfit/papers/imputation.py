"""The usual ways to fill missing values, with which the corrected fits are compared."""

import warnings

from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import IterativeImputer, SimpleImputer

from eivfit.arrays import Array


def impute_means(Z: Array) -> Array:
    return SimpleImputer().fit_transform(Z)


def impute_iteratively(Z: Array) -> Array:
    """scikit-learn's IterativeImputer at its defaults, whose ten rounds often end in a warning."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return IterativeImputer(random_state=0).fit_transform(Z)
