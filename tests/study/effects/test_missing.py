"""A value may be missing for any reason that was seen. Tolerances are about 3 standard errors."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit


@pytest.fixture
def hidden(rng):
    def hidden(values, by):
        return np.where(rng.random(len(by)) < expit(2 * by - 1), np.nan, values)

    return hidden


@pytest.mark.parametrize(("lacking", "by"), [("y", "x"), ("x", "y"), ("motion", "y")])
def test_those_who_lack_a_value_still_count(rng, fit, effect, hidden, lacking, by):
    x, motion, error, residual = rng.normal(size=(4, 10_000))
    table = {"x": x + 0.6 * error, "motion": motion, "y": 0.5 * x + 0.3 * motion + 0.8 * residual}
    table[lacking] = hidden(table[lacking], table[by])
    study = fit(table, confounds="motion", noise_variance=0.36)
    assert effect(study).estimate == pytest.approx(0.5, abs=0.045)
    complete = fit(pd.DataFrame(table).dropna(), confounds="motion", noise_variance=0.36)
    assert study.cohort.people == 10_000 > complete.cohort.people


def test_missingness_by_another_covariate_makes_no_effect(rng, fit, effect, hidden):
    x, other, residual = rng.normal(size=(3, 8000))
    y = hidden(0.6 * other + 0.8 * residual, (x + other) / 1.5)
    study = fit({"x": x, "other": other, "y": y}, ["x", "other"])
    assert effect(study).estimate == pytest.approx(0, abs=0.05)


@pytest.mark.slow
def test_more_responses_hardly_move_an_estimate(rng, fit, effect):
    x, other, residual = rng.normal(size=(3, 1500))
    y = 0.5 * x + residual
    table = {"x": np.where(y > 0.3, np.nan, x), "other": other, "y": y}
    more = pd.DataFrame(rng.normal(size=(1500, 320))).add_prefix("y")
    alone, *beside = (
        effect(fit(more.iloc[:, :count].assign(**table), ["x", "other"], "y*"), response="y")
        for count in (0, 20, 320)
    )
    for row in (alone, *beside):
        assert abs(row.estimate - 0.5) < 3 * row.stderr
        assert abs(row.estimate - alone.estimate) < alone.stderr / 2


def test_values_missing_by_site_leave_the_standard_error_of_those_seen(rng, fit, effect):
    site = rng.integers(4, size=1000)
    patient = 1 * (rng.random(1000) < np.array([0.2, 0.5, 0.5, 0.8])[site])
    y = np.where((site > 1) & (patient == 1), np.nan, site + rng.normal(size=1000))
    table = pd.DataFrame({"x": patient, "site": site, "y": y, "y2": rng.normal(size=1000)})
    peer = smf.ols("y ~ x + C(site)", table).fit(cov_type="HC2")
    row = effect(fit(table, y=["y", "y2"], sites="site"), response="y")
    assert row.stderr == pytest.approx(peer.bse["x"], rel=0.05)
    assert row.estimate == pytest.approx(peer.params["x"], abs=0.2 * row.stderr)
    assert row.n == peer.nobs
