"""Does proximal gradient converge linearly?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from eivfit.papers.figures.lowrank_convergence.experiment import PANEL
from eivfit.papers.findings import Finding
from eivfit.papers.verdicts import STEADY, grade


def judge(table: pd.DataFrame) -> Iterator[Finding]:
    indefinite, loose = table.indefinite >= 0.5, table.radius_factor > 2
    regimes = {"convex": ~indefinite, "tight": indefinite & ~loose, "loose": indefinite & loose}
    for name, rows in ((name, table[regime]) for name, regime in regimes.items() if regime.any()):
        ends = rows[rows.iteration == rows.iteration.max()]
        agree = (ends.optimisation_worst < ends.statistical).all()
        linear = all(_is_linear(curve) for _, curve in rows.groupby([*PANEL, "start"]))
        steps = rows[rows.optimisation <= -6].groupby([*PANEL, "start"]).iteration.min()
        values = {"n": rows.n, "radius": rows.radius_factor, "curves": len(ends), "steps": steps}
        values |= {"reached": len(steps), "last": ends.iteration, "error": 10**ends.statistical}
        values |= {"worst": 10 ** ends.optimisation_worst.max()}
        values |= {"panels": panel_letters(table)[rows.index].sort_values()}
        verdict = grade(not agree) if name == "loose" else grade(agree and linear, agree)
        yield Finding(name, verdict, values)


def panel_letters(table: pd.DataFrame) -> pd.Series:
    """Each row's panel: by corruption, then falling n, then growing radius."""
    position = table.assign(n=-table.n).groupby(PANEL).ngroup()
    return position.map(lambda index: chr(ord("a") + index))


def _is_linear(curve: pd.DataFrame) -> bool:
    # The mean would bend as the fastest runs reach the floor of the record.
    logs = curve.optimisation_median
    end = curve.iteration.where(logs <= -6, curve.iteration.max()).min()
    thirds = np.interp(end * np.array([1 / 3, 2 / 3, 1]), curve.iteration, logs)
    middle, last = -np.diff(thirds)
    return bool(last > 0 and last >= STEADY * middle)
