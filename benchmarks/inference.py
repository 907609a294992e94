"""Coverage, bias and width of the corrected effects' intervals.

./run python -m benchmarks.inference [coverage] [marginal] [width] [terms]
"""

import argparse
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit
from threadpoolctl import threadpool_limits

from eivfit import CorrectedLinearRegression, noise_from_replicates, regress
from eivfit.arrays import Array
from eivfit.inference.design import Design
from eivfit.inference.error_model import ErrorModel
from eivfit.inference.model_matrix import ModelMatrix
from eivfit.inference.regression import Regression
from eivfit.moments.noise import stated_noise
from eivfit.papers.simulate.covariances import autoregressive, spatial
from eivfit.papers.textbook import textbook_interval
from eivfit.validation import NotIdentifiedWarning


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
            stated = (data.options.get(n) for n in ("noise_cov", "reliability", "noise_cross_cov"))
            scale = np.ones(case.n) if data.noise_scale is None else data.noise_scale
            errors = ErrorModel.of(stated_noise(*stated, (case.d, 1)), scale, case.d, None)
            regression = Regression.of(
                data.Z, data.y[:, None], Design.of(case.n, groups=data.groups), errors
            )
            (effects,) = regression.map(
                lambda *parts: parts[2].effects, ModelMatrix(np.arange(case.d)[:, None])
            )
            lower, upper = (limit.ravel() for limit in effects.interval())
            covered.append((lower <= data.marginal) & (data.marginal <= upper))
            slopes.append(effects.estimate.flat[0] / data.marginal[0])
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


def terms(rng: np.random.Generator) -> Iterator[list[str]]:
    """`regress` on 200 people in three groups. x has a reliability of 0.7, and y one of 0.8."""
    yield ["quantity", "median ÷ truth", "covered", "or: true null rejected"]
    found: dict[str, list] = {}
    for _ in range(1000):
        x, age, residual, error, y_error = rng.normal(size=(5, 200))
        group, family = rng.choice(3, 200, p=[0.5, 0.35, 0.15]), rng.integers(40, size=200)
        data = pd.DataFrame(
            {"x": x + error * (3 / 7) ** 0.5, "age": age, "dx": np.array([*"abc"])[group]}
        )
        data["b"], known = 1 * (group == 1), {"noise_cov": {"x": 3 / 7}}

        def fit(formula: str, y: Array, data: pd.DataFrame = data, **options: object) -> object:
            return regress(formula, data.assign(y=y), **options)

        def record(label: str, fitted: object, name: str, truth: float, size: str = "") -> None:
            row = fitted.summary().set_index("covariate").loc[name]
            columns = (
                [size, f"{size}_lower", f"{size}_upper"] if size else ["estimate", "lower", "upper"]
            )
            found.setdefault(label, []).append(row[columns].to_numpy(float) / truth)

        record(
            "x × age", fit("y ~ x * age", x / 2 + 0.3 * x * age + residual, **known), "x:age", 0.3
        )
        by_group = fit("y ~ x * dx", x / 2 + 0.5 * x * (group == 1) + residual, **known)
        record("x × group", by_group, "x:dx[T.b]", 0.5)
        contrast = by_group.test("`x:dx[T.b]` - `x:dx[T.c]` = 0")
        found.setdefault("a contrast of two slopes", []).append(
            np.array([contrast.estimate, contrast.lower, contrast.upper]) / 0.5
        )
        record(
            "x²", fit("y ~ x + I(x ** 2)", x / 2 + 0.3 * x**2 + residual, **known), "I(x ** 2)", 0.3
        )
        y = 0.5 * x + 0.75**0.5 * residual + y_error / 2
        record(
            "partial r",
            fit("y ~ x + age", y, reliability={"x": 0.7, "y": 0.8}),
            "x",
            0.5,
            "partial_r",
        )
        y = 0.8 * data["b"] + residual + y_error / 2
        record("Cohen's d", fit("y ~ b", y, reliability={"y": 0.8}), "b", 0.8, "cohen_d")
        of_family = np.array([*"abc"])[rng.choice(3, 40)][family]
        nulls = {
            "test of 3 groups, log-normal y": fit("y ~ dx + age", np.exp(residual)).test("dx"),
            "the same, uneven variances": fit("y ~ dx + age", residual * (1 + group)).test("dx"),
            "test of x × 3 groups": fit("y ~ x * dx", x / 2 + np.exp(residual / 2), **known).test(
                "x:dx"
            ),
            "test of 3 groups of 40 families": fit(
                "y ~ dx",
                np.exp(residual + rng.normal(size=40)[family] / 2),
                data.assign(dx=of_family),
                groups=family,
            ).test("dx"),
        }
        for label, test in nulls.items():
            found.setdefault(label, []).append(test.p)
    for label, results in found.items():
        if np.ndim(results) == 1:
            yield [label, "", "", f"{np.mean(np.array(results) <= 0.05):.1%}"]
        else:
            estimate, lower, upper = np.transpose(results)
            yield [
                label,
                f"{np.median(estimate):.3f}",
                f"{np.mean((lower < 1) & (upper > 1)):.1%}",
                "",
            ]


def main() -> None:
    tables = {table.__name__: table for table in (coverage, marginal, width, terms)}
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
