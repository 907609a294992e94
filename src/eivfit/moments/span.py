"""The span of a wide table's rows. Coordinates in it stand in for the many columns."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import add, iadd

import numpy as np

from eivfit.arrays import EPS, Array
from eivfit.moments.centring import blocks
from eivfit.moments.covariance import FactorCovariance
from eivfit.moments.standardised import Standardised


@dataclass(frozen=True, eq=False)
class Span:
    """The stacked `parts` equal `scores` Qᵀ, for an orthonormal Q that is never stored."""

    parts: tuple[Standardised | Array, ...]
    scores: Array

    @classmethod
    def of(cls, *parts: Standardised | Array) -> Span:
        values, vectors = np.linalg.eigh(_kernel(block for _, block in _column_blocks(parts)))
        kept = values > len(values) * EPS * values[-1]
        return cls(parts, vectors[:, kept] * np.sqrt(values[kept]))

    def lift(self, coordinates: Array) -> Array:
        """Rows of coordinates in the table's own columns: `coordinates` Qᵀ."""
        ends = np.cumsum([part.shape[0] for part in self.parts])
        weights = np.hsplit(coordinates @ self._duals.T, ends[:-1])
        return reduce(add, (own @ part for own, part in zip(weights, self.parts, strict=True)))

    def take(self, columns: Array | slice) -> Array:
        """The rows of Q for these columns of the table."""
        return _stacked(self.parts, columns).T @ self._duals

    def project(self, matrix: Array) -> Array:
        """Qᵀ `matrix`, for a matrix with a row for each of the table's columns."""
        return self._duals.T @ np.vstack([part @ matrix for part in self.parts])

    def project_covariance(self, covariance: FactorCovariance) -> Array:
        """Qᵀ `covariance` Q."""
        least = covariance.unique.min()
        projected = least * np.eye(self.scores.shape[1])
        if np.any((extra := covariance.unique - least) > 1e-12 * least):
            rooted = (
                block * np.sqrt(extra[columns]) for columns, block in _column_blocks(self.parts)
            )
            projected += self._duals.T @ _kernel(rooted) @ self._duals
        if covariance.factors.size:
            factors = self.project(covariance.factors)
            projected += factors @ factors.T
        return projected

    @cached_property
    def _duals(self) -> Array:
        """Q = (the stacked parts)ᵀ times this."""
        return self.scores / (self.scores**2).sum(axis=0)


def span_pays(y_shape: tuple[int, ...], n_covariates: int) -> bool:
    """For wide responses. With few covariates, the folds' cross moments cost less than it."""
    return y_shape[0] < y_shape[1] and y_shape[0] <= 20 * n_covariates


def _kernel(column_blocks: Iterator[Array]) -> Array:
    return reduce(iadd, (block @ block.T for block in column_blocks))


def _column_blocks(parts: tuple[Standardised | Array, ...]) -> Iterator[tuple[slice, Array]]:
    for columns in blocks(parts[0].shape[1], parts[0].shape[0], least=1024):
        yield columns, _stacked(parts, columns)


def _stacked(parts: tuple[Standardised | Array, ...], columns: Array | slice) -> Array:
    stack = [part[:, columns] for part in parts]
    return np.vstack(stack) if len(stack) > 1 else stack[0]
