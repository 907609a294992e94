"""Power laws fitted to Monte Carlo means."""

import numpy as np
import pandas as pd

from eivfit.papers.findings import Finding
from eivfit.papers.verdicts import EXPONENT_SLACK, STANDARD_ERRORS, grade

LARGE_SAMPLE = 16  # rows a covariate, from which rates of convergence are measured


def exponents(factors: pd.DataFrame, mean: pd.Series, standard_error: pd.Series) -> pd.DataFrame:
    """Fit mean = c ∏ factor^exponent on log scales: each factor's `exponent` and its `se`."""
    design = np.column_stack([np.log(factors.to_numpy(float)), np.ones(len(mean))])
    weights = np.linalg.pinv(design)[:-1]
    variance = weights**2 @ (standard_error / mean).to_numpy() ** 2
    fitted = {"exponent": weights @ np.log(mean.to_numpy()), "se": np.sqrt(variance)}
    return pd.DataFrame(fitted, index=factors.columns)


def exponents_by(table: pd.DataFrame, by: str, mean: str, standard_error: str) -> pd.DataFrame:
    """Those in `n` and in `d`, for each value of the column `by`; indexed by factor."""
    return pd.concat(
        exponents(rows[["n", "d"]], rows[mean], rows[standard_error])
        for _, rows in table.groupby(by)
    )


def rate_finding(name: str, rows: pd.DataFrame, **values: object) -> Finding:
    """Whether the `error` goes as (d/n)^(1/2 − q/4) under each corruption, as paper B says."""
    fits, q = exponents_by(rows, "corruption", "error", "error_se"), rows.q.iloc[0]
    predicted = 1 / 2 - q / 4
    miss = (fits.exponent - np.where(fits.index == "n", -predicted, predicted)).abs()
    close = (miss <= slack + STANDARD_ERRORS * fits.se for slack in (EXPONENT_SLACK, 0))
    verdict, plainer = (grade(each.all(), each["n"].all()) for each in close)
    values |= {"in_n": fits.exponent["n"], "in_d": fits.exponent["d"], "se": fits.se}
    values |= {"predicted": predicted, "q": q, "d": rows.d, "ratio": rows.n / rows.d}
    return Finding(name, verdict, values, plainer)
