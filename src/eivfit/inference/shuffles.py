"""Rearrangements of the rows under which nothing changes if there is no effect."""

import numpy as np

from eivfit.arrays import Array
from eivfit.inference.clusters import Clusters
from eivfit.inference.design import Design

FEWEST_TO_SWAP = 5  # groups of one size and level


class Shuffler:
    """Rearrangements that keep each row in its level, and each group together.

    Groups of one size and level change places. A group with few such peers changes its sign
    instead, and its rows change places among themselves.
    """

    def __init__(self, design: Design) -> None:
        self.clusters, levels = design.clusters, design.strata.codes
        self.swapped: list[tuple[Array, Array]] = []
        self.alone = np.ones(design.n_rows, bool)
        for rows in self.clusters.by_size:
            rows = np.take_along_axis(rows, np.argsort(levels[rows], axis=1, kind="stable"), 1)
            _, kind, peers = np.unique(
                levels[rows], axis=0, return_inverse=True, return_counts=True
            )
            chosen = np.flatnonzero(peers[kind] >= FEWEST_TO_SWAP)
            chosen = chosen[np.argsort(kind[chosen], kind="stable")]
            self.swapped.append((rows[chosen], kind[chosen]))
            self.alone[rows[chosen]] = False
        cell = Clusters(design.n_rows, self.clusters.codes * design.n_rows + levels).codes
        rest = np.flatnonzero(self.alone)
        rest = rest[np.argsort(cell[rest], kind="stable")]
        self.swapped.append((rest[:, None], cell[rest]))

    def draw(self, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """The row to put in each place, and its sign: both rows × count."""
        orders = np.empty((len(self.alone), count), int)
        for rows, kind in self.swapped:
            order = np.argsort(kind + rng.random((count, len(kind))), axis=1)
            orders[rows] = rows[order].transpose(1, 2, 0)
        signs = rng.choice([-1, 1], (count, self.clusters.count)).T[self.clusters.codes]
        return orders, np.where(self.alone[:, None], signs, 1)
