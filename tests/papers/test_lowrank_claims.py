"""Small runs of paper B's experiments, with the real estimators and with wrong ones."""

from dataclasses import replace
from itertools import count

import numpy as np
import pandas as pd
import pytest

from eivfit.estimators.linear import CorrectedLinearRegression
from eivfit.estimators.low_rank import CorrectedLowRankCV
from eivfit.papers.exponents import exponents
from eivfit.papers.findings import Verdict
from eivfit.papers.oracle import first_minimum
from eivfit.papers.tally import WHOLE
from eivfit.papers.tex import span
from eivfit.solvers.low_rank import solve_low_rank
from eivfit.solvers.proximal_gradient import iterates

HOLDS, QUALIFIED, NOT_MET, UNTESTED, FAILS = Verdict
FIGURES = "eivfit.papers.figures"
MOMENTS = "eivfit.papers.lowrank_model.LowRankModel.corrected_moments"


@pytest.fixture(scope="module")
def verdicts(run, verdicts_of):
    return lambda name, **changes: verdicts_of(name, run(name, **changes))


@pytest.fixture(scope="module")
def theorem_verdicts(verdicts):
    return lambda **changes: verdicts("lowrank_bounds", replicates=2, **changes)


@pytest.fixture(scope="module")
def table(run):
    return run("lowrank_bounds", replicates=2)


@pytest.fixture(scope="module")
def honest(table, judged):
    return judged("lowrank_bounds", table)


def uncorrected(model, corruption, data):
    Z, Y = data["Z"], data["Y"]
    return Z.T @ Z / len(Z), Z.T @ Y / len(Z)


def inflated(*problem, **options):
    solution = solve_low_rank(*problem, **options)
    return replace(solution, theta=100 * solution.theta)


def dwindling(*problem, smoothness, start):
    """Steps that shrink as 1/t, which makes convergence sublinear."""
    for t in count(1):
        start = next(iterates(*problem, smoothness=t * smoothness, start=start))
        yield start


class Overcorrected(CorrectedLowRankCV):
    def fit(self, X, y):
        super().fit(X, y)
        if self.noise_cov is not None or np.isnan(X).any():
            self.coef_ = 3 * self.coef_
        return self


def test_exponents_and_their_errors(rng):
    factors = pd.DataFrame({"n": [10, 100, 1000, 10, 100], "d": [1, 1, 2, 4, 8]})
    mean = 3 * factors.n**-0.5 * factors.d**0.25
    fit = exponents(factors, mean, 0.01 * mean)
    noisy = [exponents(factors, mean * rng.normal(1, 0.01, 5), mean).exponent for _ in range(300)]
    np.testing.assert_allclose(fit.exponent, [-0.5, 0.25])
    np.testing.assert_allclose(fit.se, np.std(noisy, axis=0), rtol=0.15)


def test_only_cases_that_could_have_failed_count(honest):
    # At the quick sizes the nuclear bound never beats the trivial one.
    assert {name: row.verdict for name, row in honest.items() if row.verdict != HOLDS} == {
        "nuclear": UNTESTED
    }
    assert len(honest) == 11


def test_theorem_2s_verdicts_count_what_the_table_has_and_own_to_our_hypothesis(honest, table):
    for name in "steps", "distance":
        rows = table[(table.statement == name) & (table.dropped == WHOLE) & (table.tested > 0)]
        assert f"of the {rows.tested.sum()} cases" in honest[name].measured
        assert f"is {span(rows.looseness)} times" in honest[name].measured
        assert "We added the hypothesis" in honest[name].condition


def test_the_remarks_on_where_the_theorems_apply_can_fail(table, verdicts_of):
    assert verdicts_of("lowrank_bounds", table.assign(tolerance=0.1))["tolerance"] == FAILS
    assert verdicts_of("lowrank_bounds", table.assign(indefinite=table.draws))["nonconvex"] == FAILS


def test_curvature_is_not_exercised_where_no_tolerance_is_needed(theorem_verdicts):
    found = theorem_verdicts(sample_sizes=[512, 2048], rows_per_covariate=[256, 512])
    assert found["additive_curvature"] == found["missing_curvature"] == UNTESTED


