"""A set of images as a table: parcel means, or a column for each voxel or vertex."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np

from eivfit.arrays import Array
from eivfit.io.images.coverage import Zeros, coverage_note, decide, meaning_of_zeros
from eivfit.io.images.files import Image, open_image
from eivfit.io.images.grids import Surface
from eivfit.io.images.plan import Plan, plans
from eivfit.io.images.regions import Regions
from eivfit.io.images.space import ImageSpace
from eivfit.io.limits import check_values
from eivfit.io.messages import examples, most_often, progress
from eivfit.io.options import Reading
from eivfit.io.scans.names import describe, identify
from eivfit.io.scans.parallel import read_each
from eivfit.io.space import Fitted
from eivfit.io.tables.table import Table

MOST_UNCOVERED = 0.25  # of the parcels; more suggests an atlas in another space


@dataclass(frozen=True, eq=False)
class _Scan:
    """One map, reduced to what is needed whichever its zeros turn out to mean."""

    names: list[str]
    values: Array  # of each voxel, or summed over each parcel
    meaning: Zeros | None
    zeros_at: int  # a checksum
    known: Array | None = None  # for each parcel: elements that are not NaN,
    nonzero: Array | None = None  # those of them that are not 0,
    sizes: Array | None = None  # and all


def read_images(paths: Sequence[Path], side: str, reading: Reading, fitted: Fitted) -> list[Table]:
    """A table for each hemisphere, of the images of X or of Y (`side`)."""
    return [_table(plan, reading) for plan in plans(paths, side, reading, fitted)]


def _table(plan: Plan, reading: Reading) -> Table:
    files, source = plan.files, describe(plan.files)
    stacked = len(files) == 1 and plan.first.count > 1
    rows = plan.first.count if stacked else len(files)
    check_values(source, rows * len(plan.regions.names), bytes_each=8)
    if stacked:
        text, who = {}, [f"map {row + 1}" for row in range(rows)]
        scans = progress(_scans(plan.first, plan.regions, plan), "Reading images", rows)
    else:
        text = identify(files, reading.repeated_rows or reading.by_position)
        who = [" ".join(labels) for labels in zip(*text.values(), strict=True)]
        scans = read_each(lambda path: _read_one(path, plan), files, "Reading images")

    reduce = _voxels if plan.regions.sizes is None else _parcel_means
    names, values, zeros, notes = reduce(scans, who, plan)
    regions = replace(plan.regions, names=names, notes=[])
    space = ImageSpace(regions, zeros, plan.tag, not plan.own_atlases, plan.meshes)
    notes = [*plan.regions.notes, *notes]
    numbers = np.arange(1, rows + 1)
    return Table(source, space.columns, values, numbers, text, tuple(notes), space=space)


def _read_one(path: Path, plan: Plan) -> _Scan:
    image = plan.first if path == plan.files[0] else open_image(path)
    if image.is_matrix:
        raise ValueError(f"{path} is a connectivity matrix, and {plan.files[0]} is not")
    if image.count > 1:
        raise ValueError(f"{path} holds {image.count} maps; give one map for each scan")
    (scan,) = _scans(image, plan.regions_of(image), plan)
    return scan


def _scans(image: Image, regions: Regions, plan: Plan) -> Iterator[_Scan]:
    if not regions.grid.matches(image.grid):
        fix = "resample it first"
        if isinstance(image.grid, Surface):
            fix = "give each person's own atlas, or resample all to one surface, such as fsaverage"
        if plan.fitted and regions.sizes is not None:
            fix = "resample it, or give --atlas"
        reference = "the images that were fitted" if plan.fitted else plan.files[0]
        raise ValueError(
            f"{image.path} is not on the grid of {reference}: it has {image.grid}, "
            f"not {regions.grid}; {fix}"
        )
    where = regions.grid.locate(image.grid, regions.elements)
    for whole in image.maps():
        values = whole[where].astype(np.float32, copy=False)
        values[where < 0] = np.nan
        if np.isinf(values).any():
            place = regions.grid.place(regions.elements[np.isinf(values).argmax()])
            raise ValueError(f"{image.path} is infinite at {place}: mask it, or make it NaN")
        zero, known = values == 0, ~np.isnan(values)
        meaning = meaning_of_zeros(values) if plan.zeros is None else Zeros.UNCLEAR
        scan = _Scan(
            regions.names,
            values,
            meaning if zero.any() else None,
            zlib.crc32(np.packbits(zero).data),
        )
        if regions.sizes is not None:
            sums, counts, zeros = (
                np.bincount(regions.column_of, weights, len(regions.names))
                for weights in (np.where(known, values, 0), known, zero)
            )
            scan = replace(
                scan, values=sums, known=counts, nonzero=counts - zeros, sizes=regions.sizes
            )
        yield scan


def _zeros(scans: Sequence[_Scan], plan: Plan) -> tuple[Zeros, list[str]]:
    """What the zeros mean, and a note if that was not stated."""
    if plan.zeros is not None:
        return plan.zeros, []
    source, meanings = describe(plan.files), [scan.meaning for scan in scans]
    zeros = decide(meanings, len({scan.zeros_at for scan in scans}) > 1, source)
    if not any(meanings):
        return zeros, []
    if zeros is Zeros.REAL:
        return zeros, [f"Zeros in {source} were taken as values; see --zeros."]
    return zeros, [f"Zeros in {source} were taken as not measured; see --zeros."]


def _voxels(
    scans: Iterable[_Scan], who: list[str], plan: Plan
) -> tuple[list[str], Array, Zeros, list[str]]:
    values, seen = np.empty((len(who), len(plan.regions.names)), dtype=np.float32), []
    for row, scan in enumerate(scans):
        values[row] = scan.values
        seen.append(replace(scan, values=values[row]))
    zeros, notes = _zeros(seen, plan)
    shares = np.empty(len(who))
    for row, own in enumerate(values):
        if zeros is Zeros.MISSING:
            own[own == 0] = np.nan
        shares[row] = 1 - np.isnan(own).mean()
    if shares.min() < 1:
        notes.append(coverage_note(describe(plan.files), shares, who, "the voxels or vertices"))
    if (poor := shares < plan.min_coverage * np.median(shares)).any():
        values[poor] = np.nan  # or the voxels that one scan lacks would be lost to all
        notes.append(
            f"Taken as missing, for under {plan.min_coverage:.0%} of the usual coverage: "
            f"{examples(np.array(who)[poor])}."
        )
    return plan.regions.names, values, zeros, notes


def _parcel_means(
    scans: Iterable[_Scan], who: list[str], plan: Plan
) -> tuple[list[str], Array, Zeros, list[str]]:
    seen, source = list(scans), describe(plan.files)
    zeros, notes = _zeros(seen, plan)
    names = list(dict.fromkeys(chain(plan.regions.names, *(scan.names for scan in seen))))
    position = {name: index for index, name in enumerate(names)}
    sums, counts, sizes = np.zeros((3, len(seen), len(names)))
    for row, scan in enumerate(seen):
        own = [position[name] for name in scan.names]
        sums[row, own], sizes[row, own] = scan.values, scan.sizes
        counts[row, own] = scan.nonzero if zeros is Zeros.MISSING else scan.known

    thin = counts < plan.min_coverage * sizes
    if (usually := thin.mean(axis=0) > 0.5).mean() > MOST_UNCOVERED and not plan.fitted:
        raise ValueError(
            f"{source}: most scans cover under {plan.min_coverage:.0%} of {usually.sum()} of the "
            f"{len(names)} parcels. Is the atlas in the same space? If the images are a slab or a "
            "skeleton, add --min-coverage 0; if their zeros are values, add --zeros real"
        )
    shares = counts.sum(axis=1) / sizes.sum(axis=1)
    if shares.min() < 1:
        notes.append(coverage_note(source, shares, who, "the atlas"))
    poor = thin | (counts == 0)
    if poor.any():
        notes.append(
            f"A parcel with no value, or under {plan.min_coverage:.0%} covered, is a missing "
            f"value: {most_often(names, poor.sum(axis=0), 'scan')}."
        )
    return names, (sums / np.where(poor, np.nan, counts)).astype(np.float32), zeros, notes
