"""Forms of the errors' covariance W."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eivfit.arrays import EPS, Array, ratio

QUIET = 1e-6  # the noise that a noise-free direction is given, so that its shape has an inverse
EVEN = 2.0  # within this factor of the mean, the noise of two directions counts as alike
STANDARD_ERRORS = 2  # by which a trend must stand out


@dataclass(frozen=True, eq=False)
class FactorCovariance:
    """diag(unique) + factors · factorsᵀ, which needs no d × d matrix however many the columns."""

    unique: Array  # (d,)
    factors: Array  # (d, k)

    __array_ufunc__ = None  # so that a NumPy number times this calls __rmul__

    @classmethod
    def independent(cls, variances: Array) -> FactorCovariance:
        return cls(np.asarray(variances, dtype=float), np.zeros((len(variances), 0)))

    @classmethod
    def nearest(cls, matrix: Array) -> FactorCovariance:
        """A symmetric matrix with its variances kept, and its negative eigenvalues dropped."""
        variances = np.diag(matrix)
        if np.count_nonzero(matrix) == np.count_nonzero(variances):
            return cls.independent(variances)
        sizes = np.sqrt(np.where(variances > 0, variances, np.inf))
        values, vectors = np.linalg.eigh(matrix / np.outer(sizes, sizes))
        positive = values > len(values) * EPS * values[-1]
        factors = vectors[:, positive] * np.sqrt(values[positive])
        return cls(np.zeros(len(matrix)), factors).with_variances(variances)

    @property
    def variances(self) -> Array:
        return self.unique + np.einsum("ij,ij->i", self.factors, self.factors)

    def dense(self) -> Array:
        return np.diag(self.unique) + self.factors @ self.factors.T

    def scaled(self, multipliers: Array) -> FactorCovariance:
        """The covariance once each column is multiplied by its number."""
        if (multipliers == 1).all():  # the factors may be as large as X
            return self
        return FactorCovariance(self.unique * multipliers**2, self.factors * multipliers[:, None])

    def with_variances(self, variances: Array) -> FactorCovariance:
        """The same correlations."""
        own = self.variances
        return self.scaled(np.sqrt(variances / np.where(own > 0, own, np.inf)))

    def padded(self, width: int) -> FactorCovariance:
        """With zeros for more columns."""
        more = 0, width - len(self.unique)
        return FactorCovariance(np.pad(self.unique, more), np.pad(self.factors, (more, (0, 0))))

    def plus(self, other: FactorCovariance) -> FactorCovariance:
        if not other.variances.any():
            return self
        return FactorCovariance(
            self.unique + other.unique, np.hstack([self.factors, other.factors])
        )

    def correlated(self, shares: Array | float) -> FactorCovariance:
        """The same variances, of which these shares come from one common factor."""
        common = shares * self.variances
        return FactorCovariance(self.variances - common, np.sqrt(common)[:, None])

    def take(self, columns: Array | slice) -> FactorCovariance:
        return FactorCovariance(self.unique[columns], self.factors[columns])

    def __rmul__(self, number: float) -> FactorCovariance:
        if number == 1:
            return self
        return FactorCovariance(number * self.unique, np.sqrt(number) * self.factors)

    __mul__ = __rmul__


def joint_noise(noise: Array, cross: Array | None, y_variances: Array) -> Array:
    """The covariance of X's errors and Y's. What Y's do not share with X's is independent."""
    cross = np.zeros((len(noise), len(y_variances))) if cross is None else cross
    shared = np.zeros((len(y_variances),) * 2)
    if cross.any():
        sizes = np.sqrt(np.diag(noise))[:, None]
        correlations, scaled = ratio(noise, sizes * sizes.T), ratio(cross, sizes)
        shared = scaled.T @ np.linalg.pinv(correlations, rcond=1e-8, hermitian=True) @ scaled
    own = np.diag(np.maximum(y_variances - np.diag(shared), 0))
    return np.block([[noise, cross], [cross.T, shared + own]])


def variances_by_scale(Y: Array, weights: Array, scales: Array) -> Array:
    """How fast each column's variance grows with the rows' noise scale, where it plainly does.

    A response that is a mean over the same scans has an error of its own, which nobody states.
    """
    weights = weights[:, None] * ~np.isnan(Y)

    def centred(table: Array) -> Array:
        return table - ratio(np.sum(weights * table, axis=0), weights.sum(axis=0))

    scale = centred(scales[:, None])
    lever = ratio(
        weights * scale, np.sum(weights * scale**2, axis=0), 1e-9 * weights.max(initial=0)
    )
    values = centred(np.nan_to_num(Y))
    terms = lever * centred((values - scale * np.sum(lever * values, axis=0)) ** 2)
    slopes, doubt = terms.sum(axis=0), STANDARD_ERRORS**2 * np.sum(terms**2, axis=0)
    return np.maximum(ratio(slopes**2 - doubt, slopes), 0)


@dataclass(frozen=True, eq=False)
class NoiseShape:
    """The mean noise variance, and N = W / level with square roots of it and of its inverse."""

    level: float
    matrix: Array

    @classmethod
    def of(cls, noise: Array) -> NoiseShape | None:
        level = float(np.trace(noise)) / len(noise)
        return cls(level, noise / level) if level > 0 else None

    @cached_property
    def is_even(self) -> bool:
        """Whether every direction has about the mean noise."""
        identity = np.eye(len(self.matrix))
        try:
            np.linalg.cholesky(self.matrix - identity / EVEN)
            np.linalg.cholesky(EVEN * identity - self.matrix)
        except np.linalg.LinAlgError:
            return False
        return True

    @cached_property
    def root(self) -> Array:
        vectors, sizes = self._axes
        return vectors * sizes

    @cached_property
    def whitener(self) -> Array:
        vectors, sizes = self._axes
        return vectors / sizes

    @cached_property
    def _axes(self) -> tuple[Array, Array]:
        values, vectors = np.linalg.eigh(self.matrix)
        return vectors, np.sqrt(np.maximum(values, QUIET))
