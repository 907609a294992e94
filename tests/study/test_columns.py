"""Which columns are used, and as what."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from eivfit.io.noise import read_covariance, read_statement

pytestmark = pytest.mark.usefixtures("files")


def stated(option, given, names, encoding=None):
    return read_statement([given], option, names, len(names), encoding).values


@pytest.fixture
def hemispheres(people, save):
    for side, column in [("lh", "a"), ("rh", "b")]:
        table = {
            f"{side}_cuneus_thickness": people[column],
            f"{side}_MeanThickness_thickness": people["c"],
            "eTIV": people["age"] * 1e4,
            "5th-Ventricle": 0,
        }
        save(f"{side}.tsv", pd.DataFrame(table).rename_axis(f"{side}.aparc.thickness"))
    return ["lh.tsv", "rh.tsv"]


def test_freesurfer_totals_and_constants_are_left_out_unless_named(hemispheres, load):
    cohort, log = load(hemispheres)
    assert cohort.x_names == ["lh_cuneus_thickness", "rh_cuneus_thickness"]
    assert log.unused["constant"] == ["5th-Ventricle"]
    cohort, _ = load(hemispheres, x_columns=["lh_*", "*Mean*"], confounds="eTIV")
    assert len(cohort.x_names) == 3
    assert cohort.confounds.shape == (40, 1)


def test_a_total_in_both_hemispheres_files_is_used_once(hemispheres, load):
    assert load(hemispheres, x_columns="eTIV")[0].x_names == ["eTIV"]


def test_a_column_on_both_sides_never_predicts_itself(people, save, load):
    save("all.csv", people[[*"abcuv"]])
    with pytest.raises(ValueError, match="X and Y both hold a, b, c, u and 1 more"):
        load("all.csv", "all.csv")
    assert load("all.csv", "all.csv", y_columns=["u", "v"])[0].x_names == [*"abc"]


def test_text_is_used_only_when_named(people, save, load):
    save("X.csv", people[["a", "site"]])
    assert load()[0].x_names == ["a"]
    cohort, _ = load(x_columns=["a", "site"])
    assert cohort.x_names == ["a", "site=Graz", "site=Lyon", "site=Oslo"]
    assert_array_equal(cohort.x[:, 1], people["site"] == "Graz")


def test_numbered_sites_are_categories(people, save, load):
    codes = np.arange(40) % 4
    save("participants.tsv", people.assign(SITE_ID=codes, diagnosis=codes))
    options = {"participants": "participants.tsv"}
    assert load(confounds="SITE_ID", **options)[0].confounds.shape == (40, 4)
    assert "taken as a number" in load(confounds="diagnosis", **options)[1].notes[0]
    assert (
        load(confounds="diagnosis", categorical="diagnosis", **options)[0].confounds.shape[1] == 4
    )


def test_two_spellings_of_a_category_are_an_error(people, save, load):
    people.loc["sub-005", "site"] = "bern"
    with pytest.raises(ValueError, match="row 6, column 'site': 'bern' is also spelt 'Bern'"):
        load(participants=save("participants.tsv", people), groups="site")


@pytest.mark.parametrize("option", ["x_columns", "exclude", "confounds", "groups", "scan", "id"])
def test_a_name_that_matches_nothing_is_an_error(load, option):
    with pytest.raises(ValueError, match="'agee' matches no column"):
        load(**{option: "agee"})


@pytest.mark.parametrize("code", [-9999, -2147483648, 999, 0])
def test_a_code_is_never_taken_as_a_measurement_silently(people, save, load, code):
    people["a"] = 2.5 + 0.2 * people["a"]
    people.loc["sub-004", "a"] = code
    save("X.csv", people[[*"abc"]])
    with pytest.raises(ValueError, match=f"row 5, column 'a': {code} looks like a code"):
        load()
    assert np.isnan(load(missing=code)[0].x[3, 0])
    assert load(not_missing=f"a={code}")[0].x[3, 0] == code


def test_real_zeros_are_kept_and_a_code_can_be_limited_to_columns(people, save, load):
    table = people[["a"]].assign(female=np.arange(40) % 2, lesions=np.arange(40) ** 2)
    save("X.csv", table.assign(score=["absent", *people["b"][1:]]))
    cohort, _ = load(missing=["lesions=0", "absent"])
    assert_array_equal(cohort.x[0, 1:], [0, np.nan, np.nan])


def test_an_extreme_value_is_pointed_out(people, save, load):
    people.loc["sub-004", "a"] = 1850
    assert "a = 1850 for sub-004" in load(save("X.csv", people[[*"abc"]]))[1].notes[0]


def test_a_long_table_is_averaged_into_segments(people, save, load, rng):
    fa = rng.uniform(size=(40, 2, 12))
    fa[0, 1], fa[1, 0, 0] = np.nan, np.nan
    index = [people.index, ["Left Arcuate", "Right Arcuate"], range(12)]
    long = pd.MultiIndex.from_product(index, names=["subjectID", "tractID", "nodeID"])
    nodes = pd.DataFrame({"fa": fa.ravel()}, long).sample(frac=1, random_state=0)
    cohort, _ = load(save("nodes.csv", nodes), segments=3, missing=0)
    assert cohort.x_names[2:4] == ["fa:Left Arcuate:3", "fa:Right Arcuate:1"]
    expected = np.ma.masked_invalid(fa).reshape(40, 6, 4).mean(axis=2).filled(np.nan)
    assert_allclose(cohort.x, expected)
    with pytest.raises(ValueError, match="row 962 repeats"):
        load(save("nodes.csv", pd.concat([nodes, nodes[:1]])))


def test_stated_errors_are_matched_to_covariates_by_name(people, save, load):
    names = load()[0].x_names
    listed = pd.Series({"c": 0.3, "a": 0.1, "other": 0.9, "b": 0.2}, name="value")
    assert_allclose(stated("noise_variance", save("v.csv", listed), names), [0.1, 0.2, 0.3])
    save("r.csv", listed.reset_index().set_axis(range(1, 5)), quoting=2)  # as R's write.csv does
    assert_allclose(stated("reliability", "r.csv", names), [0.1, 0.2, 0.3])
    covariance = people[[*"abc"]].cov() / 4
    with_total = pd.concat([covariance, covariance.sum().to_frame("Total").T])
    for table in (covariance.loc[[*"cab"], [*"bca"]], with_total):
        assert_allclose(read_covariance(save("c.csv", table), names, 3), covariance)
    np.save("c.npy", covariance)
    assert_allclose(read_covariance("c.npy", names, 3), covariance)
    assert_allclose(
        stated("reliability", save("v.csv", listed.drop("b")), names), [0.1, np.nan, 0.3]
    )
    with pytest.raises(ValueError, match="reliability of a, b, c is not above 0 and at most 1"):
        stated("reliability", save("v.csv", listed * 100), names)


@pytest.mark.parametrize("code", [-9, -1, 99, 88, 999])
def test_a_code_in_a_rating_is_refused(people, save, load, code):
    rating = np.r_[code, code, np.arange(38) % 5 + 1]
    save("X.csv", people[["a"]].assign(rating=rating))
    with pytest.raises(ValueError, match=f"row 2, column 'rating': {code} looks like a code"):
        load()
    assert np.isnan(load(missing=f"rating={code}")[0].x[:2, 1]).all()


@pytest.mark.parametrize("levels", [[-1, 1], [-1, 0, 1], [0, 1], range(-9, 10), range(80, 100)])
def test_the_levels_of_a_scale_are_no_codes(people, save, load, levels):
    scale = np.resize(levels, 40)
    assert_array_equal(load(save("X.csv", people[[]].assign(scale=scale)))[0].x[:, 0], scale)


def test_missing_cells_do_not_hide_a_column_on_both_sides(people, save, load):
    save("X.csv", people[["a"]].assign(age=people["age"][8:]))
    save("Y.csv", people[["u"]].assign(years=people["age"][:-8]))
    with pytest.raises(ValueError, match="X and Y both hold years"):
        load()
    people.loc["sub-020", "age"] += 1
    assert load(y=save("Y.csv", people[["u", "age"]]))[0].y_names == ["u", "age"]


def test_summaries_and_dates_are_no_regions_and_a_diagnosis_is_no_id(people, save, load):
    totals = ["SegmentedTotalIntracranialVol", "sTIV", "VentricleChoroidVol", "Whole_hippocampus"]
    table = people[["a"]].assign(
        patient=np.arange(40) % 2,
        scan_date=43831 + np.arange(40),
        **dict.fromkeys(totals, people["b"]),
    )
    assert load(save("X.csv", table))[0].x_names == ["a", "patient"]


def test_a_category_and_its_initial_are_two_spellings(people, save, load):
    save("participants.tsv", people.assign(sex=["M", "F", "Male", "F"] * 10))
    with pytest.raises(ValueError, match="'Male' is also spelt 'M'"):
        load(participants="participants.tsv", confounds="sex")


def test_only_measurements_are_averaged_along_a_tract(people, save, load, rng):
    index = [people.index, ["ARC"], range(4)]
    long = pd.MultiIndex.from_product(index, names=["subjectID", "tractID", "nodeID"])
    nodes = pd.DataFrame({"fa": rng.uniform(size=160)}, long).reset_index()
    nodes["sessionID"], nodes["age"] = np.arange(160) // 80 + 1, np.repeat([*people["age"]], 4)
    nodes.insert(0, "Unnamed: 0", np.arange(160) % 100)
    cohort, _ = load(save("nodes.csv", nodes), segments=2, confounds="age")
    assert cohort.x_names == ["fa:ARC:1", "fa:ARC:2"]
    assert_array_equal(cohort.confounds[:, 0], people["age"])


def test_a_social_status_is_no_session_and_a_merged_total_is_no_region(people, save, load):
    counts = dict.fromkeys(["SES", "visit_number", "scandate"], np.arange(40) % 5 + 1)
    totals = dict.fromkeys(["eTIV_x", "eTIV.1", "lh_eTIV", "whole left"], people["b"])
    table = people[["a"]].assign(**counts, **totals, hippocampus_to_ICV=people["c"])
    assert load(save("X.csv", table))[0].x_names == ["a", "SES", "hippocampus_to_ICV"]


def test_a_table_of_summaries_alone_is_used(people, save, load):
    totals = people[["u"]].set_axis(["TotalGrayVol"], axis=1)
    assert load(y=save("Y.csv", totals))[0].y_names == ["TotalGrayVol"]


def test_stated_errors_are_read_in_the_given_encoding(people, save, load):
    names = load(save("X.csv", people[["a"]].set_axis(["толщина"], axis=1)))[0].x_names
    listed = save("r.csv", pd.Series({"толщина": 0.7}, name="value"), encoding="cp1251")
    assert_allclose(stated("reliability", listed, names, "cp1251"), [0.7])
