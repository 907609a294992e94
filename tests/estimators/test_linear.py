"""CorrectedLinearRegression, as its users call it."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LinearRegression
from sklearn.utils.estimator_checks import check_estimator

from eivfit import CorrectedLinearRegression, noise_from_replicates
from eivfit.estimators.linear import NotIdentifiedWarning
from eivfit.moments.noise import ExcessiveNoiseError

SLOPES = np.array([1, 0, -0.5])
SITUATIONS = [
    "stated",
    "reliability",
    "rescans",
    "incomplete rescans",
    "shared",
    "by row",
    "clusters",
    "missing on y",
    "missing y",
]


def fit(situation, n, rng):
    """A fit to data whose slopes are SLOPES and whose intercept is 2. x2 has no error."""
    groups = rng.integers(15, size=n) if situation == "clusters" else None
    x, residual = rng.normal(size=(n, 3)) + 0.7 * rng.normal(size=(n, 1)), rng.normal(size=n)
    if groups is not None:
        x, residual = x + rng.normal(size=(15, 3))[groups], residual + rng.normal(size=15)[groups]
    scale = rng.choice([0.2, 2], n) if situation == "by row" else None
    sizes = np.array([0.6, 0.6, 0])
    error = rng.normal(size=(n, 3)) * sizes * (1 if scale is None else np.sqrt(scale)[:, None])
    z, y, options = x + error + 5, (x + 5) @ SLOPES + 2 + residual, {"noise_cov": sizes**2}
    if situation == "reliability":
        options = {"reliability": 1.49 / (1.49 + sizes**2)}
    elif situation.endswith("rescans"):
        m = n // 5
        scans = np.r_[z[:m], x[:m] + 5 + rng.normal(size=(m, 3)) * sizes]
        if situation == "incomplete rescans":
            scans[rng.random(scans.shape) < 0.1] = np.nan
        options = {"noise_cov": noise_from_replicates(scans, np.tile(np.arange(m), 2))}
    elif situation == "shared":
        y, options = y + error[:, 1], options | {"noise_cross_cov": [0, 0.36, 0]}
    elif situation == "missing on y":
        z[rng.random(n) < expit(y - 5), 0] = np.nan
    elif situation == "missing y":
        y[rng.random(n) < expit(z[:, 0] - 6)] = np.nan
    return CorrectedLinearRegression(**options).fit(z, y, groups=groups, noise_scale=scale)


@pytest.mark.parametrize("situation", [s for s in SITUATIONS if s != "clusters"])
def test_a_large_sample_gives_the_truth(situation):
    model = fit(situation, 50_000, np.random.default_rng(0))
    np.testing.assert_allclose(model.coef_, SLOPES, atol=0.04)
    assert model.intercept_ == pytest.approx(2, abs=0.15)
    assert np.abs(model.uncorrected_coef_ - SLOPES).max() > 0.08


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::eivfit.estimators.linear.NotIdentifiedWarning")
@pytest.mark.parametrize("situation", SITUATIONS)
def test_intervals_cover(situation):
    rng = np.random.default_rng(0)
    lower, upper = np.stack([fit(situation, 200, rng).conf_int() for _ in range(400)], axis=1)
    assert 0.925 <= np.mean((lower <= SLOPES) & (upper >= SLOPES)) <= 0.98


def test_fullers_corn():
    nitrogen = pd.DataFrame({"nitrogen": [70, 97, 53, 64, 95, 64, 50, 70, 94, 69, 51]})
    harvest = pd.Series([86, 115, 90, 86, 110, 91, 99, 96, 99, 104, 96], name="yield")
    row = CorrectedLinearRegression(noise_cov=57).fit(nitrogen, harvest).summary().iloc[0]
    assert (row.covariate, row.response) == ("nitrogen", "yield")
    assert abs(row.estimate - 0.4232) < row.stderr / 4
    assert row.uncorrected == pytest.approx(0.344, abs=1e-3)


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks():
    check_estimator(CorrectedLinearRegression(reliability=0.95))


@pytest.fixture
def tables():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(200, 3)), columns=list("abc"))
    return X, pd.DataFrame(rng.normal(size=(200, 2)) + X[["a"]].to_numpy(), columns=list("uv"))


def test_the_summary_names_each_effect(tables):
    model = CorrectedLinearRegression(noise_cov=0.2).fit(*tables)
    row = model.summary(0.9).set_index(["covariate", "response"]).loc["c", "u"]
    assert (row.estimate, row.p) == (model.coef_[0, 2], model.pvalues_[0, 2])
    assert row.lower == model.conf_int(0.9)[0][0, 2] > model.conf_int()[0][0, 2]
    with pytest.raises(ValueError, match="between 0 and 1"):
        model.conf_int(95)


@pytest.mark.parametrize("intercept", [True, False])
def test_predictions_for_noisy_rows_are_those_of_least_squares(tables, intercept):
    X, Y = (table + 3 for table in tables)
    weights = np.arange(200) % 4
    model = CorrectedLinearRegression(noise_cov=0.2, fit_intercept=intercept)
    model.fit(X, Y, sample_weight=weights)
    plain = LinearRegression(fit_intercept=intercept).fit(X, Y, sample_weight=weights)
    np.testing.assert_allclose(model.predict(X), plain.predict(X))
    np.testing.assert_allclose(model.predict_clean(X), X @ model.coef_.T + model.intercept_)
    without = LinearRegression(fit_intercept=intercept).fit(X[["a", "c"]], Y, sample_weight=weights)
    expected = without.predict(X[["a", "c"]])
    np.testing.assert_allclose(model.predict(X.assign(b=np.nan)), expected, atol=1e-5)


def test_units_and_the_order_of_rows_do_not_matter(tables):
    X, Y = (table.to_numpy(copy=True) for table in tables)
    X[::7, 0], Y[::9, 1] = np.nan, np.nan
    units, groups = np.array([1e-6, 1, 1e6]), np.arange(200) // 4
    one = CorrectedLinearRegression(noise_cov=0.2).fit(X, Y, groups)
    other = CorrectedLinearRegression(noise_cov=0.2 * units**2)
    other.fit((X[::-1] + 1e4) * units, Y[::-1], groups[::-1])
    np.testing.assert_allclose(other.conf_int() * units, one.conf_int(), atol=1e-3)


def apart(X):
    return X.assign(a=X.a.where(X.index < 100), b=X.b.where(X.index >= 100))


@pytest.mark.parametrize(
    ("change", "noise", "unbounded", "reason"),
    [
        (lambda X: X.assign(c=X.a * 2), 0, "ac", "'a', 'c' .* combination"),
        (lambda X: X.assign(b=7.1), 0, "b", "'b' .* constant"),
        (lambda X: X.assign(b=1.0 * (X.index == 3)), 0, "b", "one row or group"),
        (lambda X: X.assign(b=X.a + 0.5 * X.b), [0.13, 0.13, 0], "ab", "too little"),
        (apart, 0, "abc", "'a', 'b' are never"),
        (lambda X: X.assign(b=X.b.where(X.index < 3)), 0, "abc", "too few rows have column 'b'"),
        (lambda X: X[:4], 0, "abc", "3 covariates need more"),
    ],
)
def test_what_is_not_identified_is_unbounded_and_says_why(tables, change, noise, unbounded, reason):
    X = change(tables[0])
    with pytest.warns(NotIdentifiedWarning, match=reason):
        model = CorrectedLinearRegression(noise_cov=noise).fit(X, tables[1].u[: len(X)])
    table = model.summary().set_index("covariate")
    assert "".join(table.index[np.isinf(table.lower) & np.isinf(table.upper)]) == unbounded
    assert (table.p[list(unbounded)] > 0.05).all()
    assert np.isfinite(model.predict(X)).all()


def test_a_response_that_is_seldom_seen_spoils_no_other(tables):
    X, Y = tables
    with pytest.warns(NotIdentifiedWarning, match="'v' of Y"):
        model = CorrectedLinearRegression(noise_cov=0.2).fit(X, Y.assign(v=Y.v[:3]))
    alone = CorrectedLinearRegression(noise_cov=0.2).fit(X, Y.u)
    np.testing.assert_allclose(np.array(model.conf_int())[:, 0], alone.conf_int())
    assert np.isinf(model.stderr_[1]).all()


def test_one_group_bounds_nothing(tables):
    with pytest.warns(NotIdentifiedWarning, match="one row or group"):
        model = CorrectedLinearRegression().fit(*tables, groups=np.zeros(200))
    assert (model.pvalues_ == 1).all()


def test_more_noise_than_variance_is_refused(tables):
    with pytest.raises(ExcessiveNoiseError, match="own units"):
        CorrectedLinearRegression(noise_cov=5).fit(*tables)
