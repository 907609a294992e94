"""Do Algorithm 1's limits lie on the plug-in's path?"""

from collections.abc import Iterator

import pandas as pd

from eivfit.papers.findings import Finding
from eivfit.papers.verdicts import grade


def judge(table: pd.DataFrame) -> Iterator[Finding]:
    limits = table[table.series == "algorithm"]
    values = {"pairs": len(limits), "gap": limits.gap, "nominal": limits.nominal_gap}
    yield Finding("one_penalty", grade(limits.gap.max() < 1e-8), values)
