"""Clusters of rows, and sums over them, which are what a sandwich variance is made of."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from eivfit.arrays import Array
from eivfit.moments.centring import blocks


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
    def members(self) -> sparse.csr_array:
        """Clusters × rows, with a 1 for each row of a cluster."""
        rows = np.arange(len(self.codes))
        return sparse.csr_array((np.ones(len(rows), np.float32), (self.codes, rows)))

    def sums(self, values: Array, axis: int = 0) -> Array:
        """Over each cluster's rows, which run along `axis`."""
        if self.single:
            return values
        if self.count == 1:
            return values.sum(axis=axis, keepdims=True)
        moved = np.moveaxis(values, axis, 0)
        summed = self.members @ moved.reshape(len(moved), -1)
        return np.moveaxis(summed.reshape(self.count, *moved.shape[1:]), 0, axis)

    def totals(self, values: Array, axis: int = 0) -> Array:
        """For each row, the sum over its cluster."""
        return values if self.single else self.sums(values, axis).take(self.codes, axis)

    def products(self, left: Array, right: Array) -> Iterator[tuple[Array, Array]]:
        """`left @ right` on each cluster's rows alone, for some clusters at a time.

        `left` is (batch, a, rows) and `right` (batch, rows, b). Each result is the clusters'
        numbers, and their products as (batch, clusters, a, b).
        """
        by_row = np.ascontiguousarray(left.mT)
        for same_size in self.by_size:
            for part in blocks(len(same_size), len(left) * left.shape[1] * right.shape[2]):
                rows = same_size[part]
                yield self.codes[rows[:, 0]], by_row[:, rows].mT @ right[:, rows]
