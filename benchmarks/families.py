"""Corrected odds and rate ratios beside regression calibration and SIMEX.

./run python -m benchmarks.families [--draws 300]
"""

import argparse
import warnings

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy.special import expit
from threadpoolctl import threadpool_limits

from eivfit import regress
from eivfit.arrays import Array

ERROR = 3 / 7  # the variance that gives a reliability of 0.7
ADDED = np.array([0, 0.5, 1, 1.5, 2])  # SIMEX's multiples of the error's variance
# The family, rows, covariates, the first one's ratio, their shape, and the errors'.
DESIGNS = [
    ("logistic", 200, 1, 3, "normal", "normal"),
    ("logistic", 200, 8, 3, "normal", "normal"),
    ("logistic", 2000, 1, 3, "normal", "normal"),
    ("logistic", 2000, 8, 2, "normal", "normal"),
    ("logistic", 2000, 3, 3, "skewed", "normal"),
    ("logistic", 2000, 1, 3, "normal", "t₅"),
    ("poisson", 200, 3, 1.5, "normal", "normal"),
    ("poisson", 2000, 3, 1.5, "skewed", "normal"),
    ("poisson", 2000, 1, 2, "normal", "t₅"),
]


def plain(X: Array, y: Array, family: str = "logistic", **options: str) -> Array:
    """The first slope, and its variance."""
    fit = (sm.Logit if family == "logistic" else sm.Poisson)(y, sm.add_constant(X)).fit(
        disp=0, **options
    )
    return np.array([fit.params[1], fit.bse[1] ** 2])


def calibration(Z: Array, y: Array, family: str) -> Array:
    centred = Z - Z.mean(axis=0)
    gram = centred.T @ centred / (len(Z) - 1)
    return plain(centred - ERROR * centred @ np.linalg.inv(gram), y, family, cov_type="HC0")


def simex(
    Z: Array, y: Array, rng: np.random.Generator, family: str = "logistic", draws: int = 100
) -> Array:
    """Cook and Stefanski's (1994), with a quadratic, and Stefanski and Cook's (1995) variance."""
    options = {} if family == "logistic" else {"cov_type": "HC0"}
    means = [plain(Z, y, family, **options)]
    for added in ADDED[1:]:
        noisier = (Z + np.sqrt(added * ERROR) * rng.normal(size=Z.shape) for _ in range(draws))
        slopes, variances = np.transpose([plain(table, y, family, **options) for table in noisier])
        means.append([slopes.mean(), variances.mean() - slopes.var(ddof=1)])
    return np.polyval(np.polyfit(ADDED, means, 2), -1)


def draw(design: tuple, rng: np.random.Generator) -> tuple[Array, Array]:
    """Covariates correlate at 0.2. Counts are overdispersed."""
    family, n, width, ratio, shape, tails = design
    x = (
        rng.normal(size=(n, width + 1))
        if shape == "normal"
        else rng.gamma(2, size=(n, width + 1)) / 2**0.5 - 2**0.5
    )
    x = 0.8**0.5 * x[:, 1:] + 0.2**0.5 * x[:, :1]
    errors = (
        rng.normal(size=x.shape) if tails == "normal" else rng.standard_t(5, x.shape) * 0.6**0.5
    )
    eta = x @ np.r_[np.log(ratio), np.resize([-0.2, 0, 0.2], width - 1)]
    y = (
        rng.random(n) < expit(eta - 0.7)
        if family == "logistic"
        else rng.poisson(np.exp(eta) * rng.gamma(3, 1 / 3, n))
    )
    return x + ERROR**0.5 * errors, 1.0 * y


def row(design: tuple, draws: int, rng: np.random.Generator) -> list[str]:
    family, found = design[0], {name: [] for name in ("ours", "plain", "calibration", "simex")}
    for number in range(draws):
        Z, y = draw(design, rng)
        data = pd.DataFrame(Z).add_prefix("x")
        fit = regress(
            f"y ~ {' + '.join(data)}",
            data.assign(y=y),
            noise_cov=dict.fromkeys(data, ERROR),
            family=family,
        )
        found["ours"].append(fit.summary().loc[1, ["estimate", "lower", "upper"]].to_numpy(float))
        peers = {
            "plain": plain(Z, y, family, cov_type="HC0"),
            "calibration": calibration(Z, y, family),
        }
        if number < draws // 5:
            peers["simex"] = simex(Z, y, rng, family, 20)
        for name, (slope, variance) in peers.items():
            found[name].append(slope + 1.96 * np.sqrt(max(variance, 0)) * np.array([0, -1, 1]))
    cells = []
    for results in found.values():
        estimate, lower, upper = np.transpose(results) / np.log(design[3])
        cells.append(f"{np.nanmedian(estimate) - 1:+.1%}, {np.mean((lower < 1) & (upper > 1)):.0%}")
    return [", ".join(map(str, design)), f"{np.mean(~np.isnan(found['ours'])[:, 0]):.0%}", *cells]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=300)
    draws, rng = parser.parse_args().draws, np.random.default_rng(7)
    warnings.simplefilter("ignore")
    print("| design | answers | ours | uncorrected | calibration | SIMEX |\n" + "|---" * 6 + "|")
    with threadpool_limits(1):
        for design in DESIGNS:
            print(f"| {' | '.join(row(design, draws, rng))} |", flush=True)


if __name__ == "__main__":
    main()
