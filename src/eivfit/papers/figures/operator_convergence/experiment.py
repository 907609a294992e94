"""Algorithm 1's distance to the exact minimiser, step by step, for several μ."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from eivfit.papers.contract import Data
from eivfit.papers.operator_model import (
    Case,
    PaperDesign,
    moments,
    replicated,
    spectrum_of,
)
from eivfit.solvers.alternating import iterates
from eivfit.solvers.filters import error_in_operator

FLOOR = 1e-9  # a run stops here, well above the rounding error of a step


@dataclass(frozen=True)
class Experiment(PaperDesign):
    sample_size: int
    alpha: float
    mus: list[float]
    iterations: int

    def cases(self) -> list[Case]:
        return replicated([self.sample_size], self.replicates)

    def estimate(self, case: Case, data: Data) -> pd.DataFrame:
        alpha, mus, rows = self.alpha, self.mus, []
        minimisers = error_in_operator(spectrum_of(data, alpha), alpha, mus)
        for mu, exact in zip(mus, minimisers, strict=True):
            path = islice(iterates(*moments(data), alpha, mu), self.iterations)
            for step, theta in enumerate(path, start=1):
                distance = np.linalg.norm(theta - exact) / np.linalg.norm(exact)
                rows.append({"mu": mu, "step": step, "distance": distance})
                if distance < FLOOR:
                    break
        return pd.DataFrame(rows)

    def summarise(self, estimates: pd.DataFrame) -> pd.DataFrame:
        """Geometric means over replicates, at the steps that all of them took.

        `rate` is the fall of log₁₀ distance a step over the last third of a run, and `middle_rate`
        that over the middle third: they agree if convergence is linear.
        """
        logs = estimates.assign(log=np.log10(estimates.distance))
        curves = logs.groupby(["mu", "step"]).log.agg(["mean", "sem", "size"]).reset_index()
        curves = curves[curves["size"] == self.replicates]
        runs = logs.groupby(["mu", "replicate"]).log.agg(
            rate=lambda run: _rate(run, 2), middle_rate=lambda run: _rate(run, 1)
        )
        rates = runs.groupby("mu").agg(
            rate=("rate", "mean"), rate_se=("rate", "sem"), middle_rate=("middle_rate", "mean")
        )
        table = curves[["mu", "step"]].assign(distance=10 ** curves["mean"], log_se=curves["sem"])
        # Every fifth step draws the same line; keep too each run's last, and its first within 1e-6.
        last = table.step == table.groupby("mu").step.transform("max")
        crossing = (table.distance < 1e-6) & (table.distance.shift() >= 1e-6)
        table = table[(table.step <= 15) | (table.step % 5 == 0) | last | crossing]
        return table.join(rates, on="mu").reset_index(drop=True)


def _rate(log_distances: pd.Series, third: int) -> float:
    """NaN for a run that was over in one step."""
    falls = -np.diff(log_distances)
    start, stop = len(falls) * third // 3, -(-len(falls) * (third + 1) // 3)
    return float(falls[start:stop].mean()) if len(falls) else np.nan
