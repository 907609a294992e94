"""Estimates and variances against their literal definitions."""

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import brentq

from eivfit import noise_from_replicates
from eivfit.inference import Design, Errors, influence, joint_effects, marginal_effects
from eivfit.inference.missing import complete
from eivfit.moments import centring


def sample(n=90, d1=3, d2=2, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d1)) + 0.5 * rng.normal(size=(n, 1))
    return rng, X, X[:, :1] + rng.normal(size=(n, d2)) * (1 + np.abs(X[:, 1:2]))


def dummies(levels):
    return (levels[:, None] == np.unique(levels)).astype(float)


def cr2(Z, y, groups):
    """Least squares with Bell and McCaffrey's variance; HC2 if each row is a group."""
    inverse = np.linalg.pinv(Z)
    maker = np.eye(len(Z)) - Z @ inverse
    variance = 0
    for rows in dummies(groups).T.astype(bool):
        values, vectors = np.linalg.eigh(maker[np.ix_(rows, rows)])
        root = vectors * np.where(values > 1e-9, values, np.inf) ** -0.5 @ vectors.T
        variance += (inverse[:, rows] @ root @ (maker @ y)[rows]) ** 2
    return inverse @ y, np.sqrt(variance)


@pytest.mark.parametrize("n_levels", [1, 4, 35])
def test_without_error_both_kinds_are_weighted_least_squares_with_hc2(n_levels):
    rng, X, Y = sample(120)
    confounds, levels = rng.normal(size=(120, 2)), np.arange(120) % n_levels
    weights = rng.uniform(0.5, 2, 120)
    design, root = Design.of(120, confounds, levels, weights=weights), np.sqrt(weights)[:, None]
    for effects, width in (
        (joint_effects(X, Y, design, Errors()), 3),
        (marginal_effects(X, Y, design, Errors()), 1),
    ):
        Z = np.c_[X[:, :width], confounds, dummies(levels)]
        slopes, errors = cr2(root * Z, root * Y, np.arange(120))
        np.testing.assert_allclose(effects.estimate[:width], slopes[:width])
        np.testing.assert_allclose(effects.stderr[:width], errors[:width])


@pytest.mark.parametrize("size", [2, 15])
def test_clusters_get_the_cr2_variance(size):
    _, X, Y = sample()
    groups = np.arange(90) // size
    design = Design.of(90, levels=groups, groups=groups)
    slopes, errors = cr2(np.c_[X, dummies(groups)], Y, groups)
    joint = joint_effects(X, Y, design, Errors())
    np.testing.assert_allclose(joint.estimate, slopes[:3])
    np.testing.assert_allclose(joint.stderr, errors[:3], rtol=1e-6)
    errors = cr2(np.c_[X[:, 0], dummies(groups)], Y, groups)[1]
    np.testing.assert_allclose(marginal_effects(X, Y, design, Errors()).stderr[0], errors[0])


def test_the_estimate_solves_its_defining_equation():
    _, X, Y = sample()
    noise, cross = np.diag([0.3, 0.2, 0]) + 0.05 * np.outer([1, 1, 0], [1, 1, 0]), np.zeros((3, 2))
    cross[0] = 0.1
    S, upsilon = np.split(np.cov(X.T, Y.T)[:3], [3], axis=1)
    kappa = brentq(lambda k: k - 1 + np.trace(np.linalg.solve(S - k * noise, S)) / 89, 0, 1)
    expected = np.linalg.solve(S - kappa * noise, upsilon - kappa * cross)
    found = joint_effects(X, Y, Design.of(90), Errors(noise, cross))
    np.testing.assert_allclose(found.estimate, expected)


def every_kind_of_error(rng, d1, d2):
    differences, y_differences = 0.1 * rng.normal(size=(30, d1)), 0.1 * rng.normal(size=(30, d2))
    return [
        Errors(np.full(d1, 0.3)),
        Errors(np.full(d1, 0.3), np.full((d1, d2), 0.05)),
        Errors(reliability=np.full(d1, 0.8)),
        Errors(differences=differences, freedom=30),
        Errors(differences=differences, y_differences=y_differences, freedom=30),
    ]


def test_with_one_covariate_the_two_kinds_agree():
    rng, X, Y = sample(2000)
    for errors in every_kind_of_error(rng, 1, 2):
        joint, marginal = (
            kind(X[:, :1], Y, Design.of(2000), errors) for kind in (joint_effects, marginal_effects)
        )
        np.testing.assert_allclose(joint.estimate, marginal.estimate)
        np.testing.assert_allclose(joint.stderr, marginal.stderr, rtol=0.05)


