import csv
import json

import numpy as np
import pytest

from eivfit.io.output import (
    check_folder,
    check_prediction_file,
    staged_file,
    staged_folder,
    staged_predictions,
    write_csv,
)


def publish(out, **files):
    with staged_folder(out) as folder:
        for name, text in files.items():
            (folder / name).write_text(text)
        listed = {"eivfit": {"files": [*files, "summary.json"]}}
        (folder / "summary.json").write_text(json.dumps(listed))


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.suffix != ".json"}


def test_a_run_replaces_its_own_files_and_no_others(tmp_path):
    (tmp_path / "notes").write_text("mine")
    publish(tmp_path, table="old", stale="old")
    publish(tmp_path, table="new")
    assert contents(tmp_path) == {"notes": "mine", "table": "new"}


def test_a_users_file_of_the_same_name_is_not_overwritten(tmp_path):
    publish(tmp_path, table="old")
    (tmp_path / "maps").write_text("mine")
    with pytest.raises(ValueError, match="maps, which eivfit did not write"):
        publish(tmp_path, table="new", maps="new")
    assert contents(tmp_path) == {"maps": "mine", "table": "old"}


def test_names_stay_text_and_gaps_stay_empty(tmp_path):
    values = np.array([[-1.5, np.nan], [1e-12, 3]])
    write_csv(tmp_path / "t.csv", {"name": ["=1+1", 'nan, "x"']}, ["@a", "-b"], values)
    assert list(csv.reader((tmp_path / "t.csv").read_text().splitlines())) == [
        ["name", "'@a", "'-b"],
        ["'=1+1", "-1.5", ""],
        ['nan, "x"', "1e-12", "3"],
    ]


def test_a_clash_is_found_beforehand(tmp_path):
    publish(tmp_path, table="old")
    (tmp_path / "r2.nii.gz").write_text("mine")
    with pytest.raises(ValueError, match=r"holds r2\.nii\.gz"):
        check_folder(tmp_path, ["table", "r2.*"])
    with pytest.raises(ValueError, match="table would be replaced"):
        check_folder(tmp_path, ["table"], inputs=[tmp_path / "table"])


def test_a_rerun_clears_what_a_killed_run_left(tmp_path):
    killed = [staged_folder(tmp_path), staged_file(tmp_path / "p"), staged_file(tmp_path / "other")]
    folder, file, other = (run.__enter__() for run in killed)
    publish(tmp_path, table="new")
    with staged_file(tmp_path / "p") as draft:
        draft.write_text("new")
    assert [folder.exists(), file.parent.exists(), other.parent.exists()] == [False, False, True]


def test_predictions_replace_only_predictions(tmp_path):
    out = tmp_path / "p.csv"
    with staged_predictions(out) as draft:
        write_csv(draft, {"subject": ["s1"]}, ["u"], np.array([[0.5]]))
    check_prediction_file(out, [])
    for data in (out.read_text() + '"s2",1\n', '"subject","u"\n"s1",0.3333333333\n'):
        out.write_text(data)
        with pytest.raises(ValueError, match="did not write"):
            check_prediction_file(out, [])
    publish(tmp_path, **{"coefficients.csv": ""})
    with pytest.raises(ValueError, match="a study's results"):
        check_prediction_file(tmp_path / "coefficients.csv", [])


def test_of_two_runs_into_one_folder_the_first_is_told_of_the_second(tmp_path):
    with (
        pytest.raises(ValueError, match="another run is writing"),
        staged_folder(tmp_path) as first,
    ):
        publish(tmp_path, table="second")
        (first / "table").write_text("first")
    assert contents(tmp_path) == {"table": "second"}


def test_a_scratch_folder_has_the_permissions_of_any_new_folder(tmp_path):
    (tmp_path / "plain").mkdir()
    with staged_folder(tmp_path) as scratch:
        assert scratch.stat().st_mode == (tmp_path / "plain").stat().st_mode
