"""The geometry of an image. Its elements (voxels, vertices or parcels) are numbered from 0.

Every kind of grid has:
- `matches(other)`: whether an image on `other` can be read on this grid with no resampling;
- `locate(other, elements)`: the number that each of these elements has in `other`, or -1;
- `build(maps, titles)`: a new image, which owes nothing but its geometry to any person's file.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import nibabel as nib
import numpy as np
import pandas as pd
from nibabel.affines import apply_affine
from nibabel.cifti2 import BrainModelAxis, ParcelsAxis, ScalarAxis

from eivfit.arrays import Array

SIDES = {"L": "left", "R": "right"}
SPACES = {3: "Talairach", 4: "MNI"}  # by NIfTI's code; many templates still say "scanner"
CORTEX = {"CIFTI_STRUCTURE_CORTEX_LEFT": "L", "CIFTI_STRUCTURE_CORTEX_RIGHT": "R"}


@dataclass(frozen=True, eq=False)
class Volume:
    """Voxels, numbered with the last axis running fastest."""

    shape: tuple[int, ...]
    affine: Array
    code: int = 2  # NIfTI's code for what the affine leads to; 0 if the file has no orientation
    suffix: str = ".nii.gz"

    @property
    def size(self) -> int:
        return int(np.prod(self.shape))

    def __str__(self) -> str:
        sizes = " × ".join(f"{size:.3g}" for size in nib.affines.voxel_sizes(self.affine))
        centre = millimetres(apply_affine(self.affine, np.subtract(self.shape, 1) / 2))
        return f"{' × '.join(map(str, self.shape))} voxels of {sizes} mm around {centre}"

    def equals(self, other: Volume) -> bool:
        return self.shape == other.shape and np.allclose(self.affine, other.affine, atol=1e-3)

    def matches(self, other: Grid) -> bool:
        """The same voxels, though the axes may be stored in another order or direction."""
        if not isinstance(other, Volume) or self.size != other.size:
            return False
        if not (self.code and other.code):
            return self.equals(other)
        ours, theirs = (apply_affine(grid.affine, grid._corners()) for grid in (self, other))
        to_other = np.linalg.solve(other.affine, self.affine)[:3, :3]
        return self.equals(other) or bool(
            np.abs(ours[:, None] - theirs).max(axis=2).min(axis=1).max() < 0.01
            and np.allclose(np.abs(to_other).sum(axis=0), 1, atol=1e-3)
        )

    def locate(self, other: Any, elements: Array) -> Array:
        if self.equals(other):
            return elements
        return other.nearest(apply_affine(self.affine, self.indices(elements)))

    def nearest(self, points: Array) -> Array:
        """The voxel in which each point (in millimetres) lies, or -1."""
        # The excess over a half keeps rounding error from deciding between two voxels.
        indices = np.floor(apply_affine(np.linalg.inv(self.affine), points) + 0.500001).astype(int)
        inside = ((indices >= 0) & (indices < self.shape)).all(axis=1)
        return np.where(inside, np.ravel_multi_index(indices.T, self.shape, mode="clip"), -1)

    def indices(self, elements: Array) -> Array:
        return np.column_stack(np.unravel_index(elements, self.shape))

    def faces(self, inside: Array) -> Array:
        """Each voxel that is `inside`, paired with the next one along each axis."""
        voxels = np.flatnonzero(inside)
        first, axis = np.nonzero(self.indices(voxels) + 1 < self.shape)
        steps = np.array([self.shape[1] * self.shape[2], self.shape[2], 1])
        return np.c_[voxels[first], voxels[first] + steps[axis]]

    def element_names(self, elements: Array) -> list[str]:
        return [f"voxel({i} {j} {k})" for i, j, k in self.indices(elements).tolist()]

    def place(self, element: int) -> str:
        index = np.unravel_index(element, self.shape)
        if not self.code:
            return f"voxel {' '.join(map(str, index))}"
        space = SPACES.get(self.code, "the images' space")
        return f"{millimetres(apply_affine(self.affine, index))} ({space})"

    def build(self, maps: Array, titles: Sequence[str]) -> Any:
        data = maps.T.reshape(*self.shape, len(maps))
        if self.suffix == ".mgz":
            return nib.MGHImage(data if len(maps) > 1 else data[..., 0], self.affine)
        kind = nib.Nifti1Image if max(data.shape) < 2**15 else nib.Nifti2Image
        image = kind(data, self.affine)
        image.set_qform(self.affine, self.code)
        image.set_sform(self.affine, self.code)
        image.header.set_xyzt_units("mm")
        return image

    def _corners(self) -> Array:
        return np.array(list(product(*[(0, length - 1) for length in self.shape])))


@dataclass(frozen=True, eq=False)
class Surface:
    """The vertices of one hemisphere."""

    size: int
    side: str  # L, R, or empty if unknown
    suffix: str = ".func.gii"

    def __str__(self) -> str:
        return f"{self.size:,} vertices" + (f" on the {SIDES[self.side]}" if self.side else "")

    def matches(self, other: Grid) -> bool:
        return (
            isinstance(other, Surface)
            and self.size == other.size
            and {self.side, other.side} != {"L", "R"}
        )

    def locate(self, other: Any, elements: Array) -> Array:
        return elements

    def element_names(self, elements: Array) -> list[str]:
        return [f"vertex({element})" for element in elements.tolist()]

    def place(self, element: int) -> str:
        return f"{SIDES.get(self.side, '')} vertex {element}".lstrip()

    def build(self, maps: Array, titles: Sequence[str]) -> Any:
        if self.suffix == ".mgh":
            data = maps.T[:, None, None]
            return nib.MGHImage(data if len(maps) > 1 else data[..., 0], np.eye(4))
        arrays = [
            nib.gifti.GiftiDataArray(values, meta=nib.gifti.GiftiMetaData(Name=title))
            for values, title in zip(maps, titles, strict=True)
        ]
        image = nib.GiftiImage(darrays=arrays)
        if self.side:
            image.meta["AnatomicalStructurePrimary"] = f"Cortex{SIDES[self.side].title()}"
        return image


@dataclass(frozen=True, eq=False)
class Grayordinates:
    """The vertices and voxels of a dense CIFTI image."""

    axis: BrainModelAxis
    suffix = ".dscalar.nii"

    @property
    def size(self) -> int:
        return len(self.axis)

    @property
    def volume(self) -> Volume | None:
        if self.axis.affine is None:
            return None
        return Volume(tuple(self.axis.volume_shape), self.axis.affine)

    def __str__(self) -> str:
        meshes = [f"{count:,} vertices" for count in sorted(set(self.axis.nvertices.values()))]
        parts = meshes + ([str(self.volume)] if self.volume else [])
        return f"{self.size:,} grayordinates on {' and '.join(parts)}"

    def matches(self, other: Grid) -> bool:
        """The same meshes and voxels, of which each file may list any, in any order."""
        if not isinstance(other, Grayordinates):
            return False
        ours, theirs = self.axis.nvertices, other.axis.nvertices
        if self.volume and other.volume and not self.volume.matches(other.volume):
            return False
        return all(ours[name] == theirs[name] for name in ours.keys() & theirs.keys())

    def locate(self, other: Any, elements: Array) -> Array:
        if other is self:
            return elements
        ours, theirs, found = self.axis, other.axis, np.full(self.size, -1)
        for structure in ours.nvertices.keys() & theirs.nvertices.keys():
            here, there = ours.name == structure, np.flatnonzero(theirs.name == structure)
            by_vertex = np.full(ours.nvertices[structure], -1)
            by_vertex[theirs.vertex[there]] = there
            found[here] = by_vertex[ours.vertex[here]]
        if self.volume and other.volume:
            here, there = ours.vertex < 0, np.flatnonzero(theirs.vertex < 0)
            by_voxel = np.full(other.volume.shape, -1)
            by_voxel[tuple(theirs.voxel[there].T)] = there
            points = apply_affine(ours.affine, ours.voxel[here])
            found[here] = by_voxel.ravel()[other.volume.nearest(points)]
        return found[elements]

    def element_names(self, elements: Array) -> list[str]:
        return [f"grayordinate({element})" for element in elements.tolist()]

    def place(self, element: int) -> str:
        structure = self.axis.name[element].removeprefix("CIFTI_STRUCTURE_")
        structure = re.sub(r"(.*) (left|right)", r"\2 \1", structure.replace("_", " ").lower())
        if self.axis.vertex[element] >= 0:
            return f"{structure}, vertex {self.axis.vertex[element]}"
        point = apply_affine(self.axis.affine, self.axis.voxel[element])
        return f"{structure}, {millimetres(point)} (the images' space)"

    def build(self, maps: Array, titles: Sequence[str]) -> Any:
        image = nib.Cifti2Image(maps, (ScalarAxis(titles), self.axis))
        image.nifti_header.set_intent("ConnDenseScalar", name="ConnDenseScalar")
        return image


@dataclass(frozen=True, eq=False)
class Parcels:
    """The parcels of a parcellated CIFTI image."""

    names: list[str]
    axis: ParcelsAxis | None = None  # where they lie, which a saved model has no need of
    suffix = ".pscalar.nii"

    @property
    def size(self) -> int:
        return len(self.names)

    def __str__(self) -> str:
        return f"{self.size:,} parcels, from {self.names[0]} to {self.names[-1]}"

    def matches(self, other: Grid) -> bool:
        return isinstance(other, Parcels) and sorted(self.names) == sorted(other.names)

    def locate(self, other: Any, elements: Array) -> Array:
        return pd.Index(other.names).get_indexer(pd.Index(self.names))[elements]

    def element_names(self, elements: Array) -> list[str]:
        return [self.names[element] for element in elements]

    def place(self, element: int) -> str:
        return self.names[element]

    def build(self, maps: Array, titles: Sequence[str]) -> Any:
        image = nib.Cifti2Image(maps, (ScalarAxis(titles), self.axis))
        image.nifti_header.set_intent("ConnParcelScalr", name="ConnParcelScalr")
        return image


Grid = Volume | Surface | Grayordinates | Parcels


def millimetres(point: Array) -> str:
    x, y, z = (f"{round(coordinate, 1):zg}".replace("-", "−") for coordinate in point)
    return f"x = {x}, y = {y}, z = {z} mm"
