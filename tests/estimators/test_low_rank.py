"""The estimators against their definitions, and as scikit-learn citizens."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import eigh
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from eivfit import CorrectedLowRank, CorrectedLowRankCV, solve_low_rank


@parametrize_with_checks([CorrectedLowRank(), CorrectedLowRankCV(cv=3)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("shape", [(80, 6, 4), (80, 3, 9), (15, 30, 4), (15, 6, 40), (50, 2, 70)])
def test_the_fit_is_the_literal_definition(draw, shape):
    data = draw(*shape, noise=0.3)
    (n, d1, _), Z, Y = shape, data.Z - data.Z.mean(axis=0), data.Y - data.Y.mean(axis=0)
    shared = 0.02 * Z.T @ np.random.default_rng(1).normal(size=Y.shape) / n
    values, vectors = np.linalg.eigh(Z.T @ Z / n - 0.3 * np.eye(d1))
    gram = (vectors * (np.maximum(values, 0.4) + 0.05)) @ vectors.T
    theta = solve_low_rank(gram, Z.T @ Y / n - shared, 0.2, tol=1e-9).theta

    options = {"ridge": 0.05, "eigen_floor": 0.4, "standardize": False, "tol": 1e-9}
    model = CorrectedLowRank(0.2, noise_cov=0.3, noise_cross_cov=shared, **options)
    model.fit(data.Z, data.Y)
    assert_allclose(model.coef_, theta.T, atol=1e-7)
    assert_allclose(model.intercept_, data.Y.mean(axis=0) - data.Z.mean(axis=0) @ theta, atol=1e-7)
    rebuilt = (model.x_components_.T * model.singular_values_) @ model.y_components_
    assert_allclose(rebuilt, theta, atol=1e-7)
    assert_allclose(model.y_components_ @ model.y_components_.T, np.eye(model.rank_), atol=1e-9)
    assert model.rank_ == np.linalg.matrix_rank(theta, tol=1e-7) > 0


def test_the_floor_is_on_the_eigenvalues_relative_to_the_noise(draw, rng):
    data, noise = draw(ar=0.9, noise=0.04, seed=1), 1 + 0.04 * np.eye(8)
    Z = data.Z + rng.normal(size=(120, 1))
    moments = np.cov(Z.T, data.Y.T, bias=True)
    values, vectors = eigh(moments[:8, :8] - noise, noise / 1.04)
    assert 0 < np.sum(values < 4) < 8
    expected = (vectors / np.maximum(values, 4)) @ vectors.T @ moments[:8, 8:]
    model = CorrectedLowRank(0, eigen_floor=4, noise_cov=noise, standardize=False)
    assert_allclose(model.fit(Z, data.Y).coef_, expected.T, atol=1e-10)


@pytest.mark.parametrize("intercept", [True, False])
def test_no_nuclear_norm_is_ridge(draw, intercept):
    data = draw()
    ours = CorrectedLowRank(0, ridge=0.3, standardize=False, fit_intercept=intercept)
    theirs = Ridge(0.3 * 120, fit_intercept=intercept)
    predictions = [model.fit(data.X + 1, data.Y).predict(data.X) for model in (ours, theirs)]
    assert_allclose(*predictions, atol=1e-10)


def test_a_hard_rank_is_reduced_rank_regression(draw):
    data = draw()
    full = LinearRegression().fit(data.X, data.Y)
    right = np.linalg.svd(full.predict(data.X) - data.Y.mean(axis=0))[2][:2]
    model = CorrectedLowRank(rank=2, standardize=False).fit(data.X, data.Y)
    assert_allclose(model.coef_, right.T @ right @ full.coef_, atol=1e-10)


def test_with_no_penalty_calibrated_prediction_is_least_squares(draw):
    data = draw(400, noise=0.2)
    model = CorrectedLowRank(0, eigen_floor=0, noise_cov=0.2).fit(data.Z, data.Y)
    plain = LinearRegression().fit(data.Z, data.Y)
    assert_allclose(model.predict(data.Z), plain.predict(data.Z), atol=1e-9)
    assert_allclose(model.predict_clean(data.X), data.X @ model.coef_.T + model.intercept_)
    assert data.error(model) < data.error(plain) / 2


def test_prediction_fills_gaps_by_the_conditional_mean(draw):
    data = draw(5000, 5, ar=0.8)
    model = CorrectedLowRank(0.01).fit(data.X, data.Y)
    assert_array_equal(model.predict(data.X), model.predict_clean(data.X))
    cov, mean = np.cov(data.X.T), data.X.mean(axis=0)
    filled, gappy = data.X[:3].copy(), data.X[:3].copy()
    filled[:, :2] = mean[:2] + (filled[:, 2:] - mean[2:]) @ np.linalg.solve(
        cov[2:, 2:], cov[2:, :2]
    )
    gappy[:, :2] = np.nan
    assert_allclose(model.predict(gappy), model.predict_clean(filled), atol=5e-3)
    assert_allclose(model.predict(np.full((1, 5), np.nan))[0], data.Y.mean(axis=0), atol=1e-9)


def test_score_leaves_out_gaps_in_y(draw):
    data = draw(d2=2)
    model = CorrectedLowRank().fit(data.X, data.Y)
    guess, gappy = model.predict(data.X), data.Y.copy()
    gappy[:50, 0] = np.nan
    each = r2_score(data.Y[50:, 0], guess[50:, 0]), r2_score(data.Y[:, 1], guess[:, 1])
    assert model.score(data.X, gappy) == pytest.approx(np.mean(each))


@settings(max_examples=8)
@given(
    seed=st.integers(0, 10**6),
    gaps=st.sampled_from([(0, "em"), (0.15, "em"), (0.15, "moments")]),
    kind=st.sampled_from([CorrectedLowRank, CorrectedLowRankCV]),
)
def test_units_offsets_and_column_order_change_no_prediction(draw, seed, gaps, kind):
    data, rng = draw(60, 5, 3, noise=0.2, missing=gaps[0], seed=seed), np.random.default_rng(seed)
    x_unit, y_unit = 10 ** rng.uniform(-9, 9, 5), 10 ** rng.uniform(-9, 9, 3)
    order = rng.permutation(5)
    moved = ((data.Z + 100) * x_unit)[:, order]
    plain = kind(noise_cov=0.2, missing=gaps[1]).fit(data.Z, data.Y).predict(data.Z)
    model = kind(noise_cov=0.2 * x_unit[order] ** 2, missing=gaps[1]).fit(moved, data.Y * y_unit)
    assert_allclose(model.predict(moved) / y_unit, plain, atol=1e-5)


@given(seed=st.integers(0, 10**6), missing=st.sampled_from([0, 0.2]))
def test_row_order_changes_nothing_and_arguments_stay_as_they_were(draw, seed, missing):
    data = draw(60, 5, 3, noise=0.2, missing=missing, seed=seed)
    order, noise = np.random.default_rng(seed).permutation(60), 0.2 * np.eye(5)
    for array in (data.Z, data.Y, noise):
        array.setflags(write=False)
    one = CorrectedLowRank(noise_cov=noise).fit(data.Z, data.Y)
    other = CorrectedLowRank(noise_cov=0.2).fit(data.Z[order], data.Y[order])
    assert_allclose(one.coef_, other.coef_, atol=1e-6)


def test_pipelines_searches_pickles_and_frames(draw):
    data = draw(missing=0.1)
    X, Y = pd.DataFrame(data.Z, columns=list("abcdefgh")), pd.DataFrame(data.Y)
    grid = {"correctedlowrank__alpha": [0.05, 50]}
    search = GridSearchCV(make_pipeline(CorrectedLowRank()), grid, cv=2).fit(X, Y)
    assert search.best_params_ == {"correctedlowrank__alpha": 0.05}
    assert cross_val_score(CorrectedLowRank(), X, Y, cv=2).min() > 0.4
    model = CorrectedLowRankCV(cv=2).fit(X, Y)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))


def test_a_labelled_noise_cov_is_matched_by_name(draw):
    data = draw(d1=3, noise=0.2)
    X = pd.DataFrame(data.Z, columns=list("abc"))
    noise = pd.Series({"c": 0.3, "a": 0.0, "b": 0.1})
    expected = CorrectedLowRank(noise_cov=[0, 0.1, 0.3]).fit(X, data.Y).coef_
    for form in (noise, pd.DataFrame(np.diag(noise), noise.index, noise.index)):
        assert_allclose(CorrectedLowRank(noise_cov=form).fit(X, data.Y).coef_, expected)
    with pytest.raises(ValueError, match="no entry for column 'c'"):
        CorrectedLowRank(noise_cov=noise[1:]).fit(X, data.Y)


def test_numbers_as_labels_are_matched_too(draw):
    data = draw(d1=3, noise=0.2)
    noise = pd.Series([0, 0.1, 0.3])
    fits = [
        CorrectedLowRank(noise_cov=v).fit(pd.DataFrame(data.Z), data.Y)
        for v in (noise, noise[::-1])
    ]
    assert_allclose(fits[0].coef_, fits[1].coef_)


def peak_bytes(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


@pytest.mark.parametrize(("d1", "d2", "gaps"), [(6000, 3, 0), (6000, 3, 0.01), (4, 6000, 0.001)])
def test_wide_tables_need_no_square_matrix(rng, d1, d2, gaps):
    factor = rng.normal(size=(25, 1))
    X, Y = (factor * rng.normal(size=d) + 0.5 * rng.normal(size=(25, d)) for d in (d1, d2))
    for table in (X, Y):
        table[rng.random(table.shape) < gaps] = np.nan
    model = CorrectedLowRankCV(noise_cov=0.01, cv=2)
    assert peak_bytes(lambda: model.fit(X, Y).predict(X)) < 6000**2 * 8 / 10
    assert model.score(X, Y) > 0.3


def test_a_memory_map_is_read_in_blocks(rng, tmp_path, monkeypatch):
    monkeypatch.setattr("eivfit.moments.centring.BLOCK", 2**14)
    np.save(tmp_path / "X.npy", rng.normal(size=(40_000, 60)).astype(np.float32))
    X = np.load(tmp_path / "X.npy", mmap_mode="r")
    y = X[:, 0] - 2 * X[:, 1]
    model = CorrectedLowRankCV()
    assert peak_bytes(lambda: model.fit(X, y).predict(X)) < X.nbytes / 2
    assert_allclose(model.coef_[:3], [1, -2, 0], atol=1e-5)
