"""How often a study of pure noise declares something, and how many real effects are found.

./run python -m benchmarks.null_studies [--runs 400] [responses] [studies]
"""

import argparse
import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import ndimage, stats
from scipy.special import expit
from threadpoolctl import threadpool_limits

from eivfit import CorrectedLinearRegression, fit_study
from eivfit.arrays import Array

ERROR = (3 / 7) ** 0.5  # the standard deviation that gives a reliability of 0.7
# People, patients, and the responses, given standard normal draws z and each one's true shift s.
RESPONSES = {
    "normal, 50 and 50": (100, 50, lambda z, s, patient: z + 0.7 * s),
    "normal, 10 and 100": (110, 10, lambda z, s, patient: z + 1.3 * s),
    "10 and 100, twice the spread": (110, 10, lambda z, s, patient: z * (1 + patient) + 3 * s),
    "20 and 180, twice the spread": (200, 20, lambda z, s, patient: z * (1 + patient) + 2 * s),
    "20 and 180, half the spread": (200, 20, lambda z, s, patient: z * (1 - patient / 2) + 0.7 * s),
    "log-normal, 20 and 180": (200, 20, lambda z, s, patient: np.exp(z) + 2.2 * s),
    "5% have the event, 30 and 470": (
        500,
        30,
        lambda z, s, patient: 1.0 * (stats.norm.cdf(z) < 0.05 + 0.22 * s),
    ),
}


def classical(X: Array, Y: Array) -> Array:
    """The first column's p-values, by Student's t."""
    inverse, df = np.linalg.pinv(np.c_[X, np.ones(len(X))]), len(X) - X.shape[1] - 1
    squares = np.sum((Y - np.c_[X, np.ones(len(X))] @ (inverse @ Y)) ** 2, axis=0)
    return 2 * stats.t.sf(
        np.abs(inverse[0] @ Y) / np.sqrt(inverse[0] @ inverse[0] * squares / df), df
    )


def responses(rng: np.random.Generator, runs: int) -> Iterator[list[str]]:
    yield ["responses", "noise with a finding", "Student's t", "real effects found", "Student's t"]
    for label, (n, patients, make) in RESPONSES.items():
        patient, found = 1.0 * (np.arange(n) < patients)[:, None], []
        for real in [False] * 3 * runs + [True] * runs:
            X = np.c_[patient, rng.normal(size=n)]
            Y = make(rng.normal(size=(n, 100)), patient * real * (np.arange(100) < 5), patient)
            both = CorrectedLinearRegression().fit(X, Y).pvalues_[:, 0], classical(X, Y)
            passed = stats.false_discovery_control(np.nan_to_num(both, nan=1), axis=1) <= 0.05
            found.append(passed[:, :5].mean(axis=1) if real else passed.any(axis=1))
        false, power = np.mean(found[:-runs], axis=0), np.mean(found[-runs:], axis=0)
        yield [label, *(f"{rate:.0%}" for rate in false), *(f"{rate:.2f}" for rate in power)]


def draw(kind: str, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame, dict]:
    """Age and site act on both sides. Y is a smooth profile of 40 nodes, and X has no effect."""
    n = 2000 if "2,000" in kind else 300
    age, site, family = (
        rng.normal(size=n),
        rng.choice(6, n, p=np.arange(1, 7) / 21),
        np.arange(n) // 3,
    )
    about = pd.DataFrame({"age": age, "site": site, "family": family})
    options: dict = {"confounds": ["age"], "sites": "site"}
    X = rng.normal(size=(n, 1)) + (age + site / 2)[:, None]
    Y = 2.7 * ndimage.gaussian_filter1d(rng.normal(size=(n, 40)), 2)
    if "patients" in kind:
        X = 1.0 * (rng.random((n, 1)) < 0.05 + site[:, None] / 25)
        Y = np.exp(Y) if "skewed" in kind else Y * (1 + X * ("spread" in kind))
    if "families" in kind:
        X, Y, options["groups"] = X + rng.normal(size=(n, 1))[family], Y + Y[3 * family], "family"
    if "clusters too" in kind:
        options["groups"] = "site"
    if "missing" in kind:
        Y[rng.random(Y.shape) < expit(X - age[:, None] - 4)], X[rng.random(n) < 0.2] = (
            np.nan,
            np.nan,
        )
    if "noisy confound" in kind:
        motion = rng.normal(size=(n, 1))
        X, Y, about["motion"] = (
            X + motion,
            Y + motion / 2,
            motion[:, 0] + ERROR * rng.normal(size=n),
        )
        options |= {"confounds": ["age", "motion"], "reliability": {"motion": 0.7}}
    Y = pd.DataFrame(Y + (age - site / 2)[:, None]).add_prefix("cst_")
    if "rare" in kind:  # the profile is then X, and has an error
        X, Y = (
            Y.join(np.exp(Y).add_prefix("a")).join((Y**2).add_prefix("b")),
            pd.DataFrame({"ill": 1 * (rng.random(n) < 0.06)}),
        )
        options = {
            "family": "logistic",
            "reliability": 0.7,
            "confounds": ["age"],
            "reliability_of": "adjusted",
        }
    return pd.DataFrame(X), Y, options | {"participants": about, "permutations": 99}


def studies(rng: np.random.Generator, runs: int) -> Iterator[list[str]]:
    yield ["study", "q", "family-wise p", "a cluster", "overall test"]
    for kind in (
        "6 sites",
        "6 sites, as clusters too",
        "families of 3",
        "19% patients",
        "19% patients, skewed responses",
        "19% patients, twice the spread",
        "missing values",
        "a noisy confound",
        "a noisy confound, 2,000 people",
        "logistic, a rare outcome, 120 covariates",
    ):
        declared = []
        for seed in range(runs):
            X, Y, options = draw(kind, rng)
            found = fit_study(X, Y, seed=seed, **options).findings.marginal[0]
            least = (
                np.fmin.reduce(found[name], axis=None)
                for name in ("q", "p_familywise", "p_cluster")
            )
            declared.append(np.array([*least, found.overall_p]) <= 0.05)
        yield [kind, *(f"{rate:.1%}" for rate in np.mean(declared, axis=0))]


def main() -> None:
    tables = {table.__name__: table for table in (responses, studies)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(tables))
    parser.add_argument("--runs", type=int, default=400)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        for name in options.tables:
            for index, cells in enumerate(tables[name](np.random.default_rng(20), options.runs)):
                print(f"| {' | '.join(cells)} |", flush=True)
                if index == 0:
                    print("|---" * len(cells) + "|")
            print()


if __name__ == "__main__":
    main()
