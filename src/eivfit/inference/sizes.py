"""Standardised sizes of effects, between the error-free variables."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from eivfit.arrays import Array, ratio
from eivfit.inference.clusters import Clusters
from eivfit.inference.effects import LEVEL


class Sizes(NamedTuple):
    """The true standard deviations that the rest of the model leaves to an effect's column and to
    the response, and the sampling variances of their logarithms."""

    x_sd: Array
    y_sd: Array
    x_uncertainty: Array
    y_uncertainty: Array

    def cohen_d(self, estimate: Array, lower: Array, upper: Array) -> list[Array]:
        """The effect over the residuals' standard deviation, with its 95% limits."""
        return _scaled(estimate, lower, upper, 1 / self.y_sd, self.y_uncertainty)

    def partial_r(self, estimate: Array, lower: Array, upper: Array) -> list[Array]:
        """θ / √(1 + θ²), for θ = effect × x_sd / y_sd, with its 95% limits."""
        uncertainty = self.x_uncertainty + self.y_uncertainty
        found = _scaled(estimate, lower, upper, self.x_sd / self.y_sd, uncertainty)
        return [np.tanh(np.arcsinh(value)) for value in found]


def log_sd_variance(squares: Array, weights: Array, clusters: Clusters) -> Array:
    """The sampling variance of ½ log Σ squares, whose rows are on the last axis."""
    total = squares.sum(axis=-1, keepdims=True)
    deviations = clusters.sums(squares - total * (weights / weights.sum()), -1)
    return ratio(np.vecdot(deviations, deviations), 4 * total[..., 0] ** 2)


def _scaled(
    estimate: Array, lower: Array, upper: Array, scale: Array, uncertainty: Array
) -> list[Array]:
    """Each limit θ solves (estimate − θ)² = reach² + z² uncertainty θ², as in Fieller's method. So
    the interval holds zero just when the effect's own does."""
    left = 1 - ndtri((1 + LEVEL) / 2) ** 2 * uncertainty
    found = [estimate * scale]
    with np.errstate(all="ignore"):
        for side, limit in ((-1, lower), (1, upper)):
            root = np.sqrt((1 - left) * estimate**2 + left * (limit - estimate) ** 2)
            moved = np.where(left > 0, (estimate + side * root) / left, side * np.inf)
            near = (estimate**2 - (limit - estimate) ** 2) / (estimate - side * root)
            moved = np.where(side * limit < 0, near, moved)  # the same root, even if left ≤ 0
            found.append(moved * scale)
    return found
