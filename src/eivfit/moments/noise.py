"""A user's account of the measurement error, checked and matched to the data's columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtr

from eivfit.arrays import Array, ratio
from eivfit.moments.centring import blocks
from eivfit.moments.covariance import FactorCovariance
from eivfit.moments.replicates import ReplicateNoise
from eivfit.moments.shrinkage import with_pooled_variances
from eivfit.validation import Columns, check_finite, check_symmetric, name_columns

SAMPLING_LEVEL = 1e-6  # how rarely a correct noise variance may be refused
ROUNDING = 1e-4  # a covariance read from a file has few digits
TWO_VALUES = (
    "which has two values. Such an error is a misclassification, and not additive, so it cannot be "
    "corrected here. Give each person one value."
)


class ExcessiveNoiseError(ValueError):
    """The stated error is more than the data vary by."""


@dataclass(frozen=True, eq=False)
class StatedNoise:
    """The error of a row whose noise scale is 1, in the data's own units."""

    covariance: FactorCovariance | None = None
    reliability: Array | None = None
    cross: Array | None = None  # with the errors of the responses
    replicates: ReplicateNoise | None = None  # if the covariances were estimated from these

    def given(self, variances: Array, mean_scale: Array | float = 1.0) -> FactorCovariance | None:
        """The covariance, for covariates of these measured variances. None if it is zero."""
        found = self.covariance
        if found is not None and self.replicates is not None:
            found = with_pooled_variances(found, variances, self.replicates.freedom)
        if (share := self.reliability) is not None:
            signal = variances / (share + mean_scale * (1 - share))
            found = FactorCovariance.independent((1 - share) * signal)
        return found if found is not None and found.variances[variances > 0].any() else None

    def exact_in(self, two_valued: Array) -> StatedNoise:
        """A column with two values cannot have an additive error, so it is left exact."""
        if not two_valued.any():
            return self
        if self.replicates is not None:
            if (differ := two_valued & (self.replicates.x_contrast.variances > 0)).any():
                raise ValueError(
                    f"The rescans disagree in {name_columns(differ, self.replicates.x_names)}, "
                    f"{TWO_VALUES}"
                )
            return self
        return StatedNoise(
            self.covariance and self.covariance.scaled(1.0 * ~two_valued),
            None if self.reliability is None else np.where(two_valued, 1, self.reliability),
            None if self.cross is None else self.cross * ~two_valued[:, None],
        )

    def for_variances(self, variances: Array, mean_scale: Array) -> StatedNoise:
        """The same errors as a covariance, of which a constant column has none."""
        found, varies = self.given(variances, mean_scale), variances > 0
        cross = None if self.cross is None else self.cross * varies[:, None]
        return StatedNoise(found and found.scaled(varies), cross=cross)

    def check_size(
        self,
        x_variances: Array,
        y_variances: Array,
        n_seen: Array,
        mean_scale: Array | float = 1.0,
        x_names: Columns = None,
    ) -> None:
        """Refuse a variance if even pure noise would hardly ever vary as little as X does."""
        if self.covariance is not None:
            variances = mean_scale * self.covariance.variances
            noisy = (variances > 0) & (x_variances > 0)
            statistic = n_seen * x_variances / np.where(noisy, variances, 1)
            excessive = noisy & (chdtr(n_seen - 1, statistic) < SAMPLING_LEVEL / len(variances))
            # An estimate from rescans is in the right units, and has a sampling error of its own.
            if excessive.any() and self.replicates is None:
                first = excessive.argmax()
                raise ExcessiveNoiseError(
                    f"noise_cov exceeds the whole variance of {name_columns(excessive, x_names)} "
                    f"({variances[first]:.3g} against {x_variances[first]:.3g}). It must be a "
                    "variance in the data's own units: is it a standard deviation, or in other "
                    "units?"
                )
        if self.cross is not None:
            limit = 2 * np.sqrt(np.outer(x_variances, y_variances))
            shared = np.reshape(mean_scale, (-1, 1)) * np.abs(self.cross)
            excessive = np.any((shared > limit) & (limit > 0), axis=1)
            if excessive.any():
                raise ExcessiveNoiseError(
                    f"noise_cross_cov is more than the variances of y and of X's "
                    f"{name_columns(excessive, x_names)} allow. It must be in the data's own units."
                )


def seen_scales(X: Array, weights: Array, scales: Array) -> Array:
    """For each column, the mean noise scale of the rows that have it."""
    if not np.ptp(scales):
        return np.full(X.shape[1], scales[0])
    amounts = np.array([weights * scales, weights])
    sums = np.sum([amounts[:, rows] @ ~np.isnan(X[rows]) for rows in blocks(*X.shape)], axis=0)
    return ratio(*sums)


