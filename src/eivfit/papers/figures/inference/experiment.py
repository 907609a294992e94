"""How often 95% intervals cover: least squares, the textbook correction, and ours."""

import warnings
from dataclasses import dataclass
from typing import TypedDict

import numpy as np
import pandas as pd

from eivfit.arrays import Array
from eivfit.estimators.linear import CorrectedLinearRegression, NotIdentifiedWarning
from eivfit.papers.contract import BaseExperiment, Data
from eivfit.papers.figures.inference.studies import Design, draw_study, findings
from eivfit.papers.own import OwnEstimator
from eivfit.papers.simulate.corruptions import add_noise, noise_ratio
from eivfit.papers.simulate.covariances import autoregressive
from eivfit.papers.simulate.multiresponse import draw_regression
from eivfit.papers.textbook import textbook_interval

SETTING = ["sweep", "n", "covariates", "method"]
RATES = ["false_positives", "coverage", "false_findings", "power"]


class Case(TypedDict):
    sweep: str  # "n", "ratio", or the name of one of the `designs`
    n: int
    covariates: int
    replicate: int


@dataclass(frozen=True)
class Experiment(BaseExperiment[Case]):
    reliability: float
    correlation: float
    signal: float
    sample_sizes: list[int]
    covariates: int
    ratios: list[float]
    n: int
    replicates: int
    designs: dict[str, Design]

    def cases(self) -> list[Case]:
        points = [("n", n, self.covariates) for n in self.sample_sizes]
        points += [("ratio", self.n, max(round(ratio * self.n), 2)) for ratio in self.ratios]
        points += [(name, design["n"], 2) for name, design in self.designs.items()]
        return [
            {"sweep": sweep, "n": n, "covariates": covariates, "replicate": replicate}
            for sweep, n, covariates in dict.fromkeys(points)
            for replicate in range(self.replicates)
        ]

    def draw(self, case: Case, rng: np.random.Generator) -> Data:
        """Every other covariate has an effect, so each one without lies beside one with."""
        if case["sweep"] in self.designs:
            return draw_study(self.designs[case["sweep"]], rng)
        width = case["covariates"]
        covariance, theta = autoregressive(width, self.correlation), 1.0 - np.arange(width) % 2
        theta *= np.sqrt(self.signal / (theta @ covariance @ theta))
        X, Y = draw_regression(case["n"], covariance, theta[:, None], 1.0, rng)
        noise_cov = noise_ratio(self.reliability) * np.eye(width)
        return {"Z": add_noise(X, noise_cov, rng), "y": Y[:, 0], "theta": theta, "W": noise_cov}

    def estimate(self, case: Case, data: Data) -> pd.DataFrame:
        if case["sweep"] in self.designs:
            return findings(data["X"], data["Y"])
        Z, y, noise_cov = data["Z"], data["y"], data["W"]
        with warnings.catch_warnings(action="ignore", category=NotIdentifiedWarning):
            model = CorrectedLinearRegression(noise_cov=noise_cov).fit(Z, y)
        fits = {
            "least squares": textbook_interval(Z, y, 0 * noise_cov),
            "textbook": textbook_interval(Z, y, noise_cov),
            "corrected": (model.coef_, *model.conf_int()),
        }
        return pd.DataFrame(_scores(method, data["theta"], *fit) for method, fit in fits.items())

    def estimate_own(self, case: Case, data: Data, own: OwnEstimator) -> pd.DataFrame:
        if case["sweep"] in self.designs or not hasattr(own.template, "conf_int"):
            return pd.DataFrame()
        model = own.fit(data["Z"], data["y"], data["W"])
        return pd.DataFrame([_scores(own.label, data["theta"], model.coef_, *model.conf_int())])

    def summarise(self, estimates: pd.DataFrame) -> pd.DataFrame:
        grouped = estimates.groupby(SETTING)
        means, errors = grouped[[*RATES, "unbounded"]].mean(), grouped[RATES].sem()
        parts = [means, errors.add_suffix("_se"), grouped[["slope", "width"]].median()]
        return pd.concat(parts, axis=1).assign(draws=grouped.size()).reset_index()


def _scores(method: str, theta: Array, slopes: Array, lower: Array, upper: Array) -> dict:
    real, covered = theta != 0, (lower <= theta) & (theta <= upper)
    return {
        "method": method,
        "false_positives": 1 - covered[~real].mean(),
        "coverage": covered[real].mean(),
        "slope": np.median(slopes[real] / theta[real]),
        "width": np.median(upper - lower) / theta[0],
        "unbounded": np.isinf(upper - lower).mean(),
    }
