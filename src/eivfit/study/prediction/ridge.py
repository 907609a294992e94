"""Ridge regression tuned by cross-validation: the standard with which a study is compared."""

from collections.abc import Callable

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from eivfit.arrays import Array
from eivfit.model import Affine
from eivfit.moments.centring import blocks
from eivfit.moments.span import Span, span_pays
from eivfit.moments.standardised import Standardised
from eivfit.moments.tables import Tables
from eivfit.selection.splits import Splits


def tuned_ridge(tables: Tables, splits: Splits) -> Affine:
    """Of Y on the standardised X, which lacks no values. Those that Y lacks are left out."""
    X, Y, centre = tables.X, tables.Y, tables.centre
    span = tables.x_span if X.shape[1] > X.shape[0] and X.factor.any() else None
    x = X[:] if span is None else span.scores
    fit = ridge(x, Y.data, best_penalty(x, _targets(tables, x.shape[1]), splits, centre), centre)
    return fit if span is None else Affine(span.lift(fit.coefficients.T).T, fit.intercept)


def _targets(tables: Tables, n_covariates: int) -> Standardised | Array:
    """The standardised responses with zeros for NaN, in the span of their rows if that pays."""
    Y, in_span = tables.Y, span_pays(tables.Y.shape, n_covariates)
    if not Y.has_missing:
        return tables.y_span.scores if in_span else Y
    targets = Y[:]
    targets[np.isnan(targets)] = 0
    return Span.of(targets).scores if in_span else targets


def best_penalty(x: Array, y: Standardised | Array, splits: Splits, centre: bool) -> float:
    """The penalty of least validation error. Each split must train on all rows but its own."""
    penalties = len(x) * np.logspace(-6, 5, 67)
    loss, gram, cross = np.zeros(len(penalties)), x.T @ x, x.T @ y
    x_sum, y_sum = x.sum(axis=0), (np.ones((1, len(x))) @ y)[0]
    for train, test in splits:
        x_test, n_train = x[test], len(train)
        test_cross, test_sum = np.zeros(cross.shape), np.zeros(y.shape[1])
        for part in blocks(len(test), y.shape[1], least=x.shape[1]):
            test_cross += x_test[part].T @ (y_test := y[test[part]])
            test_sum += y_test.sum(axis=0)
        x_mean = centre * (x_sum - x_test.sum(axis=0)) / n_train
        y_mean = centre * (y_sum - test_sum) / n_train
        values, axes = np.linalg.eigh(gram - x_test.T @ x_test - n_train * np.outer(x_mean, x_mean))
        loadings = axes.T @ (cross - test_cross - n_train * np.outer(x_mean, y_mean))
        x_test -= x_mean
        test_cross -= np.outer(x_mean, test_sum) + np.outer(x_test.sum(axis=0), y_mean)
        scores, shrink = x_test @ axes, 1 / (np.abs(values) + penalties[:, None])
        # The squared error is quadratic in the shrinkage, so a penalty costs nothing in responses.
        linear = np.sum((axes.T @ test_cross) * loadings, axis=1)
        quadratic = (scores.T @ scores) * (loadings @ loadings.T)
        loss += np.sum((shrink @ quadratic) * shrink, axis=1) - 2 * shrink @ linear
    return float(penalties[np.argmin(loss)])


def ridge(x: Array, y: Array, penalty: float, centre: bool) -> Affine:
    """Each response's fit to the rows that have it."""
    x_mean = centre * x.mean(axis=0)
    gram = x.T @ x - len(x) * np.outer(x_mean, x_mean)  # x is about zero: no digits are lost
    inverse = np.linalg.inv(gram + penalty * np.eye(x.shape[1]))

    def fit(targets: Array) -> Affine:
        y_mean = centre * targets.mean(axis=0, dtype=float)
        slopes = inverse @ (x.T @ targets - len(x) * np.outer(x_mean, y_mean))
        return Affine(slopes, y_mean - x_mean @ slopes)

    parts = [_filled_fit(fit, x, y[:, part], centre) for part in blocks(*y.shape[::-1], least=64)]
    coefficients = np.hstack([part.coefficients for part in parts])
    return Affine(coefficients, np.hstack([part.intercept for part in parts]))


def _filled_fit(fit: Callable[[Array], Affine], x: Array, y: Array, centre: bool) -> Affine:
    """A value that equals its own fit has no pull.

    One linear system finds all such values, where a fit for each pattern of missing values would
    decompose x for every response.
    """
    if not (missing := np.isnan(y)).any():
        return fit(y)

    def unexplained(values: Array) -> Array:
        targets = np.zeros(y.shape)
        targets[missing] = values
        return values - fit(targets)(x)[missing]

    level = centre * np.nanmean(y, axis=0)
    filled = np.nan_to_num(y - level, copy=False)
    sizes = np.linalg.norm(filled, axis=0) + ~filled.any(axis=0)
    filled /= sizes
    system = LinearOperator((missing.sum(),) * 2, unexplained, dtype=float)
    filled[missing] = cg(system, fit(filled)(x)[missing], rtol=1e-4)[0]
    return fit(filled * sizes + level)
