"""DataFrames stand wherever files do."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from eivfit.io.log import Log
from eivfit.io.noise import read_covariance, read_statement
from eivfit.io.options import Inputs, Reading
from eivfit.io.sources import load_sources
from eivfit.study.assemble import assemble
from eivfit.study.spec import StudySpec


@pytest.fixture
def people(rng):
    frame = pd.DataFrame(rng.normal(size=(30, 4)), columns=[*"abuv"])
    return frame.set_axis([f"p{n:02}" for n in range(30)])


def load(x, y, participants=None, x_retest=None, **options):
    roles = {"x": x, "y": y, "participants": participants, "x_retest": x_retest}
    spec, log = StudySpec.from_mapping(roles | options), Log()
    return assemble(load_sources(Inputs.of(spec), Reading.of(spec), log), spec, log)[0]


@pytest.mark.parametrize(
    "index",
    [
        pd.Index([f"p{n}" for n in range(30)]),
        pd.Index(np.arange(30) * 3 + 7, name="PIDN"),
        pd.Index(np.arange(30) + 2**60),
        pd.RangeIndex(30),
    ],
)
def test_frames_are_joined_by_their_indexes(people, index):
    people.index = index
    cohort = load(people[[*"ab"]], people["u"][:0:-1])
    assert (cohort.x_names, cohort.y_names) == (["a", "b"], ["u"])
    kept = people.set_axis(index.astype(str)).loc[cohort.subjects]
    assert len(kept) == 29
    assert_array_equal(np.c_[cohort.x, cohort.y], kept[[*"abu"]])


def test_an_id_column_counts_for_more_than_row_numbers(people):
    table = people.rename_axis("subject").reset_index()
    cohort = load(table[["subject", "a"]], table[["subject", "u"]][::-1].reset_index(drop=True))
    assert_array_equal(np.c_[cohort.x, cohort.y], people[[*"au"]])


def test_renumbered_frames_of_two_lengths_are_refused(people):
    people = people.reset_index(drop=True)
    with pytest.raises(ValueError, match="X has 30 filled rows and Y has 29"):
        load(people[["a"]], people[["u"]][1:].reset_index(drop=True))


def test_a_frame_joins_a_file_and_its_missing_values_are_missing(people, tmp_path):
    people[[*"uv"]].to_csv(tmp_path / "Y.csv")
    x = people[["a"]].assign(count=pd.array([None, *np.arange(29) % 7], dtype="Int64"))
    cohort = load(x.assign(flag=people["b"] > 0), tmp_path / "Y.csv")
    assert_array_equal(cohort.x[:2, 1], [np.nan, 0])
    assert_array_equal(cohort.x[:, 2], people["b"] > 0)


def test_a_second_level_of_the_index_labels_the_sessions(people):
    scans = pd.concat({"pre": people[["a"]][2:], "post": people[["a"]] + 1}, names=["visit", None])
    cohort = load(scans.swaplevel(), people["u"], scan="visit")
    assert list(cohort.scans[:4]) == ["post", "post", "post", "pre"]


def test_each_scan_has_its_noise_scale(people):
    x = people[["a"]].assign(scale=[np.nan, *np.linspace(1, 2, 29)])
    cohort = load(x, people["u"], x_retest=x[10:].assign(scale=5.0), noise_scale="scale")
    assert cohort.x_names == ["a"]
    assert_array_equal(cohort.noise_scale[cohort.scans == "1"], x["scale"][1:])
    assert_array_equal(cohort.noise_scale[cohort.scans == "2"], [5] * 20)
    with pytest.raises(ValueError, match=r"X, row 2, column 'scale'.*negative"):
        load(x.assign(scale=-x["scale"]), people["u"], noise_scale="scale", noise_variance=1)


def test_every_input_row_is_accounted_for(people):
    x = people[["a"]].drop(["p01", "p02"])
    x.loc["Total"] = x.sum()
    y = people["u"].drop(["p01", "p02", "p03"])
    about = (people[["b"]] > 0).astype(str).assign(b=lambda t: t["b"].drop("p04"))
    account = load(x, y, about, sites="b").account
    assert len(account) == len(x) + len(y) + len(about)
    assert dict(account.query("status != 'used'")[["subject", "status"]].to_numpy()) == {
        "p01": "no scan: only in participants",
        "p02": "no scan: only in participants",
        "Total": "a summary row, not a person",
        "p03": "not in Y",
        "p04": "no b",
    }


def test_noise_is_matched_by_name_in_memory_too(people):
    names = [*"ab"]
    for given in ({"b": 0.5, "a": 0.7}, pd.Series([0.5, 0.7], [*"ba"]), np.array([0.7, 0.5])):
        assert_array_equal(read_statement([given], "reliability", names, 2).values, [0.7, 0.5])
    covariance = people.cov()
    assert_array_equal(read_covariance(covariance[::-1], names, 2), covariance.iloc[:2, :2])
    with pytest.raises(ValueError, match="no covariance of a with a"):
        read_covariance(covariance.mask(np.eye(4) > 0), names, 2)


def test_a_retest_without_column_names_is_matched_by_position(people):
    x = people[[*"ab"]].to_numpy()
    cohort = load(x, people["u"].to_numpy(), x_retest=x + 1)
    assert_array_equal(cohort.x[1::2], cohort.x[::2] + 1)
    with pytest.raises(ValueError, match="no column for X1"):
        load(x, people["u"].to_numpy(), x_retest=people.to_numpy())


def test_a_categorical_dtype_makes_numbers_categories(people):
    x = people[["a"]].assign(arm=pd.Categorical([1, 2, 3] * 10), ill=[True, False, None] * 10)
    cohort = load(x, people["u"], confounds=("arm",))
    assert [variable.name for variable in cohort.confound_variables] == ["arm=1", "arm=2", "arm=3"]
    assert_array_equal(cohort.x[:3, 1], [1, 0, np.nan])
