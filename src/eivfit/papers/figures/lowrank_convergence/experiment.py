"""Proximal gradient's distance to the minimiser and to the truth, step by step."""

from dataclasses import dataclass
from itertools import islice, product
from typing import TypedDict

import numpy as np
import pandas as pd

from eivfit.arrays import Array
from eivfit.papers.contract import Data
from eivfit.papers.lowrank_model import CORRUPTIONS, LowRankModel
from eivfit.solvers.low_rank import solve_low_rank
from eivfit.solvers.proximal_gradient import iterates, objective

STARTS = ("zero", "random", "random rank one", "opposite")
PANEL = ["corruption", "n", "radius_factor"]
RESOLUTION = 1e-9  # relative distances below this would measure the reference's own error


class Regime(TypedDict):
    n: int
    radius_factor: float


class Case(TypedDict):
    corruption: str
    truth: str
    n: int
    radius_factor: float
    replicate: int


@dataclass(frozen=True)
class Experiment(LowRankModel[Case]):
    covariates: int
    responses: int
    regimes: list[Regime]
    iterations: int
    stride: int

    def cases(self) -> list[Case]:
        return [
            {"corruption": corruption, "truth": "exact", **regime, "replicate": replicate}
            for corruption, regime, replicate in product(
                CORRUPTIONS, self.regimes, range(self.replicates)
            )
        ]

    def draw(self, case: Case, rng: np.random.Generator) -> Data:
        """A sample, and the starts in units of ω: zero, and three on the feasible set's edge."""
        shape = self.covariates, self.responses
        data = self.draw_sample(
            case["corruption"], case["n"], shape, self.spectrum(shape, q=0), rng
        )
        rank_one = np.outer(rng.standard_normal(shape[0]), rng.standard_normal(shape[1]))
        directions = [rng.standard_normal(shape), rank_one, -data["theta"]]
        edge = [direction / np.linalg.norm(direction, "nuc") for direction in directions]
        return data | {"starts": np.stack([np.zeros(shape), *edge])}

    def estimate(self, case: Case, data: Data) -> pd.DataFrame:
        gram, cross = self.corrected_moments(case["corruption"], data)
        alpha, radius = self.oracle_tuning(gram, cross, data["theta"], case["radius_factor"])
        least, greatest = np.linalg.eigvalsh(gram)[[0, -1]]
        stride, paths = self.stride, []
        for start in radius * data["starts"]:
            steps = iterates(gram, cross, alpha, radius, smoothness=greatest, start=start)
            paths.append(np.stack([start, *islice(steps, stride - 1, self.iterations, stride)]))
        # With an indefinite Γ no method certifies a global minimum: take the best found.
        ends = [
            solve_low_rank(
                gram, cross, alpha, radius=radius, start=path[-1], tol=RESOLUTION / 1e3
            ).theta
            for path in paths
        ]
        minimiser = min(ends, key=lambda theta: objective(gram, cross, alpha, theta))

        def log_distance(path: Array, target: Array) -> Array:
            distance = np.linalg.norm(path - target, axis=(1, 2)) / np.linalg.norm(data["theta"])
            return np.log10(distance.clip(RESOLUTION))

        return pd.concat(
            pd.DataFrame(
                {
                    "start": name,
                    "iteration": stride * np.arange(len(path)),
                    "optimisation": log_distance(path, minimiser),
                    "statistical": log_distance(path, data["theta"]),
                    "indefinite": least < 0,
                }
            )
            for name, path in zip(STARTS, paths, strict=True)
        )

    def summarise(self, estimates: pd.DataFrame) -> pd.DataFrame:
        """Quartiles of the log₁₀ errors to draw, and the means and extremes to judge."""
        steps = estimates.groupby([*PANEL, "start", "iteration"])
        errors = steps[["optimisation", "statistical"]]
        quartiles = {"_q1": 0.25, "_median": 0.5, "_q3": 0.75}
        columns = [errors.mean(), errors.sem().add_suffix("_se"), errors.max().add_suffix("_worst")]
        columns += [errors.quantile(level).add_suffix(name) for name, level in quartiles.items()]
        table = pd.concat(columns, axis=1).assign(indefinite=steps["indefinite"].mean())
        return table.reset_index().round(3)
