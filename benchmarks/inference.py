"""Coverage, bias and width of the corrected effects' intervals, and their speed beside peers.

./run python -m benchmarks.inference [coverage] [marginal] [width] [null] [loadings] [speed]
"""

import argparse
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit
from threadpoolctl import threadpool_limits

from eivfit import CorrectedLinearRegression, noise_from_replicates
from eivfit.arrays import Array
from eivfit.estimators.linear import NotIdentifiedWarning
from eivfit.inference import Design, Errors, find_components, marginal_effects, permutation_test
from eivfit.papers.simulate.covariances import autoregressive, spatial
from eivfit.papers.textbook import textbook_interval


@dataclass(frozen=True)
class Situation:
    """Parcels on a sphere with uneven reliabilities. Half have effects, of either sign."""

    name: str
    n: int = 250
    d: int = 6
    draws: int = 1000
    reliability: tuple[float, float] = (0.7, 0.9)
    length: float = 1.2  # of the covariates' correlation
    ar: float | None = None  # in place of the sphere
    exact: int = 0  # covariates without error
    uneven: bool = False
    skewed: bool = False
    clusters: int = 0
    missing: str = ""
    scans: bool = False  # a row is the mean of 1 to 6 scans
    shared: bool = False
    told: str = "covariance"
    rescans: int = 0


@dataclass(frozen=True)
class Draw:
    Z: Array
    y: Array
    theta: Array
    marginal: Array
    options: dict
    groups: Array | None
    noise_scale: Array | None


def draw(case: Situation, rng: np.random.Generator) -> Draw:
    n, d = case.n, case.d
    covariance = spatial(d, case.length) if case.ar is None else autoregressive(d, case.ar)
    theta = np.resize([1.0, 0, -0.6, 0], d)
    theta /= np.sqrt(theta @ covariance @ theta)
    reliability = np.linspace(*case.reliability, d)
    reliability[d - case.exact :] = 1
    variances = 1 / reliability - 1

    table = rng.normal(size=(n, d + 1))
    if case.skewed:
        table = (rng.gamma(2, size=table.shape) - 2) / np.sqrt(2)
    groups = None
    if case.clusters:
        groups = rng.choice(case.clusters, n, p=rng.dirichlet(np.full(case.clusters, 5)))
        table = 0.75**0.5 * table + 0.5 * rng.normal(size=(case.clusters, d + 1))[groups]
    x, residual = table[:, :d] @ np.linalg.cholesky(covariance).T, table[:, d]
    if case.uneven:
        residual = residual * np.exp(0.3 * (x[:, 0] + x[:, 1]))

    def scan(count: int) -> tuple[Array, Array]:
        """The errors of x, and those of y."""
        errors = rng.normal(size=(count, d)) * np.sqrt(variances)
        return errors, case.shared * (errors[:, 1] - errors[:, 0] / 2)

    scale = 1 / rng.integers(1, 7, n) if case.scans else None
    errors, y_errors = scan(n)
    Z = x + errors * (1 if scale is None else np.sqrt(scale)[:, None])
    y = x @ theta + residual + y_errors

    options: dict = {"noise_cov": variances}
    if case.told == "reliability":
        options = {"reliability": reliability}
    if case.shared:
        options["noise_cross_cov"] = np.r_[-variances[0] / 2, variances[1], np.zeros(d - 2)]
    if m := case.rescans:
        again, y_again = scan(m)
        first = (Z[:m], y[:m]) if scale is None else (x[:m] + scan(m)[0], y[:m])
        scans, ys = np.r_[first[0], x[:m] + again], np.r_[y[:m], y[:m] - y_errors[:m] + y_again]
        subjects = np.tile(np.arange(m), 2)
        options = {"noise_cov": noise_from_replicates(scans, subjects, ys if case.shared else None)}

    if "X" in case.missing:
        Z[rng.random(Z.shape) < 0.12] = np.nan
    if "on y" in case.missing:
        Z[:, :2][rng.random((n, 2)) < expit(y - 1)[:, None]] = np.nan
    if "Y" in case.missing:
        y[rng.random(n) < (expit(Z[:, 0] - 1) if "on z" in case.missing else 0.12)] = np.nan
    return Draw(Z, y, theta, covariance @ theta, options, groups, scale)