@pytest.mark.parametrize("kind", [joint_effects, marginal_effects])
def test_an_interval_at_the_level_of_the_p_value_ends_at_zero(kind):
    rng, X, Y = sample(200)
    for errors in every_kind_of_error(rng, 3, 2):
        effects = kind(X, Y - 0.7 * X[:, :1], Design.of(200), errors)
        for cell, p in np.ndenumerate(effects.pvalues):
            if p < 1:
                ends = [limit[cell] for limit in effects.interval(1 - p)]
                assert np.abs(ends).min() == pytest.approx(0, abs=1e-6)


def test_a_marginal_test_is_the_uncorrected_one():
    rng, X, Y = sample()
    design = Design.of(90, groups=rng.integers(30, size=90))
    plain = marginal_effects(X, Y, design, Errors())
    for errors in every_kind_of_error(rng, 3, 2):
        if errors.shared() is None:
            np.testing.assert_allclose(
                marginal_effects(X, Y, design, errors).pvalues, plain.pvalues
            )


@pytest.mark.parametrize("d2", [2, 40])  # a few patterns of missing responses, and many
def test_marginal_effects_use_the_rows_that_have_both(d2, monkeypatch):
    monkeypatch.setattr("eivfit.inference.marginal.NOTABLE", 1)
    rng, X, Y = sample(d2=d2)
    X[rng.random(90) < 0.2, 1] = np.nan
    Y[rng.random(Y.shape) < 0.3 * (X[:, :1] > 0)] = np.nan
    found = marginal_effects(X, Y, Design.of(90), Errors()).estimate
    for (j, k), slope in np.ndenumerate(found):
        both = ~np.isnan(X[:, j] + Y[:, k])
        close = 0.03 if j == 1 and d2 == 40 else 1e-8
        assert slope == pytest.approx(stats.linregress(X[both, j], Y[both, k]).slope, abs=close)


def test_a_marginal_effect_is_right_where_one_variable_decides_what_the_other_lacks():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(40_000, 2))
    Z, Y = x + 0.5 * rng.normal(size=x.shape), x + rng.normal(size=x.shape)
    Z[Y[:, 0] > 0.5, 0], Y[Z[:, 1] > 0.5, 1] = np.nan, np.nan
    found = marginal_effects(Z, Y, Design.of(len(x)), Errors(np.full(2, 0.25)))
    np.testing.assert_allclose(np.diag(found.estimate), 1, atol=0.03)


def test_residuals_are_those_of_each_columns_own_rows():
    rng, X, _ = sample()
    confounds, levels = rng.normal(size=(90, 3)), np.arange(90) % 7
    X[rng.random(X.shape) < 0.3] = np.nan
    X[levels == 2, 0] = np.nan
    found = Design.of(90, confounds, levels).residuals(X + 1e6)[0]
    for column, residuals in zip(X.T, found.T, strict=True):
        seen = ~np.isnan(column)
        Z = np.c_[confounds, dummies(levels)][seen]
        expected = column[seen] - Z @ np.linalg.lstsq(Z, column[seen])[0]
        np.testing.assert_allclose(residuals[seen], expected, atol=1e-7)


def test_em_reaches_the_closed_form_for_one_incomplete_column():
    _, X, Y = sample(400, d2=1)
    x, y = X[:, 0].copy(), Y[:, 0]
    x[y > 1] = np.nan
    line = stats.linregress(y[y <= 1], x[y <= 1])
    table = complete([np.c_[x, y]], Design.of(400))
    assert table.means[0] == pytest.approx(line.intercept + line.slope * y.mean(), abs=1e-3)
    assert np.cov(table.values.T)[0, 1] == pytest.approx(line.slope * y.var(ddof=1), abs=1e-3)


@pytest.mark.parametrize("d2", [1, 60])
def test_missing_responses_cost_what_dropping_their_rows_does(d2):
    rng = np.random.default_rng(1)
    X, Y = rng.normal(size=(3000, 2)), rng.normal(size=(3000, d2))
    seen = X[:, 0] < 0.3
    Y[~seen, 0] = np.nan
    found = joint_effects(X, Y, Design.of(3000), Errors())
    dropped = joint_effects(X[seen], Y[seen], Design.of(seen.sum()), Errors())
    np.testing.assert_allclose(found.estimate[:, 0], dropped.estimate[:, 0], atol=1e-3)
    np.testing.assert_allclose(found.stderr[:, 0], dropped.stderr[:, 0], rtol=0.08)


