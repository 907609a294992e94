"""The tutorial's commands, run as printed, give what it says."""

import re
import runpy
import shlex
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from eivfit.cli import main
from eivfit.study.spec import StudySpec

ROOT = Path(__file__).parents[2]
TUTORIAL = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")


def section(title):
    return re.search(rf"(?ms)^#+ {title}\b.*?(?=^## |\Z)", TUTORIAL)[0]


def follow(title):
    (block,) = re.findall(r"(?s)```sh\n(.*?)```", text := section(title))
    program, *arguments = shlex.split(block.removeprefix("./run ").replace("\\\n", ""))
    if program == "python":
        runpy.run_path(*arguments)
    elif program == "eivfit":
        assert main(arguments) == 0
    else:
        subprocess.run(
            [sys.executable, "-m", program, *arguments, "-s", ROOT / "Snakefile"], check=True
        )
    for quoted in re.findall(r"(?m)^> (.*)", text):
        assert quoted in report(arguments[arguments.index("--out") + 1])


def report(folder):
    return Path(folder, "report.html").read_text(encoding="utf-8")


def found(folder):
    return pd.read_csv(f"{folder}/effects.csv").query("kind == 'marginal' and q <= 0.05")


@pytest.fixture(autouse=True)
def made_up_study(in_scratch_folder):
    Path("docs").symlink_to(ROOT / "docs")
    Path("data").mkdir()
    Path("data/tractometry.csv").symlink_to(ROOT / "data/tractometry.csv")
    follow("Tutorial")


def test_correction_brings_the_interval_onto_the_truth():
    follow("2")
    assert found("example/adjusted").upper.item() < 30
    follow("3")
    effect = found("example/corrected").squeeze()
    assert effect.lower < 50 < effect.upper


def test_the_readme_s_study_runs_as_typed():
    readme = (ROOT / "README.md").read_text(encoding="utf-8").replace("\\\n", "")
    assert main(shlex.split(re.search(r"(?m)^\./run eivfit (.*)", readme)[1])) == 0
    assert found("example/results").estimate.item() == pytest.approx(47, abs=0.5)


@pytest.mark.slow
def test_no_adjustment_a_reliability_and_python():
    follow("1")
    follow("4")
    names = {}
    exec(re.search(r"(?s)```python\n(.*?)```", TUTORIAL)[1], names)
    written = pd.read_csv("example/stated/effects.csv")
    assert_allclose(names["study"].effects.estimate, written.estimate, rtol=1e-6)


@pytest.mark.slow
def test_several_responses_and_prediction():
    follow("6")
    effects = found("example/volumes")
    assert len(effects) == 8
    truth = [1000 if "Hippocampus" in name else 400 for name in effects.response]
    assert_allclose(effects.estimate, truth, rtol=0.2)
    follow("7")
    assert pd.read_csv("example/predicted.csv", index_col=0).dropna().shape == (5, 4)


@pytest.mark.slow
def test_images_and_tract_profiles():
    follow("8")
    assert pd.read_csv("example/voxels/peaks.csv").covariate[0] == "lh_entorhinal_thickness"
    assert "Maps of Y" in report("example/voxels")
    follow("9")
    assert "along the tracts" in report("example/tracts")


@pytest.mark.slow
def test_the_workflow_gives_the_commands_result():
    follow("3")
    Path("example/study.yaml").write_text(re.search(r"(?s)```yaml\n(.*?)```", TUTORIAL)[1])
    follow("11")
    assert_allclose(found("studies/memory").estimate, found("example/corrected").estimate)
    assert Path("figures/memory.png").exists()


@pytest.mark.slow
def test_a_formula_finds_the_effect_and_no_interaction():
    follow("10")
    effect = found("example/interaction").squeeze()
    assert effect.term == "lh_entorhinal_thickness"
    assert effect.lower < 50 < effect.upper


def test_the_reference_names_every_option():
    reference = "".join(
        (ROOT / f"docs/{page}.md").read_text(encoding="utf-8")
        for page in ("studies", "files", "images")
    )
    flags = [f"`--{option.name.replace('_', '-')}" for option in fields(StudySpec)]
    assert [flag for flag in flags if flag not in reference] == []
