"""Do the risk and its bound ignore the dimension?"""

from collections.abc import Iterator

import pandas as pd

from eivfit.papers.findings import Finding, Verdict
from eivfit.papers.verdicts import NEAR, STANDARD_ERRORS, grade

TERMS = ["bias", "noise", "design", "remainder"]


def judge(table: pd.DataFrame) -> Iterator[Finding]:
    summable, contrast = table[table.decay > 1], table[table.decay <= 1]
    small, huge = (summable[summable.regime == regime] for regime in ("small", "huge"))
    # ‖θ°‖ gains a little with each early covariate, so a term must level off, not be constant.
    growth, late = _growth(huge), _growth(huge[huge.d >= huge.d.max() / 10])
    flat = _is_flat(huge) and huge.exceeded.max() == 0
    values = _changes(huge) | {"growth": growth, "late": late, "bias": huge.bias / huge.bound}
    if huge.applies.all():
        yield Finding("bound", grade(flat and late < NEAR), values, grade(flat and growth < NEAR))
    else:
        yield Finding("bound", Verdict.NOT_MET, values)
    values = _changes(small) | {"contrast": 1 - contrast.gain.min()}
    yield Finding("small_sample", grade(_is_flat(small)), values)


def _is_flat(rows: pd.DataFrame) -> bool:
    return bool((rows.gain.abs() + STANDARD_ERRORS * rows.gain_se).max() < NEAR)


def _changes(rows: pd.DataFrame) -> dict[str, object]:
    simulated = rows.d[rows.risk.notna()]
    return {"n": rows.n, "d": rows.d, "simulated": simulated, "change": rows.gain.abs()}


def _growth(rows: pd.DataFrame) -> float:
    terms = rows.groupby("decay")[TERMS]
    return float((terms.max() / terms.min() - 1).max().max())
