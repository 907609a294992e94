"""Paper B's theorems and propositions, set beside each observed sample."""

from collections.abc import Callable, Iterator
from dataclasses import fields, replace
from functools import partial

import numpy as np
import pandas as pd

from eivfit import theory
from eivfit.papers.figures.lowrank_bounds.experiment import Experiment
from eivfit.papers.lowrank_model import ball_exponent
from eivfit.papers.simulate.covariances import autoregressive
from eivfit.papers.tally import BoundRow, bound_rows, tally
from eivfit.theory import Bound, LowRankProblem

SETTING = ["tuning", "corruption", "truth", "covariates", "responses", "n"]
PROPOSITIONS: dict[str, tuple[Callable[..., Bound], ...]] = {
    "additive": (theory.additive_tolerance_bound, theory.additive_deviation_bound),
    "missing": (theory.missing_tolerance_bound, theory.missing_deviation_bound),
}
Checks = Iterator[tuple[Iterator[BoundRow], dict[str, float]]]  # rows, and further columns for them


def evaluate(experiment: Experiment, estimates: pd.DataFrame) -> pd.DataFrame:
    """A tally for each setting, statement and dropped term."""
    where = estimates[SETTING].assign(indefinite=estimates.least_eigenvalue < 0).to_dict("records")
    rows = pd.DataFrame(
        {**sample_columns, **row, **further}
        for sample_columns, (_, sample) in zip(where, estimates.iterrows(), strict=True)
        for checked, further in _checks(experiment, sample)
        for row in checked
    )
    key = [*SETTING, "statement", "dropped"]
    further = (
        rows.assign(positive=rows.observed > 0)
        .groupby(key)
        .agg(
            observed_mean=("observed", "mean"),
            observed_se=("observed", "sem"),
            positive=("positive", "sum"),
            indefinite=("indefinite", "sum"),
            ceiling=("ceiling", "median"),
            kappa=("kappa", "median"),
            contraction=("contraction", "median"),
            tolerance=("tolerance", "max"),
            constant=("constant", "mean"),
        )
    )
    return tally(rows, SETTING).join(further, on=key)


def _checks(experiment: Experiment, sample: pd.Series) -> Checks:
    if sample.tuning == "none":
        yield from _propositions(experiment, sample)
        return
    spectrum = experiment.truth_spectrum(sample.truth, (sample.covariates, sample.responses))
    scalars = {field.name: sample[field.name] for field in fields(LowRankProblem)[1:]}
    problem, q = LowRankProblem(spectrum, **scalars), ball_exponent(sample.truth, experiment.q)
    if sample.tuning == "recovery":
        yield from _recovery(problem, q, sample)
    else:
        yield from _iteration(problem, q, sample, experiment.small_tolerance)


def _recovery(problem: LowRankProblem, q: float, sample: pd.Series) -> Checks:
    """Theorem 1."""
    bound = theory.lowrank_frobenius_bound(problem, sample.alpha, q=q)
    ceiling = bound.terms["trivial"]
    rows = bound_rows("frobenius", bound, sample.error**2, ceiling=ceiling, squared=True)
    yield rows, {"ceiling": np.sqrt(ceiling)}
    bound = theory.lowrank_nuclear_bound(problem, sample.alpha, q=q)
    ceiling = bound.terms["trivial"]
    yield bound_rows("nuclear", bound, sample.nuclear_error, ceiling=ceiling), {"ceiling": ceiling}


def _iteration(
    problem: LowRankProblem, q: float, sample: pd.Series, least_tolerance: float
) -> Checks:
    """Theorem 2."""
    run = {key: sample[key] for key in ("alpha", "inverse_step", "error", "initial_gap", "gap")}
    steps_bound = partial(theory.lowrank_steps_bound, q=q, **run)
    if sample.tuning == "positive tolerance":
        problem = _tolerant(problem, least_tolerance)
        while steps_bound(problem=(wider := _tolerant(problem, 2 * problem.tolerance))).applies:
            problem = wider
    steps = steps_bound(problem=problem)
    further = {"kappa": steps.terms["kappa"], "contraction": sample.contraction}
    further["tolerance"] = problem.tolerance / problem.convexity if steps.applies else np.nan
    # Steps are whole, and T is not. A start that is already within δ cannot fail.
    without = {term: np.ceil(rest) for term, rest in steps.without.items()}
    steps = replace(steps, value=np.ceil(steps.value), without=without)
    ceiling = np.inf if sample.gap < sample.initial_gap else 0
    yield bound_rows("steps", steps, sample.steps, ceiling=ceiling), further
    distance = theory.lowrank_distance_bound(problem, q=q, **run)
    ceiling = (2 * problem.radius) ** 2  # between any two feasible points
    rows = bound_rows(
        "distance", distance, sample.squared_distance, rounding=1e-20, ceiling=ceiling, squared=True
    )
    yield rows, {"ceiling": np.sqrt(ceiling)}


def _tolerant(problem: LowRankProblem, tolerance: float) -> LowRankProblem:
    """The same sample, described by curvatures that hold only thanks to this τ."""
    return replace(
        problem,
        convexity=max(problem.least_eigenvalue, 0) + tolerance / 2,
        smoothness=problem.greatest_eigenvalue,
        tolerance=tolerance,
    )


def _propositions(experiment: Experiment, sample: pd.Series) -> Checks:
    """With each unnamed constant taken as 1, beside the least `constant` that covers the sample."""
    covariance = autoregressive(sample.covariates, experiment.correlation)
    level = experiment.noise_sd if sample.corruption == "additive" else experiment.missing_rate
    tolerance_bound, deviation_bound = PROPOSITIONS[sample.corruption]
    size = {"n": sample.n, "responses": sample.responses}
    if sample.truth == "single":
        bound = tolerance_bound(covariance, level, **size)
        # A constant covers it by raising the bound, or by raising the n that the hypothesis asks.
        constant = min(sample.tolerance / bound.value, sample.n / bound.terms["sample_size"])
        yield bound_rows("tolerance", bound, sample.tolerance), {"constant": constant}
    else:
        response_sd = experiment.response_noise(sample.truth)
        bound = deviation_bound(
            covariance, level, response_sd=response_sd, radius=sample.radius, **size
        )
        constant = sample.deviation / bound.value
        yield bound_rows("deviation", bound, sample.deviation), {"constant": constant}
