"""Maps drawn on slices of a volume, on the cortex, and as connectivity matrices."""

import re
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from eivfit.arrays import Array
from eivfit.io.region_names import desikan, match_regions
from eivfit.io.scans.connectome import MatrixSpace
from eivfit.report.cortex import TICKS, laid_out
from eivfit.report.style import panels

MOST_TICKS = 34
MOST_MEASURES = 4  # those with most marks
SLICES = [0.5, 0.3, 0.7, 0.1, 0.9]  # quantiles of height, by priority
AS_PIXELS: dict[str, Any] = {"antialiased": False, "rasterized": True}
CIRCLE: dict[str, Any] = {"s": 30, "c": "none", "edgecolors": "black", "lw": 0.6}
PALETTE = colormaps["RdBu_r"].with_extremes(bad="0.8")


@dataclass(frozen=True)
class Map:
    title: str
    label: str  # of the colour bar
    values: Array  # NaN, as under a threshold, is drawn grey
    marked: Sequence[int] | Array = ()  # positions of parcels to outline, or of peaks to circle

    @property
    def scale(self) -> ScalarMappable:
        limit = np.nanmax(np.abs(self.values), initial=0) or 1
        return ScalarMappable(Normalize(-limit, limit), PALETTE)

    def at(self, columns: Array) -> tuple[Array, Array]:
        """The values at these positions, NaN at -1, and whether each is marked."""
        return np.append(self.values, np.nan)[columns], np.isin(columns, self.marked)


def brain_figures(maps: Sequence[Map], names: Sequence[str], spaces: Sequence) -> Iterator[Figure]:
    """Figures with a row for each map over `names`. Surfaces are drawn where there is a mesh."""
    position, sheets = {name: index for index, name in enumerate(names)}, []
    for space in spaces:
        own = np.array([position.get(name, -1) for name in space.columns])
        if isinstance(space, MatrixSpace):
            yield _matrices(maps, space.matrices(own[None], -1)[0].astype(int), space.parcels)
            continue
        for part, columns in space.parts:
            columns = np.append(own, -1)[columns]
            if hasattr(part, "triangles"):
                faces, vertices, light = laid_out(part)
                sheets.append((faces, columns[vertices], light, space.voxelwise))
            elif part and columns.max() >= 0:
                yield _slices(maps, columns.reshape(part.shape), part, space.voxelwise)
    if sheets:
        yield _cortex(maps, sheets)


def table_figures(maps: Sequence[Map], names: Sequence[str], atlas: Sequence = ()) -> list[Figure]:
    """The same for `names` that are an `atlas`'s regions, or Desikan's: a row for each measure."""
    regions = [name for space in atlas for name in space.columns] or desikan()["names"].tolist()
    measures, rows = match_regions(names, regions), []
    for each in maps:
        own = []
        for measure, columns in measures.items():
            values, marked = each.at(columns)
            title = f"{each.title}: {measure}" if measure else each.title
            own.append(Map(title, each.label, values, np.flatnonzero(marked)))
        rows += sorted(own, key=lambda row: -len(row.marked))[:MOST_MEASURES]
    if not rows or atlas:
        return list(brain_figures(rows, regions, atlas if rows else []))
    outlines, columns = np.split(desikan()["outlines"], desikan()["starts"]), desikan()["columns"]
    return [_cortex(rows, [(outlines, columns, 1, False)])]


def _slices(maps: Sequence[Map], columns: Array, grid: Any, voxelwise: bool) -> Figure:
    """Axial slices through what is marked, on the MNI template or else on the mask."""
    from nibabel import Nifti2Image, affines  # tables and matrices do without these
    from nilearn.plotting import plot_stat_map

    def image(values: Array) -> Nifti2Image:
        padded = np.pad(np.nan_to_num(values).astype(np.float32), 1)  # so that outlines close
        return Nifti2Image(padded, grid.affine @ affines.from_matvec(np.eye(3), [-1, -1, -1]))

    figure, axes = _rows(maps, height=1.9)
    figure.draw_without_rendering()
    figure.set_layout_engine("none")  # nilearn's slices stay where their panel first was
    inside = columns >= 0
    points = affines.apply_affine(grid.affine, np.argwhere(inside))
    look: dict[str, Any] = {"cmap": "RdBu_r", "symmetric_cbar": True, "threshold": 0}
    look |= {"display_mode": "z", "resampling_interpolation": "nearest"}
    look |= {"colorbar": False, "annotate": False, "black_bg": False}
    if grid.code != 4:  # MNI
        look |= {"bg_img": image(inside), "dim": 0}
    for each, panel in zip(maps, axes, strict=True):
        values, marked = each.at(columns)
        marks, limit = points[marked[inside]], each.scale.norm.vmax
        cuts = [np.quantile(p[:, 2], SLICES, method="nearest") for p in (marks, points) if len(p)]
        cuts = sorted(list(dict.fromkeys(np.concatenate(cuts)))[: len(SLICES)])
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # of an empty map
            slices = plot_stat_map(image(values), axes=panel, cut_coords=cuts, vmax=limit, **look)
        for cut in slices.axes.values() if "bg_img" in look else ():
            cut.ax.images[0].set_clim(-3, 2)  # the mask in light grey
        slices.annotate(left_right=bool(grid.code), positions=bool(grid.code), size=8)
        if len(marks) and voxelwise:
            slices.add_markers(marks, "none", 40, edgecolors="black")
        elif len(marks):
            slices.add_contours(image(marked), levels=[0.5], colors="black", linewidths=0.7)
    return figure


