import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import GroupKFold, KFold, ShuffleSplit

from eivfit import CorrectedLowRank, CorrectedLowRankCV


@pytest.mark.parametrize(
    "cv", [KFold(3), ShuffleSplit(3, train_size=0.5, test_size=0.2, random_state=0)]
)
@pytest.mark.parametrize("d2", [4, 70])
def test_the_loss_is_the_clipped_corrected_error_of_refits(draw, cv, d2):
    data = draw(45, 8, d2, noise=0.4)
    shared = np.full((8, d2), 0.01)
    options = {"noise_cov": 0.4, "noise_cross_cov": shared, "standardize": False}
    expected = []
    for train, test in cv.split(data.Z):
        fit = CorrectedLowRank(0.3, ridge=0.1, eigen_floor=0.2, **options)
        theta = fit.fit(data.Z[train], data.Y[train]).coef_.T
        Z, Y = (table[test] - table[train].mean(axis=0) for table in (data.Z, data.Y))
        values, vectors = np.linalg.eigh(Z.T @ Z / len(Z) - 0.4 * np.eye(8))
        assert values[0] < 0
        quadratic = np.maximum(values, 0) @ ((vectors.T @ theta) ** 2).sum(axis=1)
        linear = np.vdot(Z.T @ Y / len(Z) - shared, theta)
        expected.append(np.mean(Y**2) + (quadratic - 2 * linear) / d2)
    model = CorrectedLowRankCV(alphas=[0.3], ridges=[0.1], eigen_floors=[0.2], cv=cv, **options)
    assert_allclose(model.fit(data.Z, data.Y).loss_path_[0], expected, rtol=2e-3)


@pytest.mark.parametrize("noise", [0, 0.3])
def test_with_missing_values_the_loss_is_that_of_complete_error_free_rows(draw, noise):
    data = draw(30_000, 3, 2, ar=0.7, noise=noise)
    data.Z[data.Y[:, 0] > 0, 0] = np.nan
    data.Y[data.Z[:, 2] > 0.5, 1] = np.nan
    options = {"noise_cov": noise, "standardize": False}
    model = CorrectedLowRankCV(alphas=[0.5, 0.01, 0], ridges=[0], **options).fit(data.Z, data.Y)
    assert model.alpha_ < 0.5
    assert model.cv_results_["mean_loss"].min() == pytest.approx(0.5**2, abs=0.02)
    shrunk = CorrectedLowRank(0.5, **options).fit(data.Z, data.Y)
    assert model.loss_path_[0].mean() == pytest.approx(0.5**2 + data.error(shrunk), abs=0.02)


def test_filling_from_all_rows_finds_no_effect_in_noise(rng):
    gains = []
    for _ in range(8):
        X, Y = rng.normal(size=(60, 10)), rng.normal(size=(60, 4))
        X[rng.random(X.shape) < 0.3] = Y[rng.random(Y.shape) < 0.1] = np.nan
        gains.append(np.sum(CorrectedLowRankCV().fit(X, Y).coef_ ** 2) / 4)
    assert np.mean(gains) < 0.02  # least squares on complete rows would give 0.2


@pytest.mark.parametrize("penalty", ["nuclear", "rank"])
@pytest.mark.parametrize("missing", [0, 0.2])
def test_the_choice_refits_the_same_model_and_lies_on_the_path(draw, penalty, missing):
    data = draw(200, noise=0.3, missing=missing)
    model = CorrectedLowRankCV(penalty=penalty, noise_cov=0.3).fit(data.Z, data.Y)
    rank = model.rank_ if penalty == "rank" else None
    chosen = {"ridge": model.ridge_, "eigen_floor": model.eigen_floor_, "rank": rank}
    again = CorrectedLowRank(model.alpha_, noise_cov=0.3, **chosen).fit(data.Z, data.Y)
    assert_allclose(again.predict(data.Z), model.predict(data.Z), atol=1e-10)
    best = model.loss_path_.mean(axis=1).argmin()
    assert 0 < best < len(model.alphas_) - 1
    assert model.loss_path_[best].mean() == pytest.approx(model.cv_results_["mean_loss"].min())
    assert_allclose(model.path(data.Z, data.Y)[best], model.coef_, atol=1e-3)


