"""Verdicts on paper B's theorems, and our remarks on where they apply."""

from collections.abc import Iterator

import pandas as pd

from eivfit.papers.bound_verdicts import bound_finding
from eivfit.papers.exponents import LARGE_SAMPLE, rate_finding
from eivfit.papers.figures.lowrank_bounds.propositions import propositions
from eivfit.papers.findings import Finding, Verdict
from eivfit.papers.tally import WHOLE
from eivfit.papers.verdicts import grade

TRUTHS = {"exact": "exactly", "near": "nearly"}


def judge(table: pd.DataFrame) -> Iterator[Finding]:
    for statement in "frobenius", "nuclear", "steps", "distance":
        rows = table[table.statement == statement]
        tested = rows[(rows.tested > 0) & (rows.dropped == WHOLE)]
        where = {"truths": tested.truth.map(TRUTHS), "n": tested.n, "d": tested.covariates}
        at_once = tested.tested[tested.observed == 1].sum()
        yield bound_finding(statement, rows, at_once=at_once, **where)
    whole = table[table.dropped == WHOLE]
    errors = whole[(whole.statement == "frobenius") & (whole.truth == "exact")]
    errors = errors.assign(d=errors.covariates, error=errors.observed_mean, q=0)
    large = errors[errors.n >= LARGE_SAMPLE * errors.d]
    yield rate_finding("rate", large.assign(error_se=large.observed_se))
    yield from _nonconvex(whole[whole.indefinite == whole.draws])
    yield _tolerance(whole[whole.statement == "steps"])
    yield from propositions(table)


def _nonconvex(tallies: pd.DataFrame) -> Iterator[Finding]:
    """The case that the paper is written for."""
    near = tallies[(tallies.statement == "frobenius") & (tallies.truth == "near")]
    exact = tallies[tallies.truth == "exact"]
    recovery, steps = (exact[exact.statement == name] for name in ("frobenius", "steps"))
    if recovery.applicable.sum():
        values = {"n": recovery.n, "excess": recovery.bound / recovery.ceiling}
        values |= {"met": steps.applicable.sum(), "cases": steps.draws.sum()}
        silent = recovery.tested.sum() == 0 and steps.applicable.sum() == 0
        yield Finding("nonconvex", grade(silent), values | {"near": near.bound / near.ceiling})


def _tolerance(steps: pd.DataFrame) -> Finding:
    positive = steps[(steps.tuning == "positive tolerance") & (steps.applicable > 0)]
    usual = steps[(steps.tuning == "iteration") & (steps.applicable == steps.draws)]
    values = {"tolerance": positive.tolerance, "cases": positive.applicable.sum()}
    values |= {"kappa": usual.kappa, "contraction": usual.contraction}
    verdict = grade(positive.tolerance.max() < 0.01) if len(positive) else Verdict.NOT_MET
    return Finding("tolerance", verdict, values)
