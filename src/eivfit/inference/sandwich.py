"""Sandwich variances: HC2, or CR2 with clusters, and their degrees of freedom.

An estimate is lᵀy for a vector l of *influence weights*, one for each row. Cluster g's score is
l̃_gᵀe_g, for the residuals e and the adjusted weights l̃_g = (I − H_gg)^(−1/2) l_g, where H is the
hat matrix (Bell and McCaffrey, 2002). Arrays have a batch of models first, and then the effects.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eivfit.arrays import Array, ratio
from eivfit.inference.clusters import Clusters
from eivfit.inference.design import Design
from eivfit.inference.effects import Variance
from eivfit.moments.centring import blocks

LEAST_LEFT = 1e-8  # of a direction's variance: less, and the fit passes through it


class Hat:
    """The hat matrix of what `design` absorbs and of orthonormal `columns` (batch, k, rows)."""

    def __init__(self, design: Design, columns: Array) -> None:
        self.design, self.clusters, self.columns = design, design.clusters, columns

    def adjusted(self, weights: Array) -> Array:
        """l̃ for l of shape (batch, effects, rows)."""
        if self.clusters.single:
            return weights * self._row_gains
        by_row = weights.mT.copy()
        for rows, axes, gains in self._cluster_gains:
            own = by_row[:, rows]
            by_row[:, rows] = own + axes @ (gains * (axes.mT @ own))
        return np.ascontiguousarray(by_row.mT)

    def df(self, weights: Array, adjusted: Array) -> Array:
        """Satterthwaite's tr(M)² / tr(M²), with M_gh = l̃_gᵀ(I − H)_gh l̃_h: (batch, effects).

        It is 0 where one row or cluster alone decides the effect. For single rows, the squares off
        M's diagonal would take a product of order k³. They are taken as Σ l² l̃² h, which is exact
        for a comparison of groups, or as their bound by Cauchy and Schwarz if that is less.
        """
        total = np.vecdot(weights, weights)
        if self.clusters.single:
            own = weights**2
            taken = adjusted**2 - own  # l̃² h
            trace = np.vecdot(own, 1.0 * (self._row_gains > 0))
            bound = taken.sum(axis=2) ** 2 - np.vecdot(taken, taken)
            squares = np.vecdot(own, own) + np.minimum(np.vecdot(own, taken), bound)
        else:
            size = len(weights) * self.clusters.count * self._span.shape[2]
            parts = [self._traces(adjusted[:, part]) for part in blocks(weights.shape[1], size)]
            trace, squares = np.concatenate(parts, axis=2)
        return ratio(total**2, squares) * (trace > (1 - 1e-6) * total)

    def _traces(self, adjusted: Array) -> Array:
        """M = diag(own) − FFᵀ, where F has a row for each cluster."""
        numbers, parts = zip(*self.clusters.products(adjusted, self._span), strict=True)
        fitted = np.concatenate(parts, axis=1).swapaxes(1, 2)
        own = self.clusters.sums(adjusted**2, -1)[..., np.concatenate(numbers)]
        lengths = np.vecdot(fitted, fitted)
        gram = fitted.mT @ fitted if fitted.shape[2] > fitted.shape[3] else fitted @ fitted.mT
        squares = np.vecdot(own, own - 2 * lengths) + np.sum(gram**2, axis=(2, 3))
        return np.array([np.sum(own - lengths, axis=2), squares])

    @cached_property
    def _row_gains(self) -> Array:
        left = 1 - self.design.leverage - np.einsum("bkn,bkn->bn", self.columns, self.columns)
        return _inverse_root(left)[:, None]

    @cached_property
    def _span(self) -> Array:
        shared = self.design.shared_span
        shared = np.broadcast_to(shared, (len(self.columns), *shared.shape))
        return np.concatenate([shared, self.columns.mT], axis=2)

    @cached_property
    def _cluster_gains(self) -> list[tuple[Array, Array, Array]]:
        """For the clusters of each size, (I − H_gg)^(−1/2) = I + axes · gains · axesᵀ."""
        found = []
        for rows in self.clusters.by_size:
            span = self._span[:, rows]
            if span.shape[2] <= span.shape[3]:
                values, axes = np.linalg.eigh(span @ span.mT)
                gains = _inverse_root(1 - values) - 1
            else:
                values, turn = np.linalg.eigh(span.mT @ span)
                axes, gains = span @ turn, ratio(_inverse_root(1 - values) - 1, values, 1e-14)
            found.append((rows, axes, gains[..., None]))
        return found


class Residuals:
    """e = y − columnsᵀ coefficients, of shape (batch, rows, responses), and sums over its rows.

    `columns` is (batch, k, rows) and `coefficients` (batch, k, responses). All `weights` are
    (batch, effects, rows), and all results (batch, effects, responses).
    """

    def __init__(self, y: Array, columns: Array, coefficients: Array) -> None:
        self.y, self.columns, self.coefficients = y, columns, coefficients

    @staticmethod
    def of(y: Array, columns: Array, coefficients: Array) -> Residuals:
        many = columns.shape[1] == 1 < len(columns) and y.ndim == 2
        return (OneColumnResiduals if many else Residuals)(y, columns, coefficients)

    @cached_property
    def values(self) -> Array:
        return self.y - self.columns.mT @ self.coefficients

    @cached_property
    def _squared(self) -> Array:
        return self.values**2

    @cached_property
    def squares(self) -> Array:
        """Σ e², as (batch, 1, responses)."""
        return self._squared.sum(axis=1, keepdims=True)

    @cached_property
    def cubes(self) -> Array:
        return np.einsum("bnm,bnm->bm", self._squared, self.values)[:, None]

    def weighted(self, weights: Array) -> Array:
        """Σ w e."""
        return weights @ self.values

    def weighted_squares(self, weights: Array) -> Array:
        """Σ w e²."""
        return weights @ self._squared

    def scores(self, weights: Array, clusters: Clusters) -> Iterator[tuple[Array, Array]]:
        """Some clusters' numbers, and their Σ w e as (batch, clusters, effects, responses)."""
        return clusters.products(weights, self.values)

    def squared_scores(self, weights: Array, clusters: Clusters) -> Array:
        """The sum over clusters of (Σ w e)²."""
        if clusters.single:
            return self.weighted_squares(weights**2)
        parts = (np.einsum("bgcm,bgcm->bcm", s, s) for _, s in self.scores(weights, clusters))
        return sum(parts, np.zeros(()))