SITUATIONS = [
    Situation("plain"),
    Situation("n = 50", n=50, d=4),
    Situation("n = 5,000", n=5000),
    Situation("error-free covariates", exact=3),
    Situation("uneven residuals", uneven=True),
    Situation("uneven residuals, n = 50", n=50, d=4, uneven=True),
    Situation("skewed data", skewed=True),
    Situation("7 clusters", clusters=7),
    Situation("25 clusters", n=500, clusters=25),
    Situation("100 families", clusters=100),
    Situation("12% of X and Y missing", missing="X Y"),
    Situation("12% of X and Y missing, n = 50", n=50, d=4, missing="X Y"),
    Situation("X missing where y is high", missing="on y"),
    Situation("y missing where X is high", missing="Y on z"),
    Situation("noise by row", scans=True),
    Situation("errors shared with y", shared=True),
    Situation("a stated reliability", told="reliability"),
    Situation("a stated reliability, n = 50", n=50, d=4, told="reliability"),
    Situation("25 rescans", rescans=25),
    Situation("25 rescans, n = 2,000", n=2000, rescans=25),
    Situation("25 rescans, n = 50", n=50, d=4, rescans=25),
    Situation("25 rescans, 30 covariates", n=600, d=30, length=0.4, rescans=25, draws=300),
    Situation("25 rescans, shared errors", rescans=25, shared=True),
    Situation("100 rescans, 25 clusters, missing", n=500, rescans=100, clusters=25, missing="X Y"),
    Situation("d₁/n = 0.1", 400, 40, 300, (0.8, 0.8), 0.35),
    Situation("d₁/n = 0.25", 400, 100, 150, (0.8, 0.8), 0.25),
    Situation("d₁/n = 0.4", 400, 160, 150, (0.8, 0.8), 0.2),
    Situation("weak: n = 60", n=60, d=5, reliability=(0.5, 0.7), ar=0.85),
    Situation("weak: n = 150", n=150, d=7, reliability=(0.4, 0.6), length=4),
    Situation("weak: n = 1,000", n=1000, d=5, reliability=(0.55, 0.65), ar=0.97),
    Situation("weak: 25 rescans", d=8, reliability=(0.55, 0.65), length=3, rescans=25),
]


def fitted(data: Draw) -> CorrectedLinearRegression:
    model = CorrectedLinearRegression(**data.options)
    return model.fit(data.Z, data.y, data.groups, data.noise_scale)


def coverage(rng: np.random.Generator) -> Iterator[list[str]]:
    yield ["situation", "n", "d₁", "zero effects", "real effects", "slope ÷ truth", "unbounded"]
    for case in SITUATIONS:
        found = []
        for _ in range(case.draws):
            model = fitted(data := draw(case, rng))
            found.append([model.coef_, *model.conf_int()])
        (slopes, lower, upper), real = np.stack(found, axis=1), data.theta != 0
        covered = (lower <= data.theta) & (data.theta <= upper)
        rates = (f"{covered[:, which].mean():.1%}" for which in (~real, real))
        slope = np.median(slopes[:, real] / data.theta[real])
        endless = np.isinf(upper - lower).mean()
        yield [case.name, str(case.n), str(case.d), *rates, f"{slope:.3f}", f"{endless:.0%}"]


