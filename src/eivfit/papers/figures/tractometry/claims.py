"""Does correction help on real data?"""

from collections.abc import Iterator

import pandas as pd

from eivfit.papers.findings import Finding
from eivfit.papers.verdicts import gain_finding, recovery_finding

PARTS = ["noise", "removed", "natural"]


def judge(table: pd.DataFrame) -> Iterator[Finding]:
    for method in "corrected", "ensemble":
        rows = table[table.part.isin(PARTS) & (table.method == method)]
        gains = {part: rows.gain[rows.part == part] for part in PARTS}
        yield gain_finding(method, rows.gain, rows.gain_se, **gains)
    slopes = table[table.part == "recovery"].set_index("level")
    ours, plain = (slopes[slopes.method == name] for name in ("linear", "uncorrected"))
    values = {"level": ours.index, "unbounded": ours.unbounded}
    yield recovery_finding(ours.recovered, ours.recovered_se, plain.recovered, **values)
