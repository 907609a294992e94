"""Missing values in a joint fit: a Gaussian model's expected moments, with no shrinkage.

The EM of the penalised fits shrinks weak effects toward zero, which an interval cannot allow.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from eivfit.arrays import Array, ratio
from eivfit.inference.design import Design
from eivfit.moments.centring import blocks
from eivfit.moments.missing.conditioning import Batch, GaussianModel, IncompleteRows, RowNoise
from eivfit.moments.missing.fixed_point import fixed_point

TOL = 1e-4  # of a standard deviation
MOST_UNSEEN = 0.95  # the share of a variance that may be put in by the model, so that EM settles
RIDGE = 1e-8  # lets columns be collinear


@dataclass(frozen=True, eq=False)
class Completed:
    """A weighted table without the confounds, with conditional means for its missing values."""

    values: Array
    means: Array  # of the columns, in the data's units
    unseen: Array  # what the rows' products lack: mainly the sum of their conditional covariances
    missing: IncompleteRows | None = None
    precision: Array | None = None
    weights: Array | None = None

    def batches(self) -> Iterator[Batch]:
        """The conditional covariances of the weighted rows."""
        if self.missing is not None and self.precision is not None and self.weights is not None:
            for rows, columns, covariances in self.missing.covariances(self.precision):
                yield rows, columns, covariances * self.weights[rows, None]

    def variances(self, vectors: Array) -> Array:
        """The variance of row · vector given what was seen of the row: rows × vectors."""
        variances = np.zeros((len(self.values), vectors.shape[1]))
        for rows, found in self._variances(vectors):
            variances[rows] = found
        return variances

    def summed_variances(self, vectors: Array, weights: Array) -> Array:
        """`variances(vectors).T @ weights`, with nothing as large as the first factor."""
        total = np.zeros((vectors.shape[1], weights.shape[1]))
        for rows, found in self._variances(vectors):
            total += found.T @ weights[rows]
        return total

    def _variances(self, vectors: Array) -> Iterator[tuple[Array, Array]]:
        for rows, columns, covariances in self.batches():
            found = np.empty((len(rows), vectors.shape[1]))
            for part in blocks(len(rows), 8 * columns.shape[1] * vectors.shape[1]):  # in the cache
                picked = vectors[columns[part]]
                found[part] = np.einsum("rkj,rkj->rj", picked, covariances[part] @ picked)
            yield rows[:, 0], found


def conditional_covariances(batches: Iterable[Batch], vector: Array, n_rows: int) -> Array:
    """The covariance of each column with row · vector, given what was seen: rows × columns."""
    result = np.zeros((n_rows, len(vector)))
    for rows, columns, covariances in batches:
        result[rows, columns] = np.einsum("rkl,rl->rk", covariances, vector[columns])
    return result


def complete(
    parts: Sequence[Array], design: Design, noise_in: Callable[[Array], Array] | None = None
) -> Completed:
    """EM for the table of these parts, side by side, whose means are a regression on the confounds.

    If rows differ in noise, `noise_in` gives the part of the table's sums of squares that is error.
    """
    values, missing, means = _first_guess(parts, design)
    n_rows, width = values.shape
    if not missing.any():
        return Completed(values, means, np.zeros((width, width)))
    absent, left = np.hstack(
        [
            [design.weights @ missing[:, part], design.left_of(design.weights, ~missing[:, part])]
            for part in blocks(width, n_rows)
        ]
    )
    sizes = np.sqrt(np.einsum("ij,ij->j", values, values) / np.maximum(n_rows - absent, 1))
    varies = sizes > 0
    sizes[~varies] = 1
    values /= sizes
    incomplete, units = IncompleteRows(values, missing=missing), np.outer(sizes, sizes)
    cells, flat = np.flatnonzero(missing), values.reshape(-1)
    # The missing values stand in for the degrees of freedom that each column has lost.
    lost = np.maximum(design.left_of(design.weights) - left, 0) * (absent > 0)
    standing = np.sqrt(ratio(lost, absent))
    # A conditional variance is fitted on the other columns, which makes it too small by this.
    inflation = design.freedom / max(design.freedom - varies.sum() + 1, 1)
    inflation = min(inflation, MOST_UNSEEN * design.freedom / max(lost.max(), 1e-300))
    moved = np.zeros(len(cells))  # each missing value, from its first guess

    def move_to(target: Array) -> None:
        flat[cells] += target - moved
        moved[:] = target
        design.project(values)

    def step(state: Array) -> tuple[Array, tuple[Array, Array, Array]]:
        move_to(state[width**2 :])
        covariance = values.T @ values / design.freedom + state[: width**2].reshape(width, width)
        spectrum, vectors = np.linalg.eigh(covariance)
        precision = (vectors / (inflation * np.maximum(np.abs(spectrum), RIDGE))) @ vectors.T
        noise = None
        if noise_in is not None:
            error = noise_in(design.freedom * covariance * units) / (design.freedom * units)
            noise = RowNoise(error * np.outer(varies, varies), design.excess)
        expected = incomplete.expect(
            GaussianModel(precision, design.weights, noise),
            lambda rows, filled: [filled[missing[rows]]],  # lists add up in order
        )
        unseen = expected.covariances * np.outer(standing, standing) + expected.unseen_noise
        target = moved + np.concatenate(expected.total) - flat[cells]
        return np.r_[unseen.ravel() / design.freedom, target], (unseen, precision, target)

    start = np.r_[np.diag(missing.mean(axis=0)).ravel(), moved]
    unseen, precision, target = fixed_point(step, start, TOL)
    move_to(target)
    values *= sizes
    rows, columns = np.divmod(cells, width)
    shifts = np.bincount(columns, design.root[rows, 0] * target, width) * sizes / n_rows
    means += shifts * (design.levels is not None)
    return Completed(values, means, unseen * units, incomplete, precision / units, design.weights)


def _first_guess(parts: Sequence[Array], design: Design) -> tuple[Array, Array, Array]:
    """The residuals, with zeros for missing values; where those are; and the columns' means.

    A column of which the confounds leave nothing lacks no values.
    """
    shape = design.n_rows, sum(part.shape[1] for part in parts)
    values, missing, means = np.empty(shape), np.zeros(shape, bool), np.empty(shape[1])
    columns = slice(0)
    for table in parts:
        for part in blocks(table.shape[1], len(table), least=16):
            block = table[:, part]
            columns = slice(columns.stop, columns.stop + block.shape[1])
            filled, seen = design.filled(block)
            means[columns] = design.means(block, filled)
            values[:, columns] = residuals = design.left_over(filled, seen)
            if seen is not None:
                missing[:, columns] = ~seen & residuals.any(axis=0)
    return values, missing, means
