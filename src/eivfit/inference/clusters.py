"""Sums over clusters of rows, which are what a sandwich variance is made of."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from eivfit.arrays import Array
from eivfit.moments.centring import blocks

Factors = Callable[[Array], Array]  # makes these rows of a table

PAIRED = 3  # up to this size, a cluster is quicker to handle as its pairs of rows
LEAST_RESIDUAL = 1e-8  # the share of variance left to a direction that the fit passes through


class Clusters:
    """Rows that may depend on each other. Without `groups`, each row is its own cluster."""

    def __init__(self, n_rows: int, groups: Array | None = None) -> None:
        if groups is None:
            self.codes = np.arange(n_rows)
        elif (groups == groups[:1]).all():  # an intercept's levels need no sort
            self.codes = np.zeros(n_rows, int)
        else:
            self.codes = pd.factorize(groups, sort=True)[0]
        self.sizes = np.bincount(self.codes)
        self.count = len(self.sizes)
        self.single = self.count == n_rows
        if self.single:
            self.codes = np.arange(n_rows)

    @cached_property
    def by_size(self) -> list[Array]:
        """For each size, the rows of the clusters of that size: clusters × size."""
        order = np.argsort(self.codes, kind="stable")
        sizes = self.sizes[self.codes[order]]
        return [order[sizes == size].reshape(-1, size) for size in np.unique(sizes)]

    @cached_property
    def _members(self) -> sparse.csr_array:
        rows = np.arange(len(self.codes))
        return sparse.csr_array((np.ones(len(rows), np.float32), (self.codes, rows)))

    @cached_property
    def _small_pairs(self) -> Array:
        return _pairs([rows for rows in self.by_size if rows.shape[1] <= PAIRED])

    def sums(self, values: Array) -> Array:
        if self.count == 1:
            return values.sum(axis=0, keepdims=True)
        return values if self.single else self._members @ values

    def totals(self, values: Array) -> Array:
        """For each row, the sum over its cluster."""
        return values if self.single else self.sums(values)[self.codes]

    def products(self, a: Array, b: Array, c: Array, d: Array) -> Array:
        """The sum over clusters of (aᵀb) ∘ (cᵀd), each taken on the cluster's rows."""
        if self.single:
            return (a * c).T @ (b * d)
        one, other = self._small_pairs
        total = (a[one] * c[other]).T @ (b[one] * d[other])
        for same_size in (rows for rows in self.by_size if rows.shape[1] > PAIRED):
            for part in blocks(len(same_size), total.size):
                rows = same_size[part]
                first = a[rows].mT @ b[rows]
                second = first if a is c and b is d else c[rows].mT @ d[rows]
                total += np.einsum("gij,gij->ij", first, second)
        return total

    def own_squares(self, b: Array) -> Callable[[Array], Array]:
        """The map from a to the sums along the rows of `products(a, b, a, b)`, at less cost."""
        if self.single:
            squares = np.vecdot(b, b)
            return lambda a: squares @ a**2
        small = [rows for rows in self.by_size if rows.shape[1] <= b.shape[1]]
        large = [(rows, b[rows].mT) for rows in self.by_size[len(small) :]]
        products = np.hstack([b[0, :0], *((b[rows] @ b[rows].mT).ravel() for rows in small)])
        kernel = sparse.csr_array((products, tuple(_pairs(small))), (len(b), len(b)))

        def of(a: Array) -> Array:
            total = np.einsum("ij,ij->j", a, kernel @ a).astype(float)
            for rows, own in large:
                total += np.sum((own @ a[rows]) ** 2, axis=(0, 1))
            return total

        return of

    def unshrinker(self, factors: Factors, strengths: Array) -> Callable[[Array], Array]:
        """The map by M^(−1/2) on each cluster's block of M = I − factors · strengths · factorsᵀ.

        If M is the residuals' covariance, it undoes their shrinkage by the fit (HC2 and CR2).
        """
        width = len(strengths)
        if self.single:
            pieces = (self.codes[part] for part in blocks(self.count, width))
            left = 1 - np.concatenate([factors(rows) ** 2 @ strengths for rows in pieces])
            scale = np.maximum(left, LEAST_RESIDUAL)[:, None] ** -0.5
            return lambda values: values * scale
        parts = []
        for same_size in self.by_size:
            for part in blocks(len(same_size), same_size.shape[1] * width):
                rows = same_size[part]
                span, triangle = np.linalg.qr(factors(rows.ravel()).reshape(*rows.shape, width))
                lost, axes = np.linalg.eigh((triangle * strengths) @ triangle.mT)
                gain = np.maximum(1 - lost, LEAST_RESIDUAL) ** -0.5 - 1
                parts.append((rows, span @ axes, gain[..., None]))

        def unshrink(values: Array) -> Array:
            result = values.copy()
            for rows, axes, gain in parts:
                result[rows] += axes @ (gain * (axes.mT @ values[rows]))
            return result

        return unshrink

    def correlation(self, residuals: Array) -> Array:
        """Of two rows of one cluster, for each column: from 0 to 0.99, in steps of 0.01."""
        if self.single:
            return np.zeros(1)
        squares = np.einsum("ij,ij->j", residuals, residuals)
        products = np.sum(self.sums(residuals) ** 2, axis=0) - squares
        pairs = self.sizes @ (self.sizes - 1) / len(residuals)
        return np.clip(products / pairs / or_inf(squares), 0, 0.99).round(2)

    def freedom(self, plain: Array, unshrunk: Array) -> Freedom:
        """For the sandwich variance of plainᵀy, which multiplies the residuals by `unshrunk`."""
        if self.single:
            squares = plain**2
            total, uneven = (
                squares.sum(axis=0),
                np.einsum("ij,ij,ij->j", squares, unshrunk, unshrunk),
            )
            return Freedom(*np.array([total, total, uneven, 2 * uneven, uneven])[..., None])
        parts = [(self.sums(table**2), self.sums(table) ** 2) for table in (plain, unshrunk)]
        (rows, whole), (more_rows, more_whole) = parts
        pairs = ((rows, more_rows), (rows, more_whole), (whole, more_rows), (whole, more_whole))
        first, one, other, last = (np.einsum("gj,gj->j", a, b)[:, None] for a, b in pairs)
        return Freedom(
            rows.sum(axis=0)[:, None], whole.sum(axis=0)[:, None], first, one + other, last
        )


