"""Reruns and the targets outside the default run, on the toy project."""

import json
import shutil

import nbformat
import numpy as np
import pandas as pd
import pytest
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from matplotlib.image import imread
from nbclient import NotebookClient

from eivfit.papers.tex import span

pytestmark = pytest.mark.slow

DRAWING = {"toy", "index"}
JUDGING = DRAWING | {"claims"}
EVERYTHING = JUDGING | {"draw_data", "run_estimators", "summarise_batches", "evaluate_bounds"}


@pytest.mark.parametrize(
    ("file", "rules"),
    [
        ("src/eivfit/seeds.py", EVERYTHING),
        ("src/eivfit/papers/figures/toy/bounds.py", JUDGING | {"evaluate_bounds"}),
        ("src/eivfit/report/style.py", DRAWING),
        ("notebooks/toy.py", DRAWING),
        ("src/eivfit/papers/figures/toy/claims.py", JUDGING),
        ("workflow/claims/toy.yaml", JUDGING),
        ("workflow/papers.yaml", {"claims", "index"}),
        ("workflow/scripts/index.py", {"index"}),
    ],
)
def test_an_edit_reruns_exactly_its_users_without_dates_or_snakemakes_memory(toy, file, rules):
    shutil.rmtree(toy.root / ".snakemake")
    toy.append(file)
    assert toy.stale() == rules


def test_a_date_a_commit_the_machinery_and_unused_code_rerun_nothing(toy):
    for file in [*toy.root.glob("src/eivfit/provenance/*.py"), *toy.root.glob("workflow/rules/*")]:
        toy.append(file)
    toy.append("src/eivfit/solvers/low_rank.py")
    for file in [*toy.root.glob("src/**/*.py"), *toy.root.glob("workflow/**/*")]:
        file.touch()
    toy.commit()
    assert toy.stale() == set()


def test_force_executes_one_notebook_and_nothing_else(built_toy):
    assert built_toy.stale("toy", "--force") == {"toy"}


def test_a_dry_run_of_other_settings_leaves_the_results_current(toy):
    assert toy.stale(config=["seed=7"]) == EVERYTHING
    assert toy.stale() == set()


def test_going_back_to_a_seed_gives_its_bytes_again(toy, built_toy):
    toy.snakemake("toy", config=["seed=7"])
    assert toy.figures()["toy.csv"] != built_toy.figures()["toy.csv"]
    assert "--config seed=7" in toy.eivfit("trace", "runs/quick/figures/toy.pdf")
    # Snakemake now remembers seed 0, as if seed 7 had been run from another directory.
    shutil.rmtree(toy.root / ".snakemake")
    shutil.copytree(built_toy.root / ".snakemake", toy.root / ".snakemake")
    toy.snakemake("toy")
    assert toy.figures() == built_toy.figures()


def test_verify_accepts_the_refreshed_numbers_and_names_a_change(new_project):
    project = new_project(toy=True)
    default = ["size=default", "folder=."]
    project.snakemake("refresh", "gallery", config=[*default, "seeds=2"])
    gallery = project.root / "docs/gallery"
    assert (gallery / "toy.png").read_bytes() == project.figures(project.root)["toy.png"]
    assert "(toy.png)" in (gallery / "README.md").read_text()
    assert "**Holds** in 2 of 2 seeds" in (gallery / "README.md").read_text()
    assert "agrees  toy.csv" in project.snakemake("verify", config=default)

    # A copy of a figure is traced by the digest that it carries.
    assert "\nCurrent" in project.eivfit("trace", "docs/gallery/toy.png")

    mistake = "\n\nevaluate = lambda *given, right=evaluate: right(*given).assign(bound=1.0)\n"
    project.append("src/eivfit/papers/figures/toy/bounds.py", mistake)
    output = project.snakemake("verify", config=default, status=1)
    assert "DIFFERS toy.csv" in output and "column bound differs in 2 of 2 rows" in output
    assert "column error" not in output and "agrees  claims.csv" in output


def test_seeds_repeats_the_run_and_gives_each_range_over_them_all(toy, built_toy):
    assert toy.stale("seeds") == EVERYTHING - JUDGING | {"seeds"}
    toy.snakemake("seeds", config=["seeds=2"])
    assert toy.figures() == built_toy.figures()
    (row,) = pd.read_csv(toy.results / "figures/seeds/claims.csv").itertuples()
    page = (toy.results / "figures/seeds/index.html").read_text()
    assert row.seeds == "in 2 of 2 seeds" and row.seeds in page and 'src="../toy.png"' in page

    toy.snakemake("toy", config=["seed=1"])
    errors = [
        pd.read_csv(run.results / "figures/toy.csv").error.iloc[-1] for run in (toy, built_toy)
    ]
    assert errors[0] != errors[1]
    assert row.headline == f"A mean's error falls to {span(pd.Series(errors), '.2g')}."