@pytest.mark.parametrize(
    ("target", "wrong", "turned", "spared"),
    [
        (
            f"{FIGURES}.lowrank_bounds.experiment.solve_low_rank",
            inflated,
            ["frobenius"],
            ["additive_deviation", "missing_deviation"],
        ),
        (f"{FIGURES}.lowrank_bounds.experiment.iterates", dwindling, ["steps"], ["frobenius"]),
        (
            MOMENTS,
            lambda *sample: [3 * moment for moment in uncorrected(*sample)],
            ["additive_curvature", "missing_curvature"],
            ["steps"],
        ),
    ],
)
def test_a_wrong_estimator_turns_the_theorems(
    target, wrong, turned, spared, honest, theorem_verdicts, monkeypatch
):
    monkeypatch.setattr(target, wrong)
    found = theorem_verdicts(sample_sizes=[512, 32768], iterations=30, gap_fraction=1e-6)
    assert {honest[name].verdict for name in turned + spared} == {HOLDS}
    assert {found[name] for name in turned} == {FAILS}
    assert {found[name] for name in spared} == {HOLDS}


def test_uncorrected_moments_turn_the_deviation_rate(theorem_verdicts, monkeypatch):
    def rates():
        # With independent covariates, filling gaps with 0 would need no correction.
        found = theorem_verdicts(correlation=0.6)
        return [found["additive_deviation"], found["missing_deviation"]]

    assert rates() == [HOLDS, HOLDS]
    monkeypatch.setattr(MOMENTS, uncorrected)
    assert rates() == [FAILS, FAILS]


def test_an_uncorrected_fit_turns_consistency(verdicts, monkeypatch):
    def rates():
        found = verdicts("lowrank_consistency")
        return [found[name] for name in ("theorem_exact", "ordinary_exact", "ordinary_near")]

    assert rates() == [HOLDS] * 3
    monkeypatch.setattr(MOMENTS, uncorrected)
    assert rates() == [FAILS] * 3


def test_dwindling_steps_turn_linear_convergence(verdicts, monkeypatch):
    assert verdicts("lowrank_convergence") == {"convex": HOLDS, "tight": HOLDS}
    monkeypatch.setattr(f"{FIGURES}.lowrank_convergence.experiment.iterates", dwindling)
    assert HOLDS not in verdicts("lowrank_convergence", replicates=2).values()


@pytest.mark.parametrize(
    ("logs", "expected"),
    [(lambda steps: -3 * np.log10(steps), QUALIFIED), (lambda steps: -0.005 * steps, HOLDS)],
    ids=["a power law that gets far", "a slow linear rate"],
)
def test_convergence_is_linear_by_its_shape_and_not_by_its_speed(verdicts_of, logs, expected):
    steps = np.arange(1, 200)
    curves = dict.fromkeys(
        ["optimisation", "optimisation_worst", "optimisation_median"], logs(steps)
    )
    table = pd.DataFrame({"iteration": steps, **curves}).assign(
        corruption="additive", n=9, radius_factor=1, start="zero", indefinite=0, statistical=-0.5
    )
    assert verdicts_of("lowrank_convergence", table) == {"convex": expected}


def test_the_oracle_is_not_lost_on_a_plateau():
    assert first_minimum(lambda x: min(0.5 + 8 * (x - 0.25) ** 2, 3)) == pytest.approx(0.5, 0.01)
    assert first_minimum(lambda x: 1 + abs(x - 2.5)) == pytest.approx(1, 0.05)


@pytest.mark.slow
def test_overcorrection_turns_the_simulated_benefit(verdicts, monkeypatch):
    def defaults():
        found = verdicts("correction_benefit", n=2000, sample_sizes=[2000], replicates=4)
        return list(found.values())[:7]

    honest = defaults()
    monkeypatch.setattr(
        f"{FIGURES}.correction_benefit.experiment.CorrectedLowRankCV", Overcorrected
    )
    assert honest == [HOLDS] * 7
    assert defaults() == [HOLDS] * 2 + [FAILS] * 2 + [HOLDS] * 2 + [FAILS]  # only its own turn


@pytest.mark.slow
def test_wrong_corrections_turn_the_verdicts_on_real_data(verdicts, monkeypatch):
    def found(splits):
        found = verdicts(
            "tractometry", keep=lambda case: case["task"] == "split", replicates=splits
        )
        return found.values()

    prediction, _, effects = found(8)
    assert prediction in (HOLDS, QUALIFIED) and effects == HOLDS
    monkeypatch.setattr(f"{FIGURES}.tractometry.experiment.CorrectedLowRankCV", Overcorrected)
    monkeypatch.setattr(
        f"{FIGURES}.tractometry.effects.CorrectedLinearRegression",
        lambda noise_cov: CorrectedLinearRegression(noise_cov=np.divide(noise_cov, 4)),
    )
    prediction, _, effects = found(3)
    assert prediction == FAILS and effects != HOLDS
