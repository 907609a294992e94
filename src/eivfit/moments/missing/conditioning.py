"""The E-step: what a Gaussian model says of each row's missing values."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np

from eivfit.arrays import Array
from eivfit.moments.centring import BLOCK, blocks
from eivfit.threads import in_threads

Batch = tuple[Array, Array, Array]  # rows (r, 1), their missing columns (r, k), and (r, k, k)


class RowSource(Protocol):
    """An array, or something that makes its rows when they are asked for."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, rows: Array) -> Array: ...


class RowNoise(NamedTuple):
    """Row i, times the root of its weight, has `excess[i]` × `covariance` more error than most."""

    covariance: Array
    excess: Array


@dataclass(frozen=True, eq=False)
class GaussianModel:
    """Row i has the mean basis[i] · means, or zero, and on average the covariance precision⁻¹."""

    precision: Array
    weights: Array | None = None
    noise: RowNoise | None = None
    basis: Array | None = None
    means: Array | None = None

    @cached_property
    def pulled_noise(self) -> tuple[Array, Array]:
        """PW and PWP, for the precision P and the noise covariance W."""
        assert self.noise is not None
        pulled = self.precision @ self.noise.covariance
        return pulled, pulled @ self.precision


class Expectation(NamedTuple):
    """A sum over the filled rows, and two things that their weighted products lack."""

    total: Any
    covariances: Array  # the conditional ones
    unseen_noise: Array | float

    @property
    def uncertainty(self) -> Array:
        return self.covariances + self.unseen_noise


class Patterns:
    """Rows batched by their number of missing values. Rows that lack the same share one inverse."""

    def __init__(self, missing: Array) -> None:
        self.batches = []
        counts = missing.sum(axis=1)
        for count in np.unique(counts[counts > 0]):
            rows = np.flatnonzero(counts == count)
            for part in blocks(len(rows), 4 * count**2):
                columns = np.nonzero(missing[rows[part]])[1].reshape(-1, count).astype(np.int32)
                keys = columns.view(f"V{columns.itemsize * count}").ravel()
                _, first, which = np.unique(keys, return_index=True, return_inverse=True)
                self.batches.append((rows[part, None], columns[first], which))

    def fill(self, centred: Array, model: GaussianModel, places: Array) -> Array:
        """Put in the conditional means, for the rows at these places in the model.

        With C for a row's conditional covariance, the result stacks the sums of weight × C and,
        if the rows differ in noise, of excess × C and excess × C · PWP · C.
        """
        precision, width = model.precision, len(model.precision)
        for rows, patterns, which in self.batches:
            centred[rows, patterns[which]] = 0
        pull = centred @ precision if self.batches else centred
        sums = np.zeros((1 if model.noise is None else 3, width**2))
        for rows, patterns, which in self.batches:
            cells = width * patterns.astype(int)[:, :, None] + patterns[:, None, :]
            covariances, columns = np.linalg.inv(precision.take(cells)), patterns[which]
            centred[rows, columns] = -(covariances[which] @ pull[rows, columns, None])[..., 0]
            own = places[rows[:, 0]]
            weights = np.bincount(which, None if model.weights is None else model.weights[own])
            terms = [weights[:, None, None] * covariances]
            if model.noise is not None:
                once = np.bincount(which, model.noise.excess[own])[:, None, None] * covariances
                terms += [once, once @ model.pulled_noise[1].take(cells) @ covariances]
            for total, term in zip(sums, terms, strict=True):
                np.add.at(total, cells.ravel(), term.ravel())
        return sums.reshape(-1, width, width)

    def covariances(self, precision: Array) -> Iterator[Batch]:
        for rows, patterns, which in self.batches:
            block = precision[patterns[:, :, None], patterns[:, None, :]]
            yield rows, patterns[which], np.linalg.inv(block)[which]


class IncompleteRows:
    """Some rows of a table, in blocks. Only their patterns are stored.

    The values that are NaN at first, or that `missing` marks, count as missing from then on.
    """

    def __init__(
        self, table: RowSource, rows: Array | None = None, missing: Array | None = None
    ) -> None:
        self.table, width = table, table.shape[1]
        rows = np.arange(table.shape[0]) if rows is None else rows
        count = math.ceil(len(rows) / max(BLOCK // width, width))
        halves = 8 * len(rows) * width > BLOCK  # enough work for a second core
        self.blocks = [
            (part, Patterns(np.isnan(table[part]) if missing is None else missing[part]))
            for part in np.array_split(rows, max(count, 1 + halves))
        ]

    def expect(self, model: GaussianModel, summary: Callable[[Array, Array], Any]) -> Expectation:
        """Add up `summary(rows, their filled values)` over the blocks, which may run at once.

        A summary that only stores the values returns None.

        If the noisier rows are the ones that lack a column, the model learns too little noise from
        the others, and the correction would then subtract too much. An excess error E should add E
        to the products. Once the row is filled it adds AEAᵀ, where A = I − C · precision and C is
        the row's conditional covariance. The difference is the unseen noise.
        """

        def of_block(block: tuple[Array, Patterns]) -> tuple[Any, Array]:
            rows, patterns = block
            means = (
                0 if model.means is None or model.basis is None else model.basis[rows] @ model.means
            )
            values = np.subtract(self.table[rows], means, dtype=float, order="C")
            sums = patterns.fill(values, model, rows)
            values += means
            return summary(rows, values), sums

        found = in_threads(of_block, self.blocks)
        total, sums = next(found)
        for own_total, own_sums in found:
            total = None if total is None else total + own_total
            sums += own_sums
        if model.noise is None:
            return Expectation(total, sums[0], 0.0)
        lost = sums[1] @ model.pulled_noise[0]
        return Expectation(total, sums[0], lost + lost.T - sums[2])

    def covariances(self, precision: Array) -> Iterator[Batch]:
        """The rows' conditional covariances."""
        for places, patterns in self.blocks:
            for rows, columns, covariances in patterns.covariances(precision):
                yield places[rows], columns, covariances


def conditional_means(centred: Array, precision: Array) -> Array:
    """The rows with those in place of NaN."""
    filled = np.empty(centred.shape)

    def store(rows: Array, values: Array) -> None:
        filled[rows] = values

    IncompleteRows(centred).expect(GaussianModel(precision), store)
    return filled


def never_seen_together(X: Array) -> list[tuple[int, int]]:
    """The pairs of columns that no row has both of. Only a column seen in under half can be one."""
    seen = ~np.isnan(X)
    counts = seen.sum(axis=0)
    rare = np.flatnonzero(2 * counts <= len(X))
    partners = np.flatnonzero(counts + counts.min() <= len(X))
    pairs: set[tuple[int, int]] = set()
    others = seen[:, partners].astype(np.float32)
    for part in blocks(len(rare), len(partners)):
        one, other = np.nonzero(seen[:, rare[part]].T.astype(np.float32) @ others == 0)
        found = np.sort(np.c_[rare[part][one], partners[other]], axis=1)
        pairs.update(map(tuple, found.tolist()))
        if pairs:  # a few are enough to name
            break
    return sorted(pair for pair in pairs if pair[0] != pair[1])
