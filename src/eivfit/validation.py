"""Checks on users' input that name what is wrong, and where."""

import warnings
from collections.abc import Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np

from eivfit.arrays import Array

Columns = Sequence[Any] | Array | None


class NotIdentifiedWarning(UserWarning):
    """The data do not bound some effect, so its interval is infinite."""


def name_columns(flagged: Array, columns: Columns = None) -> str:
    """The first few flagged columns, by name if they have names."""
    found = np.flatnonzero(flagged)
    shown = ", ".join(
        str(j) if columns is None else repr(str(columns[j])) for j in found[:5].tolist()
    )
    more = f" and {len(found) - 5} more" if len(found) > 5 else ""
    return f"column{'s' if len(found) > 1 else ''} {shown}{more}"


def check_finite(array: Array, name: str, columns: Columns = None, allow_nan: bool = False) -> None:
    """Refuse infinities and, unless it is allowed, NaN."""
    table = array.reshape(len(array), -1)
    with np.errstate(all="ignore"):
        if np.isfinite(table.sum()):
            return
    if (infinite := np.any(np.isinf(table), axis=0)).any():
        raise ValueError(f"{name} contains infinity in {name_columns(infinite, columns)}.")
    if not allow_nan and (missing := np.any(np.isnan(table), axis=0)).any():
        raise ValueError(f"{name} contains NaN in {name_columns(missing, columns)}.")


def with_nan(table: Any) -> Any:
    """The table with NaN for a masked array's hidden values, and for None and `pd.NA`."""
    if np.ma.isMaskedArray(table):
        return np.ma.filled(table.astype(float), np.nan)
    if hasattr(table, "iloc"):
        return table.where(table.notna(), np.nan) if np.any(table.dtypes == "O") else table
    if isinstance(table, np.ndarray) and table.dtype == object:
        import pandas as pd  # slow to import, and seldom needed

        return np.where(pd.isna(table), np.nan, table)
    return table


def check_same_index(X: Any, other: Any, name: str = "y") -> None:
    """Refuse pandas objects whose rows are labelled differently, as rows pair by position."""
    labelled = hasattr(X, "iloc") and hasattr(other, "iloc")
    if labelled and not X.index.equals(other.index):
        raise ValueError(
            f"The indexes of X and {name} differ, so their rows may not be the same subjects. "
            f"Align them, as in {name}.loc[X.index], or pass arrays to pair rows by position, "
            "as permutation_test_score needs."
        )


def check_symmetric(matrix: Array, name: str) -> None:
    """Refuse asymmetry beyond single-precision rounding, whatever each column's units."""
    if np.array_equal(matrix, matrix.T):
        return
    size = np.sqrt(np.abs(np.diag(matrix)))
    excess = np.abs(matrix - matrix.T) - 1e-5 * np.maximum(np.outer(size, size), np.abs(matrix))
    row, column = np.unravel_index(excess.argmax(), excess.shape)
    if excess[row, column] > 1e-14 * size.max() ** 2:
        raise ValueError(f"{name} is not symmetric: see row {row}, column {column}.")


def check_number(value: Any, name: str, *, positive: bool = False, whole: bool = False) -> None:
    """Refuse all but a finite number that is at least zero, or above it."""
    valid = isinstance(value, Integral if whole else Real) and 0 <= float(value) < np.inf
    if not valid or (positive and value == 0):
        kind = f"{'positive' if positive else 'non-negative'} {'integer' if whole else 'number'}"
        raise ValueError(f"{name} must be a {kind}; got {value!r}.")


def check_people(people: Any, has_reliability: bool) -> None:
    """`reliability_n`, if it is given."""
    if people is not None and not (isinstance(people, Integral) and int(people) > 3):
        raise ValueError(f"reliability_n must be a number of people above 3; got {people!r}.")
    if people is not None and not has_reliability:
        raise ValueError("reliability_n says how well a reliability is known: give that too.")


def warn_if_short(
    residual: float, tol: float, method: str = "The solver", advice: str = "Raise max_iter or tol."
) -> None:
    if not residual <= tol:
        from sklearn.exceptions import ConvergenceWarning  # slow to import, and seldom needed

        message = f"{method} stopped at a residual of {residual:.1e}, above {tol:.1e}. {advice}"
        warn_caller(message, ConvergenceWarning)


def warn_caller(message: str, category: type[Warning]) -> None:
    """Warn at the line that called this package, however deep in it the cause lies."""
    warnings.warn(message, category, skip_file_prefixes=(str(Path(__file__).parent),))
