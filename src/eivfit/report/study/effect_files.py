"""The tables and maps of a study's effects."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from eivfit.inference import Components
from eivfit.io.output import write_csv, write_frame
from eivfit.report.study.maps import along, leading_maps, peaks
from eivfit.report.study.wording import Side
from eivfit.study.effects.estimates import COLUMNS, Estimates
from eivfit.study.effects.findings import Findings
from eivfit.study.record import StudyRecord

MOST_MAPS = 16  # in each file
MOST_PEAKS = 100  # in each map
ROW_GROUP = 250_000
# What each map holds where it has no value.
OUTSIDE = {"estimate": 0, "stderr": 0, "p": 1, "q": 1, "p_familywise": 1}


def write_effects(study: StudyRecord, folder: Path) -> None:
    findings, (x, y) = study.analysis.findings, Side.both(study)
    write_frame(folder / "effects.csv", findings.table())
    if findings.abridged:
        _write_all(findings, folder / "effects.parquet")
    if findings.between is not None:
        table = findings.table_of(findings.between)
        unused = ["kind", "uncorrected", "p_familywise"]
        write_frame(folder / "between_groups.csv", table.drop(columns=unused))
    if x.spaces or y.spaces:
        _write_maps(findings, x, y, folder)
    _write_components(findings.components, x, y, folder)


def _write_all(findings: Findings, path: Path) -> None:
    """In blocks, with each name stored once."""
    blocks = _blocks(findings)
    first = next(blocks)
    with parquet.ParquetWriter(
        path, first.schema, use_dictionary=first.schema.names[:3], compression="none"
    ) as file:
        file.write_table(first)
        for block in blocks:
            file.write_table(block)


def _blocks(findings: Findings) -> Iterator[pa.Table]:
    for estimates in (findings.marginal, findings.joint):
        for start in range(0, estimates.p.size, ROW_GROUP):
            if (tested := ~np.isnan(estimates.p.flat[start : start + ROW_GROUP])).any():
                yield _block(findings, estimates, start + np.flatnonzero(tested))


def _block(findings: Findings, estimates: Estimates, cells: np.ndarray) -> pa.Table:
    rows, columns = np.divmod(cells, len(findings.y_names))
    labels = {
        "covariate": pa.DictionaryArray.from_arrays(rows, findings.x_names),
        "response": pa.DictionaryArray.from_arrays(columns, findings.y_names),
        "kind": pa.DictionaryArray.from_arrays(0 * rows, [estimates.kind]),
    }
    return pa.table(labels | {name: getattr(estimates, name)[rows, columns] for name in COLUMNS})


def _write_maps(findings: Findings, x: Side, y: Side, folder: Path) -> None:
    contents, found = [], []
    for side, other in [pair for pair in [(y, x), (x, y)] if pair[0].spaces]:
        for estimates in findings.kinds:
            maps = np.sort(leading_maps(estimates, side, MOST_MAPS))
            titles = [other.names[index] for index in maps]
            stem = f"effects_{estimates.kind}_{side.letter.lower()}"
            for name, outside in OUTSIDE.items():
                if estimates.kind == "marginal" or name != "p_familywise":
                    values = along(side, getattr(estimates, name))[maps]
                    side.save_maps(values, titles, folder / f"{stem}_{name}", outside)
            contents += [(f"{stem}_*", place, title) for place, title in enumerate(titles, 1)]
            found += peaks(estimates, side, maps, MOST_PEAKS)
    write_frame(
        folder / "effects_maps.csv", pd.DataFrame(contents, columns=["files", "map", "variable"])
    )
    rows = [
        asdict(peak.effect)
        | {"covariate": x.names[peak.effect.covariate], "response": y.names[peak.effect.response]}
        | {"place": peak.place, "size": peak.size}
        for peak in found
    ]
    columns = ["covariate", "response", "kind", "place", "size", *COLUMNS]
    write_frame(folder / "peaks.csv", pd.DataFrame(rows, columns=columns))


def _write_components(components: Components | None, x: Side, y: Side, folder: Path) -> None:
    labels = {"side": ["X"] * len(x.names) + ["Y"] * len(y.names), "variable": x.names + y.names}
    columns = {}
    if components is not None and components.count:
        titles = [f"component {index + 1}" for index in range(components.count)]
        x.save_maps(components.x.estimate, titles, folder / "components_x")
        y.save_maps(components.y.estimate, titles, folder / "components_y")
        for index in range(components.count):
            for name, field in [("loading", "estimate"), ("lower", "lower"), ("upper", "upper")]:
                sides = (getattr(side, field)[index] for side in (components.x, components.y))
                columns[f"{name}_{index + 1}"] = np.concatenate(list(sides))
    values = np.reshape(list(columns.values()), (len(columns), len(labels["side"]))).T
    write_csv(folder / "components.csv", labels, list(columns), values)