@pytest.mark.filterwarnings("ignore:The best of")
def test_given_grids_are_tried_in_full(draw):
    data = draw(noise=0.3)
    grids = {"alphas": [0.01, 1, 0.1], "ridges": [0, 5], "eigen_floors": [0.1, 2]}
    results = CorrectedLowRankCV(noise_cov=0.3, **grids).fit(data.Z, data.Y).cv_results_
    assert (
        len(set(zip(results["alpha"], results["ridge"], results["eigen_floor"], strict=True))) == 12
    )


@pytest.mark.filterwarnings("ignore:The best of")
def test_the_search_is_as_good_as_a_full_grid(draw):
    data = draw(60, 12, 6, ar=0.8, noise=0.3)
    grids = {
        "alphas": np.geomspace(0.02, 2, 10),
        "ridges": [0, 0.05, 0.3],
        "eigen_floors": [0.02, 0.2, 1],
    }
    full, walked = (
        CorrectedLowRankCV(noise_cov=0.3, **given)
        .fit(data.Z, data.Y)
        .cv_results_["mean_loss"]
        .min()
        for given in (grids, {})
    )
    assert walked < full + 0.003


def test_grids_reach_as_far_as_a_steep_spectrum_needs(rng):
    X = rng.normal(size=(80, 6)) * np.geomspace(1, 1e-4, 6)
    theta = rng.normal(size=(6, 2)) * np.geomspace(1, 1e4, 6)[:, None]
    turn = np.linalg.qr(rng.normal(size=(6, 6)))[0]
    Y = X @ theta + 0.01 * rng.normal(size=(80, 2))
    assert CorrectedLowRankCV().fit(X @ turn, Y).score(X @ turn, Y) > 0.999


def test_groups_stay_together(draw):
    data, groups = draw(), np.arange(120) % 10
    given = CorrectedLowRankCV(cv=list(GroupKFold(5).split(data.X, groups=groups)))
    losses = [m.fit(data.X, data.Y, groups).loss_path_ for m in (CorrectedLowRankCV(), given)]
    assert_allclose(*losses)


def test_progress_shows_only_when_asked(draw, capsys):
    data = draw()
    for verbose in (0, 1):
        CorrectedLowRankCV(verbose=verbose).fit(data.X, data.Y)
        assert ("Settings" in capsys.readouterr().err) == bool(verbose)


@pytest.mark.parametrize("missing", [0, 0.3])
def test_defaults_undo_attenuation(draw, missing):
    data = draw(3000, 10, 6, ar=0.3, noise=0.5, missing=missing)
    corrected = CorrectedLowRankCV(noise_cov=0.5).fit(data.Z, data.Y)
    assert data.error(corrected) < data.error(CorrectedLowRankCV().fit(data.Z, data.Y)) / 4


def test_a_full_rank_truth_loses_little_to_ridge(draw):
    data = draw(100, 20, 10, rank=40, sd=1)
    ridge = RidgeCV(np.geomspace(0.1, 1e3, 50)).fit(data.X, data.Y)
    assert data.error(CorrectedLowRankCV().fit(data.X, data.Y)) < 1.1 * data.error(ridge)


@pytest.mark.parametrize("penalty", ["nuclear", "rank"])
def test_signal_in_a_weak_direction_is_found_beyond_the_plateau(rng, penalty):
    detail = rng.normal(size=(600, 10))
    X = rng.normal(size=(600, 1)) + 0.003 * detail
    y = detail[:, 0] - detail[:, 1] + 0.3 * rng.normal(size=600)
    assert CorrectedLowRankCV(penalty=penalty).fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.9


def test_a_search_whose_rounds_cycle_still_ends():
    rng = np.random.default_rng(89)
    X, truth = rng.normal(size=(60, 5)), rng.normal(size=(5, 3))
    truth /= np.linalg.norm(truth, axis=0)
    Y = X @ truth + rng.normal(size=(60, 3))
    model = CorrectedLowRankCV(noise_cov=0.5).fit(X + 0.5**0.5 * rng.normal(size=X.shape), Y)
    assert np.sum((model.coef_.T - truth) ** 2) < np.sum(truth**2) / 2