class OneColumnResiduals(Residuals):
    """The fast path for many marginal effects: with e = y − xb expanded, each sum is a matrix
    product over all covariates and responses, and no e is formed."""

    @cached_property
    def _y_squared(self) -> Array:
        return self.y**2

    @cached_property
    def squares(self) -> Array:
        x, b = self.columns, self.coefficients
        total = self._y_squared.sum(axis=0) - b * (2 * _times(x, self.y) - b * _dot(x, x))
        return np.maximum(total, 0)

    @cached_property
    def cubes(self) -> Array:
        x, b, y = self.columns, self.coefficients, self.y
        inner = 3 * _times(squared := x * x, y) - b * _dot(squared, x)
        own = np.einsum("nm,nm->m", self._y_squared, y)
        return own - b * (3 * _times(x, self._y_squared) - b * inner)

    def weighted(self, weights: Array) -> Array:
        return _times(weights, self.y) - self.coefficients * (weights @ self.columns.mT)

    def weighted_squares(self, weights: Array) -> Array:
        b, mixed = self.coefficients, weights * self.columns
        inner = 2 * _times(mixed, self.y) - b * (mixed @ self.columns.mT)
        return _times(weights, self._y_squared) - b * inner

    def scores(self, weights: Array, clusters: Clusters) -> Iterator[tuple[Array, Array]]:
        batch, effects, n_rows = weights.shape
        own = clusters.sums(weights * self.columns, -1)
        for numbers, sums in clusters.products(weights.reshape(1, -1, n_rows), self.y[None]):
            sums = sums[0].reshape(len(numbers), batch, effects, -1).swapaxes(0, 1)
            yield numbers, sums - own[..., numbers].mT[..., None] * self.coefficients[:, None]


@dataclass(frozen=True, eq=False)
class Scores:
    """Each cluster's influence on the effects: Σ weight × residual over its rows, less its share of
    each of the `corrections`. Those are taken away, so they are no part of the variation."""

    weights: Array  # (batch, effects, rows)
    residuals: Residuals
    clusters: Clusters
    # Pairs of shares (batch or 1, effects or 1, clusters) and a total (batch, effects, responses).
    corrections: Sequence[tuple[Array, Array]] = ()

    def values(self, effects: Array | slice = slice(None)) -> Array:
        """(batch, clusters, effects, responses)."""
        numbers, parts = zip(
            *self.residuals.scores(self.weights[:, effects], self.clusters), strict=True
        )
        scores = np.concatenate(parts, axis=1)[:, np.argsort(np.concatenate(numbers))]
        for shares, total in self.corrections:
            shares = shares if shares.shape[1] == 1 else shares[:, effects]
            scores -= shares.mT[..., None] * total[:, None, effects]
        return scores

    def variance(self, drift: Array | None = None) -> Variance:
        """The sum of their squares. If the truth is t more than the estimate, each is t × `drift`
        (batch, effects, clusters) more."""
        value = self.residuals.squared_scores(self.weights, self.clusters)
        for shares, total in self.corrections:
            value += total * (self._taken(shares) - 2 * self._against(shares))
        if drift is None:
            return Variance(np.maximum(value, 0))
        return Variance(
            np.maximum(value, 0), self._against(drift) - self._taken(drift), _dot(drift, drift)
        )

    def _taken(self, amounts: Array) -> Array:
        """The sum over clusters of amount × what the corrections take from the score."""
        return sum(
            (total * _dot(shares, amounts) for shares, total in self.corrections), np.zeros(())
        )

    def _against(self, amounts: Array) -> Array:
        by_row = amounts if self.clusters.single else amounts[..., self.clusters.codes]
        return self.residuals.weighted(self.weights * by_row)


def _times(weights: Array, table: Array) -> Array:
    """`weights @ table` as one matrix product."""
    return (weights.reshape(-1, len(table)) @ table).reshape(*weights.shape[:2], -1)


def _dot(one: Array, other: Array) -> Array:
    return np.vecdot(one, other)[..., None]


def _inverse_root(left: Array) -> Array:
    return (left > LEAST_LEFT) / np.sqrt(np.maximum(left, LEAST_LEFT))
