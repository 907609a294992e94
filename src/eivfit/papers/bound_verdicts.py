"""The verdict on a bound, and on each of its terms, from its rows of `tally`."""

import pandas as pd
from scipy.special import bdtrc

from eivfit.papers.findings import Finding, Verdict
from eivfit.papers.tally import WHOLE, distinct_names
from eivfit.papers.tex import formula

SIGNIFICANCE = 0.001
BOUND_RULE = (
    "A case counts only if it meets every hypothesis and could have exceeded the bound. The bound "
    "does not hold if at some setting it is exceeded more often than its stated probability "
    f"allows (binomial test at {SIGNIFICANCE}; once is too often for a sure statement). A term is "
    "tested if the bound without it does not hold, by the same rule. Looseness is the median at "
    "each setting, and squared quantities are compared by their roots."
)


def refuted(tallies: pd.DataFrame) -> pd.Series:
    """At each setting, whether the bound is exceeded more often than it allows."""
    allowed = (1 - tallies.probability.fillna(1)).clip(0, 1)
    chance = bdtrc(tallies.violations.astype(int) - 1, tallies.applicable.astype(int), allowed)
    return pd.Series(chance <= SIGNIFICANCE, tallies.index)


def unmet_hypotheses(tallies: pd.DataFrame) -> list[str]:
    return [formula(name) for name in distinct_names(tallies.unmet)]


def bound_finding(name: str, tallies: pd.DataFrame, **values: object) -> Finding:
    whole, mutants = tallies[tallies.dropped == WHOLE], tallies[tallies.dropped != WHOLE]
    verdict = Verdict.FAILS if refuted(whole).any() else Verdict.HOLDS
    if not whole.tested.sum():
        verdict = Verdict.UNTESTED if whole.applicable.sum() else Verdict.NOT_MET
    needed = refuted(mutants).groupby(mutants.dropped, sort=False).any()
    values |= {count: whole[count].sum() for count in ("draws", "tested", "violations")}
    values |= {
        "looseness": whole.looseness[whole.tested > 0],
        "needed": needed.index[needed & (verdict == Verdict.HOLDS)],
        "idle": needed.index[~needed],
        "unmet": unmet_hypotheses(whole) if verdict == Verdict.NOT_MET else [],
        "rule": BOUND_RULE,
    }
    return Finding(name, verdict, values)