def stated_noise(
    noise_cov: Any,
    reliability: Any,
    noise_cross_cov: Any,
    shape: tuple[int, int],
    x_names: Columns = None,
    y_names: Columns = None,
) -> StatedNoise:
    """The estimators' three options, for `shape` = (covariates, responses)."""
    if noise_cov is not None and reliability is not None:
        raise ValueError("Give noise_cov or reliability, not both: each states the errors' size.")
    covariance = shares = cross = replicates = None
    if isinstance(noise_cov, ReplicateNoise):
        replicates = noise_cov.matched(shape, x_names, y_names)
        covariance, cross = replicates.covariance, replicates.cross_covariance
    elif noise_cov is not None:
        covariance = _covariance(noise_cov, shape[0], x_names)
    elif reliability is not None:
        shares = _reliability(reliability, shape[0], x_names)
    if noise_cross_cov is not None:
        cross = _cross_covariance(noise_cross_cov, shape, x_names, y_names)
    return StatedNoise(covariance, shares, cross, replicates)


def _covariance(noise_cov: Any, width: int, names: Columns) -> FactorCovariance:
    if isinstance(noise_cov, FactorCovariance):
        if len(noise_cov.unique) != width:
            raise ValueError(f"noise_cov has {len(noise_cov.unique)} columns, and X has {width}.")
        return noise_cov
    noise = _as_array(_with_row_labels(noise_cov), "noise_cov", names, names)
    if noise.shape not in ((), (width,), (width, width)):
        raise ValueError(
            f"noise_cov must be a variance, {width} variances or a {width} × {width} matrix, "
            f"as X has {width} columns; got shape {noise.shape}."
        )
    variances = np.diag(noise) if noise.ndim == 2 else np.broadcast_to(noise, width)
    check_finite(noise if noise.ndim == 2 else variances[None], "noise_cov", names)
    if (variances < 0).any():
        raise ValueError(f"noise_cov is negative for {name_columns(variances < 0, names)}.")
    if noise.ndim < 2:
        return FactorCovariance.independent(variances)
    check_symmetric(noise, "noise_cov")
    sizes = np.sqrt(np.where(variances > 0, variances, variances.max() or 1))
    values = np.linalg.eigvalsh(noise / np.outer(sizes, sizes))
    if values[0] < -ROUNDING * values[-1]:
        raise ValueError(
            "noise_cov is not positive semidefinite: as a correlation matrix it has the "
            f"negative eigenvalue {values[0]:.3g}."
        )
    return FactorCovariance.nearest((noise + noise.T) / 2)


def _with_row_labels(matrix: Any) -> Any:
    """The rows of a square frame that names only its columns, as in polars, are in their order."""
    labels = list(getattr(matrix, "columns", ()))
    square = labels and matrix.shape == (len(labels), len(labels))
    if square and set(getattr(matrix, "index", ())).isdisjoint(labels):
        return pd.DataFrame(np.asarray(matrix), labels, labels)
    return matrix


def _reliability(reliability: Any, width: int, names: Columns) -> Array:
    shares = _as_array(reliability, "reliability", names)
    if shares.shape not in ((), (width,)):
        raise ValueError(
            f"reliability must be one number, or one for each of X's {width} columns; "
            f"got shape {shares.shape}."
        )
    shares = np.broadcast_to(shares, width)
    if (invalid := ~((shares > 0) & (shares <= 1))).any():
        raise ValueError(
            f"reliability must be above 0 and at most 1; got {shares[invalid][0]:g} for "
            f"{name_columns(invalid, names)}."
        )
    return shares


def _cross_covariance(
    cross_cov: Any, shape: tuple[int, int], x_names: Columns, y_names: Columns
) -> Array:
    noise = _as_array(cross_cov, "noise_cross_cov", x_names, y_names)
    if noise.shape != shape and (*noise.shape, 1) != shape:
        raise ValueError(
            f"noise_cross_cov must have shape {shape}, a row for each column of X and a column "
            f"for each response; got {noise.shape}."
        )
    check_finite(noise, "noise_cross_cov", y_names)
    return noise.reshape(shape)


def _as_array(value: Any, name: str, *labels: Columns) -> Array:
    """Labelled input is matched to the data by its labels."""
    for axis, (given, wanted) in enumerate(zip(getattr(value, "axes", ()), labels, strict=False)):
        numbered = list(given) == list(range(len(given)))
        if wanted is not None and (not numbered or set(given) == set(wanted)):
            if (absent := given.get_indexer(wanted) < 0).any():
                raise ValueError(f"{name} has no entry for {name_columns(absent, wanted)}.")
            value = value.reindex(wanted, axis=axis)
    try:
        return np.asarray(value, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers: {error}") from None
