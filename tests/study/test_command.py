"""eivfit fit and eivfit predict, as a user runs them."""

import json
import re
import resource
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from eivfit.cli import main
from eivfit.report.study import page as report
from eivfit.study import assemble

pytestmark = pytest.mark.usefixtures("files")

FIT = ["fit", "X.csv", "Y.csv", "--out", "out", "--folds", "2"]
ADJUST = ["--participants", "participants.tsv", "--confounds", "age", "site"]
VERSION_1 = Path(__file__).parent / "model-v1.npz"


@pytest.fixture
def no_report(monkeypatch):
    monkeypatch.setattr(report, "render_report", lambda *_: "")


def read(name):
    return pd.read_csv(name, index_col=0)


def snapshot():
    return {path: path.read_bytes() for path in Path("out").rglob("*.*")}


@pytest.mark.usefixtures("no_report")
def test_the_tables_give_the_model_in_original_units(people, save):
    people["a"] *= 1000
    save("X.csv", people[[*"abc"]])
    assert main([*FIT, *ADJUST, "--reliability", "0.98"]) == 0
    coefficients, intercepts = read("out/coefficients.csv"), read("out/intercepts.csv")
    assert list(coefficients) == ["u", "v"]
    assert_allclose(coefficients.loc[[*"ab"]], [[1e-3, 5e-4], [-1, -0.5]], rtol=0.3)
    assert list(read("out/predictions.csv").index) == list(people.index)

    save("new.csv", people[::-1][["site", "c", "age", "b", "a"]].rename(columns=str.upper))
    assert main(["predict", "out", "new.csv", "--exact", "--out", "new-y.csv"]) == 0
    terms = pd.get_dummies(people, prefix_sep="=", dtype=float).assign(intercept=1)
    by_hand = terms[coefficients.index] @ coefficients + terms[intercepts.index] @ intercepts
    assert_allclose(read("new-y.csv"), by_hand, atol=1e-7)


@pytest.mark.usefixtures("no_report")
def test_row_order_changes_no_byte(people, save):
    people.loc[["sub-003", "sub-020"], "a"] = np.nan

    def results(seed):
        for name, columns in [
            ("X.csv", "abc"),
            ("Y.csv", "uv"),
            ("participants.tsv", ["age", "site"]),
        ]:
            save(name, people[[*columns]].sample(frac=1, random_state=seed + len(columns)))
        assert main([*FIT, *ADJUST, "--groups", "site", "--penalty", "rank"]) == 0
        Path("out/input_rows.csv").unlink()  # it numbers the input's rows
        return snapshot()

    assert results(0) == results(10)


def test_a_failed_run_leaves_the_earlier_results_whole(monkeypatch, capsys):
    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(report, "render_report", lambda *_: "first")
    assert main(FIT) == 0
    earlier = snapshot()
    monkeypatch.setattr(report, "render_report", full_disk)
    assert main([*FIT, "--x-columns", "a"]) == 1
    assert snapshot() == earlier
    assert capsys.readouterr().err.endswith("eivfit: error: No space left on device\n")


def test_names_stay_text_in_the_report_and_the_tables(people, save, rng):
    names = ["<script>alert(1)</script>", r"$\frac{$ 厚", "=1+1"]
    save("X.csv", people[[*"abc"]].set_axis(names, axis=1))
    total = people[[*"abc"]].sum(axis=1)  # so many findings that a heat map names the covariates
    save("Y.csv", pd.DataFrame({name: total + rng.normal(0, 0.1, 40) for name in "uvwz"}))
    assert main(FIT) == 0
    html = Path("out/report.html").read_text(encoding="utf-8")
    assert "<script" not in html
    assert "&lt;script&gt;alert(1)" in html
    sources = re.findall(r'(?:src|href)="([^"#][^"]*)"', html)
    assert all(source.startswith("data:") for source in sources)
    assert read("out/coefficients.csv").index[2] == "'=1+1"


