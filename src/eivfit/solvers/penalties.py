"""The penalties on Θ. Each says which rotations it allows, and has its own solver."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Protocol

import numpy as np

from eivfit.arrays import Array
from eivfit.moments.sample import Rotations
from eivfit.solvers.low_rank import MAX_ITER, TOL, why_unbounded
from eivfit.solvers.rotation import descend


class UnboundedError(ValueError):
    """The objective has no minimum at these settings."""


@dataclass(frozen=True)
class Stopping:
    """The stationarity at which a solver stops, and the steps that it may take."""

    tol: float = TOL
    max_iter: int = MAX_ITER


@dataclass(frozen=True)
class Fit:
    """Θ in its problem's coordinates, and what a solve at a nearby strength can start from."""

    theta: Array
    rank: int
    n_iter: int = 1
    stationarity: float = 0.0
    state: tuple[Array, Array] | None = None


@dataclass(frozen=True, eq=False)
class Quadratic:
    """½⟨ΓΘ, Θ⟩ − ⟨Υ, Θ⟩, with Γ = basis · diag(diagonal) · basisᵀ and Υ = basis · cross."""

    diagonal: Array
    basis: Array
    cross: Array

    def check_bounded(self, alpha: float) -> None:
        if why_unbounded(self.diagonal, self.cross, alpha):
            raise UnboundedError(
                "The problem is unbounded: the corrected covariance of X is not positive in "
                "directions that the responses pull along. Raise eigen_floor or ridge above 0."
            )

    @cached_property
    def inverse_root(self) -> Array:
        return np.where(self.diagonal > 0, self.diagonal, np.inf)[:, None] ** -0.5

    @cached_property
    def whitened_svd(self) -> tuple[Array, Array, Array]:
        left, values, right = np.linalg.svd(self.cross * self.inverse_root, full_matrices=False)
        return left, values, right


class Penalty(Protocol):
    """What `Problem.solve` needs of a penalty. It must be hashable, as a frozen dataclass is."""

    rotations: ClassVar[Rotations]

    @property
    def alpha(self) -> float:
        """Its strength. A solve starts from the fit of the nearest one."""

    def minimise(self, quadratic: Quadratic, start: Fit | None, stopping: Stopping) -> Fit: ...


@dataclass(frozen=True)
class NuclearNorm:
    """alpha times the sum of Θ's singular values."""

    alpha: float
    rotations: ClassVar[Rotations] = Rotations()

    def minimise(self, quadratic: Quadratic, start: Fit | None, stopping: Stopping) -> Fit:
        quadratic.check_bounded(self.alpha)
        diagonal, basis, cross = quadratic.diagonal, quadratic.basis, quadratic.cross
        if not self.alpha:
            rank = min(int(np.sum(diagonal > 0)), cross.shape[1])
            return Fit(basis @ (cross * quadratic.inverse_root**2), rank)
        near = start.state if start else None
        point, turns, stationarity = descend(
            diagonal, cross, self.alpha, near, stopping.tol, stopping.max_iter
        )
        state = point.basis, point.values
        return Fit(basis @ point.theta, point.rank, max(turns, 1), stationarity, state)


@dataclass(frozen=True)
class HardRank:
    """A limit on Θ's rank, which with a ridge is reduced-rank ridge regression."""

    rank: int
    alpha: ClassVar[float] = 0.0
    rotations: ClassVar[Rotations] = Rotations()

    def minimise(self, quadratic: Quadratic, start: Fit | None, stopping: Stopping) -> Fit:
        quadratic.check_bounded(0)
        left, values, right = quadratic.whitened_svd
        kept = slice(self.rank)
        scores = left[:, kept] * values[kept] * quadratic.inverse_root
        return Fit(quadratic.basis @ scores @ right[kept], len(values[kept]))
