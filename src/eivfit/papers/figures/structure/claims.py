"""Does one default do as well as the method that suits each kind of truth?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from eivfit.papers.findings import Finding
from eivfit.papers.verdicts import gain_finding, grade

ENSEMBLE = "CorrectedEnsembleCV"
SPECIALISTS = ["CorrectedLowRankCV", "CorrectedLassoCV"]


def judge(table: pd.DataFrame) -> Iterator[Finding]:
    ratio = np.exp(-_best(table[table.method.isin(SPECIALISTS)]).lag)
    yield Finding("specialists", grade(ratio.max() <= 1.1, ratio.max() <= 1.25), {"ratio": ratio})
    peers = _best(table[~table.method.isin([ENSEMBLE, *SPECIALISTS])])
    yield gain_finding("peers", peers.lag, peers.lag_se)
    weights = table[table.method == ENSEMBLE].weight_truth
    verdict = grade((weights > 0.5).all(), (weights > 0.5).mean() > 0.5)
    yield Finding("weights", verdict, {"weight": weights})


def _best(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.loc[rows.groupby("truth").lag.idxmin()]
