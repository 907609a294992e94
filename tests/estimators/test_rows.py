"""What comes with each row: its noise scale, weight and group, and its missing values."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.model_selection import GroupKFold, permutation_test_score

from eivfit import (
    CorrectedEnsembleCV,
    CorrectedLassoCV,
    CorrectedLinearRegression,
    CorrectedLowRank,
    CorrectedLowRankCV,
    ErrorInOperatorCV,
    noise_from_replicates,
)

CORRECTED = [CorrectedLowRankCV, CorrectedLassoCV, CorrectedEnsembleCV, CorrectedLinearRegression]
each = pytest.mark.parametrize("kind", [CorrectedLowRank, *CORRECTED])
EXACT = {"alpha": 0, "eigen_floor": 0}


@pytest.fixture
def data(rng):
    X = rng.normal(size=(200, 3))
    return X + 0.4 * rng.normal(size=X.shape), X @ [1, 2, -1] + 0.3 * rng.normal(size=200)


@each
def test_every_way_to_mark_a_missing_value_gives_one_fit(kind, data, rng):
    (X, y), hidden = data, rng.random((200, 3)) < 0.1
    plain = np.where(hidden, np.nan, X)
    expected = kind(noise_cov=0.16).fit(plain, y).predict(plain)
    for table in (
        np.ma.masked_array(np.where(hidden, -999, X), hidden),
        np.where(hidden, pd.NA, X),
        pd.DataFrame(np.where(hidden, pd.NA, X)),
        pd.DataFrame(plain).astype("Float64"),
        pl.DataFrame(plain, list("abc")).fill_nan(None),
    ):
        assert_allclose(kind(noise_cov=0.16).fit(table, y).predict(table), expected, atol=1e-9)


def test_polars_columns_are_matched_by_name(data):
    X, y = pl.DataFrame(data[0], list("abc")), pl.Series(data[1])
    named = CorrectedLowRank(noise_cov=pd.Series({"c": 0.2, "a": 0, "b": 0.1})).fit(X, y)
    assert_allclose(named.coef_, CorrectedLowRank(noise_cov=[0, 0.1, 0.2]).fit(*data).coef_)


@each
@pytest.mark.parametrize("name", ["groups", "noise_scale", "sample_weight"])
def test_a_series_in_another_order_is_refused(kind, name, data):
    X, y, values = pd.DataFrame(data[0]), pd.Series(data[1]), pd.Series(np.arange(200) // 20 + 1)
    with pytest.raises(ValueError, match=f"indexes of X and {name} differ"):
        kind().fit(X, y, **{name: values[::-1]})


@pytest.mark.parametrize("kind", [CorrectedLowRankCV, CorrectedLinearRegression, ErrorInOperatorCV])
@pytest.mark.parametrize("groups", [None, np.arange(200) % 4])
def test_a_permutation_test_shuffles_an_array_and_refuses_shuffled_labels(kind, groups, data):
    options = {"groups": groups, "cv": 2 if groups is None else GroupKFold(2), "n_permutations": 2}
    score, shuffled, _ = permutation_test_score(kind(), pd.DataFrame(data[0]), data[1], **options)
    assert score > 0.7 > 0.1 > shuffled.max()
    with pytest.raises(ValueError, match="pass arrays"):
        permutation_test_score(kind(), pd.DataFrame(data[0]), pd.Series(data[1]), **options)


def test_a_reliability_is_a_share_of_the_measured_variance(data):
    shares = np.array([0.8, 0.9, 1])
    expected = CorrectedLowRank(noise_cov=(1 - shares) * data[0].var(axis=0)).fit(*data).coef_
    assert_allclose(CorrectedLowRank(reliability=shares).fit(*data).coef_, expected)


@pytest.mark.parametrize(
    ("options", "by_row", "message"),
    [
        ({"reliability": 80}, {}, "at most 1; got 80"),
        ({"reliability": [0.8, 0.8]}, {}, "X's 3 columns"),
        ({"reliability": 0.8, "noise_cov": 0.1}, {}, "not both"),
        ({"noise_cov": 0.1}, {"noise_scale": np.ones(5)}, r"shape \(200,\)"),
        ({"noise_cov": 0.1}, {"noise_scale": np.full(200, np.nan)}, "noise_scale contains NaN"),
        ({"noise_cov": 0.1}, {"noise_scale": np.full(200, 50)}, "exceeds the whole variance"),
        ({}, {"sample_weight": -np.ones(200)}, "Negative values in sample_weight"),
        ({}, {"groups": [None, *range(199)]}, "no label for row 0"),
    ],
)
def test_bad_noise_and_rows(options, by_row, message, data):
    with pytest.raises(ValueError, match=message):
        CorrectedLowRankCV(**options).fit(*data, **by_row)


def test_weights_repeat_rows_under_noise_too(data, rng):
    (X, y), weights = data, rng.integers(4, size=200)
    model = CorrectedLowRank(0.05, noise_cov=0.16)
    repeated = clone(model).fit(X.repeat(weights, axis=0), y.repeat(weights))
    for unit in (1, 1e-3):
        model.fit(X, y, sample_weight=unit * weights)
        assert_allclose(model.predict(X), repeated.predict(X), atol=1e-8)


def test_weights_count_where_values_are_missing(rng):
    X, first = rng.normal(size=(20_000, 2)), np.arange(20_000) < 10_000
    y = np.where(first, 1, 3) * X[:, 0] + 0.3 * rng.normal(size=len(X))
    X[rng.random(X.shape) < 0.2] = np.nan
    for missing in ("em", "moments"):
        model = CorrectedLowRank(0, missing=missing).fit(X, y, sample_weight=np.where(first, 3, 1))
        assert model.coef_ == pytest.approx([1.5, 0], abs=0.05)


@each
def test_one_noise_scale_for_all_is_a_multiple_of_the_noise(kind, data):
    scaled = kind(noise_cov=0.64).fit(*data, noise_scale=np.full(200, 0.25))
    plain = kind(noise_cov=0.16).fit(*data)
    assert_allclose(scaled.coef_, plain.coef_, atol=1e-8)
    assert_allclose(scaled.predict(data[0]), plain.predict(data[0]), atol=1e-7)


def test_precise_rows_count_for_more(rng):
    errors = []
    for _ in range(20):
        X, truth, scale = rng.normal(size=(600, 8)), rng.normal(size=8), rng.choice([1, 1 / 8], 600)
        Z = X + np.sqrt(scale[:, None]) * rng.normal(size=X.shape)
        y = X @ truth + 0.5 * rng.normal(size=600)
        by_row = CorrectedLowRank(noise_cov=1, **EXACT).fit(Z, y, noise_scale=scale)
        pooled = CorrectedLowRank(noise_cov=scale.mean(), **EXACT).fit(Z, y)
        errors.append([np.sum((model.coef_ - truth) ** 2) for model in (by_row, pooled)])
    assert np.divide(*np.mean(errors, axis=0)) < 0.4


def test_prediction_allows_for_the_noise_of_the_new_rows(rng):
    X, scale = rng.normal(size=(20_000, 1)), rng.choice([1, 1 / 8], 20_000)
    Z, y = X + np.sqrt(scale[:, None]) * rng.normal(size=X.shape), X[:, 0]
    model = CorrectedLowRank(noise_cov=1, **EXACT).fit(Z, y, noise_scale=scale)
    for given, variance in ((None, scale.mean()), (1, 1), (0, 0)):
        slope = np.diff(model.predict([[0], [1]], noise_scale=given))
        assert slope == pytest.approx(1 / (1 + variance), abs=0.015)


def test_rescans_are_matched_by_name(data, rng):
    X = pd.DataFrame(data[0], columns=list("abc"))
    scans = pd.concat([X, X + [0.1, 0.3, 0.6] * rng.normal(size=X.shape)])
    people = np.tile(np.arange(200), 2)
    fits = [
        CorrectedLowRank(noise_cov=noise_from_replicates(scans[list(order)], people)).fit(
            X, data[1]
        )
        for order in ("abc", "cab")
    ]
    assert_allclose(fits[0].coef_, fits[1].coef_)
    with pytest.raises(ValueError, match="rescans lack X's column 'c'"):
        CorrectedLowRank(noise_cov=noise_from_replicates(scans[["a", "b"]], people)).fit(X, data[1])


@pytest.mark.parametrize("kind", [CorrectedLowRankCV, CorrectedLassoCV, ErrorInOperatorCV])
def test_a_grid_whose_end_is_best_is_named(kind, data, recwarn):
    kind(alphas=np.geomspace(1e-9, 10, 12)).fit(data[0][:12], data[1][:12] + data[1][12:24])
    assert not recwarn
    with pytest.warns(UserWarning, match="best of alphas is its smallest, 0.3"):
        kind(alphas=[0.3, 10, 100]).fit(*data)


@pytest.mark.parametrize("kind", [CorrectedLowRankCV, CorrectedLassoCV])
def test_a_grid_that_gives_only_the_zero_fit_is_named(kind, data):
    with pytest.warns(UserWarning, match="best of alphas is its smallest, 10,"):
        assert not kind(alphas=[10, 100, 1000]).fit(*data).coef_.any()


@each
def test_the_unit_of_the_weights_does_not_matter(kind, data, rng):
    weights = rng.uniform(0.5, 2, 200)
    fits = [kind(noise_cov=0.16).fit(*data, sample_weight=unit * weights) for unit in (1, 1e-6)]
    assert_allclose(fits[0].coef_, fits[1].coef_, atol=1e-6)


def test_the_values_in_a_row_of_no_weight_do_not_matter(data):
    (X, y), weights = data, np.arange(200) < 190
    X[0, 1], X[190:] = np.nan, 1e9
    model = CorrectedLowRank(noise_cov=0.16)
    expected = clone(model).fit(X[:190], y[:190]).coef_
    assert_allclose(model.fit(X, y, sample_weight=weights).coef_, expected, atol=1e-6)


@pytest.mark.parametrize("frame", [pl.DataFrame, pd.DataFrame])
def test_a_noise_matrix_that_names_only_its_columns_is_matched_by_them(frame, data):
    noise = np.diag([0.05, 0.1, 0.2]) + 0.02
    named = frame({name: noise[::-1, j] for name, j in zip("cba", (2, 1, 0), strict=True)})
    model = CorrectedLowRank(noise_cov=named).fit(pl.DataFrame(data[0], list("abc")), data[1])
    assert_allclose(model.coef_, CorrectedLowRank(noise_cov=noise).fit(*data).coef_)
