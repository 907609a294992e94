"""The simulated model that the experiments on paper B's theorems share."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from eivfit.arrays import Array
from eivfit.moments.unbiased import additive_moments, missing_moments
from eivfit.papers.contract import BaseExperiment, Data
from eivfit.papers.simulate.corruptions import add_noise, remove_entries
from eivfit.papers.simulate.covariances import autoregressive
from eivfit.papers.simulate.multiresponse import (
    condense,
    draw_regression,
    power_law,
    random_coefficients,
)

CORRUPTIONS = ("additive", "missing")
TRUTHS = ("exact", "near")  # of exactly low rank, or nearly


def ball_exponent(truth: str, q: float) -> float:
    """The q of the ℓ_q ball in which the theorems place this truth."""
    return 0.0 if truth == "exact" else q


@dataclass(frozen=True)
class LowRankModel[CaseT: Mapping[str, object]](BaseExperiment[CaseT]):
    """Gaussian covariates, seen with additive noise or with missing entries."""

    stores_draws = True

    singular_values: list[float]
    correlation: float
    noise_sd: float
    missing_rate: float
    response_sd: float
    penalty_factor: float
    replicates: int

    def spectrum(self, shape: tuple[int, int], q: float) -> Array:
        """The singular values of a truth in the ℓ_q ball."""
        values = np.array(self.singular_values, dtype=float)
        return values if q == 0 else power_law(min(shape), values.max(), q)

    def draw_sample(
        self,
        corruption: str,
        n: int,
        shape: tuple[int, int],
        spectrum: Array,
        rng: np.random.Generator,
    ) -> Data:
        """Θ* and a corrupted sample of `n` rows, condensed."""
        theta = random_coefficients(shape, spectrum, rng)
        covariance = autoregressive(shape[0], self.correlation)
        X, Y = draw_regression(n, covariance, theta, self.response_sd, rng)
        if corruption == "additive":
            Z = add_noise(X, self.noise_sd**2 * np.eye(shape[0]), rng)
        else:
            Z = remove_entries(X, self.missing_rate, rng)
        Z, Y = condense(Z, Y)
        return {"Z": Z, "Y": Y, "theta": theta}

    def corrected_moments(self, corruption: str, data: Data) -> tuple[Array, Array]:
        """Γ and Υ."""
        Z, Y = data["Z"], data["Y"]
        if corruption == "additive":
            return additive_moments(Z, Y, self.noise_sd**2 * np.eye(Z.shape[1]))
        return missing_moments(Z, Y, self.missing_rate)

    def oracle_tuning(
        self, gram: Array, cross: Array, theta: Array, radius_factor: float
    ) -> tuple[float, float]:
        """An ordinary penalty λ, in proportion to the deviation, and the radius ω."""
        return (
            float(self.penalty_factor * np.linalg.norm(cross - gram @ theta, 2)),
            float(radius_factor * np.linalg.norm(theta, "nuc")),
        )
