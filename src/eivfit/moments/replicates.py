"""What repeated measurements tell: the errors' covariance, and a score that is blind to them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from eivfit.arrays import Array, ratio
from eivfit.moments.covariance import FactorCovariance
from eivfit.moments.sessions import FEWEST_PAIRS, Contrast, ScanPairs
from eivfit.moments.shrinkage import shrunk_covariance, shrunk_cross_covariance
from eivfit.validation import Columns, check_finite, check_same_index, name_columns, with_nan

PAIRWISE_COLUMNS = 2000  # past this, missing values are left to weaken the errors' correlations


@dataclass(frozen=True, eq=False)
class ReplicateNoise:
    """The errors of one scan. Give it to an estimator as its `noise_cov`.

    Attributes
    ----------
    reliability : array of shape (n_features,)
        The share of one scan's variance that is not error.
    mean_factor : float
        The mean over subjects of 1 / (their number of scans).
    covariance : FactorCovariance
        The errors' covariance, shrunk as far as the number of rescans asks. `.dense()` gives the
        matrix, and `.variances` its diagonal.
    cross_covariance : array of shape (n_features, n_targets), or None
        Their shrunk covariance with the errors of y.
    noise_cov, noise_cross_cov : arrays
        The same two, unshrunk. With few rescans they are too noisy to subtract.
    differences, y_differences : arrays with a row for each pair of scans
        Scaled so that `differences.T @ differences` is `noise_cov`, if no value is missing.
    subjects : array of shape (n_pairs,)
        Whose pair each row is, as an integer.
    freedom : float
        The degrees of freedom of a typical column's variance.
    """

    reliability: Array
    mean_factor: float
    x_contrast: Contrast = field(repr=False)
    y_contrast: Contrast | None = field(repr=False)
    subjects: Array = field(repr=False)
    x_names: Columns = field(default=None, repr=False)
    y_names: Columns = field(default=None, repr=False)

    @cached_property
    def differences(self) -> Array:
        return self.x_contrast.scaled()

    @cached_property
    def y_differences(self) -> Array | None:
        return None if self.y_contrast is None else self.y_contrast.scaled()

    @property
    def freedom(self) -> float:
        return float(np.median(self.x_contrast.freedom))

    @cached_property
    def noise_cov(self) -> Array:
        return FactorCovariance.nearest(self.x_contrast.covariance(self.x_contrast)).dense()

    @cached_property
    def noise_cross_cov(self) -> Array | None:
        return None if self.y_contrast is None else self.x_contrast.covariance(self.y_contrast)

    @cached_property
    def covariance(self) -> FactorCovariance:
        shrunk, contrast = shrunk_covariance(self.differences, self.subjects), self.x_contrast
        if contrast.seen.all() or len(self.reliability) > PAIRWISE_COLUMNS:
            return shrunk
        # A product of two columns has fewer pairs than either one, and was divided by too many.
        shared = contrast.shared_freedom(contrast)
        each = np.sqrt(np.outer(contrast.freedom, contrast.freedom))
        return FactorCovariance.nearest(shrunk.dense() * ratio(each, shared, FEWEST_PAIRS))

    @cached_property
    def cross_covariance(self) -> Array | None:
        if self.noise_cross_cov is None or self.y_contrast is None:
            return None
        variances = self.x_contrast.variances, self.y_contrast.variances
        return shrunk_cross_covariance(self.noise_cross_cov, *variances, self.freedom)

    def take(
        self, columns: Array | slice, responses: Array | slice = slice(None)
    ) -> ReplicateNoise:
        """The errors of some of the columns."""
        return replace(
            self,
            reliability=self.reliability[columns],
            x_contrast=self.x_contrast.take(columns),
            y_contrast=self.y_contrast and self.y_contrast.take(responses),
            x_names=None if self.x_names is None else np.asarray(self.x_names)[columns],
            y_names=None if self.y_names is None else np.asarray(self.y_names)[responses],
        )

    def matched(self, shape: tuple[int, int], x_names: Columns, y_names: Columns) -> ReplicateNoise:
        """The errors of a fit's `shape` = (covariates, responses): by name, if both have names."""
        columns = _positions(self.x_names, x_names, len(self.reliability), shape[0], "X")
        responses: Array | slice = slice(None)
        if self.y_contrast is not None:
            width = len(self.y_contrast.n_offsets)
            responses = _positions(self.y_names, y_names, width, shape[1], "y")
        same = isinstance(columns, slice) and isinstance(responses, slice)
        return self if same else self.take(columns, responses)

    def __deepcopy__(self, memo: dict[int, object]) -> ReplicateNoise:
        return self  # it never changes, and scikit-learn copies an option for every fold


