"""Does the error fall at Theorem 1's rate?"""

from collections.abc import Iterator

import pandas as pd

from eivfit.papers.exponents import LARGE_SAMPLE, rate_finding
from eivfit.papers.findings import Finding

TUNINGS = ("theorem", "ordinary")


def judge(table: pd.DataFrame) -> Iterator[Finding]:
    large = table.n >= LARGE_SAMPLE * table.d
    for tuning in TUNINGS:
        for truth, rows in table[large & (table.tuning == tuning)].groupby("truth"):
            yield rate_finding(f"{tuning}_{truth}", rows)
    few = table[~large & (table.truth == "exact")]
    wide = {name: few.error[(few.n <= few.d) & (few.tuning == name)] for name in TUNINGS}
    if (few.n / few.d).nunique() > 1:
        yield rate_finding("few_rows", few[few.tuning == "ordinary"], **wide)
