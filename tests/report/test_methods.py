"""The methods section is prose for a journal, and true of what ran."""

import re

import numpy as np
import pandas as pd
import pytest

from eivfit import fit_study

METHODS = "Methods, to paste"


@pytest.mark.parametrize("formula", ["X + age", "X * age"])
def test_missing_values_are_handled_as_it_says(fit, rng, text_of, formula):
    x, age, noise = rng.normal(size=(3, 100))
    y = np.where(np.arange(100) < 20, np.nan, x + noise)
    x[90:] = np.nan
    study, kept = fit(x, y, {"age": age}, formula=formula), slice(20, 90)
    complete = fit(x[kept], y[kept], {"age": age[kept]}, formula=formula)
    # The last term's, since a mean slope is over everyone.
    as_if_dropped = np.isclose(study.effects.stderr.iloc[-1], complete.effects.stderr.iloc[-1])
    methods = text_of(study, METHODS)
    assert "missing in the covariates (10%) and the responses (20%)" in methods
    assert as_if_dropped == ("*" in formula)
    assert as_if_dropped == ("used the participants that had all of its variables" in methods)
    assert as_if_dropped != ("expectation–maximisation" in methods)


def test_it_tells_people_from_scans_and_names_columns_but_no_files(rng, tmp_path, text_of):
    ids = [f"sub-{n:02}" for n in range(30)]
    x = np.repeat(rng.normal(size=30), 2) + 0.3 * rng.normal(size=60)
    x[1] = np.nan
    scans = pd.DataFrame({"id": np.repeat(ids, 2), "scan": [1, 2] * 30, "fa": x, "flat": 1})
    scans.assign(rater=list("ab") * 30).to_csv(tmp_path / "scans.csv", index=False)
    scores = pd.DataFrame({"id": ids, "score": rng.normal(size=30)})
    scores[:27].to_csv(tmp_path / "scores.csv", index=False)
    study = fit_study(tmp_path / "scans.csv", tmp_path / "scores.csv", id="id", scan="scan")
    methods = text_of(study, METHODS)
    assert "We analysed 27 participants." in methods
    assert "3 participants (absent from one of the data sources) and 1 scan (no value" in methods
    assert "rater (text); flat (constant)." in methods
    assert "errors of fa were estimated from the 26 participants" in methods
    assert not re.search(r"\.csv|--|name it", methods)


@pytest.mark.parametrize(
    ("options", "said", "unsaid"),
    [
        ({}, "not corrected for measurement error", "Fuller"),
        ({"reliability": 0.8}, "was taken as exactly known", "independent of each other"),
        ({"reliability": 0.8, "reliability_n": 40}, "coming from 40 people", "exactly known"),
        ({"noise_variance": 0.1}, "independent of each other", "both fits"),
        ({"reliability": 0.9, "formula": "X + I(X**2)"}, "assumes normal errors", "Tipton"),
        ({"reliability": 0.8, "family": "poisson"}, "Nakamura", "Fuller"),
        ({"formula": "bs(x0, df=4)"}, "tested as a whole", "permutations"),
        ({"where": "x0 > -1", "permutations": 99}, "selected by x0 > -1", "999"),
        ({"penalty": "rank", "folds": 2}, "2 outer folds", "Li and Wu"),
    ],
)
def test_it_follows_the_options_and_lists_just_what_it_cites(
    fit, rng, text_of, options, said, unsaid
):
    study = fit(rng.normal(size=(150, 2)), rng.poisson(3, 150), **options)
    methods = text_of(study, METHODS)
    assert said in methods
    assert unsaid not in methods
    prose, _, references = methods.partition("Bell RM")
    cited = re.findall(r", (\d{4})[;)]", prose)
    assert sorted(cited) == sorted(re.findall(r"\((\d{4})\)\.", references))


def test_it_counts_people_and_visits(rng, text_of):
    visits = pd.DataFrame(
        {"id": np.repeat([f"s{n}" for n in range(20)], 3), "visit": [1, 2, 3] * 20}
    )
    visits["years"] = visits.visit + rng.random(60)
    visits["fa"] = visits.years + rng.normal(size=60) / 4
    study = fit_study(visits, visits, id="id", visits="visit", x_columns="years", y_columns="fa")
    assert study.headlines[0] == "Higher years goes with higher fa, within people."
    methods = text_of(study, METHODS)
    assert "We analysed 60 visits of 20 participants." in methods
    assert "clustered by participant" in methods
    assert "were averaged" not in methods
