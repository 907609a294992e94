"""With many rows, each default is within sampling error of the truth, whatever else is going on."""

import numpy as np
import pytest
from scipy.special import expit

from eivfit import (
    CorrectedEnsembleCV,
    CorrectedLassoCV,
    CorrectedLinearRegression,
    CorrectedLowRankCV,
    noise_from_replicates,
)

DEFAULTS = [CorrectedLowRankCV, CorrectedLassoCV, CorrectedEnsembleCV, CorrectedLinearRegression]
MISSING = ["none", "at random", "by y", "by another column", "in y"]
NOISE = ["variance", "reliability", "rescans", "pooled over sites", "by row"]
N, SITES = 40_000, 5
THETA = np.array([[1, 0, -0.5], [0.5, 1, 0]]).T


def study(missing, noise, seed):
    """Measured X and Y, the estimator's options, and the arguments of `fit`."""
    rng = np.random.default_rng(seed)
    X = rng.multivariate_normal(np.zeros(3), 0.5 + 0.5 * np.eye(3), N)
    Y = X @ THETA + rng.normal(size=(N, 2))
    site = np.repeat(np.arange(SITES), N // SITES)
    uneven = noise in ("pooled over sites", "by row")
    scale = rng.permutation([0.3, 0.3, 0.5, 1, 2.9])[site] if uneven else np.ones(N)
    Z = X + np.sqrt(0.3 * scale[:, None]) * rng.normal(size=X.shape)

    options = {"reliability": 1 / 1.3} if noise == "reliability" else {"noise_cov": 0.3}
    if noise == "rescans":  # the second session has an offset, and half of the people had it first
        scans = np.r_[Z, X + 1.5 + np.sqrt(0.3) * rng.normal(size=X.shape)]
        people, sessions = np.tile(np.arange(N), 2), np.repeat(["test", "retest"], N)
        order = rng.permutation(2 * N)
        found = noise_from_replicates(scans[order], people[order], sessions=sessions[order])
        options = {"noise_cov": found}

    lots = rng.random(N)
    if missing == "at random":
        Z[lots < 0.6, 0] = np.nan
    elif missing == "by y":
        Z[lots < expit(Y[:, 0]), 0] = np.nan
    elif missing == "by another column":
        Z[lots < expit(2 * Z[:, 1]), 0] = np.nan
    elif missing == "in y":
        Y[lots < expit(2 * Z[:, 0]), 0] = np.nan

    by_row = {"groups": site} if rng.random() < 0.5 else {}
    by_row |= {"noise_scale": scale} if noise == "by row" else {}
    order = rng.permutation(N) if rng.random() < 0.3 else np.arange(N)
    return Z[order], Y[order], options, {name: values[order] for name, values in by_row.items()}


def check(missing, noise, seed):
    Z, Y, options, by_row = study(missing, noise, seed)
    rows_only = {name: values for name, values in by_row.items() if name != "groups"}
    stderr = CorrectedLinearRegression(**options).fit(Z, Y, **rows_only).stderr_
    assert stderr.max() < 0.025
    for default in DEFAULTS:
        errors = (default(**options).fit(Z, Y, **by_row).coef_ - THETA.T) / stderr
        assert np.abs(errors).max() < 4.5, default.__name__


@pytest.mark.parametrize(
    ("missing", "noise"), list(zip(MISSING, NOISE[3:] + NOISE[:3], strict=True))
)
def test_each_kind(missing, noise):
    check(missing, noise, seed=0)


@pytest.mark.slow
@pytest.mark.parametrize("noise", NOISE)
@pytest.mark.parametrize("missing", MISSING)
def test_every_pair_of_kinds(missing, noise):
    check(missing, noise, seed=[MISSING.index(missing), NOISE.index(noise)])


@pytest.mark.parametrize("default", DEFAULTS[:3])
def test_a_site_that_is_noisier_in_some_columns_only(default, rng):
    X, site = rng.normal(size=(N, 4)), np.repeat(np.arange(SITES), N // SITES)
    sizes = np.where((site[:, None] == 0) & (np.arange(4) < 2), 1.5, 0.3)
    Z, y = X + sizes * rng.normal(size=X.shape), X.sum(axis=1) + rng.normal(size=N)
    model = default(noise_cov=np.mean(sizes**2, axis=0)).fit(Z, y, site)
    assert model.coef_.mean() == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("default", DEFAULTS[:3])
def test_noise_overstated_in_two_columns_leaves_the_others_alone(default, rng):
    X = rng.multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], 100_000)
    twins = rng.normal(size=(len(X), 1)) + 0.1 * rng.normal(size=X.shape)
    Z, y = np.c_[X + 0.5 * rng.normal(size=X.shape), twins], X @ [1, -1] + rng.normal(size=len(X))
    assert default(noise_cov=0.25).fit(Z, y).coef_ == pytest.approx([1, -1, 0, 0], abs=0.03)


@pytest.mark.parametrize("default", DEFAULTS[:3])
def test_thirty_rows_of_one_covariate_gain_from_the_correction(default, rng):
    X = rng.normal(size=(60, 30, 1))
    Z, y = X + rng.normal(size=X.shape), X[..., 0] + 0.5 * rng.normal(size=(60, 30))
    slopes = np.array([default(noise_cov=1).fit(*rows).coef_ for rows in zip(Z, y, strict=True)])
    least_squares = np.array([np.polyfit(z[:, 0], t, 1)[0] for z, t in zip(Z, y, strict=True)])
    assert np.mean((slopes - 1) ** 2) < 0.8 * np.mean((least_squares - 1) ** 2)


