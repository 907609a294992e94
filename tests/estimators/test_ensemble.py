import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.ndimage import gaussian_filter
from sklearn.utils.estimator_checks import parametrize_with_checks

from eivfit import CorrectedEnsembleCV, CorrectedLassoCV, CorrectedLowRankCV
from eivfit.selection import stacking
from eivfit.selection.ensemble import STRUCTURES
from eivfit.selection.splits import affordable
from eivfit.selection.stacking import minimise_on_simplex
from eivfit.solvers.dense.calibrated import population_variances
from eivfit.solvers.dense.evidence import log_evidence

both = pytest.mark.parametrize("kind", [CorrectedEnsembleCV, CorrectedLassoCV])


@parametrize_with_checks([CorrectedEnsembleCV(), CorrectedLassoCV()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("truth", STRUCTURES)
def test_the_weights_name_the_structure(regression, truth):
    data = regression(truth, 300, 30, 20)
    weights = CorrectedEnsembleCV(noise_cov=0.3).fit(data.Z, data.Y).weights_
    assert max(weights, key=weights.get) == truth
    assert min(weights.values()) >= 0 and sum(weights.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("truth", "shared", "most"),
    [("sparse_entries", 0, 0.2), ("low_rank", 3, 0.5), ("ridge", 0, 1.05)],
)
def test_its_error_against_the_nuclear_norms(regression, truth, shared, most):
    data = regression(truth, 300, 30, 20)
    Y = data.Y + shared * np.random.default_rng(1).normal(size=(300, 1))
    ours, nuclear = (
        data.error(kind(noise_cov=0.3).fit(data.Z, Y))
        for kind in (CorrectedEnsembleCV, CorrectedLowRankCV)
    )
    assert ours < most * nuclear


@both
def test_a_focal_effect_keeps_its_size(kind):
    rng = np.random.default_rng(0)
    x, Y = rng.normal(size=(60, 1)), rng.normal(size=(60, 5000))
    Y[:, :20] += 2 * x
    slopes = kind().fit(x, Y).coef_
    assert 1.8 < slopes[:20].mean() < 2.2 and np.abs(slopes[20:]).mean() < 0.01


def test_a_patch_among_smooth_voxels_keeps_its_size():
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(100, 3)), gaussian_filter(rng.normal(size=(100, 40, 40)), (0, 2, 2))
    Y /= Y.std()
    Y[:, 20:26, 20:26] += X[:, :1, None]
    slopes = CorrectedEnsembleCV().fit(X, Y.reshape(100, -1)).coef_[:, 0].reshape(40, 40)
    assert 0.9 < slopes[20:26, 20:26].mean() < 1.2


@both
@pytest.mark.parametrize("shape", [(60, 10, 4), (30, 50, 40)])
def test_the_fit_ignores_the_order_of_the_rows_and_the_units(regression, kind, shape):
    data = regression("low_rank", *shape)
    order, units = np.random.default_rng(0).permutation(shape[0]), np.geomspace(1e-4, 1e5, shape[1])
    first = kind(noise_cov=0.3).fit(data.Z, data.Y)
    second = kind(noise_cov=0.3 * units**2).fit((data.Z[order] + 5) * units, 7 * data.Y[order])
    assert_allclose(second.coef_ * units / 7, first.coef_, atol=1e-4)


@both
@pytest.mark.parametrize("d1", [20, 1000])
def test_predictions_for_measured_rows_are_calibrated(regression, kind, d1):
    """With wide X a sparse fit leaves the training rows' span, where it must be attenuated too."""
    data = regression("sparse_entries", 1200, d1, 2, noise=0.6, sd=0.3)
    model = kind(noise_cov=0.6).fit(data.Z[:200], data.Y[:200])
    for predicted in (model.predict(data.Z[200:]), model.predict_clean(data.X[200:])):
        assert 0.85 < np.polyfit(predicted.ravel(), data.Y[200:].ravel(), 1)[0] < 1.2


@both
def test_an_exact_relation_is_found_among_constant_and_repeated_columns(regression, kind):
    data = regression("ridge", 50, 4, 3, sd=0)
    X, Y = np.c_[data.X, np.ones(50), data.X[:, 0]], np.c_[data.Y, np.zeros(50)]
    assert_allclose(kind().fit(X, Y).predict(X), Y, atol=1e-3)


@both
def test_with_nothing_to_learn_from_it_predicts_the_mean(kind):
    y = np.arange(10.0)
    assert_allclose(kind().fit(np.ones((10, 2)), y).predict(np.zeros((1, 2))), 4.5)
    assert_allclose(kind(reliability=0.8).fit(y[:, None], np.ones(10)).predict([[3]]), 1)


def test_responses_too_many_for_their_covariance_still_share_their_pattern(regression):
    data = regression("low_rank", 150, 6, 400, noise=0, sd=3)
    model = CorrectedEnsembleCV().fit(data.X, data.Y)
    assert model.weights_["low_rank"] > 0.9
    assert data.error(model) < 1.3 * 9 * (400 + 6) / 400 / 150  # what one pattern costs


@both
def test_progress_is_shown_only_when_asked(regression, kind, capsys):
    data = regression("ridge", 30, 3, 2)
    kind().fit(data.Z, data.Y)
    assert not capsys.readouterr().err
    kind(verbose=1).fit(data.Z, data.Y)
    assert "Folds" in capsys.readouterr().err


def test_only_very_large_tables_use_fewer_folds():
    shapes = [(10**6, 1000), (1000, 10**5), (1200, 5000), (5000, 5000)]
    assert [len(affordable([None] * 5, shape)) for shape in shapes] == [5, 5, 3, 2]


@pytest.mark.parametrize("rank", [2, 12])
def test_the_weights_are_the_minimum_on_the_simplex(rank):
    import cvxpy as cp

    rng, found = np.random.default_rng(rank), cp.Variable(8, nonneg=True)
    members, target = rng.normal(size=(rank, 8)) + 50, rng.normal(size=rank) + 50
    problem = cp.Problem(cp.Minimize(cp.sum_squares(members @ found - target)), [sum(found) == 1])
    weights = minimise_on_simplex(members.T @ members, members.T @ target)
    assert weights.min() >= 0 and weights.sum() == pytest.approx(1)
    assert np.sum((members @ weights - target) ** 2) == pytest.approx(problem.solve(), abs=1e-5)


@pytest.mark.parametrize("n", [60, 300])
def test_shrunk_eigenvalues_are_the_true_variances_along_the_samples_axes(n):
    truth = np.r_[np.linspace(1, 3, 148), 30, 60]
    rows = np.random.default_rng(0).normal(size=(n, 150)) * np.sqrt(truth)
    values, vectors = np.linalg.eigh(np.cov(rows.T))
    misses = np.log(population_variances(values, n, 150) / (truth @ vectors**2))
    assert np.abs(misses[-(n - 1) :]).mean() < 0.15


def test_the_evidence_is_the_marginal_likelihood_of_a_ridge():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(12, 4)), rng.normal(size=12)
    left, sizes, _ = np.linalg.svd(X, full_matrices=False)
    priors, literal = np.array([0, 0.3, 5]), []
    for prior in priors:
        covariance = np.eye(12) + prior * X @ X.T
        spread = y @ np.linalg.solve(covariance, y)
        literal.append(-(np.linalg.slogdet(covariance)[1] + 12 * np.log(spread)) / 2)
    squares = (left.T @ y)[:, None] ** 2
    found = log_evidence(np.outer(priors, sizes**2), squares, np.array([y @ y]), 13)
    assert_allclose(found[:, 0], literal)


def test_with_few_rows_it_does_not_follow_the_folds_luck(regression, monkeypatch):
    draws = [regression("ridge", 40, 5, 2, sd=1.5, seed=seed) for seed in range(25)]

    def error():
        return np.mean([d.error(CorrectedEnsembleCV(noise_cov=0.3).fit(d.Z, d.Y)) for d in draws])

    cautious = error()
    monkeypatch.setattr(stacking, "CONVINCING", 1e-9)
    assert cautious < 0.95 * error()


def test_a_few_covariates_that_act_through_one_pattern_gain_from_both(regression):
    data = regression("null", 300, 60, 30, noise=0)
    theta = np.outer(np.arange(60) < 8, np.random.default_rng(1).normal(size=30)) / 5
    ours, *rivals = (
        np.sum((kind().fit(data.X, data.Y + data.X @ theta).coef_.T - theta) ** 2)
        for kind in (CorrectedEnsembleCV, CorrectedLassoCV, CorrectedLowRankCV)
    )
    assert ours < 0.6 * min(rivals)


def test_a_response_that_is_constant_in_a_fold_has_a_finite_evidence():
    assert np.isfinite(log_evidence(np.ones((1, 2)), np.zeros((2, 1)), np.array([-1e-17]), 9)).all()
