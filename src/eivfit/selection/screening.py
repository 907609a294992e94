"""The held-out loss of low-rank fits over whole grids of settings, approximately and at once.

If Θ's right singular vectors V were known, each column of ΘV would be a ridge fit with a penalty
of its own: the nuclear norm adds to the ridge, and a hard rank keeps or drops the column. V is
taken from the best ridge fit. A table of each column's loss against its penalty then gives all.
Every loss here is less that of the zero fit.
"""

from collections.abc import Sequence

import numpy as np
from scipy.interpolate import CubicSpline

from eivfit.arrays import Array, ratio
from eivfit.selection.held_out import Fold

TABLE_STEP = 3.0  # between the penalties at which the losses are computed, not interpolated
BEYOND = 32  # how far the penalties reach past Γ's eigenvalues


class Screen:
    """The folds at one floor, each in the eigenvectors of its training Γ. Axis 0 is the fold."""

    def __init__(self, folds: Sequence[Fold], floor: float) -> None:
        turned = [fold.problem.floored(floor) for fold in folds]
        pairs = list(zip(folds, turned, strict=True))
        self.diagonals = np.array([part.diagonal for part in turned])
        self._cross = np.array([part.cross for part in turned])
        self._held = np.array([part.basis.T @ fold.cross for fold, part in pairs])
        self._roots = [fold.root.T @ part.basis for fold, part in pairs]
        weights = np.array([fold.weight for fold in folds])
        self._shares = weights / weights.sum()

        positive = self.diagonals[self.diagonals > 0]
        least, most = (positive.min(), positive.max()) if positive.size else (1.0, 1.0)
        self.range = least / max(BEYOND, folds[0].n_training), most * BEYOND

    def ridge_losses(self, ridges: Array) -> Array:
        """Of plain corrected ridge, exactly."""
        filters = ratio(np.ones(1), self.diagonals[:, None] + ridges[:, None])
        losses = -2 * np.vecdot(filters, np.vecdot(self._cross, self._held)[:, None])
        for fold, (root, cross) in enumerate(zip(self._roots, self._cross, strict=True)):
            products = (root.T @ root) * (cross @ cross.T)
            losses[fold] += np.vecdot(filters[fold] @ products, filters[fold])
        return self._shares @ losses

    def columns(self, ridge: float) -> ColumnTable:
        """The table for the singular vectors of the fit with this ridge."""
        pilot = self._cross * ratio(np.ones(1), self.diagonals + ridge)[..., None]
        turn = np.linalg.eigh(self._cross.mT @ pilot)[1][..., ::-1].copy()
        cross, held = self._cross @ turn, self._held @ turn

        least, most = self.range
        least = min(max(least, ridge / BEYOND), most / BEYOND)
        penalties = np.geomspace(least, most, int(np.log(most / least) / np.log(TABLE_STEP)) + 2)
        filters = 1 / (self.diagonals[:, None] + penalties[:, None])
        losses = -2 * filters @ (cross * held)
        for fold, root in enumerate(self._roots):
            fitted = (root * filters[fold, :, None]) @ cross[fold]
            losses[fold] += np.einsum("pij,pij->pj", fitted, fitted)
        return ColumnTable(
            penalties, self._shares[:, None, None] * losses, self.diagonals, cross**2
        )


class ColumnTable:
    """What each column of ΘV adds to the loss, in each fold, as a function of its ridge penalty.

    `losses` has the axes (fold, penalty, column), and `squares`, of ΥV, (fold, covariate, column).
    """

    def __init__(self, penalties: Array, losses: Array, diagonals: Array, squares: Array) -> None:
        self._range, self._diagonals = penalties[[0, -1]], diagonals
        self._losses, self._squares = losses.mT, squares.mT
        self._spline = CubicSpline(np.log(penalties), np.eye(len(penalties)))
        self._added = np.r_[0, np.geomspace(penalties[0], penalties[-1], 2 * len(penalties))]

    def by_rank(self, ridge: float) -> Array:
        """The loss at each rank from 0."""
        return np.r_[0, self._at(np.array([ridge])).sum(axis=(0, 2)).cumsum()]

    def by_alpha(self, ridge: float, alphas: Array) -> Array:
        """The loss at each nuclear penalty.

        A column θ to whose ridge τ is added is the minimiser at α = τ‖θ‖, which grows with τ.
        """
        penalties = np.maximum(ridge + self._added, self._range[0])
        shrinkage = self._added / (self._diagonals[..., None] + penalties)
        losses = self._at(penalties)
        # The last τ stands for infinity: the column is zero, from the α that is the norm of its Υv.
        shrinkage[..., -1], losses[..., -1] = 1, 0
        reached = np.sqrt(self._squares @ shrinkage**2).reshape(-1, len(penalties))
        # One interpolation serves all columns, once each is moved to a stretch of its own.
        offsets = 2 * (reached.max() or 1) * np.arange(len(reached))[:, None]
        wanted = np.minimum(alphas, reached[:, -1:]) + offsets
        return np.interp(wanted, (reached + offsets).ravel(), losses.ravel()).sum(axis=0)

    def _at(self, penalties: Array) -> Array:
        return self._losses @ self._spline(np.log(np.clip(penalties, *self._range))).T
