"""Cortical meshes, on which maps are drawn and clusters are found."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import nibabel as nib

from eivfit.arrays import Array
from eivfit.io.images.files import reading, side_of
from eivfit.io.images.grids import SIDES
from eivfit.io.scans.names import suffix_of

FSAVERAGE5 = 10_242  # vertices of the mesh that nilearn ships


@dataclass(frozen=True, eq=False)
class Mesh:
    points: Array  # vertices × 3
    triangles: Array
    side: str
    coordinates: Array  # of the vertices as they are reported, which is not inflated
    space: str  # of those coordinates


def read_mesh(path: Path) -> Mesh:
    with reading(path):
        if suffix_of(path) == ".gii":
            image = nib.GiftiImage.from_filename(path)
            points, triangles = image.agg_data(("pointset", "triangle"))
        else:
            points, triangles = nib.freesurfer.read_geometry(path)
    return Mesh(points, triangles, side_of(path), points, path.name)


def read_meshes(paths: Sequence[Path], counts: Sequence[int]) -> list[Mesh]:
    """Refuse now a mesh on which the report would fail to draw."""
    meshes = [read_mesh(path) for path in paths] if counts else []
    for path, mesh in zip(paths, meshes, strict=False):
        if not len(mesh.triangles) or len(mesh.points) not in counts:
            raise ValueError(f"--surface {path} is not a mesh of {max(counts):,} vertices")
    return meshes


def mesh_for(meshes: Sequence[Mesh], side: str, vertices: int) -> Mesh | None:
    fitting = [mesh for mesh in meshes if len(mesh.points) == vertices]
    found = [mesh for mesh in fitting if mesh.side == side]
    found += [mesh for mesh in fitting if not (mesh.side and side)]
    if found:
        return replace(found[0], side=side or found[0].side or "L")
    return fsaverage5(side or "L") if vertices == FSAVERAGE5 else None


@cache
def fsaverage5(side: str) -> Mesh:
    from nilearn.datasets import fetch_surf_fsaverage  # slow to import; this one is not downloaded

    files = fetch_surf_fsaverage("fsaverage5")
    inflated, white = (read_mesh(Path(files[f"{k}_{SIDES[side]}"])) for k in ("infl", "white"))
    return Mesh(inflated.points, inflated.triangles, side, white.points, "fsaverage")
