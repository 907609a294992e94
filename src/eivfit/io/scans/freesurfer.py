"""FreeSurfer's statistics, named as aparcstats2table and asegstats2table name them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from eivfit.io.messages import examples
from eivfit.io.options import MEASURES
from eivfit.io.scans.names import hinted_side, stated_side
from eivfit.io.scans.parallel import read_each
from eivfit.io.scans.rows import by_kind, one_row, stack
from eivfit.io.tables.table import Table

# Measures of the header that serve as confounds. Wildcards pass over these names.
_TOTALS = re.compile("[es]TIV|ICV|BrainSegVol(NotVent)?|TotalGrayVol|SurfaceHoles")
_ALIASES = {"EstimatedTotalIntraCranialVol": "eTIV", "SegmentedTotalIntracranialVol": "sTIV"}
_CORTEX_TOTALS = {"thickness": "MeanThickness", "area": "WhiteSurfArea"}
_SUBFIELDS = ["Index", "Index", "NVoxels", "Volume_mm3", "StructName"]  # which name no columns


class _Stats(NamedTuple):
    regions: dict[str, float]
    keys: list[str]  # what each region keeps between FreeSurfer's versions
    totals: dict[str, float]


def read_stats(paths: Sequence[Path], measures: Sequence[str], may_repeat: bool) -> list[Table]:
    """A table for each kind of file, in which a region has its commonest name."""
    read = read_each(lambda path: _read(path, measures), paths, "Reading files")
    stats, tables = dict(zip(paths, read, strict=True)), []
    for files in by_kind((path, list(own.regions)) for path, own in stats.items()):
        kind = [stats[path] for path in files]
        times = Counter(pair for own in kind for pair in zip(own.keys, own.regions, strict=True))
        name_of = dict(sorted(times, key=lambda pair: (times[pair], -len(pair[1]), pair)))
        rows = []
        for path, (regions, keys, totals) in zip(files, kind, strict=True):
            values = dict(zip((name_of[key] for key in keys), regions.values(), strict=True))
            rows.append(one_row(path, values | totals))
        table = stack(files, rows, may_repeat)
        if renamed := [f"{name} as {name_of[key]}" for key, name in times if name != name_of[key]]:
            note = f"{table.source}: being one region, read {examples(renamed)}."
            table = replace(table, notes=(*table.notes, note))
        tables.append(table)
    return tables


def _read(path: Path, measures: Sequence[str]) -> _Stats:
    """Each region's `measures` from a file like lh.aparc.stats; from others, its volume or mean."""
    header: dict[str, list[str]] = {}
    totals, regions = {}, []
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    for number, line in enumerate(lines, 1):
        match line.replace("#", "# ", 1).split():
            case ["#", "Measure", *_] if len(fields := line.split(",")) > 3:
                # FreeSurfer 6 leaves out the comma after CortexVol, so count from the end.
                totals[fields[1].split()[0]] = (number, fields[-2])
            case ["#", key, *words]:
                header[key] = words
            case [first, *rest] if first != "#":
                regions.append((number, [first, *rest]))
    fields = header.get("ColHeaders", _SUBFIELDS)
    if "StructName" not in fields or not regions:
        raise ValueError(f"{path} has no table of regions, as aseg.stats and lh.aparc.stats have")
    if header.get("NRows", [str(len(regions))]) != [str(len(regions))]:
        raise ValueError(f"{path} has {len(regions)} of its {header['NRows'][0]} rows")

    wanted = {name: name for name in totals if _TOTALS.fullmatch(name)} | _ALIASES
    side = _side(path, header)
    if "Index" in fields or "SegId" in fields:
        columns = {"": "Volume_mm3" if "Volume_mm3" in fields else "Mean"}
    elif side:
        columns = {f"_{measure}": MEASURES[measure] for measure in measures}
        wanted |= {f"{side}{name}_{kind}": name for kind, name in _CORTEX_TOTALS.items()}
    else:
        raise ValueError(f"{path} does not say its hemisphere: begin its name with lh. or rh.")
    if absent := [column for column in columns.values() if column not in fields]:
        raise ValueError(f"{path} has no column {absent[0]}")

    values, keys = {}, []
    for after, column in columns.items():
        for number, cells in regions:
            if len(cells) != len(fields):
                raise ValueError(f"{path}, line {number} has {len(cells)} cells, not {len(fields)}")
            row = dict(zip(fields, cells, strict=True))
            sided = not after and re.search(r"(?i)\b(left|right|[lr]h)(\b|_)", row["StructName"])
            name = ("" if sided else side) + row["StructName"] + after
            key = row.get("SegId", name.replace("&", "_and_"))
            if name in values or key in keys:
                raise ValueError(f"{path}, line {number}: {name} is listed twice")
            values[name] = _number(path, number, row[column])
            keys.append(key)
    found = {name: _number(path, *totals[key]) for name, key in wanted.items() if key in totals}
    return _Stats(values, keys, found)


def _side(path: Path, header: dict[str, list[str]]) -> str:
    """lh_ or rh_, if the file is of one hemisphere."""
    if header.get("hemi") in (["lh"], ["rh"]):
        return f"{header['hemi'][0]}_"
    side = stated_side(path) or hinted_side(path)
    return side and f"{side.lower()}h_"


def _number(path: Path, line: int, cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        raise ValueError(f"{path}, line {line}: {cell.strip()!r} is not a number") from None
