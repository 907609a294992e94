"""A study's effects, against least squares, known truths and the definitions of its tests."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import false_discovery_control

from eivfit.cli import main
from eivfit.study.effects import findings


def of_kind(study, kind):
    return study.effects[study.effects.kind == kind]


def test_without_error_the_effects_are_those_of_least_squares(fit, rng):
    age = rng.normal(size=60)
    x = rng.normal(size=(60, 2)) + age[:, None]
    y = x @ rng.normal(size=(2, 3)) + rng.normal(size=(60, 3))
    study = fit(x, y, {"age": age}, confounds="age")

    def slopes(columns):
        return np.linalg.lstsq(np.c_[columns, age, np.ones(60)], y)[0][:-2].ravel()

    assert_allclose(of_kind(study, "joint").estimate, slopes(x))
    assert_allclose(of_kind(study, "marginal").estimate, np.r_[slopes(x[:, 0]), slopes(x[:, 1])])


@pytest.mark.slow
@pytest.mark.parametrize("source", ["reliability", "noise_variance", "x_retest"])
def test_each_kind_of_error_gives_the_true_effects_within_sites(fit, frame, rng, source):
    site = rng.integers(30, size=6000)
    offset = rng.normal(size=30)[site, None]
    truth = rng.normal(size=(6000, 2)) @ np.linalg.cholesky([[1, 0.5], [0.5, 1]]).T
    x, again = truth + offset + 0.5 * rng.normal(size=(2, 6000, 2))
    y = truth[:, :1] - 3 * offset + 0.5 * rng.normal(size=(6000, 1))
    options = {
        "reliability": {"reliability": 0.8, "error_correlation": 0},
        "noise_variance": {"noise_variance": 0.25},
        "x_retest": {"x_retest": frame(again[:3000], "x")},
    }[source]
    study = fit(x, y, {"site": site}, sites="site", **options)
    assert_allclose(study.effects.estimate, [1, 0.5, 1, 0], atol=0.05)
    growth = float(study.headlines[2].rpartition(" ")[2].rstrip("."))
    assert growth == pytest.approx(1.19 if source == "x_retest" else 1.25, abs=0.025)


def test_fullers_corn_through_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    corn = {
        "yield": [86, 115, 90, 86, 110, 91, 99, 96, 99, 104, 96],
        "nitrogen": [70, 97, 53, 64, 95, 64, 50, 70, 94, 69, 51],
    }
    pd.DataFrame(corn).to_csv("corn.csv", index=False)
    options = "--x-columns nitrogen --y-columns yield --noise-variance 57 --out out"
    assert main(["fit", "corn.csv", "corn.csv", *options.split()]) == 0
    effect = pd.read_csv("out/effects.csv").iloc[0]
    assert effect.estimate == pytest.approx(0.4232, abs=effect.stderr / 4)
    assert effect.uncorrected == pytest.approx(0.344, abs=0.001)


def test_a_joint_effect_that_depends_on_the_errors_correlation_is_no_finding(fit, rng, text_of):
    mixing = np.linalg.cholesky([[1, 0.6], [0.6, 1]]).T
    truth, errors = rng.normal(size=(2, 4000, 2)) @ mixing
    study = fit(truth + errors / 2, truth[:, 0] + rng.normal(size=4000) / 4, reliability=0.8)
    false = of_kind(study, "joint").iloc[1]
    assert false.upper < 0 < false.upper_correlated  # these errors are correlated
    assert "With the other covariates held fixed, higher x0 goes with higher y0." in study.headlines
    assert "For 1 effect not found, the answer depends on how the errors" in text_of(study)


def test_q_is_that_of_benjamini_and_hochberg_within_each_kind(fit, rng):
    x = rng.normal(size=(60, 3))
    study = fit(x, 0.4 * x[:, :1] + rng.normal(size=(60, 4)))
    for kind in ("marginal", "joint"):
        assert_allclose(of_kind(study, kind).q, false_discovery_control(of_kind(study, kind).p))


def test_a_focal_effect_is_found_at_its_full_size(fit, rng):
    x, y = rng.normal(size=(60, 1)), rng.normal(size=(60, 2000))
    y[:, :8] += 2 * x
    study = fit(x, y)
    sure = of_kind(study, "marginal").nsmallest(8, "p").sort_index()
    assert list(sure.response) == [f"y{j}" for j in range(8)]
    assert (sure.p_familywise == 0.001).all()
    assert sure.estimate.mean() == pytest.approx(2, abs=0.15)
    assert study.headlines[0].startswith("Higher x0 goes with higher values of")
    assert not study.has_prediction


@pytest.mark.parametrize("size", [40, 4])
def test_an_association_between_sites_is_no_finding_about_people(fit, rng, size):
    site = np.arange(800) // size
    shared = rng.normal(size=800)[site, None]
    x, y = shared + rng.normal(size=(800, 3)), shared + rng.normal(size=(800, 1))
    study = fit(x, y, {"site": site}, sites="site")
    assert study.effects.estimate.abs().max() < 0.15
    assert study.headlines == [
        "No association between the 3 covariates and y0 was found.",
        "Some associations are seen only between sites (site).",
    ]


def test_an_effect_in_one_site_differs_between_sites_and_is_not_general(fit, rng, text_of):
    site = np.arange(600) // 60
    x = rng.normal(size=(600, 2))
    y = 3 * x[:, 0] * (site == 0) + rng.normal(size=600)
    assert "x0 → y0 differs" in text_of(fit(x, y, {"site": site}, sites="site"), "Sites")
    assert fit(x, y, {"site": site}, sites="site", groups="site").effects.q.min() > 0.05


def test_copies_in_a_group_add_no_certainty(fit, rng):
    x, noise = rng.normal(size=(2, 100))
    y = 0.3 * x + noise
    alone = fit(x, y).effects
    twins = fit(x.repeat(3), y.repeat(3), {"family": np.arange(300) // 3}, groups="family").effects
    assert_allclose(twins.stderr, alone.stderr, rtol=0.02)


def test_a_person_who_hides_an_effect_is_named(fit, rng):
    x = rng.normal(size=(60, 3))
    x[7, 0] = -1
    y = x[:, 0] + rng.normal(size=60)
    y[7] = 80
    study = fit(x, y)
    assert {removal.person for removal in study.checks.removals} == {"sub-07"}
    assert "One person, sub-07, may hide an effect." in study.headlines


def test_a_borderline_finding_names_nobody(fit, rng, text_of):
    x, noise = rng.normal(size=(2, 400))
    noise -= np.polyval(np.polyfit(x, noise, 1), x)
    study = fit(x, noise + 1.01 * fit(x, noise).effects.upper[0] * x)
    assert "The clearest finding is borderline." in study.headlines
    assert "sub-" not in text_of(study)


def test_a_failed_rescan_is_named_at_the_top_with_the_effect_without_it(fit, frame, rng, text_of):
    truth = rng.normal(size=(50, 1))
    x, again = truth + 0.4 * rng.normal(size=(2, 50, 1))
    again[7] += 7
    y = truth + 0.7 * rng.normal(size=(50, 1))
    study = fit(x, y, x_retest=frame(again, "x"))
    assert study.headlines[1].startswith("The scans of sub-07 differ")
    without = float(re.search(r"without sub-07 it is (\S+)", text_of(study))[1])
    others = frame(x, "x").drop("sub-07"), frame(y, "y").drop("sub-07")
    expected = fit(*others, x_retest=frame(again, "x").drop("sub-07")).effects.iloc[0]
    assert without == pytest.approx(expected.estimate, abs=expected.stderr / 2)


def test_the_sensitivity_curve_divides_the_slope_by_the_reliability(fit, rng):
    x = rng.normal(size=2000)
    study = fit(x, x + rng.normal(size=2000))
    (curve,) = study.checks.curves
    assert_allclose(curve.estimate, study.effects.estimate[0] / curve.reliability, rtol=0.01)


def test_a_large_result_keeps_its_clearest_rows_in_csv_and_all_in_parquet(
    fit, rng, tmp_path, monkeypatch
):
    study = fit(rng.normal(size=(30, 3)), rng.normal(size=(30, 10)))
    whole = study.effects
    monkeypatch.setattr(findings, "MOST_ROWS", 5)
    study.save(tmp_path)
    clearest = whole.sort_values("p").groupby("kind").head(5).sort_index()
    assert_allclose(pd.read_csv(tmp_path / "effects.csv").estimate, clearest.estimate)
    stored = pd.read_parquet(tmp_path / "effects.parquet")
    pd.testing.assert_frame_equal(stored.astype(whole.dtypes.to_dict()), whole)


@pytest.mark.parametrize("role", ["sites", "confounds"])
def test_a_response_that_only_sites_differ_in_has_no_effect_rather_than_zero(fit, rng, role):
    site = np.repeat(np.arange(6), 12)
    x = rng.normal(size=(72, 2))
    y = np.c_[site % 2, x[:, 0] + rng.normal(size=72)]
    y[0, 0] = np.nan
    study = fit(x, y, {"site": site}, **{role: "site"})
    assert set(study.effects.response) == {"y1"}
    assert "No effect on y0 can be estimated" in study.findings.marginal[0].messages[-1]
    alone = fit(x, y[:, :1], {"site": site}, **{role: "site"})
    assert "No effect of X can be estimated." in alone.headlines
    if role == "confounds":
        alone = fit(x, y[:, :1], {"site": site}, confounds="site", penalty="rank", folds=2)
        assert any("1.00; the confounds alone give 1.00" in line for line in alone.headlines)


def test_a_response_that_a_family_shares_is_compared_between_families(fit, rng):
    family = np.repeat(np.arange(100), 2)
    income = rng.normal(size=(100, 1))[family]
    study = fit(income + rng.normal(size=(200, 1)), income, {"family": family}, groups="family")
    effect = study.effects.iloc[0]
    assert 0.3 < effect.lower < 0.5 < effect.upper


def test_rescans_that_cannot_be_of_the_same_measurement_are_not_taken_on_trust(fit, frame, rng):
    truth = rng.normal(size=(200, 3))
    x, again = truth + 0.5 * rng.normal(size=(2, 200, 3))
    y = truth[:, :1] + rng.normal(size=(200, 1))
    with pytest.raises(ValueError, match=r"spreads (9|10|11) times as widely.*same units"):
        fit(x, y, x_retest=frame(10 * again, "x"))
    strangers = fit(x, y, x_retest=frame(again[::-1], "x"))
    assert any("scans hardly agree in x" in note for note in strangers.notes)
    assert any("error is too large to say" in line for line in strangers.headlines)
    assert fit(x, y, x_retest=frame(again, "x")).notes == [
        "Corrected for measurement error: x0, x1, x2."
    ]


def test_the_files_count_a_response_once_and_give_the_confounds_own_r2(fit, frame, rng, tmp_path):
    age, truth = rng.normal(size=(2, 1000, 1))
    x, again = truth + 0.5 * rng.normal(size=(2, 1000, 1))
    y = truth + 2 * age + rng.normal(size=(1000, 2))
    y[:200, 0] = np.nan
    options = {"x_retest": frame(again[:200], "x"), "penalty": "rank", "folds": 2}
    study = fit(x, y, {"age": age[:, 0]}, confounds="age", **options)
    study.save(tmp_path)
    assert json.loads((tmp_path / "summary.json").read_text())["data"]["missing_y"] == 0.1
    r2 = pd.read_csv(tmp_path / "r2.csv")
    assert_allclose(r2["confounds alone"], 4 / 6, atol=0.06)
    assert_allclose(r2.corrected, 0.8 / 2, atol=0.06)


@pytest.mark.parametrize("source", ["noise_variance", "x_retest"])
def test_a_reliability_is_reported_within_sites_as_it_is_stated(fit, frame, rng, source):
    site = np.repeat(np.arange(10), 100)
    truth = rng.normal(size=(1000, 1))
    x, again = truth + site[:, None] + rng.normal(size=(2, 1000, 1))
    error = {"noise_variance": 1, "x_retest": frame(again, "x")}[source]
    y = truth + rng.normal(size=(1000, 1))
    study = fit(x, y, {"site": site}, sites="site", **{source: error})
    assert_allclose(study.reliabilities.reliability, 0.5, atol=0.06)  # over all sites it is 0.9
