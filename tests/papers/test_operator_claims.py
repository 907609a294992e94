"""The verdicts, computed end to end from small runs of the experiments."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from eivfit import theory
from eivfit.papers.figures.operator_bounds.fits import fit_with_decimals, fit_with_floats
from eivfit.papers.findings import Verdict
from eivfit.solvers import filters
from eivfit.solvers.spectrum import from_moments

EXPERIMENTS = Path(__file__).parents[2] / "workflow/experiments"
# A little more than `quick`, so that the verdicts mean something.
SETTINGS = {
    "leading_terms": {"sample_sizes": [20, 2000]},
    "ridge_comparison": {"covariates": 40, "replicates": 20, "sample_sizes": [20, 100]},
    "double_descent": {"covariates": 40, "replicates": 20, "sample_sizes": [40, 100]},
    "operator_convergence": {"mus": [0.01, 1, 3]},
}


FIGURES = [*SETTINGS, "operator_bounds", "dimension_free", "effective_penalty"]


def tables_of(run):
    return {name: run(name, **SETTINGS.get(name, {})) for name in FIGURES}


@pytest.fixture(scope="module")
def findings(judged):
    def rows_of(tables):
        rows = (row for name, table in tables.items() for row in judged(name, table).values())
        return {f"{row.figure}.{row.name}": row for row in rows}

    return rows_of


@pytest.fixture(scope="module")
def tables(run):
    return tables_of(run)


@pytest.fixture(scope="module")
def right(tables, findings):
    return findings(tables)


@pytest.fixture(scope="module")
def wrong(run, findings):
    """The findings for an estimator that shrinks every coefficient by a further fifth."""
    correct = filters.plug_in_coordinates
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(filters, "plug_in_coordinates", lambda *args: 0.8 * correct(*args))
        return findings(tables_of(run))


@pytest.mark.parametrize(
    "claim",
    [
        *(f"operator_bounds.{name}" for name in ("bias", "risk", "orders", "algorithm")),
        "dimension_free.bound",
        "operator_convergence.linear",
        "leading_terms.bias",
        "leading_terms.fluctuation",
        "ridge_comparison.closed_form",
        "double_descent.closed_form",
        "effective_penalty.one_penalty",
    ],
)
def test_a_wrong_estimator_turns_the_verdicts_that_depend_on_it(right, wrong, claim):
    assert right[claim].verdict in {Verdict.HOLDS, Verdict.QUALIFIED}
    assert wrong[claim].verdict == Verdict.FAILS


@pytest.mark.parametrize(
    "name", ["covariance", "noise", "ridge_variance", "split_bias", "ridge_bias"]
)
def test_a_wrong_estimator_leaves_the_others(right, wrong, name):
    for rows in right, wrong:
        assert rows[f"operator_bounds.{name}"].verdict == Verdict.HOLDS


@pytest.mark.parametrize(
    ("name", "sentence"),
    [
        ("risk", "fails: bias, noise, remainder. Terms that no case tests: design."),
        ("fluctuation", "fails: sampling, operator."),
        ("algorithm", "fails: signal, noise."),
        ("ridge_variance", "fails: head, tail."),
        ("bias", "value. Terms that no case tests: signal, bias."),
    ],
)
def test_each_term_is_tested_or_said_not_to_be(right, name, sentence):
    assert right[f"operator_bounds.{name}"].measured.endswith(sentence)


def test_the_fewest_rows_are_where_the_hypotheses_begin_to_hold(tables, quick):
    experiment, table = quick("operator_bounds"), tables["operator_bounds"]
    for name in "gaussian", "half shrunk":
        design, least = experiment.designs[name], table.least_n[table.design == name].max()
        setting = design["alpha"], design["mu"], experiment.delta
        below, at = (
            theory.excess_risk_bound(experiment.problem_of(name), n, *setting).applies
            for n in (0.998 * least, least)
        )
        assert at and not below


def test_a_bound_coded_without_its_noise_term_does_not_hold(run, verdicts_of, monkeypatch):
    whole = theory.excess_risk_bound

    def mutant(*setting):
        bound = whole(*setting)
        return replace(bound, value=bound.without["noise"])

    monkeypatch.setattr(theory, "excess_risk_bound", mutant)
    table = run("operator_bounds", lambda case: case["replicate"] < 5)
    assert verdicts_of("operator_bounds", table)["risk"] == Verdict.FAILS


def test_decimals_agree_with_floats_where_floats_suffice(quick, rng):
    experiment = quick("operator_bounds")
    problem = experiment.problem_of("gaussian")
    deviation, noise = experiment.draw({"design": "gaussian", "n": 50.0}, rng).values()
    gram = np.diag(problem.eigenvalues) + deviation
    spectrum = from_moments(gram, gram @ problem.coordinates + noise)
    rounded = fit_with_floats(problem, spectrum, deviation, noise, 0.01, 2.0)
    for name, exact in asdict(fit_with_decimals(problem, deviation, noise, 0.01, 2.0)).items():
        np.testing.assert_allclose(getattr(rounded, name), exact, atol=1e-11)


def test_the_step_from_eq_9_fails_only_for_a_large_effective_rank(run, quick, right, verdicts_of):
    assert right["operator_bounds.ninth_equation"].verdict == Verdict.UNTESTED
    wide = quick("operator_bounds").wide | {"covariates": 500, "alpha": 1.7e-3, "replicates": 3}
    table = run("operator_bounds", lambda case: case["replicate"] < 3, wide=wide)
    assert verdicts_of("operator_bounds", table)["ninth_equation"] == Verdict.HOLDS


def test_slow_linear_convergence_is_linear_and_a_power_law_is_not(quick, verdicts_of):
    def judged(distance):
        steps = np.arange(1, 300)
        runs = pd.concat(
            pd.DataFrame({"mu": 1.0, "replicate": r, "step": steps, "distance": distance(steps)})
            for r in range(4)
        )
        table = quick("operator_convergence").summarise(runs)
        return verdicts_of("operator_convergence", table)["linear"]

    assert judged(lambda t: 0.999**t) == Verdict.HOLDS
    assert judged(lambda t: t**-3.0) == Verdict.FAILS


@pytest.mark.parametrize(
    ("gains", "error", "expected"),
    [
        ([0.05, 0.05], 0.01, Verdict.HOLDS),
        ([0.0, 0.05], 0.01, Verdict.QUALIFIED),
        ([0.05, 0.05], 0.02, Verdict.FAILS),
        ([0.005, 0.005], 1e-6, Verdict.FAILS),
        ([-0.05, 0.05], 0.01, Verdict.FAILS),
    ],
)
def test_beating_ridge_takes_a_gain_beyond_its_error(tables, verdicts_of, gains, error, expected):
    table = tables["ridge_comparison"]
    table = table.assign(gain_on_ridge=np.where(table.n == 20, *gains), gain_on_ridge_se=error)
    assert verdicts_of("ridge_comparison", table)["ridge"] == expected


def test_the_variance_at_matched_penalties_has_no_fallback(tables, verdicts_of):
    def verdict(matched, tuned):
        table = tables["ridge_comparison"].assign(matched_gain=matched, matched_gain_se=0.001)
        return verdicts_of("ridge_comparison", table.assign(variance_gain=tuned))["variance"]

    assert verdict(matched=-0.1, tuned=0.5) == Verdict.FAILS
    assert verdict(matched=0.1, tuned=-0.5) == Verdict.HOLDS


def test_the_variances_tend_to_their_stated_limit(run):
    table = run("ridge_comparison", sample_sizes=[20_000], replicates=2)
    matched = table[table.estimator == "matched"]
    assert (matched["tail"] > 0).all()
    np.testing.assert_allclose(matched.matched_gain, matched.matched_limit, atol=0.005)


def test_the_verdicts_on_mu_turn_with_its_gain(tables, verdicts_of):
    table = tables["double_descent"]
    infinite = table[table.grid == "infinite"].set_index(["n", "multiple"]).risk

    def verdicts(gain, error):
        gains = np.where(table.grid == "infinite", 0, gain)
        risks = table.join(infinite.rename("before"), on=["n", "multiple"]).before * (1 - gains)
        found = verdicts_of("double_descent", table.assign(risk=risks, gain=gains, gain_se=error))
        return found["peak"], found["no_effect"]

    assert verdicts(0.0, 0.001) == (Verdict.FAILS, Verdict.HOLDS)
    assert verdicts(0.2, 0.1) == (Verdict.FAILS, Verdict.QUALIFIED)
    assert verdicts(0.2, 0.01) == (Verdict.QUALIFIED, Verdict.FAILS)
    assert verdicts(0.9, 0.01) == (Verdict.HOLDS, Verdict.FAILS)


def test_the_columns_have_a_key(tables):
    for name in tables:
        entry = yaml.safe_load((EXPERIMENTS / f"{name}.yaml").read_bytes())
        assert set(entry["columns"]) == set(tables[name])
