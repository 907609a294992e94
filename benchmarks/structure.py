"""The ensemble and the lasso against their peers, on each kind of truth.

./run python -m benchmarks.structure [SECTION ...] [--seeds 3] [--root 1]

Each section prints a Markdown table. Times are processor times at one thread.
"""

import argparse
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import astuple
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LassoCV, MultiTaskLassoCV, RidgeCV
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from threadpoolctl import threadpool_limits

from benchmarks import accuracy
from benchmarks.timing import duration
from eivfit import CorrectedEnsembleCV, CorrectedLassoCV, CorrectedLowRankCV
from eivfit.papers.figures.structure.peers import calibrate, fit_peers
from eivfit.papers.figures.tractometry.table import profiles
from eivfit.papers.simulate.covariances import autoregressive
from eivfit.papers.simulate.multiresponse import gaussian_rows
from eivfit.papers.simulate.structures import Design, relative_error
from eivfit.seeds import named_seed

Draws = Callable[..., list[np.random.Generator]]  # (what for, how many times --seeds)
Rows = Iterator[list[object]]

# The ensemble's constants were set on these designs, and not on the fresh ones.
TUNED = [
    Design("low rank", 2000, 50, 30, 0.3, 0.67, 1),
    Design("low rank", 500, 50, 30, 0.9, 1, 0.5),
    Design("low rank", 500, 50, 30, 0.5, 0.8, 2),
    Design("decaying", 500, 50, 30, 0.5, 0.8, 1),
    Design("dense", 250, 50, 30, 0.5, 0.67, 0.5),
    Design("low rank", 500, 50, 30, 0.5, 0.8, 2, "shared"),
    Design("low rank", 500, 50, 30, 0.5, 0.8, 2, "smooth"),
    Design("few covariates", 500, 50, 30, 0.5, 0.7, 1),
    Design("one each", 500, 50, 30, 0.5, 0.7, 1),
    Design("smooth", 500, 50, 30, 0.8, 0.7, 2),
    Design("few covariates", 200, 100, 1, 0.5, 0.7, 0.7),
    Design("low rank", 100, 50, 30, 0.5, 0.7, 1),
]
# The same twelve kinds, at other sizes, correlations and noise levels.
FRESH = [
    Design("low rank", 1200, 68, 20, 0.4, 0.75, 1.2),
    Design("low rank", 350, 34, 41, 0.85, 1, 0.7),
    Design("low rank", 700, 30, 60, 0.6, 0.85, 2.5),
    Design("decaying", 400, 40, 24, 0.3, 0.75, 1.3),
    Design("dense", 320, 36, 16, 0.6, 0.75, 0.8),
    Design("low rank", 600, 68, 24, 0.4, 0.85, 1.7, "shared"),
    Design("low rank", 380, 34, 40, 0.6, 0.75, 2.2, "smooth"),
    Design("few covariates", 360, 80, 20, 0.4, 0.8, 1.2),
    Design("one each", 420, 34, 34, 0.6, 0.8, 1.2),
    Design("smooth", 650, 68, 20, 0.7, 0.8, 1.6),
    Design("few covariates", 260, 150, 1, 0.4, 0.8, 0.9),
    Design("low rank", 80, 34, 20, 0.6, 0.8, 0.8),
]
# Mixed truths and awkward shapes.
OTHER = [
    Design("one each and low rank", 400, 34, 34, 0.6, 0.85, 1),
    Design("scattered", 300, 60, 20, 0.8, 0.8, 1),
    Design("dense", 150, 60, 1, 0.5, 0.8, 1),
    Design("smooth", 120, 200, 4, 0.95, 0.7, 1),
    Design("dense", 40, 5, 3, 0.5, 0.6, 1),
    Design("low rank", 600, 30, 12, 0.3, 0.35, 1),
]


def designs(draws: Draws) -> Rows:
    """The ensemble's error, and its ratio to the others'."""
    yield [*Design.__annotations__, "error", "÷ nuclear norm", "÷ best standard fit", "which"]
    for name, group in (("tuned", TUNED), ("fresh", FRESH), ("other", OTHER)):
        ratios = []
        for design in group:
            found = pd.DataFrame([_errors(design.draw(rng)) for rng in draws(repr(design))]).mean()
            ours, nuclear = found.pop("ensemble"), found.pop("nuclear")
            ratios.append((ours / nuclear, ours / found.min()))
            yield [*astuple(design), f"{ours:.3f}", *ratios[-1], found.idxmin()]
        means = [geometric_mean(column) for column in zip(*ratios, strict=True)]
        yield [f"**{name}: geometric mean**", *[""] * 8, *means, ""]


