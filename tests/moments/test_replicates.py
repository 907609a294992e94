import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import toeplitz

from eivfit import CorrectedLowRank, cross_replicate_score, noise_from_replicates
from eivfit.moments.covariance import FactorCovariance
from eivfit.moments.sessions import session_offsets
from eivfit.moments.shrinkage import with_pooled_variances

ERRORS = np.array([[0.5, 0.3, 0.2], [0.3, 0.4, 0.0], [0.2, 0.0, 0.3]])


def scans(rng, n_subjects):
    """One to four scans a subject, sorted by visit, each visit with its own offset."""
    counts = rng.integers(1, 5, n_subjects)
    visits, subjects = np.nonzero(np.arange(4)[:, None] < counts)
    errors = rng.multivariate_normal(np.zeros(3), ERRORS, len(visits))
    return rng.normal(size=(n_subjects, 3))[subjects] + errors + visits[:, None], subjects, visits


def test_it_is_the_residual_covariance_of_a_two_way_analysis_of_variance(rng):
    table, subjects, visits = scans(rng, 30)
    design = np.c_[np.eye(30)[subjects], np.eye(4)[visits]]
    residuals = table - design @ np.linalg.lstsq(design, table)[0]
    expected = residuals.T @ residuals / (len(table) - np.linalg.matrix_rank(design))
    found = noise_from_replicates(table[:, :2], [f"s{i}" for i in subjects], table[:, 2])
    assert_allclose(found.noise_cov, expected[:2, :2])
    assert_allclose(found.noise_cross_cov, expected[:2, 2:])
    assert found.mean_factor == pytest.approx(np.mean(1 / np.bincount(subjects)))


def test_gaps_leave_it_unbiased(rng):
    table, subjects, _ = scans(rng, 12_000)
    table[rng.random(table.shape) < 0.25] = np.nan
    found = noise_from_replicates(table, subjects)
    assert_allclose(found.noise_cov, ERRORS, atol=0.025)
    assert_allclose(found.reliability, 1 / (1 + np.diag(ERRORS)), atol=0.02)
    assert found.noise_cross_cov is None


def test_few_gappy_subjects_still_give_a_covariance_that_the_estimators_take(rng):
    subjects = np.repeat(np.arange(25), 2)
    X = rng.normal(size=(25, 30))[subjects] + 0.3 * rng.normal(size=(50, 30))
    X[rng.random(X.shape) < 0.15] = np.nan
    noise = noise_from_replicates(X, subjects).noise_cov
    assert np.linalg.eigvalsh(noise)[0] > -1e-12
    assert np.diag(noise).mean() == pytest.approx(0.09, rel=0.2)


def test_bad_replicates(rng):
    X = rng.normal(size=(6, 2))
    with pytest.raises(ValueError, match="No subject has two scans"):
        noise_from_replicates(X, range(6))
    with pytest.raises(ValueError, match="none missing"):
        noise_from_replicates(X, [1, 1, 2, 2, np.nan, np.nan])
    X[::2, 1] = np.nan
    with pytest.raises(ValueError, match="measured twice in column 1"):
        noise_from_replicates(X, [1, 1, 2, 2, 3, 3])


def test_the_score_estimates_the_error_free_r2_and_prefers_the_corrected_fit(draw, rng):
    data = draw(20_000, 4, 3, ar=0, noise=0.5, seed=1)
    (Z1, Z2), (Y1, Y2) = (
        t + np.sqrt(0.5) * rng.normal(size=(2, *t.shape)) for t in (data.X, data.Y)
    )
    Y1[::7, 0] = np.nan
    scores = []
    for noise in (0, 0.5):
        model = CorrectedLowRank(0.01, noise_cov=noise).fit(data.Z, data.Y)
        scores.append(
            cross_replicate_score(Y1, model.predict_clean(Z1), Y2, model.predict_clean(Z2))
        )
        truth = 1 - np.mean((data.Y - model.predict_clean(data.X)) ** 2) / data.Y.var(axis=0).mean()
        assert scores[-1] == pytest.approx(truth, abs=0.02)
    assert scores[1] > scores[0] + 0.05


def test_offsets_go_by_a_sessions_label(rng):
    table, subjects, visits = scans(rng, 200)
    kept = rng.permutation(len(table))[50:]  # in any order, and some lack their first scan
    table, subjects, visits = table[kept], subjects[kept], visits[kept]
    design = np.c_[np.eye(200)[subjects], np.eye(4)[visits]]
    fit = np.linalg.lstsq(design, table)[0]
    residuals, labels = table - design @ fit, np.array(["test", "retest", "late", "last"])[visits]
    expected = residuals.T @ residuals / (len(table) - np.linalg.matrix_rank(design))
    assert_allclose(noise_from_replicates(table, subjects, sessions=labels).noise_cov, expected)
    assert_allclose(
        session_offsets(table, subjects, labels), (fit[200:] - fit[200])[visits], atol=1e-9
    )


@pytest.mark.parametrize(
    ("correlations", "most"),
    [(np.eye(60), 0.08), (0.6 + 0.4 * np.eye(60), 1), (toeplitz(0.8 ** np.arange(60)), 1)],
    ids=["independent", "common", "neighbouring"],
)
def test_few_rescans_are_shrunk_as_far_as_they_need(rng, correlations, most):
    errors = []
    for _ in range(5):
        table = rng.multivariate_normal(np.zeros(60), correlations, 80)
        found = noise_from_replicates(table, np.tile(np.arange(40), 2))
        assert_allclose(found.covariance.variances, np.diag(found.noise_cov))
        estimates = found.covariance.dense(), found.noise_cov
        errors.append([np.sum((estimate - correlations) ** 2) for estimate in estimates])
    assert np.divide(*np.mean(errors, axis=0)) < most


@pytest.mark.parametrize("missing", [0, 0.25])
def test_many_rescans_are_hardly_shrunk(rng, missing):
    table, subjects, _ = scans(rng, 12_000)
    table[rng.random(table.shape) < missing] = np.nan
    found = noise_from_replicates(table[:, :2], subjects, table[:, 2])
    assert_allclose(found.covariance.dense(), ERRORS[:2, :2], atol=0.025)
    assert_allclose(found.cross_covariance, ERRORS[:2, 2:], atol=0.025)


def test_wide_rescans_need_no_square_matrix(rng):
    table = rng.normal(size=(60, 1)) + rng.normal(size=(60, 20_000))
    covariance = noise_from_replicates(table, np.tile(np.arange(30), 2)).covariance
    assert covariance.factors.shape[1] < 30
    assert np.mean(covariance.factors[:, 0] ** 2 / covariance.variances) == pytest.approx(
        0.5, abs=0.2
    )


def test_alike_variances_are_pooled_and_an_unlike_one_is_left_near_its_own(rng):
    measured = 10 ** rng.uniform(-3, 3, 60)
    shares = np.r_[0.02, np.full(59, 0.3)]
    raw = FactorCovariance.independent(measured * shares * rng.chisquare(200, 60) / 200)
    found = with_pooled_variances(raw, measured, 200).variances / measured
    assert found[0] == pytest.approx(0.02, rel=0.3)
    alike = raw.take(slice(1, None))
    found = with_pooled_variances(alike, measured[1:], 200).variances / measured[1:]
    assert found.std() < (alike.variances / measured[1:]).std() / 2
    assert found.mean() == pytest.approx(0.3, abs=0.01)
