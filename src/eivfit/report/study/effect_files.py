"""The tables and maps of a study's effects."""

from pathlib import Path

import numpy as np
import pandas as pd

from eivfit.io.neighbours import neighbours
from eivfit.io.output import write_frame
from eivfit.report.study.found import clearest_maps
from eivfit.report.study.sides import Side
from eivfit.study.effects.estimates import LEVEL, Estimates
from eivfit.study.effects.findings import Findings
from eivfit.study.record import StudyRecord

MOST_MAPS = 16  # of each term, in one file
ROW_GROUP = 250_000
# What each map holds where it has no value.
OUTSIDE = {"estimate": 0, "stderr": 0, "p": 1, "q": 1, "p_familywise": 1, "p_cluster": 1}


def write_effects(study: StudyRecord, folder: Path) -> None:
    findings, (x, y) = study.findings, Side.both(study)
    write_frame(folder / "effects.csv", table := findings.table())
    if findings.abridged:
        _write_all(findings, table, folder / "effects.parquet")
    if len(tests := findings.tests()):
        write_frame(folder / "tests.csv", tests)
    if study.between is not None:
        table = findings.table_of(study.between).drop(
            columns=["kind", "uncorrected", "p_familywise"]
        )
        write_frame(folder / "between_groups.csv", table)
    if clustered := [e for e in findings.marginal if e.clusters is not None]:
        clusters = pd.concat([_clusters(findings, e, x, y) for e in clustered])
        write_frame(folder / "peaks.csv", clusters[clusters["p_cluster"] <= LEVEL])
        if len(clusters):
            write_frame(folder / "clusters.csv", clusters)
    if x.spaces or y.spaces:
        _write_maps(findings, x, y, folder)
    _write_components(findings, x, y, folder)


def _write_all(findings: Findings, like: pd.DataFrame, path: Path) -> None:
    """In blocks, with the columns of effects.csv."""
    import pyarrow as pa
    from pyarrow import parquet

    schema = pa.Schema.from_pandas(like, preserve_index=False)
    names = [str(name) for name in like.select_dtypes(exclude="number")]
    options = {"use_dictionary": names, "write_statistics": False, "compression": "none"}
    with parquet.ParquetWriter(path, schema, **options) as file:
        for estimates in findings.written:
            absent = np.isnan(estimates["p"]) & np.isnan((estimates.correlated or estimates)["p"])
            for start in range(0, absent.size, ROW_GROUP):
                tested = start + np.flatnonzero(~absent.ravel()[start : start + ROW_GROUP])
                block = estimates.table(tested, findings.y_names, findings.x_sd)
                file.write_table(pa.Table.from_pandas(block.reindex(columns=like.columns), schema))


def _clusters(findings: Findings, estimates: Estimates, x: Side, y: Side) -> pd.DataFrame:
    """Each cluster's place, size and mass, and then its peak's row of effects.csv."""
    clusters = estimates.clusters
    assert clusters is not None
    rows, responses = clusters["row"].to_numpy(), clusters["response"].to_numpy()
    table = estimates.table(rows * len(y.names) + responses, y.names, findings.x_sd)
    side, peaks = y, responses
    if neighbours(y.names, y.spaces) is None:
        side, peaks = x, estimates.labels["variable"].to_numpy()[rows]
    table.insert(3, "place", [side.place(peak) for peak in peaks])
    table.insert(4, "size", clusters["size"].to_numpy())
    table.insert(5, "mass", clusters["mass"].to_numpy())
    table.insert(6, "p_cluster", table.pop("p_cluster"))
    return table


def _write_maps(findings: Findings, x: Side, y: Side, folder: Path) -> None:
    contents = []
    for side in [side for side in (y, x) if side.spaces]:
        for kind, families in [("marginal", findings.marginal), ("joint", findings.joint)]:
            chosen = (clearest_maps(estimates, side, MOST_MAPS) for estimates in families)
            maps = [one for own in chosen for one in sorted(own, key=lambda one: one.index)]
            titles = [(one.estimates.names if side is y else y.names)[one.index] for one in maps]
            stem = f"effects_{kind}_{side.letter.lower()}"
            for name, outside in OUTSIDE.items():
                if any(name in one.estimates.values for one in maps):
                    values = np.array([one.of(one.estimates[name]) for one in maps])
                    side.save_maps(values, titles, folder / f"{stem}_{name}", outside)
            for place, (one, title) in enumerate(zip(maps, titles, strict=True), 1):
                contents.append((f"{stem}_*", place, title, one.estimates.family))
    columns = ["files", "map", "variable", "term"]
    write_frame(folder / "effects_maps.csv", pd.DataFrame(contents, columns=columns))


def _write_components(findings: Findings, x: Side, y: Side, folder: Path) -> None:
    """On the side of X, the loadings are those of the first term's effects."""
    components, rows = findings.components, findings.marginal[0].names
    table = {"side": ["X"] * len(rows) + ["Y"] * len(y.names), "variable": rows + y.names}
    if components is not None and components.count:
        titles = [f"component {index + 1}" for index in range(components.count)]
        for space in x.spaces:
            space.save(components.x.estimate, rows, titles, folder / "components_x")
        y.save_maps(components.y.estimate, titles, folder / "components_y")
        for index in range(components.count):
            for name, field in [("loading", "estimate"), ("lower", "lower"), ("upper", "upper")]:
                sides = [getattr(side, field)[index] for side in (components.x, components.y)]
                table[f"{name}_{index + 1}"] = np.concatenate(sides).tolist()
    write_frame(folder / "components.csv", pd.DataFrame(table))
