"""Do the intervals and the p-values mean what they say?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from eivfit.papers.findings import Finding, Verdict
from eivfit.papers.verdicts import STANDARD_ERRORS, grade, rate_verdicts


def judge(table: pd.DataFrame) -> Iterator[Finding]:
    studies = table.false_findings.notna()
    yield from _intervals(table[~studies].set_index(["sweep", "n", "covariates"]).sort_index())
    yield _findings(table[studies])


def _intervals(table: pd.DataFrame) -> Iterator[Finding]:
    methods = "corrected", "textbook", "least squares"
    ours, textbook, plain = (table[table.method == method] for method in methods)
    unbounded = {"unbounded": ours.unbounded}

    by_n = plain.loc["n"].reset_index()
    first, last = by_n.iloc[0], by_n.iloc[-1]
    error = np.hypot(first.false_positives_se, last.false_positives_se)
    verdict = grade(last.false_positives - first.false_positives > STANDARD_ERRORS * error)
    values = {"n": by_n.n, "first": first.false_positives, "last": last.false_positives}
    yield Finding("least_squares", verdict, values | {"ours": ours.false_positives["n"].iloc[-1]})

    verdict, plainer = rate_verdicts(ours.false_positives, ours.false_positives_se, allowed=0.06)
    yield Finding("false_positives", verdict, unbounded | {"ours": ours.false_positives}, plainer)

    def covers(slack: pd.Series | float) -> Verdict:
        enough = (ours.coverage + slack >= 0.93).all()
        return grade(enough and (ours.coverage - slack <= 0.975).all(), enough)

    values = {"ours": ours.coverage, "plain": plain.coverage} | unbounded
    values |= {"slope": ours.slope, "plain_slope": plain.slope}
    yield Finding("coverage", covers(STANDARD_ERRORS * ours.coverage_se), values, covers(0))

    ratio = ours.width / textbook.width
    verdict = grade(ratio.max() <= 1.05 and ratio.min() <= 0.5, ratio.max() <= 1.05)
    yield Finding("width", verdict, unbounded | {"ratio": ratio})


def _findings(table: pd.DataFrame) -> Finding:
    ours = table[table.method == "corrected"]
    verdict, plainer = rate_verdicts(ours.false_findings, np.sqrt(0.05 * 0.95 / ours.draws))
    values = {"draws": ours.draws, "designs": len(ours)}
    values["worst"] = ours.nlargest(1, "false_findings").sweep.str.lower()
    for method, rows in table.groupby("method"):
        values |= {f"{method}": rows.false_findings, f"{method}_power": rows.power}
    return Finding("false_findings", verdict, values, plainer)
