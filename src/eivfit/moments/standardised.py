"""A user's array seen in standard units, a block at a time, so that it is never copied whole."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from eivfit.arrays import Array
from eivfit.moments.centring import Centring, blocks


@dataclass(frozen=True)
class Standardised:
    """(data − mean) · factor, where factor is 1/scale, or 0 for a constant column.

    Indexing gives the `kept` columns: those that vary, or one column of zeros if none does.
    """

    data: Array
    mean: Array
    scale: Array
    factor: Array
    variances: Array  # in the data's units
    n_seen: Array
    kept: Array
    has_missing: bool

    __array_ufunc__ = None  # so that a NumPy array times this calls __rmatmul__

    @classmethod
    def of(
        cls, data: Array, weights: Array | None = None, *, centre: bool, standardize: bool
    ) -> Standardised:
        centring = Centring(data, weights=weights, centre=centre)
        varies = centring.variances > 0
        scale = np.sqrt(np.where(varies & standardize, centring.variances, 1))
        kept = np.flatnonzero(varies) if varies.any() else np.zeros(1, dtype=int)
        has_missing = bool(np.isnan(data.min(axis=0)[kept]).any())
        return cls(
            data,
            centring.mean,
            scale,
            varies / scale,
            centring.variances,
            centring.n_seen,
            kept,
            has_missing,
        )

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.data), len(self.kept)

    @property
    def columns(self) -> slice | Array:
        """`kept`, as an index that copies nothing if it is all of them."""
        return slice(None) if len(self.kept) == len(self.mean) else self.kept

    def __getitem__(self, index: slice | Array | tuple[slice, slice | Array]) -> Array:
        rows, columns = index if isinstance(index, tuple) else (index, slice(None))
        chosen = columns if len(self.kept) == len(self.mean) else self.kept[columns]
        block = self.data[rows][:, chosen] - self.mean[chosen]
        block *= self.factor[chosen]
        return block

    def __matmul__(self, matrix: Array) -> Array:
        """The product with a table that lacks no values, for which no block is standardised."""
        product = np.zeros((len(self.data), matrix.shape[1]))
        for part, block in self._raw():
            columns = self.kept[part]
            scaled = self.factor[columns, None] * matrix[part]
            product += block @ scaled
            product -= self.mean[columns] @ scaled
        return product

    def __rmatmul__(self, matrix: Array) -> Array:
        product, totals = np.empty((len(matrix), len(self.kept))), matrix.sum(axis=1, keepdims=True)
        for part, block in self._raw():
            columns = self.kept[part]
            own = matrix @ block
            own -= totals * self.mean[columns]
            np.multiply(own, self.factor[columns], out=product[:, part])
        return product

    def _raw(self) -> Iterator[tuple[slice, Array]]:
        for part in blocks(len(self.kept), len(self.data), least=1024):
            chosen = part if len(self.kept) == len(self.mean) else self.kept[part]
            yield part, self.data[:, chosen].astype(float, copy=False)

    def scatter(self, values: Array) -> Array:
        """`values`, whose last axis runs over the kept columns, with zeros for the others."""
        if len(self.kept) == len(self.mean):
            return values
        whole = np.zeros((*values.shape[:-1], len(self.mean)))
        whole[..., self.kept] = values
        return whole
