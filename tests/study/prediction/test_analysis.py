"""The statistics of a study, against literal definitions and known truth."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import Ridge
from threadpoolctl import threadpool_limits

from eivfit import fit_study
from eivfit.moments.replicates import cross_products
from eivfit.moments.tables import Tables
from eivfit.study.prediction.folds import outer_splits
from eivfit.study.prediction.prepare import prepare
from eivfit.study.prediction.ridge import best_penalty, ridge, tuned_ridge
from eivfit.study.prediction.scores import score_table

THETA = np.outer([1.0, -1.0, 0.5], [1.0, 2.0])


def table(subjects, **sides):
    frame = pd.concat([pd.DataFrame(v).add_prefix(side) for side, v in sides.items()], axis=1)
    return frame.set_axis(pd.Index([f"sub-{n:04}" for n in subjects], name="participant_id"))


def rescanned(rng, people, theta=THETA):
    """Reliability near one half, a second scan that reads 3 higher, and a confound."""
    age = rng.normal(size=(people, 1))
    x = rng.normal(size=(people, 3)) + age
    y = x @ theta + 2 * age + 0.5 * rng.normal(size=(people, 2))
    person = np.repeat(np.arange(people), 1 + (np.arange(people) % 3 > 0))
    second = np.r_[False, np.diff(person) == 0][:, None]
    z = x[person] + rng.normal(size=(len(person), 3)) + 3 * second
    scans = table(person, x=z, y=y[person], c=age[person])
    return scans.assign(scan=1 + second.ravel(), person=person)


def study(scans, **options):
    sides = {"x_columns": "x*", "y_columns": "y*", "permutations": 19}
    sides |= {"confounds": "c*"} if "c0" in scans else {}
    return fit_study(scans, scans, scan="scan" if "scan" in scans else None, **sides | options)


def run(scans, folds=3, **options):
    return study(scans, folds=folds, **options).prediction


def prepared_for(scans, **options):
    found = study(scans, **options)
    return prepare(found.cohort, found.errors)


@pytest.mark.parametrize("centre", [True, False])
def test_ridge_and_its_tuning_match_scikit_learn(rng, centre):
    x = rng.normal(size=(30, 8))
    y = x[:, :2] + rng.normal(size=(30, 2)) + centre
    splits = outer_splits(np.arange(30), 3, seed=0)

    def peer(penalty, rows, columns=slice(None)):
        return Ridge(penalty, fit_intercept=centre).fit(x[rows], y[rows, columns])

    def loss(penalty):
        return sum(np.sum((peer(penalty, a).predict(x[b]) - y[b]) ** 2) for a, b in splits)

    best = best_penalty(x, y, splits, centre)
    assert loss(best) < min(loss(best * 10 ** (1 / 6)), loss(best / 10 ** (1 / 6)))
    y[:7, 1] = y[25:, 0] = np.nan
    fitted = ridge(x, y, best, centre)(x)
    assert_allclose(fitted[:, 0], peer(best, slice(25), 0).predict(x), atol=1e-3)
    assert_allclose(fitted[:, 1], peer(best, slice(7, None), 1).predict(x), atol=1e-3)


def test_a_wide_ridge_is_the_same_in_the_span_of_its_rows(rng):
    x = rng.normal(size=(20, 50))
    y = x[:, :5] @ rng.normal(size=(5, 30))
    x, y = (x - x.mean(axis=0)) / x.std(axis=0), y / y.std(axis=0)
    tables = Tables(x, y, None, centre=True, standardize=True)
    splits = outer_splits(np.arange(20), 4, seed=0)
    peer = Ridge(best_penalty(x, y, splits, True)).fit(x, y)
    assert_allclose(tuned_ridge(tables, splits).coefficients, peer.coef_.T, atol=1e-8)


def test_the_rows_without_confounds_keep_each_ones_error(rng):
    noise = rng.normal(size=(30, 2000))
    scans = table(range(30), x=noise, y=rng.normal(size=30), c=rng.normal(size=(30, 10)))
    rows = (prepared := prepared_for(scans, noise_variance=1)).independent_rows()
    assert len(rows.x) == 19
    assert_allclose(rows.noise_scale.mean(), np.mean(rows.x**2), 0.02)
    # No error may exceed its covariate's whole variance.
    assert_allclose(prepared.noise.covariance.variances, np.minimum(np.mean(rows.x**2, axis=0), 1))


def test_the_cautious_error_is_the_lesser_of_the_two_ends_in_every_direction(rng):
    for width in (6, 90):
        x = (rng.normal(size=(50, width)) + rng.normal(size=(50, 1))) * rng.uniform(1, 9, width)
        noise = prepared_for(table(range(50), x=x, y=x.sum(axis=1)), reliability=0.8).noise
        assert_allclose(noise.independent.variances, 0.2 * x.var(axis=0, ddof=1))
        standard = noise.covariance.scaled(1 / x.std(axis=0, ddof=1)).dense()
        values, axes = np.linalg.eigh(np.corrcoef(x.T))
        assert_allclose(axes.T @ standard @ axes, np.diag(0.2 * np.minimum(values, 1)), atol=1e-9)


def test_cross_products_are_means_over_pairs_of_scans(rng):
    residuals = rng.normal(size=(6, 2))
    residuals[3, 1] = np.nan
    (_, (b, c, d), (e, f)) = np.split(residuals, [1, 4])
    expected = [[0, 0], [(b * c + b * d + c * d)[0] / 3, (b * c)[1]], e * f]
    assert_allclose(cross_products(residuals, np.array([0, 1, 4])), expected)


def test_intervals_count_groups_and_not_their_members(rng):
    def width(copies):
        loss, baseline = np.repeat(sample, copies, axis=1)
        row = score_table({"fit": loss}, baseline, np.repeat(np.arange(50), copies), 5)["fit"]
        return row.r2_high - row.r2_low

    sample = rng.uniform(1, 2, size=(2, 50))
    draws = sample[:, rng.integers(50, size=(4000, 50))].sum(axis=2)
    assert width(1) == pytest.approx(2 * 2.01 * 1.5 * np.std(draws[0] / draws[1]), rel=0.06)
    assert width(4) == pytest.approx(width(1))


def test_nothing_about_a_fold_reaches_its_own_predictions(rng):
    scans, x = rescanned(rng, 45), ["x0", "x1", "x2"]
    scans[x] = scans[x].mask(rng.uniform(size=(len(scans), 3)) < 0.05)
    scans["family"] = scans["person"] // 5
    before = run(scans, folds=2, groups="family").comparison
    assert all(len(set(before.fold[scans["family"] == group])) == 1 for group in range(9))

    # Spoil the fold's responses, and all else about all but one of its people.
    held = before.fold == 1
    kept = scans.index == scans.index[held][-1]
    for columns, rows in [(["y0", "y1"], held), ([*x, "c0"], held & ~kept)]:
        scans.loc[rows, columns] = scans.loc[rows, columns].to_numpy() * 1.5 + 1
    after = run(scans, folds=2, groups="family").comparison
    assert_array_equal(after.predictions[kept], before.predictions[kept])
    assert not np.allclose(after.predictions[~held], before.predictions[~held])


def test_rescans_undo_the_attenuation_and_the_comparison_shows_it(rng):
    found = study(rescanned(rng, 1500), folds=3)
    analysis, cohort = found.prediction, found.cohort
    standard_errors = np.array([0.06, 0.12])  # of each response's slopes, over 40 samples
    assert np.all(np.abs(analysis.model.effect.coefficients - THETA) < 3 * standard_errors)
    assert np.abs(analysis.uncorrected / THETA).max() < 0.7
    assert_allclose(analysis.model.baseline.coefficients, 2, rtol=0.15)
    assert_allclose(found.reliabilities["reliability_adjusted"], 1 / 2, atol=0.05)
    assert analysis.comparison.cross_replicate["uncorrected"].gain_low > 0.005

    # One scan has reliability 1/2 given the confound, so it earns half the clean effect.
    step = analysis.model.predict(np.eye(3), cohort.confounds[[0] * 3])
    assert_allclose(
        step - analysis.model.predict(np.zeros((3, 3)), cohort.confounds[[0] * 3]),
        THETA / 2,
        atol=0.15,
    )


def test_a_confounded_null_shows_no_gain(rng):
    comparison = run(rescanned(rng, 150, theta=0 * THETA)).comparison
    assert comparison.held_out["confounds alone"].r2 > 0.8
    assert comparison.partial.r2_low <= 0
    assert comparison.partial_by_response["corrected"].max() < 0.02


def test_a_stated_error_has_no_cross_replicate_score(rng):
    x = rng.normal(size=(60, 3))
    scans = table(range(60), x=x + 0.5 * rng.normal(size=x.shape), y=x @ THETA[:, :1])
    analysis = run(scans, reliability=0.8)
    assert list(analysis.comparison.held_out) == ["corrected", "uncorrected", "ridge", "plug-in"]
    assert analysis.comparison.cross_replicate is None


def test_the_two_sites_with_rescans_are_never_held_out_together(rng):
    scans = rescanned(rng, 80)
    scans["site"] = scans["person"] // 20
    together = outer_splits(np.arange(80) // 20, 2, seed=0)[0][1] // 20
    scans = scans[scans["site"].isin(together) | (scans["scan"] == 1)]
    fold = run(scans, folds=2, groups="site", sites="none").comparison.fold
    assert set(fold[scans["scan"] == 2]) == {1, 2}


def test_threads_change_no_result(rng, monkeypatch):
    scans = rescanned(rng, 60)
    alone = run(scans)
    monkeypatch.setattr("eivfit.study.prediction.analysis.SMALL_BYTES", 0)
    with threadpool_limits(3):
        together = run(scans)
    assert_array_equal(together.comparison.predictions, alone.comparison.predictions)
    assert together.comparison.held_out == alone.comparison.held_out


def test_a_score_above_one_lies_in_its_interval(rng):
    products = rng.normal(-0.5, 1, 50)  # of two scans' residuals, which can be negative
    score = score_table({"fit": products}, np.ones(50), np.arange(50), 5)["fit"]
    assert score.r2 > 1
    assert score.r2_low < score.r2 <= score.r2_high
