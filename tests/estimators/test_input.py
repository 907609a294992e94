"""Awkward input gives the right answer, and bad input a clear error."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LinearRegression

from eivfit import CorrectedLowRank, CorrectedLowRankCV

pytestmark = pytest.mark.filterwarnings("error")
both = pytest.mark.parametrize("kind", [CorrectedLowRank, CorrectedLowRankCV])


@both
@pytest.mark.parametrize("missing", [0, 0.1])
def test_constant_columns_change_nothing(draw, kind, missing):
    data = draw(d1=4, noise=0.2, missing=missing)
    plain = kind(noise_cov=0.2).fit(data.Z, data.Y)
    X, Y = np.c_[np.full(120, 14.62), data.Z], np.c_[data.Y, np.zeros(120), np.full(120, 0.3)]
    model = kind(noise_cov=0.2).fit(X, Y)
    assert not model.coef_[:, 0].any()
    assert not model.coef_[5:].any()
    assert_allclose(model.predict(X), np.c_[plain.predict(data.Z), Y[:, 5:]], atol=1e-9)


@both
def test_nothing_to_fit_gives_the_mean(draw, kind):
    data = draw(12, 20, 30)
    for X, Y in ((np.full((12, 2), 14.62), data.Y), (data.X, np.zeros(12))):
        model = kind(noise_cov=0.1).fit(X, Y)
        assert model.rank_ == 0
        assert_allclose(model.predict(X)[0], Y.mean(axis=0), atol=1e-12)


@both
def test_a_large_mean(draw, kind):
    data = draw(noise=0.2)
    near, far = (kind(noise_cov=0.2).fit(data.Z + mean, data.Y + mean) for mean in (0, 1e8))
    assert_allclose(far.coef_, near.coef_, atol=1e-6)


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_grids_follow_the_units_without_standardising(draw, unit):
    data = draw(noise=0.2, missing=0.1)
    plain = CorrectedLowRankCV(noise_cov=0.2, standardize=False).fit(data.Z, data.Y)
    scaled = CorrectedLowRankCV(noise_cov=0.2 * unit**2, standardize=False)
    assert_allclose(scaled.fit(data.Z * unit, data.Y).coef_ * unit, plain.coef_, atol=1e-6)


@both
@pytest.mark.parametrize("missing", [0, 0.1])
def test_duplicate_columns_share_their_slope(draw, kind, missing):
    data = draw(d1=4, missing=missing)
    X = data.Z[:, [0, 1, 2, 3, 0]]
    model = kind().fit(X, data.Y)
    assert_allclose(model.coef_[:, 0], model.coef_[:, 4], atol=1e-5)
    single = kind().fit(data.Z, data.Y)
    assert model.score(X, data.Y) == pytest.approx(single.score(data.Z, data.Y), abs=0.01)


@pytest.mark.parametrize("seed", range(4))
def test_em_converges_on_an_exact_relation(draw, seed):
    data = draw(25, 2, 1, sd=0, missing=0.1, seed=seed)
    data.Y[::4] = np.nan
    assert data.error(CorrectedLowRank(0).fit(data.Z, data.Y)) < 1e-3


def test_one_covariate_and_one_response(rng):
    x = rng.normal(size=(5000, 1))
    z, y = x + rng.normal(size=x.shape), 2 * x[:, 0] + 1
    model = CorrectedLowRankCV(noise_cov=1).fit(z, y)
    assert model.coef_ == pytest.approx([2], abs=0.15)
    assert_allclose(model.predict(z), LinearRegression().fit(z, y).predict(z), atol=0.2)


@both
@pytest.mark.parametrize("dtype", [np.int16, np.float32])
def test_narrow_types_fit_as_float64_would(draw, kind, dtype):
    data = draw()
    X, Y = (1000 * data.X + 9000).astype(dtype), (1000 * data.Y).astype(dtype)
    expected = kind().fit(X.astype(float), Y.astype(float)).predict(X.astype(float))
    assert_array_equal(kind().fit(X, Y).predict(X), expected)


@pytest.mark.parametrize("missing", ["em", "moments"])
def test_columns_seen_in_one_fold_only_or_never_together(draw, missing):
    data = draw(200, ar=0.8)
    data.Z[40:, 0] = data.Y[:160, 0] = np.nan
    data.Z[::2, 3] = data.Z[1::2, 6] = np.nan
    with pytest.warns(UserWarning, match="No row has both of columns 3, 6"):
        model = CorrectedLowRankCV(missing=missing).fit(data.Z, data.Y)
    assert data.error(model) < 0.25


@both
def test_noise_above_the_observed_covariance_is_floored_and_reported(draw, kind):
    data = draw(300, ar=0.95, noise=0.1)
    model = kind(noise_cov=0.25).fit(data.Z, data.Y)
    assert model.n_floored_ == np.sum(np.linalg.eigvalsh(np.cov(data.Z.T, bias=True)) < 0.25) > 0
    assert model.eigen_floor_ > 0
    assert data.error(model) < 0.2


@both
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"noise_cov": [0.1, 0.1]}, "X has 3 columns"),
        ({"noise_cov": [0.1, -0.1, 0.1]}, "negative for column 'b'"),
        ({"noise_cov": [0.1, np.nan, 0.1]}, "NaN in column 'b'"),
        ({"noise_cov": 0.1 * np.tri(3)}, "not symmetric"),
        ({"noise_cov": 0.2 - 0.1 * np.eye(3)}, "not positive semidefinite"),
        ({"noise_cov": [0.1, 0.1, 3]}, "whole variance of column 'c'.*standard deviation"),
        ({"noise_cov": "high"}, "noise_cov must hold numbers"),
        ({"noise_cross_cov": np.zeros((5, 3))}, r"must have shape \(3, 5\)"),
        ({"noise_cross_cov": np.full((3, 5), 50)}, "noise_cross_cov is more than.*'a'"),
        ({"missing": "drop"}, "missing must be"),
    ],
)
def test_bad_options(draw, kind, options, message):
    data = draw(d1=3)
    with pytest.raises(ValueError, match=message):
        kind(**options).fit(pd.DataFrame(data.X, columns=list("abc")), data.Y)


@both
def test_bad_tables(draw, kind):
    data = draw(d1=3, d2=2)
    X, Y = pd.DataFrame(data.X, columns=list("abc")), pd.DataFrame(data.Y, columns=list("uv"))
    for tables, message in [
        ((X.assign(b=np.inf), Y), "X contains infinity in column 'b'"),
        ((X, Y.assign(v=-np.inf)), "y contains infinity in column 'v'"),
        ((X.assign(c=np.nan), Y), "X is NaN throughout column 'c'"),
        ((X, Y[::-1]), "indexes of X and y differ"),
    ]:
        with pytest.raises(ValueError, match=message):
            kind().fit(*tables)
    model = kind().fit(X, Y)
    with pytest.raises(ValueError, match="NaN in column 'a'"):
        model.predict_clean(X.assign(a=np.nan))
    with pytest.raises(ValueError, match="infinity in column 'a'"):
        model.predict(X.assign(a=np.inf))


def test_unresolvable_units_are_refused_without_standardising(draw):
    data = draw(d1=2)
    with pytest.raises(ValueError, match="too little in column 1"):
        CorrectedLowRank(standardize=False).fit(data.X * [1e8, 1], data.Y)


@both
def test_a_column_seen_three_times_does_not_blow_up_pairwise_moments(draw, kind):
    data = draw(400, 20)
    data.Z[3:200, 0] = np.nan
    model = kind(missing="moments").fit(data.Z[:200], data.Y[:200])
    assert model.score(data.X[200:], data.Y[200:]) > 0.2


def test_too_few_rows_and_unbounded_problems(draw):
    data = draw(4)
    with pytest.raises(ValueError, match="n_samples=4"):
        CorrectedLowRankCV().fit(data.X, data.Y)
    data = draw(30, 20, noise=0.5)
    for model in (
        CorrectedLowRank(0.01, eigen_floor=0, noise_cov=0.5),
        CorrectedLowRankCV(alphas=[0.01], ridges=[0], eigen_floors=[0], noise_cov=0.5),
    ):
        with pytest.raises(ValueError, match="unbounded"):
            model.fit(data.Z, data.Y)
