"""What correction buys on simulated cortical parcels, against fits that ignore the corruption."""

from dataclasses import dataclass
from typing import TypedDict

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV

from eivfit.arrays import Array
from eivfit.estimators.ensemble import CorrectedEnsembleCV
from eivfit.estimators.low_rank import CorrectedLowRankCV
from eivfit.moments.unbiased import additive_moments, missing_moments
from eivfit.papers.contract import BaseExperiment, Data
from eivfit.papers.imputation import impute_iteratively, impute_means
from eivfit.papers.oracle import oracle_error
from eivfit.papers.own import OwnEstimator
from eivfit.papers.simulate.corruptions import add_noise, noise_ratio, remove_entries
from eivfit.papers.simulate.covariances import region_labels, spatial
from eivfit.papers.simulate.multiresponse import draw_regression, random_coefficients
from eivfit.papers.simulate.structures import relative_error

SETTING = ["corruption", "level", "n"]


class Case(TypedDict):
    corruption: str
    level: float
    n: int
    replicate: int


@dataclass(frozen=True)
class Experiment(BaseExperiment[Case]):
    parcels: int
    responses: int
    regions: int
    singular_values: list[float]
    signal_length: float
    noise_length: float
    response_sd: float
    reliabilities: list[float]
    missing_rates: list[float]
    sample_sizes: list[int]
    reliability: float
    missing_rate: float
    n: int
    replicates: int

    def cases(self) -> list[Case]:
        """Two sweeps for each corruption: its `level` (reliability or missing rate), and n."""
        points = []
        for corruption, usual, levels in (
            ("additive", self.reliability, self.reliabilities),
            ("missing", self.missing_rate, self.missing_rates),
        ):
            points += [(corruption, level, self.n) for level in levels]
            points += [(corruption, usual, n) for n in self.sample_sizes]
        return [
            {"corruption": corruption, "level": level, "n": n, "replicate": replicate}
            for corruption, level, n in dict.fromkeys(points)
            for replicate in range(self.replicates)
        ]

    def draw(self, case: Case, rng: np.random.Generator) -> Data:
        parcels, responses = self.parcels, self.responses
        covariance = spatial(parcels, self.signal_length)
        theta = random_coefficients((parcels, responses), self.singular_values, rng)
        theta *= np.sqrt(responses / np.vdot(theta, covariance @ theta))  # a signal of variance 1
        X, Y = draw_regression(case["n"], covariance, theta, self.response_sd, rng)
        data = {"X": X, "Y": Y, "theta": theta, "covariance": covariance}
        if case["corruption"] == "additive":
            noise_cov = noise_ratio(case["level"]) * spatial(parcels, self.noise_length)
            return data | {"Z": add_noise(X, noise_cov, rng), "noise_cov": noise_cov}
        regions = region_labels(parcels, self.regions)
        return data | {"Z": remove_entries(X, case["level"], rng, regions)}

    def estimate(self, case: Case, data: Data) -> pd.DataFrame:
        X, Z, Y, noise_cov = data["X"], data["Z"], data["Y"], data.get("noise_cov")
        filled = impute_means(Z)

        def ridge(rows: Array) -> Array:
            return RidgeCV(len(rows) * np.logspace(-5, 2, 29)).fit(rows, Y).coef_

        fits = {
            "ensemble": CorrectedEnsembleCV(noise_cov=noise_cov).fit(Z, Y).coef_,
            "corrected": CorrectedLowRankCV(noise_cov=noise_cov).fit(Z, Y).coef_,
            "ridge": ridge(filled),
        }
        if noise_cov is None:
            moments = missing_moments(Z, Y)  # by pairs, as a region's parcels go missing together
            fits["imputer"] = ridge(impute_iteratively(Z))
        else:
            moments = additive_moments(Z, Y, noise_cov)
        errors = {method: relative_error(coef, data) for method, coef in fits.items()}
        errors["paper"] = oracle_error(*moments, data, float(np.linalg.norm(data["theta"], "nuc")))
        for method, rows in {"uncorrected": filled, "clean": X}.items():
            errors[method] = oracle_error(rows.T @ rows / len(Y), rows.T @ Y / len(Y), data)
        return pd.DataFrame({"method": list(errors), "error": list(errors.values())})

    def estimate_own(self, case: Case, data: Data, own: OwnEstimator) -> pd.DataFrame:
        error = own.relative_error(data, data.get("noise_cov"))
        return pd.DataFrame([{"method": own.label, "error": error}])

    def summarise(self, estimates: pd.DataFrame) -> pd.DataFrame:
        """Mean errors, and paired log ratios: `gain` over uncorrected, `lag` behind corrected."""
        draws = estimates.set_index([*SETTING, "replicate", "method"])
        logs = draws["error"].transform("log")
        draws["gain"] = -logs.sub(logs.xs("uncorrected", level="method"))
        draws["lag"] = logs.sub(logs.xs("corrected", level="method"))
        grouped = draws[["error", "gain", "lag"]].groupby([*SETTING, "method"])
        return grouped.mean().join(grouped.sem().add_suffix("_se")).reset_index()
