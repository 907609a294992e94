"""Does Algorithm 1 converge linearly, and faster as μ grows?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from eivfit.papers.findings import Finding
from eivfit.papers.verdicts import STANDARD_ERRORS, STEADY, grade


def judge(table: pd.DataFrame) -> Iterator[Finding]:
    runs = table.groupby("mu").last()
    steps = table[table.distance < 1e-6].groupby("mu").step.min().reindex(runs.index)
    steady = (runs.rate > STANDARD_ERRORS * runs.rate_se) & (runs.rate > STEADY * runs.middle_rate)
    linear = steady | runs.rate.isna()  # NaN: it was over in one step
    verdict, plainer = (
        grade(each.all(), each[each.index >= 1].all() and each.any())
        for each in (linear, steps.notna())
    )
    values = {"mu": runs.index, "linear": linear.sum(), "runs": len(runs), "steps": steps}
    values |= {"slow": runs.index[steps.isna()], "waited": runs.step[steps.isna()]}
    yield Finding("linear", verdict, values, plainer)

    rates = runs.dropna(subset="rate")
    margin = STANDARD_ERRORS * np.hypot(rates.rate_se, rates.rate_se.shift())
    faster = len(rates) > 1 and (rates.rate.diff() > margin).iloc[1:].all()
    yield Finding("faster", grade(faster), {"mu": runs.index, "rate": rates.rate})