def test_a_report_is_written_when_nothing_is_found(people, save, rng):
    save("Y.csv", people[["u"]].assign(u=rng.normal(size=40)))
    assert main([*FIT, "--x-columns", "c", "--noise-variance", "0.1"]) == 0
    headline = json.loads(Path("out/summary.json").read_text())["answer"][0]["headline"]
    assert headline == "No clear association between c and u was found."
    assert f"<h1>{headline}</h1>" in Path("out/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("fit X.csv nothing.csv --out out", "nothing.csv: no such file"),
        ("fit X.csv --out out", "give X and Y first"),
        ("fit X.csv Y.csv --out Y.csv", "Y.csv is not a folder"),
        ("fit X.csv Y.csv --out out --reliability 2", "reliability must be above 0"),
        ("fit X.csv Y.csv --out out --mask X.csv", "--mask applies to no images"),
        ("predict X.csv X.csv --out p.csv", "X.csv is not a model"),
        (f"predict {VERSION_1.name} Y.csv --out p.csv", "no column for a, b, c"),
        (f"predict {VERSION_1.name} X.csv --out p.csv", "needs the confounds age, site"),
        (f"predict {VERSION_1.name} X.csv --out X.csv", "would overwrite an input"),
    ],
)
def test_a_mistake_gives_one_line(capsys, arguments, message):
    Path(VERSION_1.name).symlink_to(VERSION_1)
    assert main(arguments.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_too_many_covariates_are_refused_before_any_fit(capsys, monkeypatch):
    monkeypatch.setattr(assemble, "MAX_COVARIATES", 2)
    assert main(FIT) == 1
    assert "3 covariates is past the limit of 2" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("shape", "suffix", "subject"),
    [
        ((20, 1500), "npy", "20 scans, 1,500 covariates and 1,500 responses need about 0.9 GB"),
        ((50_000, 60), "npy", "50,000 scans, 60 covariates and 60 responses need about 0.7 GB"),
        ((50_000, 60), "parquet", "X.parquet: 3,000,000 values need about 0.7 GB"),
    ],
    ids=["the fit", "the join", "the reading"],
)
def test_a_study_past_the_cap_on_memory_is_refused(
    capsys, monkeypatch, rng, shape, suffix, subject
):
    monkeypatch.setattr(resource, "getrlimit", lambda kind: (2_620_000_000, -1))
    monkeypatch.setattr(assemble, "gather", assemble.gather if shape[0] == 20 else None)
    for name in "XY":
        np.save(f"{name}.npy", table := rng.normal(size=shape))
        if suffix == "parquet":
            pd.DataFrame(table).add_prefix(name).to_parquet(f"{name}.parquet")
    assert main(["fit", f"X.{suffix}", f"Y.{suffix}", "--out", "out"]) == 1
    assert f"{subject} of memory, and this process may use 0.6 GB" in capsys.readouterr().err


def test_a_version_1_model_still_predicts_what_it_did(capsys):
    """Never regenerate the file: it stands for the models that users have saved."""
    Path("new.csv").write_text(
        "id,a,b,c,age,site\np1,1,0,0.5,30,Bern\np2,-9999,1,0,50,Rome\np3,1,1,1,,Oslo\n"
    )
    assert main(["predict", str(VERSION_1), "new.csv", "--out", "p.csv"]) == 0
    assert_allclose(
        read("p.csv"),
        [[1.426367307, 0.9738181632], [0.9335200897, 0.8479461161], [np.nan, np.nan]],
        rtol=1e-8,
    )
    assert "no site of Rome" in capsys.readouterr().out


def test_a_newer_model_asks_for_an_upgrade(capsys):
    header = json.dumps({"format": "eivfit-model", "version": 99}).encode()
    np.savez("newer.npz", header=np.frombuffer(header, dtype=np.uint8))
    assert main(["predict", "newer.npz", "X.csv", "--out", "p.csv"]) == 1
    assert "has format 99" in capsys.readouterr().err


@pytest.mark.usefixtures("no_report")
def test_a_retest_of_y_corrects_the_error_that_x_and_y_share(rng, save):
    """Head motion, say, moves both measures of one scan. The true slope is 1."""
    truth = rng.normal(size=(3000, 1))
    outcome = truth + 0.5 * rng.normal(size=truth.shape)
    ids = pd.Index([f"sub-{n}" for n in range(3000)], name="participant_id")
    for scan, rows in [("", 3000), ("2", 1500)]:
        motion = 0.7 * rng.normal(size=truth.shape)
        save(f"X{scan}.csv", pd.DataFrame(truth + motion, ids, ["a"])[:rows])
        save(f"Y{scan}.csv", pd.DataFrame(outcome - motion + len(scan), ids, ["u"])[:rows])

    def slope(*options):
        assert main([*FIT, "--x-retest", "X2.csv", *options]) == 0
        return read("out/coefficients.csv").loc["a", "u"]

    assert slope("--y-retest", "Y2.csv") == pytest.approx(1, abs=0.06)
    assert slope() == pytest.approx(1 - 0.49 * 0.75, abs=0.06)