def marginal(rng: np.random.Generator) -> Iterator[list[str]]:
    yield ["situation", "marginal effects covered", "first slope ÷ truth"]
    for case in (c for c in SITUATIONS if c.d <= 6 and c.n <= 500 and "weak" not in c.name):
        covered, slopes = [], []
        for _ in range(400):
            data = draw(case, rng)
            noise, cross = (data.options.get(name) for name in ("noise_cov", "noise_cross_cov"))
            if case.rescans:
                errors = Errors.from_rescans(noise)
            else:
                cross = None if cross is None else cross[:, None]
                errors = Errors(noise, cross, data.options.get("reliability"))
            design = Design.of(case.n, groups=data.groups, noise_scale=data.noise_scale)
            effects = marginal_effects(data.Z, data.y[:, None], design, errors)
            lower, upper = (limit[:, 0] for limit in effects.interval())
            covered.append((lower <= data.marginal) & (data.marginal <= upper))
            slopes.append(effects.estimate[0, 0] / data.marginal[0])
        yield [case.name, f"{np.mean(covered):.1%}", f"{np.median(slopes):.3f}"]


def width(rng: np.random.Generator) -> Iterator[list[str]]:
    yield [
        "n, d₁, AR, reliability",
        "width ÷ textbook's",
        "textbook's coverage",
        "false positives: ours",
        "least squares",
    ]
    designs = [(50, 3, 0.4, 0.75), (50, 2, 0.2, 0.9), (150, 8, 0.6, 0.85), (4000, 2, 0.75, 0.7)]
    for n, d, ar, reliability in [*designs, (800, 60, 0.6, 0.8), (300, 50, 0.3, 0.67)]:
        case, found = Situation("", n, d, reliability=(reliability,) * 2, ar=ar), []
        for _ in range(2000 if d < 10 else 200):
            data = draw(case, rng)
            noise = np.diag(data.options["noise_cov"])
            others = (textbook_interval(data.Z, data.y, cov)[1:] for cov in (noise, 0 * noise))
            found.append([fitted(data).conf_int(), *others])
        lower, upper = np.transpose(found, (2, 1, 0, 3))
        widths = np.median(upper - lower, axis=(1, 2))
        covered = (lower <= data.theta) & (data.theta <= upper)
        false = 1 - covered[..., data.theta == 0].mean(axis=1)
        rates = (covered[1].mean(), false[0].mean(), false[2].mean())
        label = f"{n}, {d}, {ar}, {reliability}"
        yield [label, f"{widths[0] / widths[1]:.2f}", *(f"{rate:.1%}" for rate in rates)]


def null(rng: np.random.Generator) -> Iterator[list[str]]:
    """150 people, 10 covariates, 40 correlated responses and two confounds that act on both."""
    yield ["null study", "any effect", "overall test", "any component"]
    kinds = ("plain", "skewed", "uneven variances", "families", "families in sites", "14 sites")
    for kind in (*kinds, "14 sites, a confound too", "4 sites"):
        found = []
        for seed in range(500):
            X = rng.normal(size=(150, 10))
            Y = rng.normal(size=(150, 40)) + 0.7 * rng.normal(size=(150, 1))
            groups = levels = None
            if kind == "skewed":
                X, Y = np.exp(X / 2), np.exp(Y / 2)
            elif kind == "uneven variances":
                X, Y = (t * np.linspace(0.5, 2, 150)[:, None] for t in (X, Y))
            elif kind != "plain":
                groups = rng.integers(70 if "families" in kind else int(kind.split()[0]), size=150)
                X, Y = (t + 0.7 * rng.normal(size=t.shape)[groups] for t in (X, Y))
                levels = {"families in sites": groups % 5, "14 sites, a confound too": groups}.get(
                    kind
                )
            confounds = rng.normal(size=(150, 2))
            X, Y = (t + confounds @ rng.normal(size=(2, t.shape[1])) for t in (X, Y))
            design = Design.of(150, confounds, levels, groups)
            effects = marginal_effects(X, Y, design, Errors())
            test = permutation_test(X, Y, design, effects.pvalues, 99, seed)
            first = find_components(X, Y, design, 1, 99, seed).pvalues[0]
            found.append([test.familywise.min(), test.overall, first])
        yield [kind, *(f"{rate:.1%}" for rate in np.mean(np.array(found) <= 0.05, axis=0))]


