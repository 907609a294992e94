"""Open an image of any format, through nibabel."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import fromstring, iterparse, tostring

import nibabel as nib
import numpy as np
from nibabel.arrayproxy import ArrayProxy
from nibabel.cifti2 import BrainModelAxis, ParcelsAxis
from nibabel.cifti2.parse_cifti2 import Cifti2Extension
from nibabel.openers import ImageOpener

from eivfit.arrays import Array
from eivfit.io.images.grids import SIDES, Grayordinates, Grid, Parcels, Surface, Volume
from eivfit.io.limits import check_values
from eivfit.io.messages import read_as
from eivfit.io.scans.connectome import Matrix
from eivfit.io.scans.names import hinted_side, is_morphometry, stated_side, suffix_of

_STRUCTURES = {"CortexLeft": "L", "CortexRight": "R"}
reading = partial(read_as, "an image")


@dataclass(frozen=True, eq=False)
class Image:
    path: Path
    grid: Grid
    count: int  # of maps
    load: Callable[[], Iterable[Array]]
    labels: dict[int, str] = field(default_factory=dict)  # an atlas's own names
    is_matrix: bool = False  # each map is one parcel's connections

    def maps(self) -> Iterator[Array]:
        """Each map in turn, with a value for each element of the grid."""
        with reading(self.path):
            yield from self.load()


def open_image(path: Path) -> Image:
    suffix, side = suffix_of(path), side_of(path)
    with reading(path):
        if suffix == ".gii":
            image = _gifti(path, side)
        elif suffix == ".annot":
            image = _annotation(path, side)
        elif is_morphometry(path):
            values = nib.freesurfer.read_morph_data(path)
            image = Image(path, Surface(len(values), side, ".mgh"), 1, lambda: [values])
        elif nib.Cifti2Image.path_maybe_image(path)[0]:
            image = _cifti(path)
        else:
            image = _volume(path, side)
    check_values(path, image.grid.size)
    return image


def open_matrix(path: Path) -> Matrix:
    """A parcellated connectivity file (.pconn.nii)."""
    image = open_image(path)
    if not (image.is_matrix and isinstance(image.grid, Parcels)):
        raise ValueError(f"{path} is not a connectivity matrix, as the other files are")
    return Matrix(path, image.grid.names, np.array(list(image.maps())))


def side_of(path: Path) -> str:
    """The hemisphere of a surface file: L, R, or empty. Its own word counts before its name."""
    stated = stated_side(path)
    with reading(path):
        own = _gifti_side(path) if suffix_of(path) == ".gii" else ""
    if own and stated and own != stated:
        raise ValueError(
            f"{path} is named as the {SIDES[stated]} hemisphere, but its "
            f"AnatomicalStructurePrimary says {SIDES[own]}: correct the one that is wrong"
        )
    return own or stated or hinted_side(path)


def surface_side(path: Path) -> str:
    """The hemisphere of a file that holds one surface; empty for any other image."""
    if suffix_of(path) == ".nii":
        return ""
    if suffix_of(path) in (".mgh", ".mgz"):
        grid = open_image(path).grid
        return grid.side if isinstance(grid, Surface) else ""
    return side_of(path)


def _gifti_side(path: Path) -> str:
    """Read only the header, since files are sorted by hemisphere before their data are read."""
    with ImageOpener(str(path)) as file:
        for _, element in iterparse(file):
            if element.findtext("Name") == "AnatomicalStructurePrimary":
                return _STRUCTURES.get(element.findtext("Value", "").strip(), "")
            if element.tag == "Data":
                break
    return ""


def _gifti(path: Path, side: str) -> Image:
    image = nib.GiftiImage.from_filename(path)
    if image.get_arrays_from_intent("triangle"):
        raise ValueError("it is a mesh, with no values; give it as --surface")
    if image.get_arrays_from_intent("node index"):
        raise ValueError("it lists only some vertices; save it with a value for each")
    maps = np.column_stack([array.data for array in image.darrays]).T
    labels = {label.key: getattr(label, "label", "") for label in image.labeltable.labels}
    return Image(path, Surface(maps.shape[1], side), len(maps), lambda: maps, labels)


def _annotation(path: Path, side: str) -> Image:
    keys, colours, names = nib.freesurfer.read_annot(path)
    # Where the colour table skips a number, nibabel leaves a row of zeros but closes up the names.
    listed = colours.any(axis=1) | (len(names) == len(colours))
    listed[0] |= listed.sum() < len(names)  # "unknown" may be black
    if listed.sum() != len(names):
        raise ValueError("its colour table skips numbers, and has a parcel without a colour")
    labels = dict(zip(np.flatnonzero(listed).tolist(), map(bytes.decode, names), strict=True))
    return Image(path, Surface(len(keys), side, ".mgh"), 1, lambda: [keys], labels)


def _cifti(path: Path) -> Image:
    # Cifti2Image refuses a pixdim of zero, which CIFTI allows and HCP's files have.
    with ImageOpener(str(path)) as file:
        header = nib.Nifti2Header.from_fileobj(file, check=False)
    extension = next((e for e in header.extensions if isinstance(e, Cifti2Extension)), None)
    if extension is None or len(shape := header.get_data_shape()[4:]) != 2:
        raise ValueError("it is not a CIFTI-2 file of two dimensions")
    grid, labels, is_matrix = _cifti_axes(_without_titles(extension.content))
    if grid.size != shape[1]:
        raise ValueError(f"its header lists {grid}, and its data have {shape[1]:,} values a map")
    check_values(path, shape[0] * shape[1])
    data = ArrayProxy(path, header, mmap=False)
    return Image(path, grid, shape[0], lambda: np.asarray(data).reshape(shape), labels, is_matrix)


def _without_titles(xml: bytes) -> bytes:
    """A CIFTI header less what differs between people, so that it is interpreted only once."""
    root = fromstring(xml.rstrip(b"\0"))
    for parent in [*root.iter("Matrix"), *root.iter("NamedMap")]:
        for child in parent.findall("MetaData"):
            parent.remove(child)
    for title in root.iter("MapName"):
        title.text = "map"
    return tostring(root)


@lru_cache(maxsize=4)
def _cifti_axes(xml: bytes) -> tuple[Grid, dict[int, str], bool]:
    """The grid, an atlas's names, and whether the file is a connectivity matrix."""
    header = Cifti2Extension.from_bytes(xml).get_object()
    maps, axis = header.get_axis(0), header.get_axis(1)
    if isinstance(axis, BrainModelAxis):
        labels = {key: name for key, (name, _) in getattr(maps, "label", [{}])[0].items()}
        return Grayordinates(axis), labels, False
    if not isinstance(axis, ParcelsAxis) or len(set(axis.name)) < len(axis):
        raise ValueError("it holds neither grayordinates nor parcels with distinct names")
    is_matrix = isinstance(maps, ParcelsAxis)
    if is_matrix and maps.name.tolist() != axis.name.tolist():
        raise ValueError("its rows and its columns are not the same parcels")
    return Parcels(axis.name.tolist(), axis), {}, is_matrix


