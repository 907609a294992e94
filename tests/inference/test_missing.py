"""Missing values: closed forms, the truth, and standard errors against the estimates' spread."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.special import expit

from eivfit.inference.design import Design


def hidden(values, by, rng):
    return np.where(rng.random(len(by)) < expit(1.5 * by - 1), np.nan, values)


@pytest.mark.parametrize("absorbed", [True, False])
def test_a_response_missing_by_site_is_fitted_as_in_the_rows_that_have_it(
    effects_of, rng, absorbed
):
    site = rng.integers(4, size=1000)
    dx = 1.0 * (rng.random(1000) < np.array([0.2, 0.5, 0.5, 0.8])[site])
    y, seen = site + 0.2 * dx + rng.normal(size=1000), ~((site >= 2) & (dx == 1))
    X = np.c_[dx, np.eye(4)[site]]
    expected = sm.OLS(y[seen], X[seen]).fit(cov_type="HC2")
    Y = np.where(seen, y, np.nan)[:, None]
    if absorbed:
        found = effects_of("marginal", X[:, :1], Y, Design.of(1000, levels=site))
    else:
        found = effects_of("joint", X[:, :4], Y)
    assert found["estimate"][0, 0] == pytest.approx(expected.params[0], abs=0.02 * expected.bse[0])
    assert found["stderr"][0, 0] == pytest.approx(expected.bse[0], rel=0.05)


def test_one_incomplete_covariate_gets_andersons_closed_form(effects_of, rng):
    x = rng.normal(size=5000)
    y = 0.7 * x + rng.normal(size=5000)
    seen = ~np.isnan(z := hidden(x, y, rng))
    backward, intercept = np.polyfit(y[seen], x[seen], 1)
    variance = np.var(x[seen] - intercept - backward * y[seen]) + backward**2 * y.var()
    found = effects_of("marginal", z[:, None], y[:, None])
    assert_allclose(found["estimate"], backward * y.var() / variance, rtol=0.005)


def test_a_marginal_effect_allows_for_a_third_variable(effects_of, rng):
    X = rng.normal(size=(20_000, 2))
    y = hidden(0.6 * X[:, 1] + rng.normal(size=20_000), X.sum(axis=1), rng)
    assert_allclose(effects_of("marginal", X, y[:, None])["estimate"][:, 0], [0, 0.6], atol=0.03)


@pytest.mark.parametrize("others", [5, 300, 900])
def test_unrelated_responses_hardly_move_an_estimate(effects_of, rng, others):
    x = rng.normal(size=600)
    Y = np.c_[0.5 * x + rng.normal(size=600), rng.normal(size=(600, others))]
    z = hidden(x, Y[:, 0], rng)[:, None]
    alone, among = effects_of("marginal", z, Y[:, :1]), effects_of("marginal", z, Y)
    assert abs(among["estimate"][0, 0] - alone["estimate"][0, 0]) < 0.5 * alone["stderr"][0, 0]


@pytest.mark.parametrize("side", ["X", "Y"])
def test_a_wide_table_with_gaps_has_unshrunk_effects_that_are_covered(effects_of, rng, side):
    narrow = rng.normal(size=(150, 1))
    narrow = (narrow - narrow.mean()) / narrow.std()
    wide = 0.3 * narrow + 0.91**0.5 * rng.normal(size=(150, 800))
    wide[rng.random(wide.shape) < 0.25] = np.nan
    found = effects_of("marginal", *((wide, narrow) if side == "X" else (narrow, wide)))
    assert found["estimate"].mean() == pytest.approx(0.3, abs=0.015)
    assert np.mean((found["lower"] < 0.3) & (found["upper"] > 0.3)) > 0.93


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["marginal", "joint"])
@pytest.mark.parametrize("pattern", ["at random", "together", "apart", "x by y", "y by x"])
def test_standard_errors_match_the_estimates_spread(effects_of, rng, kind, pattern):
    found = []
    for _ in range(200):
        x = rng.normal(size=(600, 2)) + rng.normal(size=(600, 1))
        y, X = x[:, 0] + rng.normal(size=600), x + rng.normal(size=x.shape) / 2
        lots = rng.random(600)
        if pattern == "x by y":
            X[:, 0] = hidden(X[:, 0], y, rng)
        elif pattern == "y by x":
            y = hidden(y, X[:, 0], rng)
        else:
            X[lots < 0.4, : 1 + (pattern == "together")] = np.nan
            y[(lots > 0.7) & (pattern == "apart")] = np.nan
        own = effects_of(kind, X, y[:, None], variances=0.25)
        found.append([own["estimate"][0, 0], own["stderr"][0, 0]])
    estimates, stderr = np.transpose(found)
    assert np.median(estimates) == pytest.approx(1, abs=0.03)
    assert 0.88 < np.median(stderr) / estimates.std() < 1.3
