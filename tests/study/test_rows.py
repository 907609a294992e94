"""Whose row is whose."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

pytestmark = pytest.mark.usefixtures("files")


def respelt(frame, template, name):
    return frame.set_axis(pd.Index([template.format(int(i[4:])) for i in frame.index], name=name))


def test_rows_are_joined_by_id_and_the_dropped_are_named(people, save, load):
    save("Y.csv", people[[*"uv"]].drop("sub-007")[::-1])
    save("participants.tsv", people.assign(age=people["age"].drop("sub-009")), na_rep="n/a")
    with Path("X.csv").open("a") as file:
        file.write(",1,2,3\nTotal,4,5,6\n")
    cohort, log = load(participants="participants.tsv", confounds="age")
    kept = people.assign(age=people["age"].drop("sub-009")).drop("sub-007")
    assert_array_equal(cohort.subjects, kept.index)
    assert_array_equal(np.c_[cohort.x, cohort.y, cohort.confounds], kept[[*"abcuv", "age"]])
    assert log.dropped == {
        "X.csv, row 42": "no ID",
        "Total": "a summary row, not a person",
        "sub-007": "not in Y.csv",
    }


@pytest.mark.parametrize(
    ("template", "name"),
    [("{}.0", "ID"), ("{:05}", "SUB_ID"), ("{:03}", "lh.aparc.thickness"), ("sub-{:03}", None)],
)
def test_ordinary_spellings_of_an_id_need_no_option(people, save, load, template, name):
    save("Y.csv", respelt(people[[*"uv"]], template, name)[::-1])
    assert_array_equal(load()[0].y, people[[*"uv"]])


def test_other_spellings_need_a_pattern_and_say_so(people, save, load):
    save("Y.csv", respelt(people[[*"uv"]], "Site_1_{:07}", "SubjID")[::-1])
    with pytest.raises(ValueError, match=r"only 0 IDs.*sub-001.*Site_1_0000001.*--id-pattern"):
        load()
    assert_array_equal(load(id_pattern=r"(\d+)$")[0].y, people[[*"uv"]])


def test_of_several_id_columns_the_one_that_matches_is_used(people, save, load):
    frame = people[[*"uv"]].rename_axis("folder").reset_index()
    frame.insert(0, "subject_id", range(40, 0, -1))
    frame["folder"] = "scan" + frame["folder"]
    save("X.csv", people[[*"abc"]].set_axis(frame["folder"]))
    save("Y.csv", frame, index=False)
    cohort, _ = load()
    assert cohort.y_names == ["u", "v"]
    assert_array_equal(cohort.y, people[[*"uv"]])


def test_a_saved_row_index_is_neither_id_nor_covariate(people, save, load):
    save("X.csv", people[[*"abc"]].reset_index())
    save("Y.csv", people[[*"uv"]][::-1].reset_index())
    cohort, log = load()
    assert_array_equal(np.c_[cohort.x, cohort.y], people[[*"abcuv"]])
    assert log.unused == {"an ID or a row number": ["(unnamed)"]}


def test_duplicate_ids_are_an_error_with_examples(people, save, load):
    save("X.csv", people[[*"abc"]].rename({"sub-003": "sub-002"}))
    with pytest.raises(ValueError, match=r"IDs repeat.*sub-002.*rows 3, 4.*--scan"):
        load()


def test_position_is_never_used_silently_when_there_are_ids(people, load):
    np.save("Y.npy", people[[*"uv"]])
    with pytest.raises(ValueError, match=r"X.csv has IDs.*--by-position"):
        load(y="Y.npy")
    cohort, _ = load(y="Y.npy", by_position=True)
    assert_array_equal(
        np.c_[cohort.x, cohort.y], people[[*"abcuv"]].iloc[cohort.subjects.astype(int) - 1]
    )


def test_an_unknown_first_column_of_serial_numbers_is_asked_about(people, save, load):
    save("X.csv", respelt(people[[*"abc"]], "7{:02}", "PIDN"))
    save("Y.csv", respelt(people[[*"uv"]], "7{:02}", "code")[::-1])
    with pytest.raises(ValueError, match="is 'PIDN' the subject ID"):
        load()
    assert_array_equal(load(id=["PIDN", "code"])[0].y, people[[*"uv"]])


def test_serial_numbers_that_both_tables_have_are_their_ids(people, save, load):
    people["PIDN"] = np.arange(40) * 7 + 300
    save("X.csv", people[[*"abc", "PIDN"]], index=False)
    cohort, _ = load(y=save("Y.csv", people[[*"uv", "PIDN"]][::-1], index=False))
    assert_array_equal(np.c_[cohort.x, cohort.y], people[[*"abcuv"]])


def test_without_ids_tables_must_line_up_and_their_order_is_immaterial(people, save, load):
    def cohort(frame, y_rows=slice(None)):
        save("X.csv", frame[[*"abc"]], index=False)
        return load(y=save("Y.csv", frame[[*"uv"]][y_rows], index=False))[0]

    assert_array_equal(cohort(people).x, cohort(people[::-1]).x)
    with pytest.raises(ValueError, match=r"X.csv has 40 filled rows and Y.csv has 39"):
        cohort(people, slice(1, None))


def test_repeated_rows_are_ordered_by_scan_and_share_the_persons_y(people, save, load):
    later = (people[[*"abc"]][:12] + 1).assign(visit="ses-10")
    save("X.csv", pd.concat([later, people[[*"abc"]].assign(visit="ses-2")]))
    cohort, _ = load(scan="visit")
    assert (cohort.people, cohort.rescanned, cohort.y_rescanned) == (40, 12, False)
    assert list(cohort.scans[:2]) == ["ses-2", "ses-10"]
    assert_allclose(cohort.x[1], cohort.x[0] + 1)
    assert_array_equal(cohort.y, people.loc[cohort.subjects, [*"uv"]])
    assert_array_equal(load(repeated_rows=True)[0].x[0], cohort.x[1])


def test_a_retest_is_matched_by_id_and_by_column_pattern(people, save, load):
    save("X.csv", people[[*"ab"]].set_axis(["L_cuneus_thickavg", "R_cuneus_thickavg"], axis=1))
    retest = [
        save(
            f"{side}.tsv",
            (people[[column]] + 1)[:4:-1].set_axis([f"{side}_cuneus_thickness"], axis=1),
        )
        for side, column in [("rh", "b"), ("lh", "a")]
    ]
    with pytest.raises(ValueError, match=r"no column for L_cuneus_thickavg.*--column-pattern"):
        load(x_retest=retest)
    cohort, _ = load(x_retest=retest, column_pattern="^([lr])h?_(.+)_thick")
    assert cohort.rescanned == 35
    assert_allclose(cohort.x[cohort.scans == "2"], people[[*"ab"]][5:] + 1)


def test_too_few_people_or_rescans_are_refused(people, save, load):
    with pytest.raises(ValueError, match="5 people have a rescan"):
        load(x_retest=save("again.csv", people[:5]))
    with pytest.raises(ValueError, match=r"9 people can be used.*31 dropped: not in Y.csv"):
        load(y=save("Y.csv", people[[*"uv"]][:9]))


@pytest.mark.parametrize("name", ["subject", "participant"])
@pytest.mark.parametrize("start", [1, 11])
def test_a_row_counter_named_id_yields_to_the_real_id(people, save, load, name, start):
    people.index = pd.RangeIndex(1, 41, name="subject")
    y = people[[*"uv"]].rename_axis(name).loc[start:][::-1].reset_index()
    save("X.csv", people[[*"abc"]])
    save("Y.csv", y.set_axis(pd.RangeIndex(1, len(y) + 1, name="ID")))
    assert_array_equal(load()[0].y, people.loc[start:, [*"uv"]])


def test_columns_that_pair_the_rows_differently_are_refused(people, save, load):
    counter = pd.RangeIndex(1, 41, name="ID")
    named = people.rename_axis("name")
    save("X.csv", named[["a"]].reset_index().set_axis(counter))
    save("Y.csv", named[["u"]][::-1].reset_index().set_axis(counter))
    with pytest.raises(ValueError, match="'ID' and 'name' pair the rows"):
        load()
    save("X.csv", people[["a"]])
    save("Y.csv", people[["u"]].assign(rid=people.index[::-1]).rename_axis("subject"))
    with pytest.raises(ValueError, match="both 'subject' and 'rid' match"):
        load()


def test_saved_row_names_in_two_orders_are_asked_about(people, save, load):
    people = people.reset_index(drop=True)
    save("X.csv", people[[*"abc"]])
    save("Y.csv", people[[*"uv"]][::-1])
    with pytest.raises(ValueError, match=r"different orders.*--id '\(unnamed\)'"):
        load()
    assert_array_equal(load(id="(unnamed)")[0].y, people[[*"uv"]])


@pytest.mark.parametrize("visit", ["{0}_ses-{1}.long.{0}", "{0}_MR{1}.long.{0}", "{0}_ses-{1}"])
def test_ids_that_name_visits_count_a_person_once(people, save, load, visit):
    visits = [people[["a"]].rename(lambda who, n=n: visit.format(who, n)) + n for n in (2, 1)]
    save("X.csv", pd.concat(visits))
    with pytest.raises(ValueError, match=r"IDs repeat.*--scan session"):
        load()
    cohort, _ = load(scan="session")
    assert (cohort.people, cohort.rescanned) == (40, 40)
    assert_allclose(cohort.x[1::2, 0], people["a"] + 2)


@pytest.mark.parametrize(("person", "region"), [("sub-{}", "r{}"), ("IXI{}", "lh_region{}")])
def test_a_transposed_table_is_refused(save, load, rng, person, region):
    rows, columns = ([name.format(n) for n in range(30)] for name in (region, person))
    for name in ("X.csv", "Y.csv"):
        save(name, pd.DataFrame(rng.normal(size=(30, 30)), rows, columns))
    with pytest.raises(ValueError, match=r"X\.csv seems to have a column for each person"):
        load()
