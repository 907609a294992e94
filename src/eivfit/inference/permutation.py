"""Family-wise p-values, by effect and by cluster of neighbours, and an overall test.

Each effect's own p-value is referred to the permutation distribution of the least p-value of the
classical test (Westfall and Young, 1993). Its own is never the smaller, which keeps the level where
variances are uneven. Here a p-value is kept as the correlation of normal data that would have it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from eivfit.arrays import Array
from eivfit.inference.design import Design
from eivfit.inference.diffuse import diffuse_statistics
from eivfit.inference.effects import deskewed, t_of
from eivfit.inference.reduced import leading_scores, whitened
from eivfit.inference.shuffles import Shuffler
from eivfit.io.messages import progress
from eivfit.moments.centring import blocks
from eivfit.threads import in_threads

WORK = 2e11  # multiplications, from which the default number of permutations is set


class Clustering(NamedTuple):
    label: Callable[[Array, Array], Array]  # the cluster of each of some places, given their signs
    axis: int  # along which effects are neighbours: 0 for covariates, 1 for responses
    threshold: float  # the two-sided p-value that forms clusters


@dataclass(frozen=True, eq=False)
class PermutationTest:
    familywise: Array  # effects × responses
    overall: float  # for no association between any covariate and any response
    n_permutations: int
    clusters: pd.DataFrame | None = None  # the peak's `row` and `response`, `size`, `mass` and `p`
    by_cluster: Array | None = None  # the p-value of each effect's cluster; 1 outside them


def permutation_test(
    x: Array,
    y: Array,
    design: Design,
    pvalues: Array,
    positive: Array,
    n_permutations: int | None = None,
    seed: int = 0,
    clustering: Clustering | None = None,
    diffuse: bool = True,
) -> PermutationTest:
    """`x` holds the effects' influence weights, and `y` the responses without the confounds, both
    in columns of length 1. `pvalues` are the effects' own, or NaN.

    The overall test combines the clearest effect, which finds a focal association, with the
    `diffuse` statistics.
    """
    count = n_permutations or default_permutations(x.size * y.shape[1])
    rng = np.random.default_rng(seed)
    null = _Null(x, y, design, clustering, count, rng)
    contenders = pvalues < 2 * null.pvalue(null.largest.min())
    observed = null.correlation(pvalues[contenders])
    familywise = np.maximum(pvalues, 1.0)
    familywise[contenders] = np.maximum(_exceeding(null.largest, observed), pvalues[contenders])

    statistics = [np.r_[observed.max(initial=0), null.largest]]
    if diffuse and pvalues.size > 1:
        x, y, signs = leading_scores(x), leading_scores(y), rng.integers(2**63)
        # As in an F test, a contrast between covariates should also count like their sum.
        for own in [x, whitened(x, design.df // 4)][: x.shape[1]]:
            statistics.append(
                diffuse_statistics(own, y, design, count, np.random.default_rng(signs))
            )
    ranks = np.sort([count + 1 - np.searchsorted(np.sort(own), own) for own in statistics], axis=0)
    better = ranks[0] * (count + 2) + ranks[:2][-1]  # the next best test breaks ties
    overall = float((better <= better[0]).mean())
    if clustering is None:
        return PermutationTest(familywise, overall, count)
    return PermutationTest(
        familywise, overall, count, *_clusters(null, clustering, pvalues, positive)
    )


def default_permutations(cost: float) -> int:
    """999, or as few as 99 for huge tables."""
    return 100 * int(np.clip(WORK / cost / 100, 1, 10)) - 1


class _Null:
    """Each permutation's `largest` correlation, and its `heaviest` cluster's mass.

    This is Freedman and Lane's (1983) scheme on the narrower table, many permutations to a product.
    """

    def __init__(
        self,
        x: Array,
        y: Array,
        design: Design,
        clustering: Clustering | None,
        count: int,
        rng: np.random.Generator,
    ) -> None:
        self.design, self.clustering, self.swapped = design, clustering, x.shape[1] > y.shape[1]
        self.moved, self.fixed = (y, x) if self.swapped else (x, y)
        self.orders, self.signs = Shuffler(design).draw(count, rng)
        scale = design.n_rows * np.sqrt(design.df) / max(design.df - 1, 1)
        self.skewness = [np.einsum("ij,ij,ij->j", t, t, t) for t in (self.moved, self.fixed)]
        self.skewness[0] *= scale
        self.df = float(max(design.df - 1, 1))
        if not design.clusters.single:  # clusters widen the correlations, as fewer rows would
            some = [
                np.linspace(0, t.shape[1] - 1, min(t.shape[1], 100)).astype(int)
                for t in (self.moved, self.fixed)
            ]
            products = self._rearranged(slice(50), some[0]).T @ self.fixed[:, some[1]]
            spread = np.vdot(products, products) / max(np.count_nonzero(products), 1)
            self.df = float(np.clip(1 / max(spread, 1e-30) - 1, 1, self.df))
        self.least = (
            self.correlation(np.array(clustering.threshold)) if clustering else np.array(np.inf)
        )
        parts = list(blocks(count, max(self.moved.size // 4, 4096 * self.moved.shape[1])))
        found = list(progress(in_threads(self._of, parts), "Permuting", len(parts)))
        self.largest, self.heaviest = np.hstack(found)

    def correlation(self, pvalues: Array) -> Array:
        """Slightly less, so that rounding breaks no tie in our favour."""
        t = -stdtrit(self.df, np.maximum(pvalues, 1e-100) / 2)
        return (1 - 1e-5) * t / np.sqrt(t**2 + self.df)

    def pvalue(self, correlation: float) -> float:
        return float(2 * stdtr(self.df, -t_of(np.array(correlation), self.df)))

    def masses(self, places: Array, correlations: Array) -> tuple[Array, Array]:
        """Each place's cluster in one map, and each cluster's Σ (|t| − the threshold's t)."""
        assert self.clustering is not None
        labels = (
            self.clustering.label(places, correlations) if len(places) > 1 else np.zeros(1, int)
        )
        return labels, np.bincount(
            labels, t_of(np.abs(correlations), self.df) - t_of(self.least, self.df)
        )

    def _rearranged(self, permutations: slice, columns: Array | slice = slice(None)) -> Array:
        """Rows × (permutations × columns), without the confounds and of length 1."""
        root = self.design.root.astype(np.float32)
        stacked = (self.moved[:, columns] / root)[self.orders[:, permutations]]
        stacked *= (self.signs[:, permutations] * root).astype(np.float32)[..., None]
        stacked = self.design.project(stacked.reshape(len(root), -1))
        sizes = np.sqrt(np.einsum("ij,ij->j", stacked, stacked))
        return np.divide(stacked, np.where(sizes > 1e-4, sizes, np.inf), out=stacked)

    def _of(self, permutations: slice) -> Array:
        """Allowing for skewness only lessens a correlation, so few need it worked out."""
        stacked, width = self._rearranged(permutations).T, self.moved.shape[1]
        largest = np.zeros(len(stacked) // width)
        above: list[Array] = []
        for columns in blocks(self.fixed.shape[1], len(stacked), least=256):
            product = (stacked @ self.fixed[:, columns]).reshape(len(largest), -1)
            sizes, each = np.abs(product), np.arange(len(largest))
            if not columns.start:
                largest = self._deskewed(product, each, sizes.argmax(axis=1), 0)[2]
            bar = np.minimum(largest, self.least).astype(np.float32)[:, None]
            which, cells = np.divmod(np.flatnonzero(sizes > bar), sizes.shape[1])
            moved, fixed, values = self._deskewed(product, which, cells, columns.start)
            np.maximum.at(largest, which, values)
            above.append(
                np.array([which, moved, fixed, np.copysign(values, product[which, cells])])[
                    :, values > self.least
                ]
            )
        heaviest = np.zeros(len(largest))
        if self.clustering is not None:
            *indices, values = np.hstack(above)
            which, *sides = np.array(indices, int)
            places, maps = sides if self.clustering.axis == self.swapped else sides[::-1]
            for own in _by_value(which * (maps.max(initial=0) + 1) + maps):
                heaviest[which[own[0]]] = max(
                    heaviest[which[own[0]]], self.masses(places[own], values[own])[1].max()
                )
        return np.array([largest, heaviest])

    def _deskewed(
        self, product: Array, which: Array, cells: Array, start: int
    ) -> tuple[Array, Array, Array]:
        moved, fixed = np.divmod(cells, product.shape[1] // self.moved.shape[1])
        values = product[which, cells].astype(float)
        skewness = np.sign(values) * self.skewness[0][moved] * self.skewness[1][start + fixed]
        return moved, start + fixed, deskewed(np.abs(values), skewness, max(self.design.df - 1, 1))


def _clusters(
    null: _Null, clustering: Clustering, pvalues: Array, positive: Array
) -> tuple[pd.DataFrame, Array]:
    """By cluster mass (Bullmore and others, 1999), against the heaviest cluster of any map."""
    cells = np.array(np.nonzero(pvalues < clustering.threshold))
    values = null.correlation(pvalues[tuple(cells)]) * np.where(positive[tuple(cells)], 1, -1)
    by_cluster, parts = np.maximum(pvalues, 1.0), [np.zeros((0, 5))]
    for own in _by_value(cells[1 - clustering.axis]):
        labels, masses = null.masses(cells[clustering.axis, own], values[own])
        p = _exceeding(null.heaviest, masses)
        by_cluster[tuple(cells[:, own])] = p[labels]
        order = np.lexsort((pvalues[tuple(cells[:, own])], labels))
        peaks = own[order[np.unique(labels[order], return_index=True)[1]]]
        parts.append(np.column_stack([cells[:, peaks].T, np.bincount(labels), masses, p]))
    table = pd.DataFrame(np.vstack(parts), columns=["row", "response", "size", "mass", "p"])
    table = table.astype({"row": int, "response": int, "size": int})
    return table.sort_values("mass", ascending=False, kind="stable", ignore_index=True), by_cluster


def _exceeding(null: Array, observed: Array) -> Array:
    """The share of the permutations, and the data themselves, that reach each observed value."""
    return (1 + len(null) - np.searchsorted(np.sort(null), observed)) / (1 + len(null))


def _by_value(keys: Array) -> list[Array]:
    """The positions of each distinct key."""
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1) if len(keys) else []
