"""Do the leading terms account for the bias and the fluctuation?"""

from collections.abc import Iterator

import pandas as pd

from eivfit.papers.findings import Finding
from eivfit.papers.verdicts import NEAR, STANDARD_ERRORS, grade


def judge(table: pd.DataFrame) -> Iterator[Finding]:
    bias, variance = table[table.term == "bias"], table[table.term == "variance"]
    large = bias[bias.mu >= min(100, bias.mu.max())]
    values = {"mu": large.mu, "ratio": large.ratio, "any_ratio": bias.ratio}
    yield Finding("bias", grade((large.ratio - 1).abs().max() < 0.01), values)

    last, best = variance[variance.n == variance.n.max()], variance[variance.optimal]
    miss = (last.ratio - 1).abs()
    close = (miss <= NEAR + slack * last.ratio_se for slack in (STANDARD_ERRORS, 0))
    verdict, plainer = (grade(each.all(), each[last.optimal].all()) for each in close)
    values = {"n": best.n, "first": best.ratio.iloc[0], "last": best.ratio.iloc[-1]}
    yield Finding("fluctuation", verdict, values | {"ratio": last.ratio}, plainer)
