"""Connectivity matrices as a table with a column for each edge, and results as matrices."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from eivfit.arrays import Array
from eivfit.io.limits import check_values
from eivfit.io.messages import examples, most_often
from eivfit.io.neighbours import Neighbours
from eivfit.io.output import write_csv
from eivfit.io.space import Space


@dataclass(frozen=True, eq=False)
class Matrix:
    """One scan's connections, from each parcel (row) to each (column)."""

    path: Path
    parcels: list[str]
    values: Array


class MatrixSpace(Space):
    """The edges between parcels: above the diagonal, or on both sides if they are directed."""

    def __init__(self, parcels: Sequence[str], directed: bool) -> None:
        self.parcels, self.directed = list(parcels), directed
        link = "->" if directed else "--"
        pairs = zip(*(ends.tolist() for ends in self.ends), strict=True)
        self.columns = [f"{parcels[start]}{link}{parcels[end]}" for start, end in pairs]

    @cached_property
    def ends(self) -> tuple[Array, ...]:
        if self.directed:
            return np.nonzero(~np.eye(len(self.parcels), dtype=bool))
        return np.triu_indices(len(self.parcels), 1)

    @cached_property
    def neighbours(self) -> Neighbours:
        return Neighbours.of(np.column_stack(self.ends))

    def matrices(self, values: Array, outside: float) -> Array:
        """`values` (k × columns) as k × parcels × parcels."""
        square = np.full((len(values), len(self.parcels), len(self.parcels)), outside, dtype=float)
        starts, ends = self.ends
        square[:, starts, ends] = values
        if not self.directed:
            square[:, ends, starts] = values
        return square

    def write(self, values: Array, titles: Sequence[str], stem: Path, outside: float) -> Path:
        path, size = Path(f"{stem}_matrix.csv"), len(self.parcels)
        square = self.matrices(values, outside)
        labels = {"map": np.repeat(titles, size), "parcel": np.tile(self.parcels, len(titles))}
        write_csv(path, labels, self.parcels, square.reshape(-1, size))
        return path


def stack_edges(
    matrices: Iterable[Matrix], rows: int, like: MatrixSpace | None, zeros_are_real: bool
) -> tuple[Array, MatrixSpace, list[str]]:
    """A row of edges for each of `rows` matrices, their space, and notes on coverage."""
    space, reference = like, "the matrices that were fitted"
    for row, matrix in enumerate(matrices):
        square = _without_diagonal(matrix)
        if space is None:
            space, reference = (
                MatrixSpace(matrix.parcels, not is_symmetric(square)),
                str(matrix.path),
            )
        if row == 0:
            check_values(matrix.path, rows * len(space.columns), bytes_each=4)
            values = np.empty((rows, len(space.columns)), dtype=np.float32)
            absent = np.zeros(len(space.parcels), dtype=int)
        square = _in_order(square, matrix, space, reference)
        if not zeros_are_real:
            _blank_unmeasured(square)
        absent += np.isnan(square).all(axis=1)
        values[row] = square[space.ends]
    assert space is not None
    listed = most_often(space.parcels, absent, "scan")
    notes = [f"Parcels without coverage have missing edges: {listed}."] if listed else []
    if space.directed:
        notes.append("The matrices are not symmetric, so A->B (row A) and B->A are separate edges.")
    return values, space, notes


def is_symmetric(square: Array) -> bool:
    return not _unequal(square).any()


def _unequal(square: Array) -> Array:
    """Where a matrix and its transpose differ by more than rounding."""
    tolerance = 1e-5 * np.abs(square[np.isfinite(square)]).max(initial=0)
    return ~np.isclose(square, square.T, rtol=1e-3, atol=tolerance, equal_nan=True)


def _without_diagonal(matrix: Matrix) -> Array:
    """With NaN on the diagonal, and with both triangles where the file fills only one."""
    square = matrix.values.astype(float)
    np.fill_diagonal(square, np.nan)
    if np.isinf(square).any():
        start, end = (matrix.parcels[index] for index in np.argwhere(np.isinf(square))[0])
        raise ValueError(f"{matrix.path}: the edge from {start} to {end} is infinite")
    below, filled = np.tri(len(square), dtype=bool), (square != 0) & ~np.isnan(square)
    if not (filled & below).any():
        return np.where(below, square.T, square)
    return square if (filled & ~below).any() else np.where(below, square, square.T)


def _in_order(square: Array, matrix: Matrix, space: MatrixSpace, reference: str) -> Array:
    if matrix.parcels != space.parcels:
        if odd := sorted(set(matrix.parcels) ^ set(space.parcels)):
            raise ValueError(
                f"{matrix.path} has {len(matrix.parcels)} parcels and {reference} "
                f"{len(space.parcels)}; only one of them has {examples(odd)}. Give the files of "
                "one atlas"
            )
        order = pd.Index(matrix.parcels).get_indexer(pd.Index(space.parcels))
        square = square[np.ix_(order, order)]
    if not space.directed and (unequal := _unequal(square)).any():
        start, end = np.argwhere(unequal)[0]
        raise ValueError(
            f"{matrix.path} is not symmetric, unlike {reference}: between {space.parcels[start]} "
            f"and {space.parcels[end]} it has {square[start, end]:g} and {square[end, start]:g}"
        )
    return square


def _blank_unmeasured(square: Array) -> None:
    """Correlations are never exactly 0, but for a parcel that had no signal. Counts often are."""
    zero = square == 0
    empty = (zero | np.isnan(square)).all(axis=1)
    rest = square[np.ix_(~empty, ~empty)]
    if empty.any() and np.mean(rest == 0 if rest.size else 0) < 0.01 and not (rest > 10).any():
        square[empty], square[:, empty] = np.nan, np.nan
