"""The linear family against literal definitions, and against itself."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import expit
from scipy.stats import t

from eivfit import CorrectedLinearRegression, noise_from_replicates
from eivfit.inference.design import Design
from eivfit.inference.errors import Rescans
from eivfit.moments import centring


def literal(columns, y, groups, weights):
    """Weighted least squares for the first column, with CR2 and Bell and McCaffrey's df."""
    X, y = columns * np.sqrt(weights)[:, None], y * np.sqrt(weights)
    influence = np.linalg.pinv(X)
    left, adjusted = np.eye(len(X)) - X @ influence, []
    for group in np.unique(groups):
        rows, own = groups == group, np.zeros(len(X))
        values, axes = np.linalg.eigh(left[np.ix_(rows, rows)])
        roots = np.where(values > 1e-8, np.abs(values) + 1e-300, np.inf) ** -0.5
        own[rows] = (axes * roots) @ axes.T @ influence[0, rows]
        adjusted.append(own)
    spectrum = np.linalg.eigvalsh(np.array(adjusted) @ left @ np.transpose(adjusted))
    stderr = np.linalg.norm(np.array(adjusted) @ left @ y)
    return influence[0] @ y, stderr, spectrum.sum() ** 2 / np.sum(spectrum**2)


@pytest.mark.parametrize("kind", ["marginal", "joint"])
@pytest.mark.parametrize("clusters", ["rows", "pairs", "uneven", "sites"])
def test_without_error_it_is_least_squares_with_hc2_or_cr2(effects_of, rng, kind, clusters):
    X, Y, confounds = rng.normal(size=(3, 120, 3))
    sites, weights = rng.integers(5, size=120), rng.uniform(0.5, 2, 120)
    uneven = rng.permutation(np.repeat(np.arange(8), [3, 3, 6, 6, 12, 12, 24, 54]))
    groups = {
        "rows": np.arange(120),
        "pairs": np.arange(120) // 2,
        "uneven": uneven,
        "sites": sites,
    }[clusters]
    found = effects_of(kind, X, Y, Design.of(120, confounds, sites, groups, weights))
    columns = np.c_[X if kind == "joint" else X[:, 0], confounds, np.eye(5)[sites]]
    estimate, stderr, df = literal(columns, Y[:, 1], groups, weights)
    assert_allclose([found[name][0, 1] for name in ("estimate", "stderr")], [estimate, stderr])
    assert_allclose(found["df"][0, 1], df, rtol=0.12 if clusters == "rows" else 1e-7)


def test_eight_uneven_clusters_have_the_exact_interval(rng):
    groups = np.repeat(np.arange(8), [5, 5, 10, 10, 20, 20, 40, 90])
    x, Y = 1.0 * (groups % 2), rng.normal(size=(200, 200)) + 0.5 * rng.normal(size=(8, 200))[groups]
    lower, upper = CorrectedLinearRegression().fit(x[:, None], Y, groups).conf_int()
    exact = [literal(np.c_[x, np.ones(200)], y, groups, np.ones(200)) for y in Y.T[:40]]
    widths = np.array([2 * stderr * t.ppf(0.975, df) for _, stderr, df in exact])
    ratios = (upper - lower)[:40, 0] / widths
    assert ratios.min() > 0.9
    assert np.median(ratios) == pytest.approx(1, abs=0.02)


def test_the_estimate_solves_its_defining_equation(effects_of, rng):
    X, y, noise = rng.normal(size=(60, 5)), rng.normal(size=(60, 1)), np.linspace(0, 0.3, 5)
    slopes = effects_of("joint", X, y, variances=noise)["estimate"][:, 0]
    X, y = X - X.mean(axis=0), y[:, 0] - y.mean()
    kappa = (X.T @ (X @ slopes - y))[1:] / (59 * noise * slopes)[1:]
    assert_allclose(kappa, kappa[0])
    inverse = np.linalg.inv(X.T @ X - 59 * kappa[0] * np.diag(noise))
    assert kappa[0] == pytest.approx(1 - np.trace(X.T @ X @ inverse) / 59)


