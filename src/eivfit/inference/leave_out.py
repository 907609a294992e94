"""How far one effect rests on single rows."""

import numpy as np

from eivfit.arrays import Array
from eivfit.inference.clusters import LEAST_RESIDUAL
from eivfit.inference.correction import Correction
from eivfit.inference.design import Design
from eivfit.inference.errors import Errors


def influence(X: Array, y: Array, design: Design, errors: Errors, covariate: int) -> Array:
    """The change in a joint effect on `y` if each row is left out. Give one column for a marginal.

    It is exact for least squares on complete rows. Otherwise it is a guide to which rows to refit
    without: a missing value counts as what the confounds predict, and errors shared with y as none.
    """
    if X.shape[1] >= design.freedom:
        return np.zeros(len(X))
    (x, _), (target, seen) = design.residuals(X), design.residuals(y[:, None])
    fit = Correction.of(x, design, errors)
    levers = x @ fit.inverse
    products = levers[:, covariate] * (target - x @ (levers.T @ target))[:, 0]
    leverage = design.leverage + np.sum(fit.scores() ** 2, axis=1)
    change = (products.mean() - products) / np.maximum(1 - leverage, LEAST_RESIDUAL)
    return change if seen is None else change * seen[:, 0]
