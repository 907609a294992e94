"""Each of paper A's bounds beside its left side, with its hypotheses checked."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from eivfit import theory
from eivfit.papers.figures.operator_bounds.experiment import Experiment, matrices
from eivfit.papers.figures.operator_bounds.fits import STEPS
from eivfit.papers.operator_model import powers
from eivfit.papers.operator_terms import best_fit
from eivfit.papers.tally import bound_rows, tally
from eivfit.theory import Bound, OperatorProblem

ROUNDING = 1e-11  # in floats, a smaller difference between estimates keeps too few digits
SETTING = ["design", "d", "n", "alpha", "mu", "variant"]


@dataclass(frozen=True)
class Check:
    statement: str
    bound: Bound
    observed: pd.Series | list[float]  # for each draw
    variant: str = "only"  # where a statement is checked in several forms
    rounding: float = 0.0
    squared: bool = False


def evaluate(experiment: Experiment, estimates: pd.DataFrame) -> pd.DataFrame:
    """Rows of two kinds: tallies of a bound, and the two sides of Corollary 2.7's hypotheses."""
    checks, sides = [], []
    for name, design in experiment.designs.items():
        problem, alpha, mu = experiment.problem_of(name), design["alpha"], design["mu"]
        where = {"design": name, "d": design["covariates"], "alpha": alpha, "mu": mu}
        rounding = 0.0 if name in experiment.regimes else ROUNDING
        for n in map(float, design["sample_sizes"]):
            runs = estimates[(estimates.design == name) & (estimates.n == n)]
            for check in _sample_checks(problem, n, alpha, mu, experiment.delta, runs, rounding):
                checks.append((where | {"n": n}, check))
            corollary = theory.excess_risk_bound(problem, n, alpha, mu, experiment.delta)
            setting = where | {"n": n, "least_n": _least_n(problem, alpha, mu, experiment.delta)}
            sides += [
                setting | {"statement": h.name, "left": h.left, "right": h.right}
                for h in corollary.hypotheses
            ]
        if name in ("gaussian", "paper"):
            # The other statements need no sample. Check them at the design's (λ, μ), and around it.
            mus, alphas = powers(experiment.population_mus), powers(experiment.population_alphas)
            for a, m in dict.fromkeys([*product([alpha], [mu, *mus]), *product(alphas, [mu])]):
                for check in _population_checks(problem, a, m, lemmas=m == mu):
                    checks.append((where | {"n": np.inf, "alpha": a, "mu": m}, check))
    rows = pd.DataFrame(
        {**where, "variant": check.variant, **row}
        for where, check in checks
        for observed in check.observed
        for row in bound_rows(
            check.statement, check.bound, observed, rounding=check.rounding, squared=check.squared
        )
    )
    leading = estimates.groupby(["design", "n"]).leading.median()
    tallies = tally(rows, SETTING).join(leading, on=["design", "n"]).assign(kind="bound")
    return pd.concat([tallies, pd.DataFrame(sides).assign(kind="hypothesis")], ignore_index=True)


def _least_n(problem: OperatorProblem, alpha: float, mu: float, delta: float) -> float:
    """The fewest rows that meet Corollary 2.7's hypotheses; over 10¹⁰⁰ if none do."""

    def applies(exponent: int) -> bool:
        return theory.excess_risk_bound(problem, 1.001**exponent, alpha, mu, delta).applies

    return 1.001 ** bisect_left(range(231_000), True, key=applies)


def _sample_checks(
    problem: OperatorProblem,
    n: float,
    alpha: float,
    mu: float,
    delta: float,
    runs: pd.DataFrame,
    rounding: float,
) -> Iterator[Check]:
    covariance, setting = np.diag(problem.eigenvalues), (problem, n, alpha, mu, delta)
    expansion = theory.variance_remainder_bound(*setting)
    yield Check("Theorem 2.4", expansion, runs.remainder, rounding=rounding)
    # Its proof takes 395‖S − Σ‖_F ≤ √λ/2 from the second condition of eq. (9).
    step = Bound(np.sqrt(alpha) / 790, {}, expansion.hypotheses, expansion.probability)
    yield Check("Step from eq. (9)", step, runs["deviation identity"])
    for name, (A, B) in matrices(problem, alpha).items():
        deviation = theory.covariance_deviation_bound(covariance, n, delta, A=A, B=B)
        noise = theory.noise_deviation_bound(covariance, problem.noise_sd, n, delta, B=B)
        yield Check("Theorem 2.5", deviation, runs[f"deviation {name}"], name)
        yield Check("Theorem 2.6", noise, runs[f"noise {name}"], name)
    yield Check("Corollary 2.7", theory.excess_risk_bound(*setting), runs.error, rounding=rounding)
    yield Check("Eq. (16)", theory.split_risk_bound(*setting), runs.error, rounding=rounding)
    ridge = theory.ridge_variance_bound(problem, n, np.sqrt(2 * alpha))
    # With a tiny penalty our constant is exact in the limit, and half the samples lie above it.
    slack = ridge.value / 100
    yield Check("Eq. (18)", ridge, runs.ridge_variance, rounding=slack, squared=True)
    yield Check("Eq. (18), exactly", ridge, runs.ridge_variance, squared=True)
    for name, bound in theory.convex_region_bounds(*setting).items():
        yield Check("Lemma 3.1", bound, runs[f"region {name}"], name)
    for steps in range(1, STEPS + 1):
        bound = theory.alternating_bound(*setting, steps=steps)
        yield Check("Theorem 3.3", bound, runs[f"lag {steps}"], f"step {steps}", rounding)


def _population_checks(
    problem: OperatorProblem, alpha: float, mu: float, lemmas: bool
) -> Iterator[Check]:
    bias = problem.bias(alpha)
    remainder = problem.norm(best_fit(problem, alpha, mu) - problem.coordinates - bias, 0)
    expansion = theory.bias_remainder_bound(problem, alpha, mu)
    yield Check("Theorem 2.3", expansion, [remainder], rounding=ROUNDING)
    if lemmas:
        plain, weighted = problem.norm(bias) ** 2, problem.norm(bias, 1.5) ** 2 / (2 * alpha)
        first, second = theory.bias_bound(problem, alpha), theory.design_bias_bound(problem, alpha)
        yield Check("Lemma G.1, first", first, [plain], squared=True)
        yield Check("Lemma G.1, second", second, [weighted], squared=True)
        ridge = theory.bias_ridge_bound(problem, alpha)
        yield Check("Lemma G.2", ridge, [max(plain, weighted)], squared=True)