def loadings(rng: np.random.Generator) -> Iterator[list[str]]:
    """Two factors link 25 covariates and 40 responses. The loadings are the first one's, on X."""
    yield ["n", "components found", "more than two", "zero loadings covered", "others"]
    x_pattern, y_pattern = np.zeros((2, 25)), np.zeros((2, 40))
    x_pattern[0, :8], y_pattern[0, :12], x_pattern[1, 8:13], y_pattern[1, 12:20] = (
        0.6,
        0.6,
        0.5,
        0.5,
    )
    truth = x_pattern[0] * 0.6 * 12**0.5 / np.sqrt(1.36 * (1 + 12 * 0.36))
    for n in (60, 150, 600):
        counts, covered = [], []
        for seed in range(150):
            factors = rng.normal(size=(n, 2))
            X, Y = (factors @ p + rng.normal(size=(n, p.shape[1])) for p in (x_pattern, y_pattern))
            found = find_components(X, Y, Design.of(n), n_permutations=99, seed=seed)
            counts.append(found.count)
            if found.count:
                covered.append((found.x.lower[0] <= truth) & (truth <= found.x.upper[0]))
        rates = [np.array(counts) > 2, *(np.array(covered)[:, k] for k in (truth == 0, truth > 0))]
        yield [str(n), f"{np.mean(counts):.2f}", *(f"{rate.mean():.1%}" for rate in rates)]


def speed(rng: np.random.Generator) -> Iterator[list[str]]:
    import statsmodels.api as sm
    from nilearn.mass_univariate import permuted_ols

    def row(job: str, ours: Callable, peer: str, theirs: Callable, repeats: int) -> list[str]:
        mine, other = np.min([[_seconds(ours), _seconds(theirs)] for _ in range(repeats)], axis=0)
        return [job, f"{mine:.3g} s", peer, f"{other:.3g} s", f"{other / mine:.2f}×"]

    def intervals() -> object:
        return CorrectedLinearRegression(noise_cov=0.2).fit(X, Y).conf_int()

    def robust(kind: str) -> Callable:
        return lambda: sm.OLS(Y, sm.add_constant(X)).fit(cov_type=kind).conf_int()

    def familywise() -> object:
        design = Design.of(len(X), confounds)
        return permutation_test(X, Y, design, marginal_effects(X, Y, design, Errors()).pvalues, 999)

    def nilearn() -> object:
        return permuted_ols(X, Y, confounds, n_perm=999, random_state=0, verbose=0)

    yield ["job", "time", "peer", "its time", "speed-up"]
    for n, d in ((2000, 20), (20_000, 50)):
        X, Y = rng.normal(size=(n, d)), rng.normal(size=n)
        for kind in ("HC1", "HC3"):
            yield row(f"{n:,} × {d}", intervals, f"statsmodels, {kind}", robust(kind), 20)
    X, Y = rng.normal(size=(500, 68)), rng.normal(size=(500, 100_000))
    yield row("500 × 68 × 100,000", intervals, "`lstsq`", lambda: np.linalg.lstsq(X, Y), 2)
    for n, d1, d2 in ((200, 1, 10_000), (100, 1, 50_000), (200, 10, 10_000)):
        X, Y, confounds = (rng.normal(size=(n, d)) for d in (d1, d2, 3))
        job = f"family-wise p, {n} × {d1} × {d2:,}"
        yield row(job, familywise, "`permuted_ols`", nilearn, 1)


def _seconds(call: Callable) -> float:
    start = time.process_time()
    call()
    return time.process_time() - start


def main() -> None:
    tables = {table.__name__: table for table in (coverage, marginal, width, null, loadings, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(tables))
    warnings.simplefilter("ignore", NotIdentifiedWarning)
    with threadpool_limits(1):
        for name in parser.parse_args().tables:
            for index, cells in enumerate(tables[name](np.random.default_rng(12))):
                print(f"| {' | '.join(cells)} |", flush=True)
                if index == 0:
                    print("|---" * len(cells) + "|")
            print()


if __name__ == "__main__":
    main()
