"""Does correction beat ignoring the corruption?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from eivfit.papers.findings import Finding
from eivfit.papers.verdicts import gain_finding


def judge(table: pd.DataFrame) -> Iterator[Finding]:
    for method in "paper", "corrected", "ensemble":
        for corruption, rows in table[table.method == method].groupby("corruption"):
            ends = rows.sort_values("n").iloc[[0, -1]]
            few, many = np.exp(-ends.gain)
            values = {"n": rows.n, "few": few, "many": many, "level": ends.level}
            yield gain_finding(f"{method}_{corruption}", rows.gain, rows.gain_se, **values)
    rows = table[table.method == "imputer"]
    yield gain_finding("imputer", rows.lag, rows.lag_se, n=rows.n)
    rows = table[table.method == "ensemble"]
    yield gain_finding("low_rank", -rows.lag, rows.lag_se, n=rows.n)
