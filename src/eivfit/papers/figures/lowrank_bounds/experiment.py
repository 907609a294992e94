"""What paper B's theorems bound, observed on samples that do and do not meet their hypotheses.

Besides the two `TRUTHS`, a case's truth may be one that only the propositions look at:

single     one response, for which Propositions 1 and 3 apply early enough to meet a τ > 0
zero       Θ* = 0, which leaves only the responses' term in Propositions 2 and 4
noiseless  no noise in the responses, which leaves only the corruption's term
"""

from dataclasses import asdict, dataclass, replace
from itertools import islice, product
from typing import TypedDict

import numpy as np
import pandas as pd

from eivfit.arrays import Array
from eivfit.papers.contract import Data
from eivfit.papers.lowrank_model import CORRUPTIONS, TRUTHS, LowRankModel
from eivfit.papers.simulate.covariances import autoregressive
from eivfit.solvers.low_rank import solve_low_rank
from eivfit.solvers.proximal_gradient import iterates, objective
from eivfit.theory.lowrank_problem import LowRankProblem


class Case(TypedDict):
    corruption: str
    truth: str
    width: int  # multiplies both dimensions
    n: int
    replicate: int


@dataclass(frozen=True)
class Experiment(LowRankModel[Case]):
    covariates: int
    responses: int
    sample_sizes: list[int]
    wider: list[int]
    wider_sample_size: int
    rows_per_covariate: list[int]
    small_tolerance: float
    gap_fraction: float
    iterations: int
    q: float
    radius_factor: float

    def cases(self) -> list[Case]:
        sizes = [(1, n) for n in self.sample_sizes]
        sizes += [(width, self.wider_sample_size) for width in self.wider]
        points = [(truth, *size) for truth, size in product(TRUTHS, sizes)]
        points += [(truth, 1, self.wider_sample_size) for truth in ("zero", "noiseless")]
        points += [
            ("single", width, rows * width * self.covariates)
            for width, rows in product([1, *self.wider], self.rows_per_covariate)
        ]
        return [
            {
                "corruption": corruption,
                "truth": truth,
                "width": width,
                "n": n,
                "replicate": replicate,
            }
            for corruption, (truth, width, n), replicate in product(
                CORRUPTIONS, points, range(self.replicates)
            )
        ]

    def truth_spectrum(self, truth: str, shape: tuple[int, int]) -> Array:
        values = self.spectrum(shape, self.q if truth == "near" else 0)[: min(shape)]
        return 0 * values if truth == "zero" else values

    def response_noise(self, truth: str) -> float:
        return 0.0 if truth == "noiseless" else self.response_sd

    def draw(self, case: Case, rng: np.random.Generator) -> Data:
        truth, width = case["truth"], case["width"]
        shape = width * self.covariates, 1 if truth == "single" else width * self.responses
        model = replace(self, response_sd=self.response_noise(truth))
        spectrum = self.truth_spectrum(truth, shape)
        return model.draw_sample(case["corruption"], case["n"], shape, spectrum, rng)

    def estimate(self, case: Case, data: Data) -> pd.DataFrame:
        """A row for the propositions, which need no fit, and one for each theorem's tuning."""
        truth = data["theta"]
        gram, cross = self.corrected_moments(case["corruption"], data)
        radius = float(self.radius_factor * np.linalg.norm(truth, "nuc"))
        covariance = autoregressive(len(gram), self.correlation)
        problem = LowRankProblem.from_moments(
            gram, cross, truth, radius=radius, covariance=covariance
        )
        sample = {key: value for key, value in asdict(problem).items() if np.isscalar(value)}
        sample |= {"covariates": truth.shape[0], "responses": truth.shape[1]}
        rows: list[dict] = [sample | {"tuning": "none"}]
        if case["truth"] not in TRUTHS:
            return pd.DataFrame(rows)
        smoothness = max(problem.smoothness, problem.greatest_eigenvalue)
        tunings = {  # λ, v, and δ as a share of the largest allowed
            "recovery": (2 * problem.noise_level, smoothness, self.gap_fraction),
            "iteration": (4 * problem.noise_level, smoothness, self.gap_fraction),
            # These leave Theorem 2 the most room for a τ > 0.
            "positive tolerance": (4 * problem.deviation, problem.greatest_eigenvalue, 1.0),
        }
        for tuning, (alpha, inverse_step, fraction) in tunings.items():
            theta = solve_low_rank(gram, cross, alpha, radius=radius, tol=1e-10).theta
            row = sample | {"tuning": tuning, "alpha": alpha, "inverse_step": inverse_step}
            row["error"] = np.linalg.norm(theta - truth)
            row["nuclear_error"] = np.linalg.norm(theta - truth, "nuc")
            if tuning != "recovery":
                row |= self._descend(
                    gram, cross, alpha, radius, inverse_step, fraction, theta, -truth
                )
            rows.append(row)
        return pd.DataFrame(rows)

    def _descend(
        self,
        gram: Array,
        cross: Array,
        alpha: float,
        radius: float,
        inverse_step: float,
        fraction: float,
        minimiser: Array,
        start: Array,
    ) -> dict[str, float]:
        """Run proximal gradient until the gap is δ. It never rises again, as v ≥ λ_max(Γ)."""
        least = objective(gram, cross, alpha, minimiser)
        initial_gap = objective(gram, cross, alpha, start) - least
        # A start that beats the minimiser fails the hypothesis δ ≤ δ₀.
        gap = fraction * min(radius * alpha / 4, abs(initial_gap))
        path = iterates(gram, cross, alpha, radius, smoothness=inverse_step, start=start)
        steps, contraction = np.inf, 1.0
        for count, theta in enumerate(islice(path, self.iterations), start=1):
            left = objective(gram, cross, alpha, theta) - least
            if left <= gap:
                steps, contraction = count, max(left / initial_gap, 0) ** (1 / count)
                break
        return {
            "initial_gap": initial_gap,
            "gap": gap,
            "steps": steps,
            "contraction": contraction,
            "squared_distance": float(np.sum((theta - minimiser) ** 2)),
        }
