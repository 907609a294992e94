"""How many people, and how many rescans? The answer is for normal data and one marginal effect."""

from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtr, roots_hermitenorm

from eivfit.arrays import Array
from eivfit.inference.effects import LEVEL, Variance, quantile
from eivfit.inference.errors import bonett_allowance
from eivfit.inference.fit import stretch
from eivfit.io.limits import MIN_OBSERVED, MIN_PEOPLE
from eivfit.io.output import staged_file, write_frame

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Plan:
    """`table` has a row for each design, with its `power` and its interval's median `width`."""

    table: pd.DataFrame

    def plot(self) -> Figure:
        """Power and width against the number of people, with a line for each other choice."""
        from matplotlib.figure import Figure

        from eivfit.report.style import PAGE_WIDTH, styled

        choices = ["effect", "reliability", "y_reliability", "rescans", "tests"]
        varied = [name for name in choices if self.table[name].nunique() > 1] or ["effect"]
        with styled():
            figure = Figure((PAGE_WIDTH, 3), layout="constrained")
            power, width = figure.subplots(1, 2)
            for values, rows in self.table.sort_values("people").groupby(varied):
                label = ", ".join(
                    f"{name} {own:g}" for name, own in zip(varied, values, strict=True)
                )
                power.plot(rows["people"], rows["power"], "o-", label=label)
                width.plot(rows["people"], rows["width"], "o-")
            power.set(xlabel="People", ylabel="Power", ylim=(0, 1.03))
            width.set(xlabel="People", ylabel="Width of the 95% interval (s.d. per s.d.)")
            width.set_ylim(bottom=0)
            figure.legend(loc="outside upper center", ncols=max(4 // len(varied), 1))
        return figure

    def save(self, folder: str | Path) -> None:
        """Write plan.csv, plan.png and plan.pdf."""
        with staged_file(Path(folder, "plan.csv")) as draft:
            write_frame(draft, self.table)
        figure = self.plot()
        for kind in ("png", "pdf"):
            with staged_file(Path(folder, f"plan.{kind}")) as draft:
                figure.savefig(draft, format=kind, dpi=200)

    def __repr__(self) -> str:
        return self.table.round(3).to_string(index=False)

    def _repr_html_(self) -> str:
        return self.table.round(3).to_html(index=False)


def plan_study(
    effect: ArrayLike,
    people: ArrayLike,
    *,
    reliability: ArrayLike = 1.0,
    y_reliability: ArrayLike = 1.0,
    rescans: ArrayLike = 0,
    tests: ArrayLike = 1,
) -> Plan:
    """The power to find an effect, and the width of its corrected 95% interval.

    Each argument is a number or several, and every combination gets a row.

    Parameters
    ----------
    effect : float
        The correlation of the error-free covariate and response, after any confounds. The width is
        of the slope in their standard deviations, which is the same number.
    people : int
    reliability, y_reliability : float
        Of one measurement of the covariate, and of the response.
    rescans : int
        How many of the people have the covariate measured twice. With 0 its reliability is known.
    tests : int
        The effects that are tested together. The others are taken to be zero, so a finding needs
        p ≤ 0.05 / tests. Where more of them are real, the power is higher.

    Returns
    -------
    Plan
        With `table`, `plot()` and `save(folder)`.

    Examples
    --------
    >>> from eivfit import plan_study
    >>> plan_study(0.2, [200, 400], reliability=0.7).table[["people", "power"]].round(2)
       people  power
    0     200   0.64
    1     400   0.91
    """
    given = {
        "effect": effect,
        "people": people,
        "reliability": reliability,
        "y_reliability": y_reliability,
        "rescans": rescans,
        "tests": tests,
    }
    table = pd.DataFrame(product(*map(np.ravel, given.values())), columns=list(given))
    r, n, x_share, y_share, m, count = table.to_numpy(float).T
    rules = {
        "effect must be a correlation, between −1 and 1": np.abs(r) < 1,
        f"people must be a whole number from {MIN_PEOPLE}": (n >= MIN_PEOPLE) & (n % 1 == 0),
        "a reliability must be above 0 and at most 1": (np.minimum(x_share, y_share) > 0)
        & (np.maximum(x_share, y_share) <= 1),
        f"rescans must be 0, or a whole number from {MIN_OBSERVED}": (m == 0)
        | ((m >= MIN_OBSERVED) & (m % 1 == 0)),
        "tests must be a whole number from 1": (count >= 1) & (count % 1 == 0),
    }
    if broken := [rule for rule, kept in rules.items() if not kept.all()]:
        raise ValueError(broken[0])
    if not (possible := m <= n).any():
        raise ValueError("rescans cannot be more than people")
    error = (1 / x_share - 1) * (1 - m / n / 2)  # of a person's mean, beside a true variance of 1
    power = _power(np.abs(r) * np.sqrt(y_share / (1 + error)), n, 1 - 0.05 / count)
    table = table.assign(power=power, width=_width(np.abs(r), n, error, 1 / y_share, m))
    return Plan(table[possible].reset_index(drop=True))


def _robust_df(n: Array) -> Array:
    """Bell and McCaffrey's, for a normal covariate: n over its kurtosis."""
    return (n + 1) / 3


def _power(measured: Array, n: Array, level: Array) -> Array:
    """An effect must pass the classical and the robust test. Fisher's z of its correlation is about
    normal, and so is the logarithm of the ratio of the two variances, with a variance of 4 / n."""
    nodes, weights = roots_hermitenorm(21)
    ratios = np.exp(nodes[:, None] / np.sqrt(n) - 1 / n)
    critical = np.maximum(quantile(n - 2, level), ratios * quantile(_robust_df(n), level))
    needed, mean = (
        np.arcsinh(critical / np.sqrt(n - 2)),
        np.arctanh(measured) + measured / (2 * n - 2),
    )
    passed = ndtr((mean - needed) * np.sqrt(n - 3)) + ndtr((-mean - needed) * np.sqrt(n - 3))
    return weights @ passed / weights.sum()


def _width(slope: Array, n: Array, error: Array, y_variance: Array, rescans: Array) -> Array:
    """The study's own interval, at the expected values of its variances."""
    rows = Variance(((1 + error) * y_variance - slope**2) / (n - 3))
    # An error from rescans is divided by, and is itself estimated, on m degrees of freedom.
    m, unit = np.maximum(rescans - 1, MIN_OBSERVED - 1), Variance(slope**2, slope, np.ones(1))
    rows = rows.plus(unit, 2 * error**2 / n * (rescans > 0))
    relative, critical = (2 + 3 / m) / m, quantile(_robust_df(n))
    width = np.zeros(len(n))
    with np.errstate(all="ignore"):
        for side in (-1, 1):
            reach = (
                stretch(relative, np.array(side), np.ones(1), 1.0, bonett_allowance(m))
                * quantile(np.array(np.inf), LEVEL)
                / critical
            )
            width += rows.plus(unit, error**2 * relative * reach**2 * (rescans > 0)).reach(
                side, critical
            )
    return width