def _errors(data: dict[str, np.ndarray]) -> dict[str, float]:
    Z, Y, noise = data["Z"], data["Y"], float(data["noise"])
    fits = {
        name + ", calibrated" * calibrated: coef
        for (name, calibrated), coef in fit_peers(Z, Y, noise).items()
    }
    for name, kind in (("ensemble", CorrectedEnsembleCV), ("nuclear", CorrectedLowRankCV)):
        fits[name] = kind(noise_cov=noise).fit(Z, Y).coef_
    return {name: relative_error(coef, data) for name, coef in fits.items()}


def low_rank(draws: Draws) -> Rows:
    """The cases of benchmarks/accuracy.py, against the better of paper B's two penalties."""
    yield ["case", "n", "AR", "noise s.d.", "÷ the better of nuclear norm and hard rank"]
    for case in accuracy.CASES:
        errors = []
        for rng in draws(repr(case)):
            Z, Y, noise, theta, covariance = accuracy.draw(case, rng)
            models = [
                CorrectedEnsembleCV(),
                CorrectedLowRankCV(),
                CorrectedLowRankCV(penalty="rank"),
            ]
            fits = [model.set_params(noise_cov=noise).fit(Z, Y).coef_ for model in models]
            truth = {"theta": theta, "covariance": covariance}
            errors.append([relative_error(coef, truth) for coef in fits])
        ours, *others = np.mean(errors, axis=0)
        yield [case.name, case.n, str(case.ar), str(case.sd), ours / min(others)]
    for reliability, overstated in ((0.5, 1), (0.5, 1.25), (0.8, 1), (0.8, 1.25)):
        seeds = [int(rng.integers(2**32)) for rng in draws("study", 5)]
        ours, nuclear = (
            sum(accuracy.study_ratio(reliability, overstated, seed, kind) for seed in seeds)
            for kind in (CorrectedEnsembleCV, CorrectedLowRankCV)
        )
        name = f"tract profiles, reliability {reliability}, noise stated × {overstated}"
        yield [name, 53, "", "", ours / nuclear]


def sparse(draws: Draws) -> Rows:
    """‖Δ‖² for one response, whose coefficients are 3, 1.5, 0, 0, 2, 0, …"""
    names = ["ensemble", "CorrectedLassoCV", "CorrectedLowRankCV", "LassoCV", "LassoCV, calibrated"]
    yield ["n", "covariates", "error s.d.", "residual s.d.", *names]
    for n, d1, error_sd, residual_sd, times in ((100, 250, 0.75, 3, 40), (400, 500, 0.5, 1, 8)):
        theta, noise, errors = np.r_[3, 1.5, 0, 0, 2, np.zeros(d1 - 5)], error_sd**2, []
        for rng in draws(f"sparse {n}", times):
            X = gaussian_rows(n, autoregressive(d1, 0.5), rng)
            Z = X + error_sd * rng.normal(size=X.shape)
            y = X @ theta + residual_sd * rng.normal(size=n)
            kinds = CorrectedEnsembleCV, CorrectedLassoCV, CorrectedLowRankCV
            fits = [kind(noise_cov=noise).fit(Z, y) for kind in kinds]
            fits += [LassoCV(alphas=40, eps=0.01).fit(rows, y) for rows in (Z, calibrate(Z, noise))]
            errors.append([np.sum((fit.coef_ - theta) ** 2) for fit in fits])
        table = pd.DataFrame(errors)
        cells = [f"{m:.3g} ± {e:.2g}" for m, e in zip(table.mean(), table.sem(), strict=True)]
        yield [n, d1, str(error_sd), residual_sd, *cells]


