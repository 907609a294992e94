"""Odds ratios and rate ratios in a study."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy.special import expit


@pytest.fixture
def table(rng):
    table = pd.DataFrame(rng.normal(size=(400, 3)), columns=["x", "w", "age"])
    table["site"], table["exposure"] = np.arange(400) % 4, rng.uniform(1, 3, 400)
    table["y"] = 1 * (rng.random(400) < expit(table["x"] + table["site"] / 2 - 1))
    table["count"] = rng.poisson(table["exposure"] * np.exp(0.4 * table["x"]))
    return table


@pytest.mark.parametrize(("kind", "covariates"), [("marginal", "x"), ("joint", "x + w")])
def test_without_error_the_ratios_are_those_of_maximum_likelihood(
    fit, effect, table, kind, covariates
):
    study = fit(table, ["x", "w"], family="logistic", confounds="age", sites="site")
    peer = smf.logit(f"y ~ {covariates} + age + C(site)", table).fit(disp=False)
    assert effect(study, kind=kind).odds_ratio == pytest.approx(np.exp(peer.params["x"]))

    study = fit(table, ["x", "w"], "count", family="poisson", formula="X + offset(log(exposure))")
    peer = smf.poisson(f"count ~ {covariates}", table, exposure=table["exposure"]).fit(disp=False)
    assert effect(study, kind=kind).rate_ratio == pytest.approx(np.exp(peer.params["x"]))


@pytest.mark.parametrize(("family", "y"), [("logistic", "y"), ("poisson", "count")])
@pytest.mark.parametrize("error", [0, 0.2])
def test_sites_may_be_the_clusters_too(fit, effect, table, family, y, error):
    table["site"] = np.arange(400) % 8
    these, new = (
        effect(fit(table, y=y, family=family, sites="site", groups=groups, noise_variance=error))
        for groups in (None, "site")
    )
    assert new.estimate == pytest.approx(these.estimate)
    assert new.df <= 7 and 0.5 < new.stderr / these.stderr < 2


def test_the_default_is_the_difference_in_risk(fit, effect, table):
    table["x"] = table["x"] > 0
    risks = table.groupby("x")["y"].mean()
    assert effect(fit(table)).estimate == pytest.approx(risks[True] - risks[False])


def test_the_reference_says_which_level_is_not_the_event(fit, effect, table):
    table["dx"] = np.where(table["y"], "autism", "control")
    row = effect(fit(table, y="dx", family="logistic", reference="dx=control"))
    assert row.response == "dx=autism"
    assert row.estimate == pytest.approx(effect(fit(table, family="logistic")).estimate)
    assert effect(fit(table, y="dx", family="logistic")).estimate == pytest.approx(-row.estimate)


def test_ratios_are_corrected_for_a_unit_and_for_a_true_deviation(rng, fit, effect):
    x, error = 2 * rng.normal(size=(2, 15_000))
    table = {"x": x + 0.65 * error, "y": 1 * (rng.random(15_000) < expit(0.5 * x - 1))}
    table["count"] = rng.poisson(np.exp(0.2 * x) * rng.gamma(4, 1 / 4, 15_000))
    odds = effect(fit(table, family="logistic", reliability=0.7))
    assert_allclose(np.log([odds.odds_ratio, odds.odds_ratio_per_sd]), [0.5, 1], rtol=0.1)
    rate = effect(fit(table, y="count", family="poisson", reliability=0.7))
    assert_allclose(np.log([rate.rate_ratio, rate.rate_ratio_per_sd]), [0.2, 0.4], rtol=0.1)


def test_a_noisy_confound_makes_no_odds_ratio(rng, fit, effect):
    patient, (motion, error) = np.arange(8000) % 2, rng.normal(size=(2, 8000))
    y = 1 * (rng.random(8000) < expit(motion + patient))
    table = {"x": patient, "motion": motion + patient + 0.8 * error, "y": y}
    row = effect(fit(table, family="logistic", confounds="motion", noise_variance={"motion": 0.64}))
    assert row.estimate == pytest.approx(0, abs=0.2)
    assert row.uncorrected > 0.25


def test_each_model_uses_and_counts_those_who_have_its_values(fit, effect, table):
    table.loc[::4, "w"] = table.loc[1::8, "y"] = np.nan
    study = fit(table, ["x", "w"], family="logistic")
    peer = smf.logit("y ~ x", table).fit(disp=False)
    assert effect(study).estimate == pytest.approx(peer.params["x"])
    assert (effect(study).n, effect(study, kind="joint").n) == (350, 250)


def test_separation_is_named_and_gives_an_open_interval(fit, effect, table):
    study = fit(table.assign(y=table["x"] > 0), ["x", "w"], family="logistic")
    assert "separat" in " ".join(study.findings.marginal[0].messages)
    row = effect(study)
    assert np.isnan(row.estimate) and row.upper == np.inf


@pytest.mark.parametrize(
    ("family", "y", "message"),
    [
        ("logistic", "count", "needs just two values, unlike the response 'count'"),
        ("poisson", "age", "whole and not negative, unlike the response 'age'"),
        ("logistic", "dx", "the response dx has 3 levels"),
        ("logit", "y", "family must be gaussian, logistic or poisson"),
    ],
)
def test_a_response_that_the_family_cannot_have_is_refused(fit, table, family, y, message):
    with pytest.raises(ValueError, match=message):
        fit(table.assign(dx=np.resize(["AD", "MCI", "well"], 400)), y=y, family=family)


def test_an_exposure_that_goes_with_the_covariates_is_no_overall_association(fit, table, rng):
    table["exposure"] = np.exp((table["x"] + table["w"]) / 2)
    table["count"] = rng.poisson(3 * table["exposure"])
    formula = "X + offset(log(exposure))"
    study = fit(table, ["x", "w"], "count", family="poisson", formula=formula, permutations=999)
    assert study.findings.marginal[0].overall_p > 0.01
