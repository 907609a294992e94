"""What does a finite μ do to the double-descent peak?"""

from collections.abc import Iterator

import pandas as pd

from eivfit.papers.findings import Finding
from eivfit.papers.verdicts import STANDARD_ERRORS, clear_gains, grade, risk_curve_finding


def judge(table: pd.DataFrame) -> Iterator[Finding]:
    yield _peak(table)
    rows = table[table.grid == "paper"]
    clear, small, above = clear_gains(rows), rows.multiple < 1, rows[rows.multiple >= 1]
    tuned = clear[rows.multiple == 1].all()
    values = {"wins": clear[small].sum(), "small": small.sum(), "gain": rows.gain[small]}
    values |= {"other_wins": clear[~small].sum(), "others": len(above)}
    yield Finding("plug_in", grade(tuned, clear.any()), values, plainer=grade(tuned))

    margin = STANDARD_ERRORS * above.gain_se
    verdict = grade((above.gain + margin).max() < 0.02, (above.gain - margin).max() < 0.02)
    yield Finding("no_effect", verdict, {"gain": above.gain, "se": above.gain_se})
    yield risk_curve_finding(table)


def _peak(table: pd.DataFrame) -> Finding:
    lowest = table[table.multiple == table.multiple.min()].set_index(["grid", "n"])
    floor = table[table.grid == "infinite"].groupby("n").risk.min()
    n = (lowest.risk["infinite"] / floor).idxmax()
    peak, paper, extended = (lowest.loc[grid, n] for grid in ("infinite", "paper", "extended"))
    lowered = clear_gains(lowest).loc["paper", n]
    halved = paper.risk - floor[n] < (peak.risk - floor[n]) / 2
    values = {"n": n, "multiple": peak.multiple, "gain": paper.gain, "se": paper.gain_se}
    values |= {"extended": extended.gain, "tuned": 1 - floor[n] / peak.risk}
    return Finding("peak", grade(lowered and halved, lowered), values, plainer=grade(lowered))
