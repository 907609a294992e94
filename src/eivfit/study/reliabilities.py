"""Each variable's error and reliability, as measurement_error.csv has them."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from eivfit.arrays import Array, ratio
from eivfit.inference.errors import Reliability, Rescans, bonett_allowance
from eivfit.inference.regression import Regression
from eivfit.io.log import Log
from eivfit.io.messages import examples
from eivfit.study.errors import StudyErrors

UNRELIABLE = 0.1


def reliability_table(
    errors: StudyErrors, regression: Regression, y_names: list[str]
) -> pd.DataFrame:
    """A row for each covariate, each noisy confound and, if theirs is known, each response.

    The error is that of one measurement. `reliability` is a share of the total variance, within
    sites, and `reliability_adjusted` a share of what the exact confounds leave.
    """
    said = errors.said
    names = np.array(said.names)[own := said.of_x | said.noisy]
    roles = np.where(said.of_x[own], "covariate", "confound")
    tables = [_table(errors, regression, names, roles)]
    if any(error.y_variances is not None and error.y_variances.any() for error in errors.errors):
        tables.append(
            _table(errors, regression, np.array(y_names), np.full(len(y_names), "response"))
        )
    return pd.concat(tables, ignore_index=True)


def _table(errors: StudyErrors, regression: Regression, names: Array, roles: Array) -> pd.DataFrame:
    """With u the error's share of a row's variance, log u has the variance of the error's own
    logarithm and 2 / df. For rescans, the first is Bonett's (2006)."""
    of_y, count, z = roles[0] == "response", len(names), ndtri(0.975)
    one, in_rows, uncertainty, people = np.zeros((4, count))
    for error in errors.errors:
        if (own := error.y_variances if of_y else error.variances) is not None:
            one += own[:count] * (share := np.mean(error.scale > 0))
            in_rows += own[:count] * error.scale.mean()
            if isinstance(error, Rescans):
                uncertainty += share**2 * error.uncertainty(np.arange(count), of_y)
                people += (own[:count] > 0) * len(np.unique(error.subjects))
    total, adjusted = (
        regression.variances(d, of_y)[:count] for d in (errors.totals, errors.adjusted)
    )

    def reliability(variances: Array, times: Array | float = 1.0) -> Array:
        true = np.maximum(variances - times * in_rows, 0)
        return np.where(variances > 0, ratio(true, true + times * one), np.nan)

    allowance = bonett_allowance(people - 1)
    reach = z * np.sqrt(allowance**2 * ratio(uncertainty, one**2) + 2 / errors.totals.df)
    lower, upper = (
        np.where(people > 0, reliability(total, allowance * np.exp(side * reach)), np.nan)
        for side in (1, -1)
    )
    for error in errors.errors:
        if (
            isinstance(error, Reliability)
            and error.people
            and (own := error.y_variances if of_y else error.variances) is not None
        ):
            stated, fisher = own[:count] > 0, np.arctanh(reliability(total).clip(0, 1 - 1e-12))
            lower[stated], upper[stated] = np.tanh(
                fisher[stated] + np.array([[-z], [z]]) / np.sqrt(error.people - 3)
            ).clip(0)
            people[stated] = error.people
    return pd.DataFrame(
        {
            "covariate": names,
            "error_sd": np.sqrt(one),
            "reliability": np.where(one > 0, reliability(total), 1),
            "reliability_lower": lower,
            "reliability_upper": upper,
            "reliability_adjusted": reliability(adjusted),
            "n": np.where(people > 0, people, np.nan),
            "role": roles,
        }
    )


def note_unreliable(table: pd.DataFrame, log: Log) -> None:
    doubtful = table[
        (table["reliability"] < UNRELIABLE) & (table["role"] == "covariate") & table["n"].notna()
    ]
    if len(doubtful):
        log.note(
            f"A person's scans hardly agree in {examples(doubtful['covariate'])}: the reliability "
            f"is under {UNRELIABLE}. Check that the rescans are of the same people, and in the "
            "same units."
        )