def one_scan_or_eight(rng, n_responses=1, n=20_000):
    """X with errors of variance 0.6 × scale, the errors themselves, Y, and each row's scale."""
    X = rng.multivariate_normal(np.zeros(3), 0.5 + 0.5 * np.eye(3), n)
    scale = rng.choice([1, 1 / 8], n)
    errors = np.sqrt(0.6 * scale[:, None]) * rng.normal(size=X.shape)
    return X + errors, errors, X @ THETA[:, :1] + 0.5 * rng.normal(size=(n, n_responses)), scale


@pytest.mark.parametrize("default", [CorrectedLowRankCV, CorrectedLinearRegression])
@pytest.mark.parametrize(
    ("lacking", "table", "options"),
    [
        (1, "X", {"noise_cov": 0.6}),
        (1 / 8, "X", {"reliability": 1 / 1.6}),
        (1, "Y", {"noise_cov": 0.6}),
        (1, "X", {"noise_cov": 0.6, "noise_cross_cov": [0.6, 0, 0]}),
    ],
)
def test_rows_of_one_noise_scale_lack_values(default, lacking, table, options, rng):
    Z, errors, Y, scale = one_scan_or_eight(rng)
    Y += errors[:, :1] * ("noise_cross_cov" in options)
    {"X": Z, "Y": Y}[table][(scale == lacking) & (rng.random(len(Z)) < 0.8), 0] = np.nan
    model = default(**options).fit(Z, Y, noise_scale=scale)
    assert model.coef_[0] == pytest.approx(THETA[:, 0], abs=0.035)


@pytest.mark.parametrize("default", [CorrectedLowRankCV, CorrectedLinearRegression])
def test_the_noisier_rows_lack_values_and_have_a_noisier_response(default, rng):
    Z, _, Y, scale = one_scan_or_eight(rng, n=40_000)
    Y += np.sqrt(scale[:, None]) * rng.normal(size=Y.shape)
    Z[(scale == 1) & (rng.random(len(Z)) < 0.8), 0] = np.nan
    model = default(noise_cov=0.6).fit(Z, Y, noise_scale=scale)
    assert model.coef_[0] == pytest.approx(THETA[:, 0], abs=0.035)


@pytest.mark.parametrize("default", [CorrectedLowRankCV, CorrectedLinearRegression])
@pytest.mark.parametrize("spread", [0.7, 1.4])
def test_the_true_values_vary_more_or_less_at_the_noisier_site(default, spread, rng):
    Z, errors, Y, scale = one_scan_or_eight(rng)
    more = (spread - 1) * (Z - errors) * (scale[:, None] == 1)
    Z, Y = Z + more, Y + more @ THETA[:, :1]
    Y[rng.random(len(Z)) < expit(3 * Z[:, 0])] = np.nan
    model = default(noise_cov=0.6).fit(Z, Y, noise_scale=scale)
    assert model.coef_[0] == pytest.approx(THETA[:, 0], abs=0.045)


@pytest.mark.parametrize("lacking", [1, 1 / 8])
def test_rows_of_one_noise_scale_lack_many_responses(lacking, rng):
    Z, _, Y, scale = one_scan_or_eight(rng, n_responses=51, n=10_000)
    Y[(scale[:, None] == lacking) & (rng.random(Y.shape) < 0.8)] = np.nan
    model = CorrectedLinearRegression(noise_cov=0.6).fit(Z, Y, noise_scale=scale)
    assert model.coef_.mean(axis=0) == pytest.approx(THETA[:, 0], abs=0.035)


def test_noise_is_checked_against_the_rows_that_have_the_column(rng):
    x, scale = rng.normal(size=(10_000, 1)), np.tile([0.1, 5], 5000)
    z = x + np.sqrt(scale[:, None]) * rng.normal(size=x.shape)
    z[(scale == 5) & (rng.random(len(x)) < 0.9)] = np.nan
    model = CorrectedLinearRegression(noise_cov=1).fit(z, x[:, 0], noise_scale=scale)
    assert model.coef_ == pytest.approx(1, abs=0.03)


def test_uneven_noise_still_predicts_for_typical_rows(rng):
    Z, _, Y, scale = one_scan_or_eight(rng)
    model = CorrectedLinearRegression(noise_cov=0.6).fit(Z, Y, noise_scale=scale)
    assert model.predict(np.eye(3)) == pytest.approx(np.linalg.lstsq(Z, Y)[0], abs=0.02)


@pytest.mark.parametrize("default", DEFAULTS)
@pytest.mark.parametrize("options", [{"noise_cov": 0.25}, {"reliability": 0.8}])
def test_with_no_intercept_means_and_constants_have_no_error(default, options, rng):
    X = 1 + rng.normal(size=(20_000, 2))
    Z = np.c_[X + 0.5 * rng.normal(size=X.shape), np.ones(len(X))]
    y = X @ [1, -0.5] + 2 + 0.3 * rng.normal(size=len(X))
    model = default(fit_intercept=False, **options).fit(Z, y)
    assert model.coef_ == pytest.approx([1, -0.5, 2], abs=0.03)