def noise_from_replicates(
    X: ArrayLike, subjects: ArrayLike, y: ArrayLike | None = None, sessions: ArrayLike | None = None
) -> ReplicateNoise:
    """The pooled within-subject covariance, after removing each session's systematic offset.

    Parameters
    ----------
    X : array of shape (n_scans, n_features)
        One row a scan, with NaN for missing values.
    subjects : array of shape (n_scans,)
        Whose scan each row is. Subjects may have any number of scans.
    y : array of shape (n_scans,) or (n_scans, n_targets), optional
        Responses measured in the same scans, whose errors may be correlated with those of X.
    sessions : array of shape (n_scans,), optional
        Each scan's label, such as "test" or "retest". Without it, a subject's first row is taken
        to be in the first session, and so on.

    Returns
    -------
    ReplicateNoise
        The errors of one scan, with each column's `reliability`. Give it to an estimator as
        `noise_cov`. If a row of the fit is a mean of several scans, its `noise_scale` is one over
        their number.

    References
    ----------
    Carroll, Ruppert, Stefanski and Crainiceanu (2006), *Measurement Error in Nonlinear Models*.

    Examples
    --------
    >>> import numpy as np
    >>> from eivfit import noise_from_replicates
    >>> rng = np.random.default_rng(0)
    >>> subjects = np.tile(np.arange(2000), 2)
    >>> scans = rng.normal(size=(2000, 3))[subjects] + rng.normal(scale=0.5, size=(4000, 3))
    >>> noise_from_replicates(scans, subjects).reliability.round(1)
    array([0.8, 0.8, 0.8])
    """
    for name, other in (("y", y), ("subjects", subjects), ("sessions", sessions)):
        check_same_index(X, other, name)
    pairs = ScanPairs(subjects, sessions)
    table = _table(X, "X", len(pairs.subject))
    contrast = pairs.contrast(table)
    if (unknown := contrast.freedom < FEWEST_PAIRS).any():
        raise ValueError(
            f"Too few subjects were measured twice in {name_columns(unknown, _columns(X))}: "
            "it takes at least two."
        )
    total = pairs.variances(table - contrast.offsets[pairs.session])
    return ReplicateNoise(
        np.clip(1 - ratio(contrast.variances, total), 0, 1),
        float(np.mean(1 / pairs.counts)),
        contrast,
        None if y is None else pairs.contrast(_table(y, "y", len(table))),
        pairs.subject[pairs.first],
        _columns(X),
        _columns(y),
    )


def cross_replicate_score(
    y1: ArrayLike, pred1: ArrayLike, y2: ArrayLike, pred2: ArrayLike
) -> float:
    """R² of error-free responses on error-free covariates, from two replicates of held-out rows.

    It is 1 − ⟨y1 − pred1, y2 − pred2⟩ / ⟨y1 − ȳ1, y2 − ȳ2⟩, summed over all responses, in which
    errors that are independent between the replicates cancel. Take each prediction from
    `predict_clean` on that replicate's X. Entries that are NaN in any argument are left out.

    Parameters
    ----------
    y1, y2 : arrays of shape (n_subjects,) or (n_subjects, n_targets)
        The responses at each of the two replicates.
    pred1, pred2 : arrays of the same shape
        The predictions from each replicate's covariates.

    Returns
    -------
    float

    Examples
    --------
    The true slope explains everything, which the noise would hide from ordinary R²:

    >>> import numpy as np
    >>> from eivfit import cross_replicate_score
    >>> rng = np.random.default_rng(0)
    >>> x = rng.normal(size=10_000)
    >>> first, second = x + rng.normal(scale=0.5, size=(2, 10_000))
    >>> round(cross_replicate_score(2 * x, 2 * first, 2 * x, 2 * second), 1)
    1.0
    """
    arguments = {"y1": y1, "pred1": pred1, "y2": y2, "pred2": pred2}
    for value in arguments.values():
        check_same_index(y1, value)
    tables = [_table(value, name, len(np.asarray(y1))) for name, value in arguments.items()]
    if len(shapes := {table.shape for table in tables}) > 1:
        raise ValueError(f"The responses and predictions differ in shape: {sorted(shapes)}.")
    seen = ~np.isnan(sum(tables))
    truth, guess = (np.where(seen, tables[which::2], 0) for which in (0, 1))
    means = ratio(truth.sum(axis=1, keepdims=True), np.asarray(seen.sum(axis=0)))
    loss, shared = (
        cross_products(seen * (truth - fitted), np.zeros(1, dtype=int)).sum()
        for fitted in (guess, means)
    )
    if not shared > 0:
        raise ValueError("y1 and y2 share no variance, so there is nothing to explain.")
    return float(1 - loss / shared)


def cross_products(residuals: Array, starts: Array) -> Array:
    """The mean product of two replicates' residuals, in which independent errors cancel.

    The first axis runs over replicates, and each subject's begin at its entry of `starts`.
    """
    filled = np.nan_to_num(residuals)
    counts, sums, squares = (
        np.add.reduceat(values, starts, axis=0, dtype=float)
        for values in (~np.isnan(residuals), filled, filled**2)
    )
    return ratio(sums**2 - squares, counts * (counts - 1))


def _positions(
    own: Columns, wanted: Columns, width: int, wanted_width: int, side: str
) -> Array | slice:
    if own is None or wanted is None or list(own) == list(wanted):
        if width != wanted_width:
            raise ValueError(f"The rescans have {width} columns of {side}, not {wanted_width}.")
        return slice(None)
    found = pd.Index(own).get_indexer(pd.Index(wanted))
    if (found < 0).any():
        raise ValueError(f"The rescans lack {side}'s {name_columns(found < 0, wanted)}.")
    return found


def _columns(data: Any) -> Any:
    return getattr(data, "columns", None)


def _table(data: ArrayLike, name: str, n_rows: int) -> Array:
    table = check_array(
        with_nan(data), dtype=float, ensure_2d=False, ensure_all_finite=False, input_name=name
    )
    if len(table) != n_rows:
        raise ValueError(f"{name} must be a table with {n_rows} rows; got shape {table.shape}.")
    check_finite(table, name, _columns(data), allow_nan=True)
    return table.reshape(n_rows, -1)