def test_an_estimator_of_ones_own_is_traced_and_an_edit_reruns_only_its_fits(toy, built_toy):
    (toy.root / "lab").mkdir()
    (toy.root / "lab/base.py").write_text("from sklearn.linear_model import Ridge\n")
    (toy.root / "lab/fit.py").write_text("from .base import Ridge\nclass Mine(Ridge): pass\n")
    mine = "{class: 'lab.fit:Mine', parameters: {alpha: 10, fit_intercept: false}}"
    plain = "sklearn.dummy:DummyRegressor"
    toy.append("workflow/quick.yaml", f"estimators: {{mine: {mine}, plain: '{plain}'}}\n")
    assert toy.stale() == DRAWING | {"fit_own", "summarise_own"}
    toy.snakemake()

    # On the same draws, ridge shrinks the mean of n numbers by n/(n + 10).
    errors = pd.read_csv(toy.results / "figures/toy.csv").set_index(["method", "n"]).error
    np.testing.assert_allclose(errors["plain (yours)"], errors["mean"])
    np.testing.assert_allclose(errors["mine (yours)"] / errors["mean"], [1 / 4, 100 / 121])
    assert toy.figures()["claims.csv"] == built_toy.figures()["claims.csv"]
    assert toy.stale() == set()

    toy.append("lab/base.py")
    output = toy.eivfit("trace", "runs/quick/figures/toy.png", status=1)
    assert "lab/base.py changed (from rule fit_own.mine on)" in output
    assert toy.stale() == DRAWING | {"fit_own", "summarise_own"}
    assert "estimator=plain" not in toy.snakemake("--dry-run")


def test_an_executed_notebook_runs_again_as_it_stands(toy):
    path = toy.results / "notebooks/executed/toy.ipynb"
    notebook = nbformat.read(path, as_version=4)
    written = (toy.results / "figures/toy.png").stat().st_mtime_ns
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(notebook, km=kernel, resources={"metadata": {"path": path.parent}})
    client.execute(cleanup_kc=True)
    shown = [o.data for cell in notebook.cells for o in cell.get("outputs", []) if "data" in o]
    assert "image/png" in shown[0] and shown[1]["text/markdown"] == "There are 2 sizes."
    assert (toy.results / "figures/toy.png").stat().st_mtime_ns == written


def test_a_study_gets_the_dag_and_the_results_of_eivfit_fit(toy, rng):
    x = rng.normal(size=(60, 4))
    y = x[:, :2] @ rng.normal(size=(2, 3)) + rng.normal(size=(60, 3))
    subjects = pd.Index([f"sub-{number:02}" for number in range(60)], name="participant_id")
    for name, values in {"x": x, "y": y}.items():
        pd.DataFrame(values, subjects).add_prefix(name).to_csv(toy.root / f"my {name}.csv")
    toy.append("workflow/quick.yaml", "studies: {mine: {x: my x.csv, y: my y.csv}}\n")
    assert toy.stale() == {"fit_study", "mine", "index"}

    toy.snakemake()
    toy.eivfit("fit", "my x.csv", "my y.csv", "--out", "direct")

    effects = toy.results / "studies/mine/effects.csv"
    direct = pd.read_csv(toy.root / "direct/effects.csv")
    pd.testing.assert_frame_equal(pd.read_csv(effects), direct, rtol=1e-9)
    images = [
        toy.results / name for name in ("figures/mine.png", "studies/mine/figures/effects.png")
    ]
    np.testing.assert_array_equal(*map(imread, images))
    assert "\nCurrent" in toy.eivfit("trace", "runs/quick/figures/mine.pdf")
    assert "studies/mine/report.html" in (toy.results / "figures/index.html").read_text()
    record = json.loads((toy.results / "figures/mine.provenance.json").read_text())
    assert "my x.csv" in record["steps"][0]["sources"]
    assert toy.stale() == set()
    assert "my x.csv, my y.csv" in toy.snakemake("--dry-run", "--forcerun", "fit_study")
    (toy.results / "studies/mine/report.html").unlink()
    assert "fit_study" in toy.stale()

    before = effects.read_bytes()
    toy.append("my x.csv", "sub-00,1,2,3,4\n")
    assert "my x.csv changed" in toy.eivfit("trace", "runs/quick/figures/mine.png", status=1)
    assert "sub-00" in toy.snakemake("mine", status=1)
    assert effects.read_bytes() == before


def test_a_study_may_list_more_files_than_a_command_line_holds(toy):
    names = [f"{'scans' * 20}-{number}.csv" for number in range(2000)]
    for name in names:
        (toy.root / name).touch()
    toy.append("workflow/quick.yaml", f"studies: {{many: {{x: {names[0]}, y: {names}}}}}\n")
    toy.snakemake("many", status=1)
    # The job started, and got as far as the files, which are empty.
    assert f"studies.many: {names[0]}" in (toy.results / "logs/many/fit_study.log").read_text()