def focal(draws: Draws) -> Rows:
    """The fitted slope over the true one, where one covariate acts on a few of many responses."""

    def scattered(rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        return rng.normal(size=(60, 1)), rng.normal(size=(60, 5000)), 2.0 * (np.arange(5000) < 20)

    def patch(rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        voxels = gaussian_filter(rng.normal(size=(100, 60, 60)), (0, 2, 2), mode="wrap")
        slopes = np.pad(np.ones((6, 6)), 27).ravel()
        return rng.normal(size=(100, 5)), voxels.reshape(100, -1) / voxels.std(), slopes

    models = CorrectedEnsembleCV, CorrectedLassoCV, CorrectedLowRankCV
    yield ["case", *(kind.__name__ for kind in models)]
    for name, draw in (("20 of 5,000 responses", scattered), ("36 of 3,600 smooth voxels", patch)):
        shares = []
        for X, residuals, slopes in map(draw, draws(name, 4)):
            fits = [kind().fit(X, residuals + X[:, :1] * slopes).coef_[:, 0] for kind in models]
            shares.append([fit @ slopes / (slopes @ slopes) for fit in fits])
        low, mean, high = (f(shares, axis=0) for f in (np.min, np.mean, np.max))
        yield [name, *map("{:.2f} ({:.2f} to {:.2f})".format, mean, low, high, strict=False)]


def real(draws: Draws) -> Rows:
    """Held-out R² between the hemispheres of the built-in tract profiles, in 4 segments a tract."""
    table = pd.read_csv(Path(__file__).parents[1] / "data" / "tractometry.csv")
    ridge = make_pipeline(StandardScaler(), RidgeCV(accuracy.RIDGES))
    yield ["X → Y", "ensemble", "CorrectedLowRankCV", "RidgeCV"]
    for measure in ("md", "fa"):
        for sides in (("Left", "Right"), ("Right", "Left")):
            X, Y = (profiles(table, f"{measure}:{side}", 4) for side in sides)
            complete = X.notna().all(axis=1) & Y.notna().all(axis=1)
            X, Y, scores = X[complete], scale(Y[complete]), []
            for rng in draws("real"):
                cv = KFold(shuffle=True, random_state=int(rng.integers(2**32)))
                models = CorrectedEnsembleCV(), CorrectedLowRankCV(), ridge
                misses = [Y - cross_val_predict(model, X, Y, cv=cv) for model in models]
                scores.append([1 - np.mean(miss**2) for miss in misses])
            name = f"{measure.upper()}, {' → '.join(sides).lower()}"
            yield [name, *(f"{score:.3f}" for score in np.mean(scores, axis=0))]


def order(draws: Draws) -> Rows:
    """The largest relative change of the coefficients, over the fresh designs."""

    def change(kind: type, data: dict[str, np.ndarray], rng: np.random.Generator, deal: bool):
        fits = []
        for _ in range(2):
            rows = rng.permutation(len(data["Z"]))
            model = kind(noise_cov=data["noise"], **({"cv": KFold()} if deal else {}))
            fits.append(model.fit(data["Z"][rows], data["Y"][rows]).coef_)
        return np.linalg.norm(fits[0] - fits[1]) / np.linalg.norm(fits[0])

    yield ["estimator", "folds", "median", "largest"]
    for kind, deal in (
        (CorrectedEnsembleCV, False),
        (CorrectedLassoCV, False),
        (CorrectedEnsembleCV, True),
        (CorrectedLowRankCV, True),
    ):
        found = [change(kind, d.draw(rng), rng, deal) for d in FRESH for rng in draws(repr(d))]
        folds = "`KFold`, by position" if deal else "the default"
        yield [kind.__name__, folds, f"{np.median(found):.1%}", f"{max(found):.1%}"]


def speed(draws: Draws) -> Rows:
    """Every fit at its defaults. The peers are not told of the noise, which costs them nothing."""
    yield ["estimator", "truth", "n × covariates × responses", "time", "peer", "speed-up"]
    many = [("low rank", 500, 50, 30), ("one each", 581, 68, 41), ("dense", 100, 50, 30)]
    many += [("few covariates", 1000, 200, 50), ("low rank", 150, 300, 10), ("dense", 2000, 20, 5)]
    shapes = [(100, 250), (400, 500), (200, 5000), (500, 100), (1000, 50), (20_000, 300)]
    one = [("few covariates", *shape, 1) for shape in shapes]
    for kind, peer, jobs in (
        (CorrectedEnsembleCV, MultiTaskLassoCV, many),
        (CorrectedLassoCV, LassoCV, one),
    ):
        for truth, *shape in jobs:
            data = Design(truth, *shape, 0.5, 0.8, 1).draw(draws("speed")[0])
            models = kind(noise_cov=data["noise"]), peer()
            ours, theirs = (_seconds(model, data["Z"], data["Y"].squeeze()) for model in models)
            size = " × ".join(f"{count:,}" for count in shape)
            yield [
                kind.__name__,
                truth,
                size,
                duration(ours),
                peer.__name__,
                f"{theirs / ours:.1f}×",
            ]


def _seconds(model: object, Z: np.ndarray, Y: np.ndarray) -> float:
    times: list[float] = []
    while len(times) < 5 and sum(times) < 1:
        start = time.process_time()
        model.fit(Z, Y)
        times.append(time.process_time() - start)
    return min(times)


SECTIONS = {f.__name__: f for f in (designs, low_rank, sparse, focal, real, order, speed)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", default=list(SECTIONS), help=", ".join(SECTIONS))
    parser.add_argument("--seeds", type=int, default=3, help="draws of each design")
    parser.add_argument("--root", type=int, default=1, help="the root seed")
    options = parser.parse_args()

    def draws(name: str, times: int = 1) -> list[np.random.Generator]:
        seeds = (named_seed(options.root, name, index) for index in range(times * options.seeds))
        return [np.random.default_rng(seed) for seed in seeds]

    warnings.simplefilter("ignore", ConvergenceWarning)  # of the peers' own iterations
    with threadpool_limits(1):
        for section in options.sections:
            print(f"\n{SECTIONS[section].__doc__}\n")
            for index, row in enumerate(SECTIONS[section](draws)):
                cells = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row)
                print(f"| {' | '.join(cells)} |", flush=True)
                if not index:
                    print("|---" * len(row) + "|")


if __name__ == "__main__":
    main()
