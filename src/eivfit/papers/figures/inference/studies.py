"""Studies that compare a group with the rest on many responses, which may be rare or skewed."""

from typing import TypedDict

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from eivfit.arrays import Array
from eivfit.estimators.linear import CorrectedLinearRegression
from eivfit.papers.contract import Data
from eivfit.papers.textbook import least_squares_tests

RESPONSES, REAL, LEVEL = 100, 5, 0.05


class Design(TypedDict):
    n: int
    group: int
    responses: str
    effect: float


def draw_study(design: Design, rng: np.random.Generator) -> Data:
    """X is the group and a confound. Y is `REAL` responses with an effect, then pure noise."""
    member = 1.0 * (np.arange(design["n"]) < design["group"])[:, None]
    shift = design["effect"] * member * (np.arange(REAL + RESPONSES) < REAL)
    normal, lots = rng.normal(size=shift.shape), rng.random(shift.shape)
    kinds = {
        "normal": normal + shift,
        "uneven": normal * (1 + member) + shift,
        "log-normal": np.exp(normal) + shift,
        "rare": 1.0 * (lots < 0.05 + shift),
        "mostly zero": (lots < 0.1 + shift) * np.exp(normal),
    }
    return {"X": np.c_[member, rng.normal(size=len(member))], "Y": kinds[design["responses"]]}


def findings(X: Array, Y: Array) -> pd.DataFrame:
    """Whether a study of the noise has a finding, and the `power` of one with the real effects."""
    ours, rows = CorrectedLinearRegression().fit(X, Y).pvalues_[:, 0], []
    for method, pvalues in (least_squares_tests(X, Y) | {"corrected": ours}).items():
        p = np.nan_to_num(pvalues, nan=1)  # a rare response may never occur
        noise, mixed = (false_discovery_control(part) <= LEVEL for part in (p[REAL:], p[:-REAL]))
        rows.append((method, float(noise.any()), mixed[:REAL].mean()))
    return pd.DataFrame(rows, columns=["method", "false_findings", "power"])
