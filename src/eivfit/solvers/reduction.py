"""Two rotations that leave the nuclear norm alone and make the problem simpler."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from eivfit.arrays import EPS, Array


@dataclass(frozen=True)
class RowSpace:
    """Θ stays in the row space of Υ, so a wide Υ can be made square."""

    basis: Array | None = None

    @classmethod
    def reduce(cls, cross: Array) -> tuple[RowSpace, Array]:
        if cross.shape[1] <= len(cross):
            return cls(), cross
        basis, factor = np.linalg.qr(cross.T)
        return cls(basis), factor.T

    def inward(self, matrix: Array) -> Array:
        return matrix if self.basis is None else matrix @ self.basis

    def outward(self, matrix: Array) -> Array:
        return matrix if self.basis is None else matrix @ self.basis.T


class Diagonalised(NamedTuple):
    """Γ's ascending eigenvalues and its eigenvectors, and Υ in that basis."""

    diagonal: Array
    basis: Array
    cross: Array


def eigenpairs(gram: Array) -> tuple[Array, Array]:
    """Eigenvalues at the level of rounding error become zero."""
    rounding, values = max(len(gram), 30) * EPS, np.diag(gram).copy()
    # In the span of a wide table's rows, their own Gram matrix is already diagonal.
    if len(gram) > 100 and np.allclose(gram, np.diag(values), 0, rounding * np.abs(values).max()):
        order = np.argsort(values)
        values, vectors = values[order], np.eye(len(gram))[:, order]
    else:
        values, vectors = np.linalg.eigh(gram)
    values[np.abs(values) <= rounding * np.abs(values).max()] = 0
    return values, vectors


def diagonalise(gram: Array, cross: Array) -> Diagonalised:
    return in_eigenbasis(*eigenpairs(gram), cross)


def in_eigenbasis(diagonal: Array, basis: Array, cross: Array) -> Diagonalised:
    cross = basis.T @ cross
    if np.linalg.norm(cross[diagonal == 0]) <= 1e-6 * np.linalg.norm(cross):  # rounding error
        cross[diagonal == 0] = 0
    return Diagonalised(diagonal, basis, cross)
