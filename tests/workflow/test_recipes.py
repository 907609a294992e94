"""The papers' own configuration and recipes, read without running them."""

from pathlib import Path

import pytest

from eivfit.provenance.config import configure
from eivfit.provenance.recipes import recipes

PAPER_A = {
    *("leading_terms", "ridge_comparison", "double_descent", "operator_convergence"),
    *("operator_bounds", "dimension_free", "effective_penalty"),
}
SIMULATION = {"draw_data", "run_estimators", "summarise_batches", "evaluate_bounds"}


def configured(**overrides):
    return configure({"configfiles": [], "config": overrides})


def steps_of(**overrides):
    chains = recipes(configured(**overrides))
    return {(name, rule): recipe for name in chains for rule, recipe in chains[name].items()}


@pytest.fixture(scope="module")
def steps():
    return steps_of()


def changed(steps, **overrides):
    digests = {(key, step.digest) for key, step in steps_of(**overrides).items()}
    return {key for key, step in steps.items() if (key, step.digest) not in digests}


def users(steps, file):
    found = [step for step in steps.values() if file in step.sources]
    assert found, file
    return found


def test_each_figure_depends_on_its_experiment_its_notebook_and_its_claims(steps):
    for name in configured().figures:
        folder = f"src/eivfit/papers/figures/{name}"
        assert f"{folder}/experiment.py" in steps[name, "run_estimators"].sources
        assert f"notebooks/{name}.py" in steps[name, name].sources
        assert {f"{folder}/claims.py", f"workflow/claims/{name}.yaml"} <= {
            *steps[name, name].sources
        }


def test_no_simulation_depends_on_plots_pages_claims_or_the_machinery(steps):
    for step in (step for step in steps.values() if step.rule in SIMULATION):
        for file in map(Path, step.sources):
            assert not {"report", "provenance", "claims.py"}.intersection(file.parts), step.name


def test_the_pages_depend_on_their_templates(steps):
    for template in ("site/parts.html.j2", "style.css"):
        assert "index" in {s.name for s in users(steps, f"src/eivfit/report/templates/{template}")}


def test_the_low_rank_solver_is_no_part_of_paper_a(steps):
    names = {step.name for step in users(steps, "src/eivfit/solvers/low_rank.py")}
    assert "lowrank_consistency" in names
    assert not names & PAPER_A


def test_the_real_study_depends_on_its_table(steps):
    assert {step.name for step in users(steps, "data/tractometry.csv")} == {"tractometry"}


def test_a_setting_changes_its_own_experiment_alone(steps):
    found = changed(steps, experiments={"double_descent": {"replicates": 7}})
    names = "double_descent", "claims", "index", "seeds"
    assert found == {key for key in steps if key[0].partition(".")[0] in names}


def test_the_seed_changes_every_digest_and_logistics_none(steps):
    assert changed(steps, seed=7) == set(steps)
    logistics = {"batches": 9, "folder": "elsewhere", "resources": {"default": {"mem_mb": 1}}}
    assert not changed(steps, **logistics)


def test_a_repeat_is_the_run_of_its_seed(steps):
    rule, other = "run_estimators", steps_of(seed=3)
    assert steps["structure.seed3", rule].digest == other["structure", rule].digest


def test_the_large_run_has_its_folder_and_the_replicates_and_jobs_for_a_cluster():
    large = configured(size="large")
    assert large.folder == Path("runs/large")
    assert large.figures["ridge_comparison"].settings["replicates"] == 1000
    assert sum(figure.batches for figure in large.figures.values()) >= 1000


def test_numbers_that_arrive_as_text_are_read():
    config = configured(experiments={"double_descent": {"replicates": "7"}}, folder="2024")
    assert config.figures["double_descent"].settings["replicates"] == 7
    assert config.folder == Path("2024")


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"sead": 1}, "sead: unknown key; did you mean seed?"),
        ({"seed": -1}, "seed: -1 is less than"),
        ({"seed": 1.5}, "seed: 1.5 is not of type"),
        ({"seed": 7.0}, "seed: 7.0 is not of type"),
        ({"size": "huge"}, "size: 'huge' is not one of"),
        ({"resources": {"estimate": {"mem": 1}}}, "resources.estimate.mem: unknown key"),
        ({"experiments": {"double_decent": {}}}, "did you mean double_descent?"),
        ({"experiments": {"double_descent": 3}}, "experiments.double_descent: 3 is not"),
        ({"experiments": {"double_descent": {"replicate": 3}}}, "did you mean replicates?"),
        ({"experiments": {"double_descent": {"replicates": 0}}}, "double_descent.replicates: 0"),
        ({"estimators": {"mine": "Ridge"}}, "estimators.mine: 'Ridge' does not match"),
        ({"estimators": {"mine": "absent:Ridge"}}, "estimators.mine: .*No module named 'absent'"),
        ({"estimators": {"mine": "sklearn.svm:SVC"}}, "estimators.mine: .*SVC is not a regressor"),
        (
            {"estimators": {"mine": {"class": "sklearn.svm:SVR", "parameters": {"c": 1}}}},
            "estimators.mine: .*unexpected keyword argument 'c'",
        ),
        ({"studies": {"my study": {}}}, "studies: 'my study' does not match"),
        ({"studies": {"claims": {}}}, "studies.claims: a rule of the workflow has this name"),
        ({"studies": {"tractometry": {}}}, "studies.tractometry: a rule"),
        ({"studies": {"mine": {"x": "x.csv", "y": "y.csv", "fold": 3}}}, "studies.mine: .*fold"),
        ({"studies": {"mine": {"x": "absent.csv", "y": "y.csv"}}}, "studies.mine: .*absent.csv"),
    ],
)
def test_a_bad_configuration_is_refused_by_name(overrides, message):
    with pytest.raises(ValueError, match=message):
        steps_of(**overrides)
