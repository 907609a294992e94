import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Lasso, LassoCV, MultiTaskLasso
from sklearn.model_selection import KFold

from eivfit import CorrectedLassoCV
from eivfit.solvers.sparse import columns

EXACT = {"relax": 0, "standardize": False, "tol": 1e-9}


@pytest.mark.parametrize(("sparsity", "peer"), [("entries", Lasso), ("rows", MultiTaskLasso)])
@pytest.mark.parametrize("shape", [(80, 12, 3), (30, 70, 3), (25, 6, 40), (20, 30, 25)])
def test_on_clean_data_it_is_scikit_learns_lasso(regression, sparsity, peer, shape):
    data = regression("sparse_rows", *shape, noise=0)
    X = data.X * np.geomspace(0.5, 4, shape[1]) + 3
    ours = CorrectedLassoCV(alphas=0.15, sparsity=sparsity, **EXACT).fit(X, data.Y)
    theirs = peer(0.15, tol=1e-12, max_iter=100_000).fit(X, data.Y)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-6)
    assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-5)
    assert np.array_equal(ours.coef_ == 0, theirs.coef_ == 0)


@pytest.mark.parametrize("sparsity", ["entries", "rows"])
def test_with_correlated_errors_it_solves_the_corrected_problem(regression, sparsity):
    import cvxpy as cp

    data = regression("sparse_rows", 600, 10, 3, noise=0.2)
    noise, cross_noise = 0.1 * np.eye(10) + 0.05, np.full((10, 3), 0.03)
    joint = np.cov(data.Z.T, data.Y.T, ddof=0)
    gram, cross = joint[:10, :10] - noise, joint[:10, 10:] - cross_noise

    def sizes(theta):
        return cp.abs(theta) if sparsity == "entries" else cp.norm(theta, axis=1, keepdims=True)

    def minimiser(penalties):
        theta = cp.Variable((10, 3))
        loss = cp.sum_squares(np.linalg.cholesky(gram).T @ theta) / 2 - cp.trace(cross.T @ theta)
        cp.Problem(cp.Minimize(loss + cp.sum(cp.multiply(penalties, sizes(theta))))).solve()
        return theta.value

    lasso = minimiser(0.1)
    pulls = np.diag(gram)[:, None] * sizes(lasso).value
    relaxed = minimiser(np.where(pulls > 1e-5, np.maximum(0.1 - pulls, 0), 10))
    model = CorrectedLassoCV(
        alphas=0.1, sparsity=sparsity, noise_cov=noise, noise_cross_cov=cross_noise, **EXACT
    )
    for relax in (0, 0.25, 1):
        found = model.set_params(relax=relax).fit(data.Z, data.Y).coef_.T
        assert_allclose(found, lasso + relax * (relaxed - lasso), atol=2e-4)


def test_with_wide_x_and_shared_errors_no_covariate_left_out_would_enter(regression):
    data, rng = regression("sparse_entries", 150, 200, 2, noise=0.02), np.random.default_rng(1)
    loadings = 0.1 * rng.normal(size=200)
    Z = data.Z + np.outer(rng.normal(size=150), loadings)
    noise = 0.02 * np.eye(200) + np.outer(loadings, loadings)
    model = CorrectedLassoCV(alphas=0.3, sparsity="entries", noise_cov=noise, **EXACT)
    theta, joint = model.fit(Z, data.Y).coef_.T, np.cov(Z.T, data.Y.T, ddof=0)
    pull = joint[:200, 200:] - (joint[:200, :200] - noise) @ theta
    assert theta.any() and np.abs(pull).max() < 0.3 + 1e-6
    assert_allclose(pull[theta != 0], 0.3 * np.sign(theta[theta != 0]), atol=1e-6)


def test_the_held_out_loss_is_the_error_of_refits(regression):
    data, cv = regression("sparse_entries", 40, 60, 2, noise=0), KFold(4)
    model = CorrectedLassoCV(alphas=0.3, sparsity="entries", cv=cv, **EXACT).fit(data.X, data.Y)
    peer = Lasso(0.3 * np.sqrt(4 / 3))  # a fold's penalty is raised to suit its fewer rows
    errors = [
        np.mean((data.Y[test] - peer.fit(data.X[train], data.Y[train]).predict(data.X[test])) ** 2)
        for train, test in cv.split(data.X)
    ]
    assert_allclose(model.cv_results_["mean_loss"], np.mean(errors), rtol=0.005)


@pytest.mark.parametrize("truth", ["entries", "rows"])
def test_it_finds_the_kind_of_sparsity(regression, truth):
    data = regression(f"sparse_{truth}", 400, 30, 15)
    model = CorrectedLassoCV(noise_cov=0.3).fit(data.Z, data.Y)
    assert model.sparsity_ == truth
    assert model.coef_.T[data.theta != 0].all() and np.mean(model.coef_ != 0) < 0.4


def test_it_undoes_the_attenuation_and_the_shrinkage_of_clear_effects(regression):
    data = regression("sparse_rows", 300, 400, 1, noise=0.25, sd=0.3)
    y = data.Y[:, 0]
    model = CorrectedLassoCV(noise_cov=0.25).fit(data.Z, y)
    assert data.error(model) < data.error(LassoCV(alphas=15, eps=0.03).fit(data.Z, y)) / 3


def test_responses_solved_in_parts_match_those_solved_at_once(regression, monkeypatch):
    data = regression("sparse_entries", 50, 10, 90, noise=0)
    model = CorrectedLassoCV(alphas=0.3, sparsity="entries", relax=1, tol=1e-9)
    at_once = model.fit(data.X, data.Y).coef_
    monkeypatch.setattr(columns, "MOST_ENTRIES", 1)
    assert_allclose(model.fit(data.X, data.Y).coef_, at_once, atol=1e-7)


def test_the_responses_that_stand_for_all_include_the_strongest():
    cross = np.random.default_rng(0).normal(size=(40, 30_000))
    cross[3, 100:110] = -9
    chosen = columns.Responses.representing(cross)
    strong = np.isin(chosen.columns, np.arange(100, 110))
    assert len(chosen.columns) < 2000 and abs(np.sum(chosen.scales[strong] ** 2) - 10) <= 1
    assert_allclose(np.sum(chosen.scales**2), 30_000)
    assert_allclose(np.sum((cross[:, chosen.columns] * chosen.scales) ** 2), np.sum(cross**2), 0.02)


def test_it_warns_if_it_stops_short(regression):
    data = regression("ridge")
    with pytest.warns(ConvergenceWarning):
        CorrectedLassoCV(max_iter=1).fit(data.Z, data.Y)


@pytest.mark.parametrize(
    "option",
    [{"alphas": []}, {"alphas": [1, 0]}, {"sparsity": "columns"}, {"relax": 2}, {"relax": "all"}],
)
def test_a_bad_option_is_named(regression, option):
    data = regression("ridge", 20, 3, 2)
    with pytest.raises(ValueError, match=next(iter(option))):
        CorrectedLassoCV(**option).fit(data.Z, data.Y)
