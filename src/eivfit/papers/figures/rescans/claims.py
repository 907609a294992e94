"""Does correction undo a scanner's own error?"""

from collections.abc import Iterator

import pandas as pd

from eivfit.papers.findings import Finding
from eivfit.papers.verdicts import gain_finding, rate_verdicts, recovery_finding


def judge(table: pd.DataFrame) -> Iterator[Finding]:
    methods = {method: rows.set_index("measure") for method, rows in table.groupby("method")}
    ours, plain, paper = methods["linear"], methods["least squares"], methods["paper"]
    worse = ours[(ours.slope - 1).abs() >= (plain.slope - 1).abs()]
    values = {"worse": worse.index.str.lower(), "variance_ratio": worse.variance_ratio}
    yield recovery_finding(ours.slope, ours.slope_se, plain.slope, **values)
    for name, errors in ("coverage", 1 - ours.coverage), ("false_positives", ours.false_positives):
        verdict, plainer = rate_verdicts(errors, ours[f"{name}_se"])
        values = {"ours": ours[name], "plain": plain[name], "unbounded": ours[f"{name}_unbounded"]}
        yield Finding(name, verdict, values, plainer)
    untuned = methods["corrected"].error / methods["cross-validated"].error
    yield gain_finding("planted_map", paper.gain, paper.gain_se, untuned=untuned)
