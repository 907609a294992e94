"""fit_study, as a notebook uses it."""

import html
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from eivfit import fit_study
from eivfit.cli import main

X, Y = [*"abc"], [*"uv"]


def read(name, **options):
    return pd.read_csv(name, **{"index_col": 0} | options)


@pytest.mark.usefixtures("files")
def test_frames_give_what_the_command_writes(people, capsys):
    reliability = pd.Series({"c": 0.8, "a": 0.9, "b": 1.0})
    options = {"confounds": people.columns[-2:], "reliability": reliability, "folds": 2}
    study = fit_study(people[X][::-1], people[Y], participants=people, **options)
    assert capsys.readouterr() == ("", "")
    assert sorted(path.name for path in Path().iterdir()) == ["X.csv", "Y.csv", "participants.tsv"]

    reliability.rename("r").to_csv("r.csv", index_label="name")
    line = "X.csv Y.csv --participants participants.tsv --confounds age site --reliability r.csv"
    assert main(["fit", *line.split(), "--folds", "2", "--out", "command"]) == 0
    assert_frame_equal(study.coefficients, read("command/coefficients.csv"))
    assert_frame_equal(study.scores, read("command/scores.csv", index_col=None))

    study.save("python")
    assert {p.name for p in Path("python").iterdir()} == {p.name for p in Path("command").iterdir()}
    line = "predict python X.csv --participants participants.tsv --out new.csv"
    assert main(line.split()) == 0
    assert_frame_equal(study.predict(people), read("new.csv"), check_names=False)


@pytest.mark.slow
def test_the_manuals_example_runs_and_does_what_it_says():
    page, names = Path(__file__).parents[2] / "docs" / "studies.md", {}
    exec(re.search(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.S)[1], names)
    assert names["study"].coefficients.iloc[0, 0] == pytest.approx(2, abs=0.1)
    assert Path("results/report.html").exists()


def test_the_result_shows_its_findings_and_who_was_left_out(people):
    study = fit_study(people[X].rename(columns={"a": "<b>a"}), people["u"][1:], folds=2)
    assert study.headlines[0] in repr(study)
    assert "sub-001" in repr(study)
    page = html.unescape(re.fullmatch(r'<iframe srcdoc="([^"]*)".*', study._repr_html_(), re.S)[1])
    assert "sub-001" in page
    assert "&lt;b&gt;a" in page and "<b>a" not in page

    new = people[X].rename(columns={"a": "<b>a"})[:3].copy()
    new.iloc[0] = np.nan
    with pytest.warns(UserWarning, match="Left empty.*sub-001"):
        assert study.predict(new)["u"].isna().tolist() == [True, False, False]
    with pytest.raises(ValueError, match="predict has no option folds"):
        study.predict(new, folds=3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"x_columns": "z"}, r"(?<!-)x_columns"),
        ({"confound": "age"}, "did you mean confounds"),
        ({"participants": {"age"}, "groups": "site"}, "participants must be a file's name or"),
        ({"noise_variance": 100}, "exceeds the whole variance of columns 'a'"),
    ],
)
def test_errors_speak_of_keywords(people, options, message):
    with pytest.raises(ValueError, match=message):
        fit_study(people[X], people[Y], **options)


def test_ten_people_are_enough_unless_folds_and_confounds_leave_too_few(people):
    few = people[:10]
    assert fit_study(few[["a"]], few["u"], reliability=0.9).coefficients.loc["a", "u"] >= 0
    with pytest.raises(ValueError, match="2 folds is held out, 5 people are too few for 1 conf"):
        fit_study(few[["a"]], few["u"], participants=few, confounds="age", folds=2)


def test_a_pooled_error_may_exceed_the_variance_of_a_fold_without_the_noisy_site(rng):
    site, truth = np.repeat([*"AB"], 300), rng.normal(size=600)
    measured = truth + 4 * (site == "B") * rng.normal(size=600)
    people = pd.DataFrame({"a": measured, "u": truth + rng.normal(size=600), "site": site})
    study = fit_study(
        people["a"], people["u"], participants=people, groups="site", sites="none", noise_variance=8
    )
    assert np.isfinite(study.scores["r2"]).all()


def test_what_the_data_cannot_tell_is_noted(people):
    people.iloc[:20, 0] = people.iloc[20:, 1] = np.nan
    people["months"] = 12 * people["age"]
    study = fit_study(
        people[[*X, "months"]], people[Y], participants=people, confounds="age", predict=True
    )
    assert any("Nobody has both a and b" in note for note in study.notes)
    assert any("leave nothing of months" in note for note in study.notes)
    assert not study.coefficients.loc["months"].any()


@pytest.mark.parametrize("option", ["confounds", "groups", "noise_scale"])
def test_values_in_place_of_a_columns_name_are_refused_with_the_remedy(people, option):
    with pytest.raises(ValueError, match=f"{option} must be the name of a column, of participants"):
        fit_study(people[X], people[Y], noise_variance=0.1, **{option: people.age})


def test_a_response_of_text_and_a_file_for_a_folder_get_their_remedies(people, tmp_path):
    diagnosis = pd.DataFrame({"dx": np.resize(["AD", "CN"], len(people))}, people.index)
    with pytest.raises(ValueError, match="as categories, name it in y_columns"):
        fit_study(people[X], diagnosis)
    (tmp_path / "notes").touch()
    with pytest.raises(ValueError, match="notes is not a folder"):
        fit_study(people[X], diagnosis, y_columns="dx", folds=2).save(tmp_path / "notes")