def _volume(path: Path, side: str) -> Image:
    # An open file lets the maps of a compressed stack be read one by one, in one pass.
    image: Any = nib.load(path, keep_file_open=True, mmap=False)
    if image.get_data_dtype().kind not in "biuf":
        raise ValueError(f"its values are {image.get_data_dtype()}, not real numbers")
    shape, stack = tuple(map(int, (*image.shape, 1, 1)[:3])), image.shape[3:]
    if not isinstance(image, nib.MGHImage):
        code = int(image.header["sform_code"] or image.header["qform_code"])
        grid: Grid = Volume(shape, image.affine, code)
    elif shape[1:] == (1, 1):
        grid = Surface(shape[0], side, ".mgh")
    else:
        grid = Volume(shape, image.affine, suffix=".mgz")
    if isinstance(grid, Volume) and not abs(np.linalg.det(grid.affine)) > 0:
        raise ValueError("its affine gives the voxels no size")

    def load() -> Iterator[Array]:
        for index in np.ndindex(stack):
            values = image.dataobj[(..., *index)].ravel()
            if image.dataobj.inter:  # integers with an offset store 0 only to half a step
                values[np.abs(values) <= abs(image.dataobj.slope) / 2] = 0
            yield values

    return Image(path, grid, int(np.prod(stack)), load)
