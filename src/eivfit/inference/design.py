"""What is known of the rows: their confounds, clusters, weights and sizes of error."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from eivfit.arrays import Array
from eivfit.inference.clusters import LEAST_RESIDUAL, Clusters, Factors, or_inf
from eivfit.moments.centring import blocks

ROUNDING = 1e-6  # a column of which the confounds leave less than this share is one of them
FEW_LEVELS = 32


@dataclass(frozen=True, eq=False)
class Design:
    """Build it with `Design.of`. Tables that it returns have each row times √weight."""

    confounds: Array
    levels: Array | None  # None: no intercept
    groups: Array | None
    noise_scale: Array
    weights: Array

    @classmethod
    def of(
        cls,
        n_rows: int,
        confounds: Array | None = None,
        levels: Array | None = None,
        groups: Array | None = None,
        noise_scale: Array | None = None,
        weights: Array | None = None,
        intercept: bool = True,
    ) -> Self:
        """Describe `n_rows` rows.

        Parameters
        ----------
        confounds : array of shape (n_rows, k), optional
            Error-free columns to adjust for.
        levels : array of shape (n_rows,), optional
            A categorical confound, such as site. Each level has its own intercept.
        groups : array of shape (n_rows,), optional
            Rows of one group may depend on each other.
        noise_scale : array of shape (n_rows,), optional
            Each row's error covariance, as a multiple of the stated one.
        weights : array of shape (n_rows,), optional
            Positive weights, of which only the ratios matter.
        """
        if levels is None and intercept:
            levels = np.zeros(n_rows, int)
        return cls(
            np.zeros((n_rows, 0)) if confounds is None else np.asarray(confounds, dtype=float),
            levels,
            groups,
            np.ones(n_rows) if noise_scale is None else noise_scale,
            np.ones(n_rows) if weights is None else weights / weights.mean(),
        )

    def take(self, rows: Array) -> Self:
        levels, groups = (None if c is None else c[rows] for c in (self.levels, self.groups))
        weights = self.weights[rows] / self.weights[rows].mean()
        return type(self)(self.confounds[rows], levels, groups, self.noise_scale[rows], weights)

    def adjusting(self, columns: Array) -> Self:
        """The design with more confounds, given with their rows weighted."""
        return replace(self, confounds=np.hstack([self.confounds, columns / self.root]))

    @property
    def n_rows(self) -> int:
        return len(self.weights)

    @cached_property
    def root(self) -> Array:
        return np.sqrt(self.weights)[:, None]

    @property
    def constant(self) -> Array:
        """The intercept's column, of length 1; or zeros."""
        return self.root / np.linalg.norm(self.root) * (self.levels is not None)

    @cached_property
    def clusters(self) -> Clusters:
        return Clusters(self.n_rows, self.groups)

    @cached_property
    def strata(self) -> Clusters:
        """The rows of each level."""
        return Clusters(self.n_rows, np.zeros(self.n_rows) if self.levels is None else self.levels)

    @cached_property
    def _unit(self) -> Array:
        """Each row's entry in its level's indicator, scaled to length 1."""
        unit = np.sqrt(self.weights / self.strata.totals(self.weights))[:, None]
        return unit * (self.levels is not None)

    @cached_property
    def basis(self) -> Array:
        """Orthonormal columns for what the confounds add to the levels."""
        if not self.confounds.shape[1]:
            return self.confounds
        columns = self._weighted(self.confounds)
        sizes = np.linalg.norm(columns, axis=0)
        columns = self._within(columns / np.where(sizes > 0, sizes, 1))
        left, values, _ = np.linalg.svd(columns, full_matrices=False)
        return left[:, values > ROUNDING]

    @cached_property
    def leverage(self) -> Array:
        return self._unit[:, 0] ** 2 + np.vecdot(self.basis, self.basis)

    @cached_property
    def freedom(self) -> int:
        """The number of rows, less the confounds' rank."""
        return round(self.n_rows - self.leverage.sum())

    @cached_property
    def noise(self) -> Array:
        """The multiple of the stated error in each weighted row."""
        return self.weights * self.noise_scale

    @cached_property
    def excess(self) -> Array:
        """Each weighted row's error beyond that of a typical row, as a multiple of that."""
        return self.noise / np.average(self.noise_scale, weights=self.weights) - self.weights

    @property
    def mean_scale(self) -> Array:
        """The noise scale of a typical row."""
        return self.left_of(self.noise) / or_inf(self.left_of(self.weights))

    def left_of(self, amounts: Array, seen: Array | None = None) -> Array:
        """Σ amount × (1 − leverage): over all rows, or over those `seen` in each column."""
        if seen is None:
            return amounts @ (1 - self.leverage)
        total = amounts @ seen
        left = total * (1 - self.basis.shape[1] / np.maximum(seen.sum(axis=0), 1))
        if self.levels is not None:
            weights = self.weights[:, None] * seen
            sums = self.strata.sums(weights)
            means = self.strata.sums(amounts[:, None] * weights) / np.where(sums > 0, sums, 1)
            left -= means.sum(axis=0)
        return np.maximum(left, 0)

    def project(self, weighted: Array) -> Array:
        """Remove the confounds, in place, from a complete table whose rows are weighted."""
        basis = self.basis.astype(weighted.dtype, copy=False)
        for part in blocks(*weighted.shape[::-1], least=64):
            block = self._within(weighted[:, part])
            if basis.size:
                block -= basis @ (basis.T @ block)
        return weighted

    def residuals(self, table: Array) -> tuple[Array, Array | None]:
        """Each column less its regression on the confounds, in the rows where it was seen.

        Missing values become 0. The second result says which were seen; None if all were.
        """
        parts = list(blocks(*table.shape[::-1], least=64))
        if len(parts) < 2:
            table, seen = self.filled(table)
            return self.left_over(table, seen), seen
        residuals, seen = np.empty(table.shape), ~np.isnan(table)
        for part in parts:
            residuals[:, part] = self.left_over(*self.filled(table[:, part]))
        return residuals, None if seen.all() else seen

    def left_over(self, table: Array, seen: Array | None) -> Array:
        """The residuals of what `filled` gave, in place."""
        before = np.einsum("ij,ij->j", table, table)
        table = self.project(table)
        table[:, np.einsum("ij,ij->j", table, table) <= ROUNDING**2 * before] = 0
        if seen is not None:
            table *= seen
        return table

    def filled(self, table: Array) -> tuple[Array, Array | None]:
        """The weighted table, shifted, with the confounds' predictions for its missing values."""
        table = self._weighted(table)
        if not np.isnan(table.sum()):
            return table, None
        missing = np.isnan(table)
        table[missing] = 0
        columns, rows = np.nonzero(missing.T)
        pull = -self.project(table.copy())[rows, columns]
        table[rows, columns] = self._solve_missing(rows, columns, pull)
        return table, ~missing

    def means(self, table: Array, filled: Array) -> Array:
        """A table's weighted means, from what `filled` made of it; zero without an intercept."""
        shifted = self.root[:, 0] @ filled / self.weights.sum()
        return self._origin(table) + shifted * (self.levels is not None)

    def _origin(self, table: Array) -> Array:
        """A value of each column. Subtracting it first makes a constant column exactly zero."""
        origin = table[0].astype(float)
        if (lacking := np.isnan(origin)).any():
            origin[lacking] = np.nan_to_num(np.fmax.reduce(table[:, lacking]))
        return origin * (self.levels is not None)

    def retained(self, score_sums: Array, gains: Array) -> Array:
        """The variance of each cluster's mean residual, if clusters have random effects of 1.

        The fit is on the confounds and on scores with these sums over the clusters, whose
        coefficients it multiplies by `gains`.
        """
        sums = np.hstack([self.clusters.sums(np.hstack([self.constant, self.basis])), score_sums])
        pull = sums * np.r_[np.ones(1 + self.basis.shape[1]), gains] / self.clusters.sizes[:, None]
        return 1 - 2 * np.vecdot(pull, sums) + np.vecdot(pull @ (sums.T @ sums), pull)

    def unshrinker(self, factors: Factors, strengths: Array) -> Callable[[Array], Array]:
        """`Clusters.unshrinker`, for a fit on the confounds and on `factors`."""
        known, scale = self.basis, np.ones((self.n_rows, 1))
        if self.strata.count <= FEW_LEVELS:
            indicators = self.strata.codes[:, None] == np.arange(self.strata.count)
            known = np.hstack([known, self._unit * indicators])
        elif self.clusters.single:
            known = np.hstack([known, self._unit])  # only the rows' own leverages matter
        else:
            # A level that lies inside one cluster takes nothing from that cluster's sum.
            both = Clusters(self.n_rows, self.strata.codes * self.n_rows + self.clusters.codes)
            left = 1 - both.totals(self._unit**2)
            scale = np.where(left > LEAST_RESIDUAL, left, 1) ** -0.5
        unshrink = self.clusters.unshrinker(
            lambda rows: np.hstack([known[rows], factors(rows)]),
            np.concatenate([np.ones(known.shape[1]), strengths]),
        )
        return lambda values: scale * unshrink(values)

    def _weighted(self, table: Array) -> Array:
        table = np.subtract(table, self._origin(table), dtype=float, order="C")
        if (self.weights != 1).any():
            table *= self.root
        return table

    def _within(self, weighted: Array) -> Array:
        unit = self._unit.astype(weighted.dtype, copy=False)
        if self.strata.count == 1:
            weighted -= unit * (unit.T @ weighted)
        else:
            weighted -= unit * self.strata.totals(unit * weighted)
        return weighted

    def _solve_missing(self, rows: Array, columns: Array, pull: Array) -> Array:
        """Solve (I − H) x = pull on each column's missing rows, by conjugate gradients."""
        unit, basis = self._unit[rows, 0], self.basis[rows]
        cell = np.unique(columns * self.n_rows + self.strata.codes[rows], return_inverse=True)[1]
        starts = np.r_[0, np.bincount(columns).cumsum()]

        def dot(a: Array, b: Array) -> Array:
            return np.bincount(columns, a * b)

        solution, direction, size = np.zeros(len(rows)), pull.copy(), dot(pull, pull)
        enough = 1e-20 * size
        for _ in range(10 * (basis.shape[1] + 20)):
            image = direction - unit * np.bincount(cell, unit * direction)[cell]
            if basis.size:
                spread = sparse.csr_array((direction, rows, starts), (len(size), self.n_rows))
                image -= np.vecdot(basis, (spread @ self.basis)[columns])
            curvature = dot(direction, image)
            active = (size > enough) & (curvature > 1e-12 * dot(direction, direction))
            if not active.any():
                break
            step = (size / np.where(active, curvature, np.inf))[columns]
            solution += step * direction
            pull = pull - step * image
            size, before = dot(pull, pull), np.where(active, size, np.inf)
            direction = pull * active[columns] + (size / before)[columns] * direction
        return solution