@pytest.mark.parametrize("groups", [None, np.arange(90) // 3])
@pytest.mark.parametrize("source", ["variances", "reliability", "rescans"])
def test_the_fast_path_for_marginal_effects_is_the_general_fit(effects_of, rng, source, groups):
    X, scale = rng.gamma(2, size=(90, 3)), rng.choice([0.5, 1], 90)
    Y, design = (
        X[:, :2] + rng.gamma(2, size=(90, 2)),
        Design.of(90, rng.normal(size=(90, 2)), groups=groups),
    )
    noise = noise_from_replicates(
        rng.normal(size=(60, 3)) / 2, np.arange(60) // 2, rng.normal(size=(60, 2)) / 2
    )

    def fit(kind, columns):
        errors = {
            "variances": {"variances": 0.3},
            "reliability": {"reliability": np.full(len(columns), 0.8), "people": 40},
            "rescans": {"known": (Rescans.of(noise.take(np.array(columns)), scale),)},
        }[source]
        return effects_of(kind, X[:, columns], Y, design, scale=scale, **errors)

    for name, values in fit("marginal", [0, 1, 2]).items():
        assert_allclose(
            values, np.vstack([fit("joint", [j])[name] for j in range(3)]), err_msg=name
        )


def test_a_marginal_test_is_the_uncorrected_one(effects_of, rng):
    X, Y = rng.gamma(2, size=(2, 80, 4))
    plain = effects_of("marginal", X, Y + X / 3)
    assert_allclose(effects_of("marginal", X, Y + X / 3, variances=0.5)["p"], plain["p"])
    stated = effects_of("marginal", X, Y + X / 3, reliability=np.full(4, 0.7))
    for name in ("estimate", "stderr", "lower", "upper"):
        assert_allclose(stated[name], plain[name] / 0.7, rtol=1e-6)


@given(st.integers(0, 10**6))
def test_an_interval_at_the_level_of_the_p_value_ends_at_zero(seed):
    rng = np.random.default_rng(seed)
    x = rng.lognormal(size=(70, 2))
    y = (rng.random(70) < expit(x[:, 0] / 2 - 2)) + rng.gamma(1, size=70) * rng.integers(2)
    noise = noise_from_replicates(rng.normal(size=(50, 2)) / 3, np.arange(50) // 2)
    model = CorrectedLinearRegression(noise_cov=noise).fit(
        x, y, np.arange(70) // rng.integers(1, 4)
    )
    lower, upper = model.conf_int()
    assert np.array_equal(model.pvalues_ < 0.05, (lower > 0) | (upper < 0))
    if 1e-8 < model.pvalues_[0] < 0.9:
        nearer = model.conf_int(1 - model.pvalues_[0])[int(model.coef_[0] < 0)][0]
        assert nearer == pytest.approx(0, abs=1e-5 * abs(model.coef_[0]))


@pytest.mark.parametrize("kind", ["marginal", "joint"])
def test_blocks_do_not_change_the_result(effects_of, rng, monkeypatch, kind):
    X, Y = rng.normal(size=(60, 7)), rng.normal(size=(60, 150))
    X[::9, 0], Y[::7, ::20] = np.nan, np.nan
    design = Design.of(60, groups=np.arange(60) // 4)
    whole = effects_of(kind, X, Y, design, 0.1)
    monkeypatch.setattr(centring, "BLOCK", 300)
    for name, values in effects_of(kind, X, Y, design, 0.1).items():
        assert_allclose(values, whole[name], rtol=1e-6, atol=1e-9, err_msg=name)


def test_a_perfect_fit_gives_no_finding_from_rounding(effects_of, rng):
    X = rng.normal(size=(200, 10))
    p = effects_of("joint", X, 2 * X[:, :1] + X[:, 1:2])["p"][:, 0]
    assert p[:2].max() < 1e-50
    assert p[2:].min() > 0.5


def test_a_noise_scale_that_depends_on_the_true_value_biases_nothing(rng):
    x = rng.normal(size=100_000)
    scale = 0.2 + 0.5 * x**2
    z = x + np.sqrt(scale) * rng.normal(size=len(x))
    # Like a test's standard error, the stated scale goes by the score, and is right on average.
    stated = scale.mean() * z**2 / np.mean(z**2)
    model = CorrectedLinearRegression(noise_cov=1).fit(
        z[:, None], 0.7 * x + rng.normal(size=len(x)) / 2, noise_scale=stated
    )
    assert model.coef_[0] == pytest.approx(0.7, abs=0.015)


def test_a_column_with_two_values_is_left_exact(rng):
    sex, x = rng.integers(2, size=20_000), rng.normal(size=20_000)
    X, y = np.c_[sex, x + rng.normal(size=len(x)) / 2], 0.5 * sex + x + rng.normal(size=len(x))
    for options in ({"reliability": 0.8}, {"noise_cov": 0.25}):
        assert CorrectedLinearRegression(**options).fit(X, y).coef_ == pytest.approx(
            [0.5, 1], abs=0.04
        )
    rescans = noise_from_replicates(X[:100], np.arange(100) // 2)
    with pytest.raises(ValueError, match="two values"):
        CorrectedLinearRegression(noise_cov=rescans).fit(X, y)
