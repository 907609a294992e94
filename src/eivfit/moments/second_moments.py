"""The means and covariances of a set of rows, with the noise that is in them."""

from dataclasses import dataclass, replace

import numpy as np

from eivfit.arrays import Array, ratio
from eivfit.moments.missing.em import effective_rows
from eivfit.moments.unbiased import missing_moments


@dataclass(frozen=True)
class Moments:
    """The weighted means of some rows, and their second moments about those means."""

    weight: float  # the sum of the rows' weights
    squared_weight: float
    noise_scale: float  # the rows' error covariance is on average this times the stated one
    x_mean: Array
    y_mean: Array
    gram: Array
    cross: Array
    y_total: float  # the sum of the responses' variances
    y_gram: Array | None = None  # their covariance, if it was asked for

    @classmethod
    def of(
        cls, X: Array, Y: Array, weights: Array, scales: Array, *, centre: bool, with_y_gram: bool
    ) -> Moments:
        """Of complete rows. Without `centre`, the means are taken to be zero."""
        total = weights.sum()
        x, y = (weights @ side / total * centre for side in (X, Y))
        if (weights != 1).any():
            X, Y = (np.sqrt(weights[:, None]) * side for side in (X, Y))
        return cls(
            total,
            np.sum(weights**2),
            np.average(scales, weights=weights),
            x,
            y,
            X.T @ X / total - np.outer(x, x),
            X.T @ Y / total - np.outer(x, y),
            np.einsum("ij,ij->", Y, Y) / total - y @ y,
            Y.T @ Y / total - np.outer(y, y) if with_y_gram else None,
        )

    @classmethod
    def pairwise(
        cls, X: Array, Y: Array, weights: Array, scales: Array, x_point: Array, y_point: Array
    ) -> Moments:
        """Paper B's moments about two points: each product from the rows that have both factors."""
        gram, cross = missing_moments(X - x_point, Y - y_point, weights=weights)
        y_total = seen_mean((Y - y_point) ** 2, weights).sum()
        sizes = weights.sum(), np.sum(weights**2), np.average(scales, weights=weights)
        return cls(*sizes, x_point, y_point, gram, cross, y_total)

    @property
    def n_rows(self) -> int:
        return effective_rows(self.weight, self.squared_weight)

    def about(self, x_point: Array, y_point: Array) -> Moments:
        """The second moments about other points, by the parallel-axis theorem."""
        x, y = self.x_mean - x_point, self.y_mean - y_point
        return replace(
            self,
            x_mean=x_point,
            y_mean=y_point,
            gram=self.gram + np.outer(x, x),
            cross=self.cross + np.outer(x, y),
            y_total=self.y_total + y @ y,
            y_gram=None if self.y_gram is None else self.y_gram + np.outer(y, y),
        )

    def __add__(self, other: Moments) -> Moments:
        return self._pooled(other, 1)

    def __sub__(self, part: Moments) -> Moments:
        return self._pooled(part, -1)

    def _pooled(self, other: Moments, sign: int) -> Moments:
        weight = self.weight + sign * other.weight
        own, theirs = self.weight / weight, sign * other.weight / weight
        x, y = self.x_mean - other.x_mean, self.y_mean - other.y_mean
        between = own * theirs
        y_gram = None
        if self.y_gram is not None and other.y_gram is not None:
            y_gram = own * self.y_gram + theirs * other.y_gram + np.outer(between * y, y)
        return Moments(
            weight,
            self.squared_weight + sign * other.squared_weight,
            own * self.noise_scale + theirs * other.noise_scale,
            own * self.x_mean + theirs * other.x_mean,
            own * self.y_mean + theirs * other.y_mean,
            own * self.gram + theirs * other.gram + np.outer(between * x, x),
            own * self.cross + theirs * other.cross + np.outer(between * x, y),
            own * self.y_total + theirs * other.y_total + between * y @ y,
            y_gram,
        )


def seen_mean(table: Array, weights: Array) -> Array:
    """Each column's weighted mean over the rows that have it, and 0 if there are none."""
    return ratio(weights @ np.nan_to_num(table), weights @ ~np.isnan(table))
