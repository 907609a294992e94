"""The paper's Figure 2, left: ridge, plug-in and error-in-operator, each at its best penalties."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV

from eivfit.moments.centred import CentredRows
from eivfit.papers.contract import Data
from eivfit.papers.operator_model import (
    Case,
    Grid,
    PaperDesign,
    least,
    mu_columns,
    paired_gain,
    powers,
    replicated,
)
from eivfit.papers.operator_terms import filter_variance
from eivfit.papers.own import OwnEstimator
from eivfit.selection.plug_in_search import cross_validate
from eivfit.solvers.filters import error_in_operator, plug_in, ridge

RIVALS = {
    "gain_on_ridge": "ridge",
    "gain_on_plug_in": "plug-in",
    "gain_on_cv_ridge": "cross-validated ridge",
}


@dataclass(frozen=True)
class Experiment(PaperDesign):
    sample_sizes: list[int]
    alphas: Grid
    mus: Grid
    matched_penalties: list[float]

    def cases(self) -> list[Case]:
        return replicated(self.sample_sizes, self.replicates)

    def estimate(self, case: Case, data: Data) -> pd.DataFrame:
        """A row for each penalty, as both τ and λ, with a column for each μ.

        Then one for each `estimator` that tunes itself, by leave-one-out.
        """
        X, y, risk = data["X"], data["y"], self.problem.excess_risk
        grid, mus = np.union1d(powers(self.alphas), self.matched_penalties), powers(self.mus)
        path = cross_validate(CentredRows(X, y), alphas=None, splits=None)
        spectrum, s, penalty = path.spectrum, path.spectrum.values, grid[:, None]
        variance = partial(filter_variance, self.problem, spectrum, case["n"])
        by_penalty = {
            "penalty": grid,
            "ridge": risk(ridge(spectrum, grid)),
            "plug_in": risk(plug_in(spectrum, grid)),
            "ridge_variance": variance(1 / (s + penalty)),
            "plug_in_variance": variance(s / (s**2 + 2 * penalty)),
            "matched_variance": variance(s / (s**2 + penalty**2)),  # at 2λ = τ²
        }
        by_mu = risk(error_in_operator(spectrum, grid, mus[:, None]))
        by_penalty |= zip(mu_columns(mus), by_mu, strict=True)
        tuned_ridge = RidgeCV(len(y) * powers(self.alphas), fit_intercept=False, gcv_mode="svd")
        fits = {
            "cross-validated": plug_in(spectrum, path.alphas[path.best]),
            "cross-validated ridge": tuned_ridge.fit(X, y).coef_,
        }
        untuned = [{"estimator": name, "risk": risk(fit)} for name, fit in fits.items()]
        return pd.concat([pd.DataFrame(by_penalty), pd.DataFrame(untuned)])

    def estimate_own(self, case: Case, data: Data, own: OwnEstimator) -> pd.DataFrame:
        theta, covariance = self.problem.coordinates, np.diag(self.problem.eigenvalues)
        risk = own.risk(data["X"], data["y"][:, None], None, theta[:, None], covariance)
        return pd.DataFrame([{"estimator": own.label, "risk": risk}])

    def summarise(self, estimates: pd.DataFrame) -> pd.DataFrame:
        """Tune each estimator on its mean risk, then compare them replicate by replicate."""
        by_n = estimates.set_index("replicate").groupby("n")
        return pd.concat([self._tuned(at_n).assign(n=n) for n, at_n in by_n], ignore_index=True)

    def _tuned(self, estimates: pd.DataFrame) -> pd.DataFrame:
        means = estimates.groupby("penalty").mean(numeric_only=True).loc[powers(self.alphas)]
        mus = powers(self.mus)
        columns = mu_columns(mus)
        best = least(means[columns].min().to_numpy())

        def at_best(column: str) -> pd.DataFrame:
            chosen = estimates[estimates.penalty == means[column].idxmin()]
            return chosen.assign(risk=chosen[column])

        tuned = {
            "ridge": at_best("ridge"),
            "plug-in": at_best("plug_in").assign(mu=np.inf),
            "error-in-operator": at_best(columns[best]).assign(mu=mus[best]),
        } | {str(name): runs for name, runs in estimates.groupby("estimator")}
        rows = []
        for name, runs in tuned.items():
            row = {"estimator": name, **runs.reindex(columns=["penalty", "mu"]).iloc[0]}
            row |= {"risk": runs.risk.mean(), "risk_se": runs.risk.sem()}
            for column, rival in RIVALS.items():
                row |= paired_gain(column, tuned[rival].risk, runs.risk)
            if name == "plug-in":
                best_ridge = tuned["ridge"].ridge_variance
                row |= paired_gain("variance_gain", best_ridge, runs.plug_in_variance)
                row |= self._matched(tuned["ridge"])
            rows.append(row)
        for tau in self.matched_penalties:
            matched = self._matched(estimates[estimates.penalty == tau])
            rows.append({"estimator": "matched", "penalty": tau} | matched)
        return pd.DataFrame(rows)

    def _matched(self, runs: pd.DataFrame) -> dict[str, float]:
        """The variances at 2λ = τ², their limit as n grows, and the eigenvalues under τ."""
        values, tau = self.problem.eigenvalues, runs.penalty.iloc[0]
        shares = values**2 / (values**2 + tau**2), values / (values + tau)
        limit = np.sum(shares[0] ** 2) / np.sum(shares[1] ** 2)
        gain = paired_gain("matched_gain", runs.ridge_variance, runs.matched_variance)
        return gain | {"matched_limit": 1 - limit, "tail": float(np.sum(values < tau))}
