"""What a study's report and files say."""

import html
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
from eivfit.report.study.page import render_report


def text_of(page):
    body = re.sub(r"<[^>]*>", " ", page.partition("<body>")[2])
    return " ".join(html.unescape(body).split())


def parsed(text):
    return float(text.replace("−", "-").replace(",", ""))


@given(st.floats(-1e15, 1e15).filter(lambda v: abs(v) > 1e-15), st.floats(1e-5, 10))
def test_a_printed_estimate_keeps_its_value_and_its_interval(value, share):
    assert parsed(number(value)) == pytest.approx(value, rel=0.0051, abs=0)
    reach = share * abs(value)
    estimate, interval = with_interval(value, value - reach, value + reach)
    printed = [parsed(text) for text in (estimate, *interval.split(" to "))]
    assert_allclose(printed, [value, value - reach, value + reach], rtol=0, atol=0.06 * reach)


def test_the_title_gives_each_direction_and_the_next_line_the_size(fit, rng):
    x = rng.normal(size=(2000, 2))
    y = x @ [3, -30] + rng.normal(size=2000)
    page = text_of(render_report(fit(x, y, reliability=0.8)))
    assert "Higher x0 and lower x1 go with higher y0." in page
    size, before = re.search(r"y0 is (\S+) lower .* x1 .*?correction it was (\S+)\.", page).groups()
    assert (parsed(size), parsed(before)) == pytest.approx((37.5, 30), abs=0.4)


def test_loadings_share_the_sign_that_every_variable_has(fit, rng, tmp_path):
    cause = rng.normal(size=(150, 1))
    x = -cause + rng.normal(size=(150, 1)) + 0.2 * rng.normal(size=(150, 20))
    fit(x, cause + rng.normal(size=(150, 3))).save(tmp_path)
    loadings = pd.read_csv(tmp_path / "components.csv", index_col="side")
    assert (loadings.upper_1["X"] < 0).all()
    assert (loadings.lower_1["Y"] > 0).all()


def test_noise_shows_no_finding_and_no_component_and_every_row_is_counted(fit, frame, rng):
    people = frame(rng.normal(size=45), "age")
    people.iloc[0] = np.nan
    x, y = rng.normal(size=(2, 40, 4))
    page = text_of(render_report(fit(x, y, participants=people, confounds="age0")))
    assert "No association between X and Y was found." in page
    assert "Component 1" not in page
    assert re.search(r"Participants.*? 45 39 5: no scan.* 1: no age0", page)
    assert re.search(r"we excluded 1 \(no age0\) and 5 \(no scan", page)
    paragraph, _, references = page.partition("Methods, to paste")[2].partition("Bell RM")
    years = re.findall(r"(\d{4})\)", paragraph)
    assert sorted(years) == sorted(re.findall(r"\((\d{4})\)\.", references))


@pytest.mark.parametrize("levels", [("control", "patient"), (1, 2)])
def test_a_two_level_response_gets_probabilities(fit, frame, rng, tmp_path, levels):
    patient = rng.random(300) < 0.3
    x = frame(rng.normal(size=(300, 2)) + 1.5 * patient[:, None], "x")
    study = fit(x, frame(np.take(levels, patient.astype(int)), "dx"), y_columns="dx0")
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
    study = fit(
        frame(score, "x"), images, {"age": age}, confounds="age", mask=tmp_path / "mask.nii"
    )
    study.save(out)

    def volume(name):
        return nib.load(out / f"{name}.nii.gz").get_fdata().squeeze()

    assert volume("r2")[:2].mean() < 0.05
    assert np.argwhere(volume("effects_marginal_y_p_familywise") < 0.01).tolist() == [[3, 1, 2]]
    peak = pd.read_csv(out / "peaks.csv").iloc[0]
    assert peak.place == "x = 6, y = 2, z = 4 mm (the images' space)"
    assert peak.estimate == pytest.approx(volume("effects_marginal_y_estimate")[3, 1, 2])
    assert peak.lower < -2 < peak.upper
