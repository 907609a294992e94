"""Does error-in-operator beat ridge and the plug-in, and why?"""

from collections.abc import Iterator

import pandas as pd

from eivfit.papers.findings import Finding
from eivfit.papers.verdicts import clear_gains, grade, risk_curve_finding


def judge(table: pd.DataFrame) -> Iterator[Finding]:
    ridge, full, plug_in, untuned, matched = (
        table[table.estimator == name]
        for name in ("ridge", "error-in-operator", "plug-in", "cross-validated", "matched")
    )
    yield _beats("ridge", full, "gain_on_ridge")
    yield _beats("cross_validated", untuned, "gain_on_cv_ridge")
    differs = clear_gains(full, "gain_on_plug_in") | clear_gains(full, "gain_on_plug_in", -1)
    values = {"n": full.n, "gain": full.gain_on_plug_in, "differs": differs.sum()}
    yield Finding("plug_in", grade(not differs.any()), values)
    yield _variance("variance", plug_in, ridge.penalty)
    yield _variance("variance_with_tail", matched, matched.penalty)
    yield risk_curve_finding(table)


def _beats(name: str, rows: pd.DataFrame, column: str) -> Finding:
    wins, losses = clear_gains(rows, column), clear_gains(rows, column, -1)
    values = {"n": rows.n, "gain": rows[column], "se": rows[f"{column}_se"]}
    counts = {"wins": wins.sum(), "losses": losses.sum(), "sizes": len(rows)}
    return Finding(name, grade(wins.all(), wins.any() and not losses.any()), values | counts)


def _variance(name: str, rows: pd.DataFrame, tau: pd.Series) -> Finding:
    """The paper compares the two variances as n grows."""
    lower, last = clear_gains(rows, "matched_gain"), rows.n == rows.n.max()
    values = {"n": rows.n, "tau": tau, "tail": rows["tail"]}
    values |= {"ratio": 1 - rows.matched_gain, "last": 1 - rows.matched_gain[last]}
    values |= {"limit": 1 - rows.matched_limit, "tuned": 1 - rows.variance_gain}
    return Finding(name, grade(lower[last].all()), values, plainer=grade(lower.all()))
