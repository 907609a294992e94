"""A test of many small effects together, by changing the signs of whole groups."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import sparse

from eivfit.arrays import Array
from eivfit.inference.clusters import Clusters
from eivfit.inference.design import Design
from eivfit.moments.centring import blocks
from eivfit.threads import in_threads

FEWEST_TO_FLIP = 8  # groups: fewer have too few changes of sign to give a small p-value


def diffuse_statistics(
    x: Array, y: Array, design: Design, count: int, rng: np.random.Generator
) -> Array:
    """The size of xᵀy: as observed, then with the signs of whole groups changed at random.

    Changes of sign keep each group's own variances, whatever its size. The size is the 4-norm of
    the singular values, over what it would be without the products of different groups.
    """
    if design.clusters.count < FEWEST_TO_FLIP:
        design = _within_groups(design)
        x, y = design.project(x.copy()), design.project(y.copy())
    if x.shape[1] > y.shape[1]:
        x, y = y, x
    clusters, own_squares = design.clusters, _own_squares(design.clusters, y)
    signs = rng.choice(np.array([-1, 1], np.int8), (count + 1, clusters.count))
    signs[0] = 1

    def of(part: slice) -> Array:
        flipped = signs[part].T[clusters.codes, :, None] * x[:, None, :]
        flipped = design.project(flipped.reshape(len(x), -1))
        cross = (flipped.T @ y).reshape(-1, x.shape[1], y.shape[1])
        own = own_squares(flipped).reshape(len(cross), -1).sum(axis=1)
        return np.linalg.norm(cross @ cross.mT, axis=(1, 2)) / np.where(own > 0, own, np.inf)

    statistics = np.concatenate(list(in_threads(of, list(blocks(count + 1, 4 * x.size)))))
    statistics[0] *= 1 - 1e-5
    return statistics


def _within_groups(design: Design) -> Design:
    """The groups as a confound, and their rows as independent."""
    if design.clusters.single:
        return design
    both = design.strata.codes * design.n_rows + design.clusters.codes
    return replace(design, levels=both, groups=None)


def _own_squares(clusters: Clusters, y: Array) -> Callable[[Array], Array]:
    """The map from a table's columns x to Σ |x_gᵀ y_g|² over the clusters."""
    if clusters.single:
        squares = np.vecdot(y, y)
        return lambda x: squares @ x**2
    small = [rows for rows in clusters.by_size if rows.shape[1] <= y.shape[1]]
    large = [(rows, y[rows].mT) for rows in clusters.by_size[len(small) :]]
    products = np.hstack([y[0, :0], *((y[rows] @ y[rows].mT).ravel() for rows in small)])
    pairs = [
        np.reshape(np.broadcast_arrays(rows[..., None], rows[:, None]), (2, -1)) for rows in small
    ]
    kernel = sparse.csr_array(
        (products, tuple(np.hstack([np.zeros((2, 0), int), *pairs]))), (len(y), len(y))
    )

    def of(x: Array) -> Array:
        total = np.einsum("ij,ij->j", x, kernel @ x).astype(float)
        for rows, own in large:
            total += np.sum((own @ x[rows]) ** 2, axis=(0, 1))
        return total

    return of
