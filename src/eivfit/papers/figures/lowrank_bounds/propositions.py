"""Verdicts on paper B's propositions. Their constants are unnamed, so we fit them."""

from collections.abc import Iterator

import pandas as pd

from eivfit.papers.exponents import exponents_by
from eivfit.papers.findings import Finding, Verdict
from eivfit.papers.tally import WHOLE
from eivfit.papers.verdicts import EXPONENT_SLACK, STANDARD_ERRORS, grade


def propositions(table: pd.DataFrame) -> Iterator[Finding]:
    for corruption in "additive", "missing":
        rows = table[(table.corruption == corruption) & (table.applicable > 0)]
        yield _curvature(f"{corruption}_curvature", rows[rows.statement == "tolerance"])
        yield _deviation(f"{corruption}_deviation", rows[rows.statement == "deviation"])


def _curvature(name: str, tallies: pd.DataFrame) -> Finding:
    peaks = tallies.groupby("covariates").constant.max()
    last = tallies.sort_values("n").groupby("covariates").constant.last()
    values = {"d": tallies.covariates, "ratio": tallies.n / tallies.covariates, "peak": peaks}
    values |= {"last": last, "positive": tallies.positive.sum(), "draws": tallies.draws.sum()}
    if not tallies.positive.sum():
        return Finding(name, Verdict.UNTESTED, values)
    in_n = (last <= peaks / 2).all()
    return Finding(name, grade(in_n and peaks.max() <= 2 * peaks.iloc[0], in_n), values)


def _deviation(name: str, tallies: pd.DataFrame) -> Finding:
    whole = tallies[tallies.dropped == WHOLE]
    usual, alone = (whole[whole.truth.isin(t)] for t in (["exact", "near"], ["zero", "noiseless"]))
    sizes = usual.assign(d=usual[["covariates", "responses"]].max(axis=1))
    fits = exponents_by(sizes, "truth", "observed_mean", "observed_se")
    excess = (fits.exponent + 1 / 2 - STANDARD_ERRORS * fits.se)["n"].max()
    steady = usual.constant.max() <= 2 * usual.constant.min()
    verdict, plainer = (grade(excess <= k and steady, excess <= k) for k in (EXPONENT_SLACK, 0))
    values = {"n": usual.n, "d": usual.covariates, "constant": usual.constant, "se": fits.se}
    values |= {"in_n": fits.exponent["n"], "in_d": fits.exponent["d"], "alone": alone.constant}
    # Where a bound without a term is 0, no constant can stand in for the term.
    values["needed"] = tallies.dropped[(tallies.bound == 0) & (tallies.violations > 0)]
    return Finding(name, verdict, values, plainer)