class Freedom(NamedTuple):
    """Satterthwaite's degrees of freedom: (Σ share)² / Σ share², over the clusters.

    A cluster's share of the variance is (1 − r) Σ lever² + r (Σ lever)², if its residuals
    correlate at r. This approximates Bell and McCaffrey's rule as Imbens and Kolesár adjust it,
    and equals it for a mean of equal clusters.
    """

    independent: Array  # Σ share at r = 0
    dependent: Array  # at r = 1
    # The coefficients of Σ share² in (1 − r)², r (1 − r) and r².
    first: Array
    mixed: Array
    last: Array

    def at(self, correlation: Array) -> Array:
        r, rest = correlation, 1 - correlation
        squares = rest**2 * self.first + r * rest * self.mixed + r**2 * self.last
        return (rest * self.independent + r * self.dependent) ** 2 / or_inf(squares)


def _pairs(by_size: list[Array]) -> Array:
    """Each ordered pair of rows that share one of these clusters: 2 × pairs."""
    pairs = [
        [np.repeat(rows, rows.shape[1], axis=1).ravel(), np.tile(rows, rows.shape[1]).ravel()]
        for rows in by_size
    ]
    return np.hstack([np.zeros((2, 0), int), *pairs])


def or_inf(divisor: Array) -> Array:
    """A divisor that turns 0 / 0 into 0."""
    return np.where(divisor > 0, divisor, np.inf)
