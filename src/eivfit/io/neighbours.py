"""Which columns lie next to each other, and so can form a cluster."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from eivfit.arrays import Array

if TYPE_CHECKING:
    from eivfit.io.space import Space

# Parcels and questions are numbered too, so a wide table's column has to name a tract.
_TRACT = re.compile(
    r"(?i)(?<![a-z])[lr]?(cca|cst|[si]lf|ifof?|atr|arc|unc|cgc|cgh)(?![a-z])|arcuate|uncinate"
    r"|cingulum|callos|forceps|fornix|corticospinal|fascicul|radiation"
)


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Columns that share a joint: a voxel's face, a mesh's triangle, or a network's node.

    A list of the pairs would be too long: 80,000 edges have 32 million.
    """

    joints: sparse.csr_array  # columns × joints

    @classmethod
    def of(cls, joints: Array) -> Neighbours:
        """From a row of joints' numbers for each column."""
        starts = np.arange(0, joints.size + 1, joints.shape[1])
        return cls(sparse.csr_array((np.ones(joints.size, bool), joints.ravel(), starts)))

    def clusters(self, columns: Array, values: Array | None = None) -> Array:
        """The cluster of each of `columns`, from 0. With their `values`, each has one sign."""
        own = self.joints[columns]
        start = np.repeat(np.arange(len(columns)), np.diff(own.indptr))
        sign = 0 if values is None else values[start] > 0
        joints, end = np.unique(2 * own.indices + sign, return_inverse=True)
        size = len(columns) + len(joints)
        graph = sparse.csr_array((own.data, (start, len(columns) + end)), (size, size))
        return sparse.csgraph.connected_components(graph, directed=False)[1][: len(columns)]


def neighbours(names: Sequence[str], spaces: Sequence[Space] = ()) -> Neighbours | None:
    """Those of any list of columns, or None if it has none. A column without any stays alone."""
    parts = [(space.columns, own) for space in spaces if (own := space.neighbours)]
    placed = {name for space in spaces for name in space.columns}
    unplaced = [name for name in names if name not in placed]
    for nodes, columns in profiles(unplaced).values():
        parts.append(([unplaced[c] for c in columns], Neighbours.of(np.add.outer(nodes, [0, 1]))))
    rows = {name: row for row, name in enumerate(name for own, _ in parts for name in own)}
    if rows.keys().isdisjoint(names):
        return None
    alone = sparse.csr_array((1, 1), dtype=bool)
    joints = sparse.block_diag([*(own.joints for _, own in parts), alone], "csr")
    return Neighbours(joints[[rows.get(name, -1) for name in names]])


def profiles(names: Sequence[str]) -> dict[str, tuple[list[int], list[int]]]:
    """Columns named like `fa:Left Arcuate:2` or `cca_17`: each tract's nodes and columns."""
    points: dict[str, list[tuple[int, int]]] = {}
    for column, name in enumerate(names):
        if match := re.fullmatch(r"(.*\D)(\d{1,4})", name):
            points.setdefault(match[1], []).append((int(match[2]), column))
    return {
        tract.rstrip(":_.- "): ([n for n, _ in sorted(found)], [c for _, c in sorted(found)])
        for tract, found in points.items()
        if re.fullmatch(".+:.+:", tract) or (len(found) >= 10 and _TRACT.search(tract))
    }
