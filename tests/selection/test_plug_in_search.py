"""Held-out errors against refits, and the grid that they are taken on."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    LeaveOneGroupOut,
    ShuffleSplit,
    TimeSeriesSplit,
)

from eivfit import ErrorInOperator, ErrorInOperatorCV

pytestmark = pytest.mark.filterwarnings("ignore:The best of")  # the grids here are arbitrary


def refit_loss(X, Y, alpha, intercept):
    errors = []
    for i in range(len(X)):
        x, y = np.delete(X, i, 0), np.delete(Y, i, 0)
        x_mean, y_mean = x.mean(0) * intercept, y.mean(0) * intercept
        U, sigma, Vt = np.linalg.svd(x - x_mean, full_matrices=False)
        s = np.where(sigma > 1e-12 * sigma[0], sigma**2 / len(x), 0)
        gain = s * sigma / len(x) / (s**2 + 2 * alpha)
        errors.append(Y[i] - y_mean - (X[i] - x_mean) @ (Vt.T * gain) @ U.T @ (y - y_mean))
    return np.mean(np.square(errors))


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("design", ["plain", "repeated row", "lone dummy"])
@pytest.mark.parametrize(
    ("n", "d", "targets"), [(20, 5, ()), (9, 25, (3,)), (10, 10, ()), (10, 9, (2,)), (9, 4, (40,))]
)
def test_leave_one_out_equals_n_refits(rng, n, d, targets, design, intercept):
    X, Y = rng.normal(size=(n, d)) + 1, rng.normal(size=(n, *targets)) + 2
    if design == "repeated row":
        X[1] = X[0]
    if design == "lone dummy":
        X[:, 0] = np.arange(n) == 3
    alphas = [100.0, 1e-2, 1e-8, 1e-24]
    model = ErrorInOperatorCV(alphas, fit_intercept=intercept).fit(X, Y)
    expected = [refit_loss(X, Y, alpha, intercept) for alpha in alphas]
    assert_allclose(model.cv_results_["mean_loss"], expected, rtol=1e-8)
    assert model.alpha_ == pytest.approx(alphas[np.argmin(expected)], abs=1e-7)


GROUPS = np.arange(24) // 4


@pytest.mark.parametrize("d", [5, 40])
@pytest.mark.parametrize(
    ("cv", "same_as", "groups"),
    [
        (3, KFold(3), None),
        (ShuffleSplit(3, random_state=0),) * 2 + (None,),
        (TimeSeriesSplit(3),) * 2 + (None,),
        (GroupKFold(4),) * 2 + (GROUPS,),
        (4, GroupKFold(4), GROUPS),
        (None, LeaveOneGroupOut(), GROUPS),
    ],
)
def test_any_splitter_equals_a_grid_search(rng, d, cv, same_as, groups):
    X = rng.normal(size=(24, d)) + 3
    Y = X[:, :2] + rng.normal(size=(24, 2))
    alphas = [10.0, 0.1, 1e-4]
    ours = ErrorInOperatorCV(alphas, cv=cv).fit(X, Y, groups)
    search = GridSearchCV(
        ErrorInOperator(), {"alpha": alphas}, cv=same_as, scoring="neg_mean_squared_error"
    ).fit(X, Y, groups=groups)
    assert_allclose(ours.cv_results_["mean_loss"], -search.cv_results_["mean_test_score"])
    assert_allclose(ours.coef_, search.best_estimator_.coef_)
    assert ours.best_score_ == pytest.approx(search.best_score_)


def test_splits_may_be_masks_from_a_generator(rng):
    X, y = rng.normal(size=(12, 3)), rng.normal(size=12)
    masks = ((np.arange(12) // 4 != k, np.arange(12) // 4 == k) for k in range(3))
    assert_allclose(
        ErrorInOperatorCV(cv=masks).fit(X, y).coef_, ErrorInOperatorCV(cv=3).fit(X, y).coef_
    )


@pytest.mark.parametrize("cv", [None, 4])
def test_the_grid_grows_down_for_noiseless_data_and_up_for_pure_noise(rng, cv):
    X, theta = rng.normal(size=(40, 4)), rng.normal(size=4)
    exact = ErrorInOperatorCV(cv=cv).fit(X, X @ theta)
    assert len(exact.cv_results_["alpha"]) > 100
    assert_allclose(exact.coef_, theta, rtol=1e-9)
    noise = rng.normal(size=40)
    unrelated = noise - 0.99 * X @ np.linalg.lstsq(X, noise)[0]
    empty = ErrorInOperatorCV(cv=cv).fit(X, unrelated)
    assert len(empty.cv_results_["alpha"]) > 100
    assert np.abs(empty.coef_).max() < 1e-8


@pytest.mark.parametrize("cv", [None, 4])
@pytest.mark.parametrize(("n", "d"), [(80, 4), (40, 60)])
def test_a_column_in_huge_units_hides_no_signal(rng, n, d, cv):
    factor = rng.normal(size=n + 200)
    X = factor[:, None] + 0.3 * rng.normal(size=(n + 200, d))
    X[:, 0] = 1e9 * rng.normal(size=n + 200)
    y = factor + 1e-9 * X[:, 0] + 0.1 * rng.normal(size=n + 200)
    assert ErrorInOperatorCV(cv=cv).fit(X[:n], y[:n]).score(X[n:], y[n:]) > 0.95


@pytest.mark.parametrize(
    ("n", "d", "decades"), [(60, 20, 0), (30, 80, 0), (60, 40, 4), (40, 39, 2)]
)
def test_many_targets_have_the_mean_of_their_own_losses(rng, n, d, decades):
    X = rng.normal(size=(n, d)) * np.logspace(0, decades, d)
    Y = X[:, :3] @ rng.normal(size=(3, 12)) + rng.normal(size=(n, 12))
    model = ErrorInOperatorCV(np.logspace(-12, 18, 60))
    each = [model.fit(X, y).cv_results_["mean_loss"] for y in Y.T]
    together = model.fit(X, Y).cv_results_["mean_loss"]
    np.testing.assert_allclose(together, np.mean(each, axis=0), rtol=1e-6)
