"""The whole quick run of both papers: in a checkout, and from installed packages."""

import json
import os
import re
import shutil
import subprocess
import sys

import nbformat
import pandas as pd
import pytest

from eivfit.provenance.config import configure
from eivfit.provenance.files import ROOT

pytestmark = pytest.mark.slow

DEFAULTS = configure({"configfiles": [], "config": {}})
FIGURES = {name: DEFAULTS.figures[name] for name in DEFAULTS.offline}


@pytest.fixture(scope="module")
def checkout(new_project):
    project = new_project(toy=False)
    project.commit()
    project.snakemake(cores=2)
    return project


def provenance(results, name):
    return json.loads((results / f"figures/{name}.provenance.json").read_text())


def install(requirement, site):
    """The package alone: its dependencies are this environment's, so no network is needed."""
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--target", site]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, requirement], check=True)


def reproduce(site, home, *arguments):
    home.mkdir()
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "PYTHONPATH": str(site)}
    env |= {key: value for key, value in os.environ.items() if "BLAS" in key}  # they move last bits
    command = [sys.executable, site / "bin/eivfit", "reproduce", "my run", *arguments]
    subprocess.run([*command, "--config", "size=quick"], cwd=home, env=env, check=True)
    assert [entry.name for entry in home.iterdir()] == ["my run"]
    return home / "my run/runs/quick"


def test_a_run_builds_every_figure_and_leaves_git_clean(checkout):
    expected = {f"{name}.{kind}" for name in FIGURES for kind in ("png", "pdf", "csv")}
    assert set(checkout.figures()) == expected | {"claims.csv"}
    assert checkout.git("status", "--porcelain") == ""
    assert "Nothing to be done" in checkout.snakemake()
    record = provenance(checkout.results, "tractometry")
    assert (record["commit"], record["dirty"]) == (checkout.git("rev-parse", "HEAD").strip(), False)


@pytest.fixture(scope="module")
def pages(checkout, tmp_path_factory):
    """The run's pages, with a study's report."""
    folder = tmp_path_factory.mktemp("pages")
    for part in ("figures", "notebooks"):
        shutil.copytree(checkout.results / part, folder / part)
    columns = ["--x-columns", "md:*Corticospinal*", "--y-columns", "fa:*Arcuate*"]
    table = "data/tractometry.csv"
    checkout.eivfit(
        "fit", table, table, *columns, "--reliability", "0.8", "--out", folder / "study"
    )
    return folder


def test_in_a_browser_no_page_overflows_shows_tex_or_has_a_dead_link(browser, pages):
    assert browser(pages) == []


def test_the_browser_finds_such_faults(browser, tmp_path):
    faulty = '<p style="width: 500px">$x$ <a href="#nowhere">link</a><math><mi>\\odd</mi></math>'
    (tmp_path / "page.html").write_text(f"<!doctype html>{faulty}")
    found = "\n".join(browser(tmp_path))
    assert "at 390 px overflows" in found and "at 1280 px overflows" not in found
    assert all(fault in found for fault in ("shows TeX", "does not typeset", "dead link"))


def test_each_csv_has_a_key_to_its_columns(checkout):
    for name, figure in FIGURES.items():
        table = pd.read_csv(checkout.results / f"figures/{name}.csv")
        assert set(table) <= set(figure.description["columns"]), name


def test_each_notebook_ends_with_its_verdicts(checkout):
    claims = pd.read_csv(checkout.results / "figures/claims.csv")
    assert set(claims.figure) == set(FIGURES)
    for row in claims.itertuples():
        path = checkout.results / f"notebooks/executed/{row.figure}.ipynb"
        (cell,) = (cell for cell in nbformat.read(path, 4).cells if cell.id == "verdicts")
        assert row.claim in cell.source and row.measured in cell.source


def test_an_estimator_of_ones_own_joins_each_comparison_and_changes_nothing_else(
    checkout, tmp_path
):
    project = checkout.copy(tmp_path)
    project.append("workflow/quick.yaml", "estimators: {mine: eivfit:CorrectedLinearRegression}\n")
    project.snakemake(cores=2)
    before, after = checkout.figures(), project.figures()
    changed = {name.partition(".")[0] for name in before if before[name] != after[name]}
    assert changed == {name for name, figure in FIGURES.items() if figure.compares_methods}
    for name in changed:
        lines = after[f"{name}.csv"].splitlines()
        theirs = [line for line in lines if b"mine (yours)" not in line]
        assert theirs == before[f"{name}.csv"].splitlines() != lines


def test_the_manuals_recipe_for_an_estimator_works(checkout, tmp_path):
    project, manual = checkout.copy(tmp_path), (ROOT / "docs/workflow.md").read_text()
    recipe = manual.partition("## Your own estimator")[2]
    module, config, *_ = re.findall(r"```\w+\n(.*?)```", recipe, re.DOTALL)
    (project.root / "mine.py").write_text(module)
    project.append("workflow/quick.yaml", config)
    project.snakemake("structure", cores=2)
    errors = pd.read_csv(project.results / "figures/structure.csv").groupby("method").error.max()
    assert (errors[["subtracted (yours)", "bayes (yours)"]] < 1).all()


def test_every_formula_of_the_notebooks_is_rendered(checkout):
    for name in FIGURES:
        page = (checkout.results / f"notebooks/executed/{name}.html").read_text()
        prose = "".join(part.partition("<details>")[0] for part in page.split("</details>"))
        assert "$" not in prose and "\\" not in prose, name


def test_lint_asks_only_for_conda_and_the_report_has_the_captions(checkout, tmp_path):
    lints = re.findall(r"^ +\* (.*)", checkout.snakemake("--lint", status=1), re.MULTILINE)
    assert set(lints) == {"Specify a conda environment or container for each rule.:"}
    checkout.snakemake("--report", str(tmp_path / "report.html"))
    assert "77 people" in (tmp_path / "report.html").read_text()


def test_a_wheel_gives_the_same_bytes_and_writes_only_in_its_folder(checkout, tmp_path):
    checkout.python("-m", "hatchling", "build", "--target", "wheel", "--directory", str(tmp_path))
    (wheel,) = tmp_path.glob("*.whl")
    install(wheel, site := tmp_path / "site packages")
    installed = {file: file.stat().st_mtime_ns for file in site.rglob("*")}

    results = reproduce(site, tmp_path / "home", "tractometry")

    built = checkout.figures(results)
    assert len(built) == 3 and built.items() <= checkout.figures().items()
    assert {file: file.stat().st_mtime_ns for file in site.rglob("*")} == installed
    # Equal digests show that the wheel has every source of the other figures and of the pages.
    assert digests(results.parents[1]) == digests(checkout.root) != set()


def digests(directory):
    return {file.stem for file in directory.glob(".snakemake/recipes/*.json")}


def test_an_install_from_git_knows_its_commit(checkout, tmp_path):
    install(f"git+{checkout.root.as_uri()}", site := tmp_path / "site")
    record = "data/generated/double_descent/records/draw_data.0-of-1.json"
    results = reproduce(site, tmp_path / "home", f"runs/quick/{record}")
    commit = json.loads((results / record).read_text())["commit"]
    assert commit == checkout.git("rev-parse", "HEAD").strip()
