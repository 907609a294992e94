"""The ensemble, its single-structure rivals and the standard fits, on six kinds of truth."""

from dataclasses import dataclass
from typing import TypedDict

import numpy as np
import pandas as pd

from eivfit.estimators.ensemble import CorrectedEnsembleCV
from eivfit.estimators.lasso import CorrectedLassoCV
from eivfit.estimators.low_rank import CorrectedLowRankCV
from eivfit.papers.contract import BaseExperiment, Data
from eivfit.papers.figures.structure.peers import fit_peers
from eivfit.papers.own import OwnEstimator
from eivfit.papers.simulate.structures import Design, relative_error

# Each kind's true coefficients and residuals, and the structure that should get the most weight.
KINDS = {
    "low rank": ("low rank", "independent", "low_rank"),
    "low rank, correlated residuals": ("low rank", "smooth", "low_rank"),
    "smooth low rank": ("smooth", "independent", "low_rank"),
    "few covariates": ("few covariates", "independent", "sparse_rows"),
    "one covariate each": ("one each", "independent", "sparse_entries"),
    "dense": ("dense", "independent", "ridge"),
}
FIT = ["method", "corrected"]


class Case(TypedDict):
    truth: str
    replicate: int


@dataclass(frozen=True)
class Experiment(BaseExperiment[Case]):
    n: int
    covariates: int
    responses: int
    correlation: float
    reliability: float
    residual_sd: float
    replicates: int

    def cases(self) -> list[Case]:
        return [{"truth": kind, "replicate": r} for kind in KINDS for r in range(self.replicates)]

    def draw(self, case: Case, rng: np.random.Generator) -> Data:
        truth, residuals, _ = KINDS[case["truth"]]
        sizes = self.n, self.covariates, self.responses
        levels = self.correlation, self.reliability, self.residual_sd
        return Design(truth, *sizes, *levels, residuals).draw(rng)

    def estimate(self, case: Case, data: Data) -> pd.DataFrame:
        Z, Y, noise = data["Z"], data["Y"], float(data["noise"])
        ensemble = CorrectedEnsembleCV(noise_cov=noise).fit(Z, Y)
        fits = {("CorrectedEnsembleCV", True): ensemble.coef_}
        for kind in (CorrectedLowRankCV, CorrectedLassoCV):
            fits[kind.__name__, True] = kind(noise_cov=noise).fit(Z, Y).coef_
        fits |= fit_peers(Z, Y, noise)
        table = pd.DataFrame(list(fits), columns=FIT)
        table["error"] = [relative_error(coef, data) for coef in fits.values()]
        weights = ensemble.weights_ | {"truth": ensemble.weights_[KINDS[case["truth"]][2]]}
        return table.join(pd.DataFrame([weights]).add_prefix("weight_"))

    def estimate_own(self, case: Case, data: Data, own: OwnEstimator) -> pd.DataFrame:
        error = own.relative_error(data, data["noise"] * np.eye(self.covariates))
        corrected = "noise_cov" in own.template.get_params()
        return pd.DataFrame([{"method": own.label, "corrected": corrected, "error": error}])

    def summarise(self, estimates: pd.DataFrame) -> pd.DataFrame:
        """Means over the draws. `lag` is the log ratio of an error to the ensemble's."""
        draws = estimates.set_index(["truth", "replicate"])
        ensemble = draws.error[draws.method == "CorrectedEnsembleCV"].reindex(draws.index)
        grouped = draws.assign(lag=np.log(draws.error / ensemble)).groupby(["truth", *FIT])
        errors = grouped[["error", "lag"]].sem().add_suffix("_se")
        columns = ["error", "lag", *estimates.filter(like="weight_")]
        return grouped[columns].mean().join(errors).reset_index()
