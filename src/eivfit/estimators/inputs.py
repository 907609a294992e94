"""The one check of what users pass to `fit` and `predict`."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from eivfit.arrays import Array, has_two_levels
from eivfit.moments.centring import Centring
from eivfit.moments.noise import StatedNoise, seen_scales, stated_noise
from eivfit.moments.standardised import Standardised
from eivfit.moments.tables import Tables
from eivfit.validation import (
    Columns,
    check_finite,
    check_number,
    check_same_index,
    name_columns,
    with_nan,
)

# Numeric arrays keep their type, and turn float64 a block at a time, so that they are not copied.
# Finiteness is checked afterwards, by a message that names the column.
AS_GIVEN: dict[str, Any] = {"dtype": "numeric", "ensure_all_finite": False}


@dataclass(frozen=True, eq=False)
class TrainingData:
    """Checked arrays, in which NaN marks a missing value. What was not given is None."""

    X: Array
    y: Array  # with one axis or two, as given
    x_names: Columns
    y_names: Columns
    groups: Array | None  # integers, in the order of the sorted labels
    noise_scale: Array | None
    sample_weight: Array | None
    _tables: dict[tuple[bool, bool], Tables] = field(default_factory=dict, repr=False)

    def tables(self, *, centre: bool, standardize: bool) -> Tables:
        """Fits to the same data share these."""
        if (centre, standardize) not in self._tables:
            self._tables[centre, standardize] = Tables(
                self.X, self.Y, self.sample_weight, centre=centre, standardize=standardize
            )
        return self._tables[centre, standardize]

    @property
    def Y(self) -> Array:
        return self.y.reshape(len(self.y), -1)

    @property
    def weights(self) -> Array:
        return np.ones(len(self.X)) if self.sample_weight is None else self.sample_weight

    @property
    def scales(self) -> Array:
        return np.ones(len(self.X)) if self.noise_scale is None else self.noise_scale


def read_training(
    estimator: BaseEstimator,
    X: ArrayLike,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    noise_scale: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    *,
    allow_nan: bool = True,
    fewest_rows: int = 2,
    reset: bool = True,
) -> TrainingData:
    by_row = {"y": y, "groups": groups, "noise_scale": noise_scale, "sample_weight": sample_weight}
    for name, value in by_row.items():
        check_same_index(X, value, name)
    x_names, y_names = (getattr(table, "columns", None) for table in (X, y))
    options = (AS_GIVEN | {"ensure_min_samples": fewest_rows}, AS_GIVEN | {"ensure_2d": False})
    rows, targets = validate_data(
        estimator, with_nan(X), with_nan(y), reset=reset, validate_separately=options
    )
    check_consistent_length(rows, targets)
    for table, name, columns in ((rows, "X", x_names), (targets, "y", y_names)):
        check_finite(table, name, columns, allow_nan)
        # A column that is NaN throughout is NaN in the first row.
        table = table.reshape(len(rows), -1)
        empty = np.isnan(table[0])
        empty[empty] = np.isnan(table[:, empty]).all(axis=0)
        if empty.any():
            raise ValueError(f"{name} is NaN throughout {name_columns(empty, columns)}.")
    weights = _amounts(sample_weight, "sample_weight", len(rows))
    if weights is not None and not weights.any():
        raise ValueError(
            "sample_weight is zero for every row: at least one weight must be non-zero."
        )
    scales = _amounts(noise_scale, "noise_scale", len(rows))
    return TrainingData(rows, targets, x_names, y_names, _codes(groups, len(rows)), scales, weights)


def read_noise(model: Any, data: TrainingData, x: Centring | Standardised) -> StatedNoise:
    """A corrected model's options for the noise, checked against the variances in `x`."""
    shape, names = (data.X.shape[1], data.Y.shape[1]), (data.x_names, data.y_names)
    cross = getattr(model, "noise_cross_cov", None)
    noise = stated_noise(model.noise_cov, model.reliability, cross, shape, *names)
    noise = noise.exact_in(has_two_levels(data.X))
    y_variances = np.zeros(0)  # only a cross-covariance is checked against them
    if noise.cross is not None:
        y = Centring(data.Y, weights=data.sample_weight, centre=model.fit_intercept)
        y_variances = y.variances
    scales = seen_scales(data.X, data.weights, data.scales)
    noise.check_size(x.variances, y_variances, x.n_seen, scales, data.x_names)
    return noise


def read_new(estimator: BaseEstimator, X: ArrayLike, allow_nan: bool) -> Array:
    """Rows to predict for."""
    check_is_fitted(estimator)
    rows = validate_data(estimator, with_nan(X), reset=False, **AS_GIVEN)
    check_finite(rows, "X", getattr(estimator, "feature_names_in_", None), allow_nan)
    return rows


def read_grid(values: ArrayLike | None, name: str, positive: bool = False) -> Array | None:
    """A user's values to try, each once and the largest first."""
    if values is None:
        return None
    if not (grid := np.ravel(values)).size:
        raise ValueError(f"{name} is empty.")
    for value in grid.tolist():
        check_number(value, f"Each of {name}", positive=positive)
    return np.unique(grid.astype(float))[::-1]


def _amounts(values: Any, name: str, n_rows: int) -> Array | None:
    if values is None:
        return None
    if np.isscalar(values):
        values = np.full(n_rows, values)
    found = check_array(with_nan(values), dtype=np.float64, ensure_2d=False, input_name=name)
    if found.shape != (n_rows,):
        raise ValueError(
            f"{name} must have the shape ({n_rows},), a number a row; got {found.shape}."
        )
    if (found < 0).any():
        raise ValueError(f"Negative values in {name}, first in row {np.argmax(found < 0)}.")
    return found


def _codes(groups: ArrayLike | None, n_rows: int) -> Array | None:
    if groups is None:
        return None
    labels = np.asarray(groups)
    if labels.shape not in ((n_rows,), (n_rows, 1)):
        raise ValueError(
            f"groups must have one label for each of {n_rows} rows; got {labels.shape}."
        )
    codes = pd.factorize(labels.ravel(), sort=True)[0]
    if (codes < 0).any():
        raise ValueError(f"groups has no label for row {np.argmax(codes < 0)}.")
    return codes
