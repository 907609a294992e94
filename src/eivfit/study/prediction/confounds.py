"""Least squares on the confounds. A category may have thousands of levels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg import qr

from eivfit.arrays import Array
from eivfit.inference.design import Design
from eivfit.model import Affine
from eivfit.moments.centring import blocks


def indicators(codes: Array, levels: int | None = None) -> sparse.csr_array:
    """A row for each code, with a 1 in that column."""
    shape = len(codes), levels or codes.max() + 1
    return sparse.csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)), shape)


def averaging(codes: Array) -> sparse.csr_array:
    """The matrix that takes a table to the mean of each code's rows. Every code must occur."""
    return (indicators(codes) / np.bincount(codes)).T.tocsr()


@dataclass(frozen=True, eq=False)
class ConfoundDesign:
    """The effects' `Design`, with the coefficients that a saved model needs for new people.

    The category with the most levels is absorbed: its fit is each level's mean.
    """

    matrix: sparse.csr_array  # people × terms
    absorbed: Array  # the term of each level
    others: Array
    design: Design

    @classmethod
    def of(cls, matrix: sparse.csr_array, categories: Sequence[Array] = ()) -> ConfoundDesign:
        level, absorbed = _largest_category(matrix, categories)
        others = np.setdiff1d(np.flatnonzero(abs(matrix).sum(axis=0)), absorbed)
        return cls(
            matrix, absorbed, others, Design.of(len(level), matrix[:, others].toarray(), level)
        )

    @property
    def rank(self) -> int:
        return self.design.n_rows - self.design.df

    def fit(self, table: Array) -> Affine:
        """Its coefficients. A level that nobody here has gets the average effect of the rest."""
        design, means = self.design, averaging(self.design.strata.codes)
        spread = np.ptp(design.confounds, axis=0)
        scale = np.where(spread > 0, spread, np.inf)
        terms = means @ design.confounds / scale
        basis, sizes, within = _decompose(design.confounds / scale - terms[design.strata.codes])
        parts = [table[:, part] for part in blocks(*table.shape[::-1], least=64)]
        on_basis, level_means = (
            np.hstack([rows @ part for part in parts])  # a whole product would copy the table
            for rows in (basis.T, means)
        )
        slopes = (within.T / sizes) @ on_basis
        # Terms that vary only between levels, as site does between families, take what they can
        # of the levels' effects: they are still known when a new person's level is not.
        between = terms - terms.mean(axis=0)
        left, singular, right = _decompose(between - between @ within.T @ within)
        slopes += (right.T / singular) @ (left.T @ (level_means - terms @ slopes))
        effects = level_means - terms @ slopes

        coefficients, intercept = np.zeros((self.matrix.shape[1], table.shape[1])), effects.mean(0)
        coefficients[self.others] = slopes / scale[:, None]
        coefficients[self.absorbed] = effects - intercept
        return Affine(coefficients, intercept)

    def contains(self, codes: Array) -> bool:
        """Whether the confounds already give each of these groups a mean of its own."""
        arbitrary = np.random.default_rng(0).normal(size=codes.max() + 1)[codes]
        return not self.design.residuals(arbitrary[:, None]).any()


class IndependentResiduals:
    """Turns n residuals on q confounds into n − q independent rows with the same sums of products.

    Residuals obey q exact linear relations, through which a flexible fit would read validation
    rows off its training rows. These are Theil's BLUS residuals: q people are spent, and each of
    the `kept` changes as little as can be. People with fewer `missing` values are spent first.
    """

    def __init__(self, design: Design, missing: Array) -> None:
        self._design, level = design, design.strata.codes
        order = np.lexsort((missing, level))
        self._first = order[np.cumsum(design.strata.sizes) - design.strata.sizes]
        self._rest = np.setdiff1d(np.arange(len(level)), self._first)
        self._root_sizes = np.sqrt(design.strata.sizes[level[self._rest]])

        basis = self._within_levels(design.basis)
        pivots = np.arange(len(basis))
        if basis.size:
            pivots = qr(basis.T / (1 + missing[self._rest]), mode="r", pivoting=True)[1]
        self._spent, self._left = pivots[: basis.shape[1]], np.sort(pivots[basis.shape[1] :])
        left, cosines, right = np.linalg.svd(basis[self._spent])
        self._shares = basis[self._left] @ (right.T / (1 + cosines)) @ left.T
        self.kept = self._rest[self._left]

    def __call__(self, residuals: Array) -> Array:
        """A kept person's missing values stay missing; those of a spent one count as zero."""
        rows = self._within_levels(residuals)
        return rows[self._left] - self._shares @ np.nan_to_num(rows[self._spent])

    def noise_scale(self, scale: Array) -> Array:
        """Each row's multiple of the error variance: a row holds a little of others' errors."""
        level, roots = self._design.strata.codes[self._rest], self._root_sizes
        share, first = 1 / (roots * (roots + 1)), scale[self._first][level]
        total = np.bincount(self._design.strata.codes, scale)[level]
        mixed = scale[self._rest] * (1 - 2 * share) + share**2 * (total - first) + first / roots**2
        mixed = mixed[self._left]  # the other terms mix in little: only their total is matched
        return mixed * (scale @ (1 - self._design.leverage)) / mixed.sum()

    def _within_levels(self, residuals: Array) -> Array:
        first = np.nan_to_num(residuals[self._first])[self._design.strata.codes[self._rest]]
        return residuals[self._rest] - first / (1 + self._root_sizes[:, None])


def _largest_category(matrix: sparse.csr_array, categories: Sequence[Array]) -> tuple[Array, Array]:
    """Each row's level and each level's term, for a category in which a row has just one level."""
    for terms in sorted(categories, key=len, reverse=True):
        rows, columns = matrix[:, terms].nonzero()
        if np.array_equal(rows, np.arange(matrix.shape[0])):
            present, level = np.unique(columns, return_inverse=True)
            return level, terms[present]
    return np.zeros(matrix.shape[0], dtype=int), np.zeros(0, dtype=int)


def _decompose(centred: Array) -> tuple[Array, Array, Array]:
    left, singular, right = np.linalg.svd(centred, full_matrices=False)
    kept = singular > 1e-9 * singular.max(initial=1.0)  # the terms are on a scale of about 1
    return left[:, kept], singular[kept], right[kept]