@pytest.mark.parametrize("kind", [joint_effects, marginal_effects])
def test_blocks_do_not_change_the_result(kind, monkeypatch):
    rng, X, Y = sample(400, 130, 150)
    design = Design.of(400, groups=np.arange(400) // 2)
    for errors in every_kind_of_error(rng, 130, 150)[1::3]:
        whole = kind(2 * X, Y, design, errors)
        with monkeypatch.context() as patch:
            patch.setattr(centring, "BLOCK", 1000)
            parts = kind(2 * X, Y, design, errors)
        np.testing.assert_allclose(parts.interval(), whole.interval())


def test_intervals_do_not_depend_on_the_order_of_the_covariates():
    """With fewer rescans than covariates, many directions have the same share of error: none."""
    rng, X, Y = sample(200, 12, 2)
    differences, order = 0.25 * rng.normal(size=(5, 12)), rng.permutation(12)
    one, other = (
        joint_effects(X[:, c], Y, Design.of(200), Errors(differences=differences[:, c], freedom=5))
        for c in (slice(None), order)
    )
    np.testing.assert_allclose(one.below[0].curvature[order], other.below[0].curvature)


def test_a_bare_reliability_spans_both_kinds_of_error():
    _, X, Y = sample(500)
    spanning, *ends = (
        joint_effects(X, Y, Design.of(500), Errors(reliability=np.full(3, 0.8), correlation=how))
        for how in (None, "independent", "correlated")
    )
    lower, upper = spanning.interval()
    for end in ends:
        assert np.all((lower <= end.interval()[0]) & (end.interval()[1] <= upper))
        assert np.all(spanning.pvalues >= end.pvalues)
    np.testing.assert_allclose(ends[1].estimate, ends[1].uncorrected / 0.8)


def test_a_stated_correlation_of_the_errors_reaches_the_truth():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(50_000, 3)) * 0.8**0.5
    z = x + (rng.normal(size=x.shape) + rng.normal(size=(len(x), 1))) * 0.1**0.5
    errors = Errors(reliability=np.full(3, 0.8), correlation=0.5)
    found = joint_effects(z, x[:, :1], Design.of(len(x)), errors).estimate
    np.testing.assert_allclose(found[:, 0], [1, 0, 0], atol=0.01)


def test_influence_is_the_change_on_leaving_each_row_out():
    _, X, Y = sample(40)
    Z = np.c_[X, np.ones(40)]
    whole = np.linalg.lstsq(Z, Y[:, 0])[0][1]
    without = [np.linalg.lstsq(Z[kept], Y[kept, 0])[0][1] for kept in ~np.eye(40, dtype=bool)]
    np.testing.assert_allclose(influence(X, Y[:, 0], Design.of(40), Errors(), 1), without - whole)


def test_more_covariates_than_rows_have_no_joint_effects_and_no_influence():
    _, X, Y = sample(20, 30)
    effects = joint_effects(X, Y, Design.of(20), Errors())
    assert not effects.identified.any()
    assert "30 covariates need more" in effects.messages[0]
    assert not influence(X, Y[:, 0], Design.of(20), Errors(), 0).any()


def test_rescaled_errors_are_those_of_rescaled_scans():
    rng, scans, y = sample(60)
    scans[rng.random(scans.shape) < 0.1] = np.nan
    units, subjects = np.array([1, 2, 3]), np.arange(60) // 2
    one, other = (
        Errors.from_rescans(noise_from_replicates(x, subjects, y)) for x in (scans, scans * units)
    )
    np.testing.assert_allclose(one.rescaled(units).matrix(3), other.matrix(3))
    np.testing.assert_allclose(one.rescaled(units).shared(), other.shared())


@pytest.mark.parametrize(("table", "n_responses"), [("x", 1), ("y", 1), ("y", 20)])
def test_a_reliability_is_scaled_to_the_rows_that_a_marginal_effect_uses(
    table, n_responses, rng, monkeypatch
):
    monkeypatch.setattr("eivfit.inference.marginal.NOTABLE", 1)  # no pair is refitted
    true, scale = rng.normal(size=(10_000, 1)), rng.choice([1, 1 / 8], (10_000, 1))
    x = true + np.sqrt(scale) * rng.normal(size=true.shape)
    y = true + 0.3 * rng.normal(size=(10_000, n_responses))
    lacking = x if table == "x" else y
    lacking[(scale == 1) & (rng.random(lacking.shape) < 0.8)] = np.nan
    design = Design.of(10_000, noise_scale=scale[:, 0])
    effects = marginal_effects(x, y, design, Errors(reliability=np.array([0.5])))
    assert effects.estimate.mean() == pytest.approx(1, abs=0.03)
