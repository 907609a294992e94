"""Where a table's columns lie, so that results can be put back there."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from eivfit.arrays import Array
from eivfit.io.neighbours import Neighbours


class Space(ABC):
    """The images, or the connectivity matrices, that a table's `columns` came from.

    Methods take values for any list of `names`, and use those that are among the columns.
    """

    columns: list[str]

    @property
    def voxelwise(self) -> bool:
        """Whether each column is one voxel or vertex."""
        return False

    @property
    @abstractmethod
    def neighbours(self) -> Neighbours | None:
        """None for parcels, and for a surface whose mesh is unknown."""

    def save(
        self,
        maps: Array,
        names: Sequence[str],
        titles: Sequence[str],
        stem: Path,
        outside: float = 0.0,
    ) -> Path:
        """Write `maps` (titles × names) to one file. Places without a value get `outside`."""
        return self.write(self.own_values(maps, names, outside), titles, stem, outside)

    @abstractmethod
    def write(self, values: Array, titles: Sequence[str], stem: Path, outside: float) -> Path:
        """The same for `values` (titles × columns)."""

    def place(self, column: int, atlas: Sequence = ()) -> str:
        """Where a column lies. A voxel or vertex also gets its parcel in any space of `atlas`."""
        return self.columns[column]

    def own_values(self, maps: Array, names: Sequence[str], outside: float) -> Array:
        """`maps` (k × names) as k × columns."""
        position = {name: index for index, name in enumerate(names)}
        source = np.array([position.get(name, -1) for name in self.columns])
        values = np.asarray(maps, dtype=float)[:, source]
        values[:, source < 0] = outside
        return values


@dataclass(frozen=True)
class Fitted:
    """What new scans must agree with: the spaces of a model's X, or of the first scans."""

    spaces: Sequence[Space] = ()
    format_1: bool = False  # such a model knows no space, and averaged zeros into its parcels
