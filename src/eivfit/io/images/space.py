"""Results put back into the images that their columns came from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import nibabel as nib
import numpy as np
from scipy import sparse

from eivfit.arrays import Array
from eivfit.io.images.coverage import Zeros
from eivfit.io.images.files import open_image, surface_side
from eivfit.io.images.grids import (
    CORTEX,
    Grayordinates,
    Grid,
    Parcels,
    Surface,
    Volume,
    millimetres,
)
from eivfit.io.images.meshes import Mesh, mesh_for, read_mesh
from eivfit.io.images.regions import Regions, each_parcel
from eivfit.io.neighbours import Neighbours
from eivfit.io.options import Reading
from eivfit.io.paths import expand
from eivfit.io.region_names import desikan
from eivfit.io.scans.labels import read_labels
from eivfit.io.space import Space


@dataclass(frozen=True, eq=False)
class ImageSpace(Space):
    regions: Regions  # with an atlas for each person, the first person's
    zeros: Zeros
    tag: str = ""  # L or R, if that goes before the names of columns and in those of files
    shared: bool = True  # whether `regions` hold for everyone
    meshes: Sequence[Mesh] = ()

    @cached_property
    def columns(self) -> list[str]:  # type: ignore[override]
        names = self.regions.names
        return [f"{self.tag}.{name}" for name in names] if self.tag else names

    @property
    def grid(self) -> Grid:
        return self.regions.grid

    @property
    def voxelwise(self) -> bool:
        return self.regions.sizes is None

    def write(self, values: Array, titles: Sequence[str], stem: Path, outside: float) -> Path:
        grid = self.grid
        path = Path(f"{stem}.{self.tag}{grid.suffix}" if self.tag else f"{stem}{grid.suffix}")
        painted = np.full((len(values), grid.size), outside, dtype=np.float32)
        painted[:, self.regions.elements] = values.astype(np.float32)[:, self.regions.column_of]
        nib.save(grid.build(painted, titles), path)
        return path

    def place(self, column: int, atlas: Sequence = ()) -> str:
        if not self.voxelwise:
            return self.columns[column]
        element = self.regions.elements[column]
        place = self.grid.place(element)
        for mesh, columns in self.parts:
            if isinstance(mesh, Mesh) and column in columns:
                vertex = np.argmax(columns == column)
                place += f", {millimetres(mesh.coordinates[vertex])} ({mesh.space})"
                if mesh.space == "fsaverage":
                    place += f", {desikan()['labels'][desikan()[mesh.side][vertex]]}"
        for other in [s for s in atlas if isinstance(s, ImageSpace) and not s.voxelwise]:
            if other.shared and self.grid.matches(other.grid):  # or it may be in another space
                there = other.regions.elements == self.grid.locate(other.grid, element[None])
                place += "".join(f", {other.columns[c]}" for c in other.regions.column_of[there])
        return place

    @cached_property
    def parts(self) -> list[tuple[Volume | Mesh | None, Array]]:
        """The volume and meshes (None if unknown) in use, with the column at each place, or -1."""
        column_at = np.full(self.grid.size + 1, -1, dtype=np.int32)
        column_at[self.regions.elements] = self.regions.column_of
        return [
            (p if isinstance(p, Volume) else mesh_for(self.meshes, p.side, p.size), columns)
            for p, elements in parts_of(self.grid)
            if (columns := column_at[elements]).max() >= 0
        ]

    @cached_property
    def neighbours(self) -> Neighbours | None:
        blocks = []
        for part, columns in self.parts:
            if part is None or not self.voxelwise:
                return None
            joints = part.triangles if isinstance(part, Mesh) else part.faces(columns >= 0)
            joint, corner = np.nonzero(columns[joints] >= 0)
            entries = np.ones(len(joint), bool), (columns[joints[joint, corner]], joint)
            blocks.append(sparse.csr_array(entries, (len(self.columns), len(joints))))
        return Neighbours(sparse.hstack(blocks, "csr")) if blocks else None


def read_atlas(reading: Reading) -> Iterator[ImageSpace]:
    """The parcels of --atlas on their own grid, where there are no images to lay them over."""
    meshes = [read_mesh(path) for path in expand(reading.surface)]
    for path in expand(reading.atlas):
        regions = each_parcel(open_image(path), path, read_labels(reading))
        space = ImageSpace(regions, Zeros.REAL, surface_side(path), meshes=meshes)
        if any(part is None for part, _ in space.parts):
            raise ValueError(f"{path} is not on fsaverage5: to draw on it, give --surface")
        yield space


def parts_of(grid: Grid) -> Iterator[tuple[Volume | Surface, Array]]:
    """A grid's volume and hemispheres, with the element at each voxel or vertex, or -1."""
    if isinstance(grid, Volume | Surface):
        yield grid, np.arange(grid.size)
        return
    if grid.axis is None:
        return
    for structure, size in grid.axis.nvertices.items():
        if structure not in CORTEX:
            continue
        elements = np.full(size, -1)
        if isinstance(grid, Grayordinates):
            own = np.flatnonzero(grid.axis.name == structure)
            elements[grid.axis.vertex[own]] = own
        else:
            for parcel, vertices in enumerate(grid.axis.vertices):
                elements[vertices.get(structure, [])] = parcel
        yield Surface(size, CORTEX[structure]), elements
    if grid.axis.affine is not None:
        elements = np.full(grid.axis.volume_shape, -1)
        if isinstance(grid, Parcels):
            for parcel, voxels in enumerate(grid.axis.voxels):
                elements[tuple(np.reshape(voxels, (-1, 3)).astype(int).T)] = parcel
        else:
            own = np.flatnonzero(grid.axis.vertex < 0)
            elements[tuple(grid.axis.voxel[own].T)] = own
        yield Volume(elements.shape, grid.axis.affine), elements.ravel()
