"""Real scanner noise with a known truth: people's second scans, regressed on their first.

Both scans measure one true value, so the slope on it is 1, and that on any other region's is 0.
A case splits the people in half: one half is fitted, and the other tells the size of the error.
"""

import warnings
from dataclasses import dataclass
from typing import TypedDict

import numpy as np
import pandas as pd

from eivfit.arrays import Array
from eivfit.estimators.linear import CorrectedLinearRegression, NotIdentifiedWarning
from eivfit.estimators.low_rank import CorrectedLowRankCV
from eivfit.moments.replicates import ReplicateNoise, noise_from_replicates
from eivfit.moments.unbiased import additive_moments
from eivfit.papers.contract import BaseExperiment, Data
from eivfit.papers.oracle import oracle_error
from eivfit.papers.own import OwnEstimator
from eivfit.papers.simulate.multiresponse import random_coefficients
from eivfit.papers.simulate.structures import relative_error
from eivfit.papers.textbook import least_squares_tests

SCORES = ["slope", "coverage", "false_positives", "error", "gain"]


class Case(TypedDict):
    measure: str
    replicate: int


@dataclass(frozen=True)
class Experiment(BaseExperiment[Case]):
    youth_rescans: pd.DataFrame
    measures: dict[str, str]
    map_regions: int
    responses: int
    singular_values: list[float]
    response_sd: float
    replicates: int

    def cases(self) -> list[Case]:
        return [Case(measure=m, replicate=r) for m in self.measures for r in range(self.replicates)]

    def draw(self, case: Case, rng: np.random.Generator) -> Data:
        """Scans as (2, people, regions), and responses planted on some regions of the second.

        The second scan's error then counts as the responses' noise, and `theta` is the truth.
        """
        table = self.youth_rescans.set_index(["scan_time", "scan_id"]).sort_index()
        values = table.filter(regex=self.measures[case["measure"]])
        values = (values - values.mean()) / values.std()
        scans = np.stack([values.loc["A"], values.loc["B"]])
        fitted, others = np.array_split(rng.permutation(scans, axis=1), 2, axis=1)
        regions = rng.choice(scans.shape[2], self.map_regions, replace=False)
        covariance = np.cov(scans.mean(axis=0)[:, regions].T)
        theta = random_coefficients((len(regions), self.responses), self.singular_values, rng)
        theta *= np.sqrt(self.responses / np.vdot(theta, covariance @ theta))
        Y = rng.normal(fitted[1][:, regions] @ theta, self.response_sd)
        planted = {"Z": fitted[0][:, regions], "Y": Y, "theta": theta, "covariance": covariance}
        return planted | {"fitted": fitted, "others": others, "regions": regions}

    def estimate(self, case: Case, data: Data) -> pd.DataFrame:
        return pd.concat([_effects(data["fitted"], data["others"]), _planted_map(data)])

    def estimate_own(self, case: Case, data: Data, own: OwnEstimator) -> pd.DataFrame:
        error = own.relative_error(data, _noise(data["others"], data["regions"]).noise_cov)
        return pd.DataFrame([{"method": own.label, "error": error}])

    def summarise(self, estimates: pd.DataFrame) -> pd.DataFrame:
        """Means over the splits. `gain` is the log ratio of the uncorrected oracle's error."""
        splits = estimates.set_index(["measure", "replicate", "method"])
        logs = splits["error"].transform("log")
        splits["gain"] = -logs.sub(logs.xs("uncorrected", level="method"))
        grouped = splits.groupby(["measure", "method"])
        return grouped.mean().join(grouped[SCORES].sem().add_suffix("_se")).reset_index()


def _noise(scans: Array, regions: Array | list[int]) -> ReplicateNoise:
    people = np.tile(np.arange(scans.shape[1]), 2)
    return noise_from_replicates(np.concatenate(scans)[:, regions], people)


def _effects(fitted: Array, others: Array) -> pd.DataFrame:
    """Each region on itself, and then beside its neighbour: the region most like it in `others`."""
    (first, second), rows = fitted, []
    likeness = np.corrcoef(others.mean(axis=0).T) - 2 * np.eye(first.shape[1])
    for region, neighbour in enumerate(likeness.argmax(axis=1)):
        for columns, truth in ([region], 1), ([neighbour, region], 0):
            Z, y = first[:, columns], second[:, region]
            with warnings.catch_warnings(action="ignore", category=NotIdentifiedWarning):
                model = CorrectedLinearRegression(noise_cov=_noise(others, columns)).fit(Z, y)
            low, high = np.array(model.conf_int())[:, 0]
            rows.append(("linear", truth, model.coef_[0], low <= truth <= high, np.isinf(high)))
            (p,) = least_squares_tests(Z, y[:, None] - truth * Z[:, :1])["classical"]
            rows.append(("least squares", truth, model.uncorrected_coef_[0], p > 0.05, False))
    table = pd.DataFrame(rows, columns=["method", "truth", "slope", "covered", "unbounded"])
    itself, beside = (table[table.truth == truth].groupby("method") for truth in (1, 0))
    scores = {
        "slope": itself.slope.median(),
        "coverage": itself.covered.mean(),
        "coverage_unbounded": itself.unbounded.mean(),
        "false_positives": 1 - beside.covered.mean(),
        "false_positives_unbounded": beside.unbounded.mean(),
        "variance_ratio": np.median(second.var(axis=0) / first.var(axis=0)),
    }
    return pd.DataFrame(scores).reset_index()


def _planted_map(data: Data) -> pd.DataFrame:
    Z, Y = (data[key] - data[key].mean(axis=0) for key in "ZY")
    noise, radius = _noise(data["others"], data["regions"]), np.linalg.norm(data["theta"], "nuc")
    corrected = additive_moments(Z, Y, noise.noise_cov * (1 - 1 / len(Z)))  # as Z is centred
    errors = {
        "paper": oracle_error(*corrected, data, float(radius)),
        "uncorrected": oracle_error(Z.T @ Z / len(Z), Z.T @ Y / len(Z), data),
        "corrected": relative_error(CorrectedLowRankCV(noise_cov=noise).fit(Z, Y).coef_, data),
        "cross-validated": relative_error(CorrectedLowRankCV().fit(Z, Y).coef_, data),
    }
    return pd.DataFrame({"method": list(errors), "error": list(errors.values())})
