"""The corrected estimator's error, as the sample and the dimension grow."""

from dataclasses import dataclass
from itertools import product
from typing import TypedDict

import numpy as np
import pandas as pd

from eivfit.papers.contract import Data
from eivfit.papers.lowrank_model import CORRUPTIONS, TRUTHS, LowRankModel, ball_exponent
from eivfit.papers.simulate.covariances import autoregressive
from eivfit.solvers.low_rank import solve_low_rank
from eivfit.theory.lowrank_problem import LowRankProblem


class Case(TypedDict):
    corruption: str
    truth: str
    d: int
    n: int
    replicate: int


@dataclass(frozen=True)
class Experiment(LowRankModel[Case]):
    dimensions: list[int]
    rows_per_dimension: list[float]
    q: float
    radius_factor: float

    def cases(self) -> list[Case]:
        return [
            {
                "corruption": corruption,
                "truth": truth,
                "d": d,
                "n": round(ratio * d),
                "replicate": replicate,
            }
            for corruption, truth, d, ratio, replicate in product(
                CORRUPTIONS,
                TRUTHS,
                self.dimensions,
                self.rows_per_dimension,
                range(self.replicates),
            )
        ]

    def draw(self, case: Case, rng: np.random.Generator) -> Data:
        shape = case["d"], case["d"]
        values = self.spectrum(shape, ball_exponent(case["truth"], self.q))
        return self.draw_sample(case["corruption"], case["n"], shape, values, rng)

    def estimate(self, case: Case, data: Data) -> pd.DataFrame:
        """At the least penalty that Theorem 1 allows, and at an ordinary one."""
        truth, covariance = data["theta"], autoregressive(case["d"], self.correlation)
        moments = self.corrected_moments(case["corruption"], data)
        ordinary, radius = self.oracle_tuning(*moments, truth, self.radius_factor)
        problem = LowRankProblem.from_moments(*moments, truth, radius=radius, covariance=covariance)
        rows = []
        for tuning, alpha in {"theorem": 2 * problem.noise_level, "ordinary": ordinary}.items():
            miss = solve_low_rank(*moments, alpha, radius=radius).theta - truth
            rows.append({"tuning": tuning, "error": np.linalg.norm(miss) / np.linalg.norm(truth)})
        return pd.DataFrame(rows).assign(q=ball_exponent(case["truth"], self.q))

    def summarise(self, estimates: pd.DataFrame) -> pd.DataFrame:
        errors = estimates.groupby(["tuning", "corruption", "truth", "q", "d", "n"])["error"]
        return errors.agg(error="mean", error_se="sem").reset_index()
