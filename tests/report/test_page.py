"""What a study's report and files say."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score

from eivfit.cli import main
from eivfit.report.study.numbers import number, with_interval


def parsed(text):
    return float(text.replace("−", "-").replace(",", ""))


@given(st.floats(-1e15, 1e15).filter(lambda v: abs(v) > 1e-15), st.floats(1e-5, 10))
def test_a_printed_estimate_keeps_its_value_and_its_interval(value, share):
    assert parsed(number(value)) == pytest.approx(value, rel=0.0051, abs=0)
    reach = share * abs(value)
    estimate, interval = with_interval(value, value - reach, value + reach)
    printed = [parsed(text) for text in (estimate, *interval.split(" to "))]
    assert_allclose(printed, [value, value - reach, value + reach], rtol=0, atol=0.06 * reach)


def test_the_title_has_a_direction_only_if_every_finding_has_it(fit, rng):
    x = rng.normal(size=(300, 1))
    y = x * np.r_[1, -np.ones(39)] + rng.normal(size=(300, 40))
    assert fit(x, y).headlines[0] == "x0 goes with all 40 responses, in both directions."
    lower = "Higher x0 goes with lower values of all 39 responses."
    assert fit(x, y[:, 1:]).headlines[0] == lower


def test_a_title_counts_the_pairs_unless_all_were_found(fit, rng):
    x = rng.normal(size=(300, 2))
    title = "Higher x0 and x1 go with higher y0 and y1, in 2 of these 4 pairs."
    assert fit(x, x * [2, 1] + rng.normal(size=(300, 2))).headlines[0] == title


def test_the_standardised_size_comes_first_and_then_a_step_that_people_differ_by(fit, rng, text_of):
    truth, error, residual = rng.normal(size=(3, 4000))
    page = text_of(fit((truth + error / 2) / 100, -3 * truth + 4 * residual, reliability=0.8))
    pattern = (
        r"partial r = (\S+) .*? is (\S+) lower .*? \((\S+)\) .*?against (\S+) before correcting"
    )
    sizes = [parsed(text) for text in re.search(pattern, page).groups()]
    assert_allclose(sizes, [-0.6, 3, 0.01, 2.4], rtol=0.06)


def test_two_groups_are_compared_by_cohens_d_against_the_reference(fit, frame, rng, text_of):
    dx = rng.choice(["case", "control"], 2000)
    y = 2 * rng.normal(size=2000) + (dx == "case")
    study = fit(frame(dx, "dx"), y, x_columns="dx0", reference="dx0=control")
    assert study.headlines[0] == "dx0 = case (vs control) goes with higher y0."
    assert parsed(re.search(r"Cohen's d = (\S+)", text_of(study))[1]) == pytest.approx(0.5, abs=0.1)


def test_an_odds_ratio_is_for_one_true_standard_deviation(fit, rng, text_of):
    truth, error = rng.normal(size=(2, 5000))
    event = 1 + (rng.random(5000) < 1 / (1 + 0.5**truth))
    page = text_of(fit(10 * (truth + error / 2), event, family="logistic", reliability=0.8))
    assert parsed(re.search(r"odds ratio per s.d. = (\S+)", page)[1]) == pytest.approx(2, rel=0.08)
    assert "The event was y0 = 2." in page


def test_a_covariate_that_separates_the_response_is_not_said_to_have_no_effect(fit, rng, text_of):
    x = rng.normal(size=(100, 2))
    study = fit(x, 1 * (x[:, 0] > 0), family="logistic")
    assert not study.headlines[0].endswith("y0 was found.")
    assert "separates" in text_of(study).partition("Covariates (X)")[0]


def test_each_term_has_its_statement_and_one_with_a_finding_is_the_title(fit, rng):
    x, noise = rng.normal(size=(2, 400))
    sex = np.tile(["f", "m"], 200)
    study = fit(x, noise + x * np.where(sex == "f", 1, -1), {"sex": sex}, formula="X * sex")
    assert study.headlines[:2] == [
        "The effect of x0 on y0 depends on sex.",
        "No clear association between x0 and y0 was found.",
    ]


def test_the_table_of_errors_starts_with_the_covariate_of_the_title(fit, rng, text_of):
    x = rng.normal(size=(200, 12))
    study = fit(x, x[:, 11] + rng.normal(size=200), reliability=[0.7, {"x11": 0.95}])
    assert re.findall(r"(\w+) \(covariate\)", text_of(study, "Measurement error"))[0] == "x11"


def test_the_sample_is_described_by_group(fit, frame, rng, text_of):
    dx, age = np.repeat(["a", "b"], [30, 10]), np.r_[np.tile([19.0, 20, 21], 10), 26:36]
    age[-1] = np.nan
    study = fit(
        frame(dx, "dx"), rng.normal(size=40), {"age": age}, x_columns="dx0", confounds="age"
    )
    sample = text_of(study, "The sample")
    assert "All dx0 = a dx0 = b People 40 30 10" in sample
    assert "age, mean (s.d.) 22.3 (4.5) 20.00 (0.83) 30.00 (2.74) age, missing 1 0 1" in sample


def test_loadings_share_the_sign_that_every_variable_has(fit, rng, tmp_path):
    cause = rng.normal(size=(150, 1))
    x = -cause + rng.normal(size=(150, 1)) + 0.2 * rng.normal(size=(150, 20))
    fit(x, cause + rng.normal(size=(150, 3))).save(tmp_path)
    loadings = pd.read_csv(tmp_path / "components.csv", index_col="side")
    assert (loadings.upper_1["X"] < 0).all()
    assert (loadings.lower_1["Y"] > 0).all()


def test_noise_shows_no_finding_and_no_correction_and_every_row_is_counted(
    fit, frame, rng, text_of
):
    people = frame(rng.normal(size=45), "age")
    x, y = rng.normal(size=(2, 40, 4))
    study = fit(x, y, participants=people, confounds="age0", noise_variance=0.1)
    assert study.headlines == [
        "No association between the 4 covariates and the 4 responses was found."
    ]
    page = text_of(study)
    assert "Component" not in page
    assert re.search(r"Participants: 45 rows.* Dropped 5 \(no scan", page)


def test_a_study_without_prediction_writes_no_model_and_valid_json(fit, rng, tmp_path):
    study = fit(
        rng.normal(size=(30, 2)),
        np.repeat([0, 1], 15),
        {"site": np.repeat([*"ab"], 15)},
        sites="site",
    )
    study.save(tmp_path)
    summary = json.loads((tmp_path / "summary.json").read_text(), parse_constant=pytest.fail)
    assert summary["effects"]["overall_p"] is None
    written = sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.*"))
    assert written == summary["eivfit"]["files"]
    assert written == [
        *("components.csv", "effects.csv", "figures/effects.pdf", "figures/effects.png"),
        *("input_rows.csv", "report.html", "summary.json"),
    ]
    assert not study.has_prediction


@pytest.mark.parametrize("levels", [("control", "patient"), (1, 2)])
def test_a_two_level_response_gets_probabilities(fit, frame, rng, tmp_path, levels):
    patient = rng.random(300) < 0.3
    x = frame(rng.normal(size=(300, 2)) + 1.5 * patient[:, None], "x")
    study = fit(
        x,
        frame(np.take(levels, patient.astype(int)), "dx"),
        y_columns="dx0",
        penalty="rank",
        folds=2,
    )
    study.save(tmp_path)
    (3 * x).to_csv(tmp_path / "far.csv")
    assert (
        main(["predict", str(tmp_path), f"{tmp_path}/far.csv", "--out", f"{tmp_path}/p.csv"]) == 0
    )
    assert pd.read_csv(tmp_path / "p.csv").iloc[:, -1].between(0, 1).all()

    chance = pd.read_csv(tmp_path / "predictions.csv", index_col=0).iloc[:, -1][x.index]
    assert chance.between(0, 1).all()
    assert chance.mean() == pytest.approx(patient.mean(), abs=0.03)
    (scores,) = json.loads((tmp_path / "summary.json").read_text())["two_level"]
    assert scores["auc"] == pytest.approx(roc_auc_score(patient, chance))
    assert "a higher chance of dx0 = " + str(levels[1]) in study.headlines[0]


@pytest.mark.slow
def test_maps_show_the_effect_of_x_and_not_that_of_a_confound(fit, frame, rng, tmp_path):
    nib = pytest.importorskip("nibabel")
    age, score = rng.normal(size=(2, 50))
    affine = np.diag([2.0, 2, 2, 1])
    nib.save(nib.Nifti1Image(np.ones((4, 4, 4), "i2"), affine), tmp_path / "mask.nii")
    for row in range(50):
        scan = rng.normal(size=(4, 4, 4))
        scan[:2] += 2 * age[row]
        scan[3, 1, 2] -= 2 * score[row]
        nib.save(nib.Nifti1Image(scan.astype("f4"), affine), tmp_path / f"sub-{row:02}.nii")
    images, out = str(tmp_path / "sub-*.nii"), tmp_path / "out"
    options = {"mask": tmp_path / "mask.nii", "penalty": "rank", "folds": 2}
    study = fit(frame(score, "x"), images, {"age": age}, confounds="age", **options)
    study.save(out)

    def volume(name):
        return nib.load(out / f"{name}.nii.gz").get_fdata().squeeze()

    assert volume("r2")[:2].mean() < 0.05
    assert np.argwhere(volume("effects_marginal_y_p_familywise") < 0.01).tolist() == [[3, 1, 2]]
    peak = pd.read_csv(out / "peaks.csv").iloc[0]
    assert peak.place == "x = 6, y = 2, z = 4 mm (the images' space)"
    assert peak.estimate == pytest.approx(volume("effects_marginal_y_estimate")[3, 1, 2])
    assert peak.lower < -2 < peak.upper