def _cortex(maps: Sequence[Map], sheets: Sequence[tuple]) -> Figure:
    """A sheet has polygons, their corners' columns, their light, and whether it is voxelwise."""
    figure, axes = _rows(maps, height=2.0)
    for each, panel in zip(maps, axes, strict=True):
        for faces, columns, light, voxelwise in sheets:
            values, marked = each.at(columns)
            strongest = np.nan_to_num(np.abs(values), nan=-1).argmax(axis=1)
            colours = each.scale.to_rgba(values[np.arange(len(values)), strongest])[:, :3] * light
            # A mesh's triangles are too many for a vector file, unlike whole regions.
            look = {"ec": "0.5", "lw": 0.3} if isinstance(faces, list) else AS_PIXELS
            panel.add_collection(PolyCollection(faces, fc=colours, **look))
            borders = np.flatnonzero(marked.any(axis=1) & (np.ptp(columns, axis=1) > 0))
            if voxelwise:
                panel.scatter(*faces[marked].T, **CIRCLE)
            else:
                outlines = [faces[border] for border in borders]
                panel.add_collection(PolyCollection(outlines, fc="none", ec="black", lw=0.9))
        panel.set(xticks=list(TICKS), xticklabels=TICKS.values(), aspect="equal", xmargin=0.01)
        panel.autoscale()
    return figure


def _matrices(maps: Sequence[Map], columns: Array, parcels: Sequence[str]) -> Figure:
    figure, axes = _rows(maps, height=6.2)
    places, labels, borders = _ticks(parcels)
    for each, panel in zip(maps, axes, strict=True):
        (square, marked), scale = each.at(columns), each.scale
        panel.imshow(scale.to_rgba(square), interpolation="none")
        down, across = np.nonzero(~np.isnan(square))
        if len(square) > 100 and len(down) < 0.02 * square.size:  # cells too small to be seen
            colours = scale.to_rgba(square[down, across])
            panel.scatter(across, down, s=6, c=colours, marker="s", lw=0)
        panel.scatter(*np.nonzero(marked.T), **CIRCLE)
        for border in borders:
            panel.axhline(border, color="white", lw=0.5, zorder=0.5)
            panel.axvline(border, color="white", lw=0.5, zorder=0.5)
        panel.set_xticks(places, labels, rotation=90, parse_math=False)
        panel.set_yticks(places, labels, parse_math=False)
    return figure


def _ticks(parcels: Sequence[str]) -> tuple[Array, list[str], Array]:
    """Every parcel's name if they fit; else networks, as LH_Vis of LH_Vis_1; else some names."""
    names = [re.sub(r"^\d+Networks_", "", name) for name in parcels]
    networks = ["_".join(re.sub(r"_?\d+$", "", name).split("_")[:2]) for name in names]
    runs = [(network, len(list(run))) for network, run in groupby(networks)]
    if len(names) > MOST_TICKS and 1 < len(runs) <= MOST_TICKS:
        sizes = np.array([size for _, size in runs])
        ends = np.cumsum(sizes) - 0.5
        return ends - sizes / 2, [network[:30] for network, _ in runs], ends[:-1]
    places = np.arange(0, len(names), -(-len(names) // MOST_TICKS))
    return places, [names[place][:30] for place in places], np.empty(0)


def _rows(maps: Sequence[Map], height: float) -> tuple[Figure, list[Axes]]:
    """A figure with a title, a bare panel and a colour bar for each map."""
    figure, axes = panels(len(maps), height=height)
    for each, panel in zip(maps, axes, strict=True):
        panel.set_title(textwrap.fill(each.title, 80, max_lines=2), size=10, parse_math=False)
        panel.set(xticks=[], yticks=[], frame_on=False)
        panel.tick_params(length=0, labelsize=8)
        bar = figure.colorbar(each.scale, ax=panel, pad=0.01, aspect=8 * height)
        bar.set_label(textwrap.fill(each.label, int(13 * height)), parse_math=False)
    return figure, axes
