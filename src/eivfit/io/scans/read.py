"""Turn files that hold one scan each into tables with a row for each scan."""

from collections.abc import Iterable, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from eivfit.io.options import Reading
from eivfit.io.scans.connectome import Matrix, MatrixSpace, stack_edges
from eivfit.io.scans.freesurfer import read_stats
from eivfit.io.scans.labels import read_labels
from eivfit.io.scans.names import (
    describe,
    entity,
    identify,
    in_counting_order,
    is_image,
    suffix_of,
)
from eivfit.io.scans.parallel import read_each
from eivfit.io.scans.rows import by_kind, stack
from eivfit.io.scans.text import read_text
from eivfit.io.space import Fitted
from eivfit.io.tables.identifiers import named_like_id, session_columns
from eivfit.io.tables.table import Table

MANY = 10  # files of one role, which are then more likely people than tables to be joined
_TEXT = (".csv", ".tsv", ".txt", ".dat", ".1d", ".netcc", ".npy")


def read_scans(
    paths: Sequence[Path], side: str, reading: Reading, fitted: Fitted
) -> tuple[list[Table], list[Path]]:
    """The tables that the scans among `paths` make for X or Y (`side`), and the other paths."""
    may_repeat = reading.repeated_rows or reading.by_position
    images = in_counting_order([path for path in paths if is_image(path)])
    stats = in_counting_order([path for path in paths if suffix_of(path) == ".stats"])
    texts = in_counting_order([path for path in paths if suffix_of(path) in _TEXT])

    tables = _read_images(images, side, reading, fitted) if images else []
    tables += read_stats(stats, reading.measure, may_repeat)
    texts, from_texts = _read_texts(texts, side, reading, fitted)
    taken = {*images, *stats, *texts}
    return tables + from_texts, [path for path in paths if path not in taken]


def _read_images(paths: list[Path], side: str, reading: Reading, fitted: Fitted) -> list[Table]:
    if not (find_spec("nibabel") and find_spec("nilearn")):
        raise ValueError("images need nibabel and nilearn: install eivfit[images]")
    from eivfit.io.images.files import open_image, open_matrix
    from eivfit.io.images.stack import read_images

    if suffix_of(paths[0]) == ".nii" and open_image(paths[0]).is_matrix:
        matrices = read_each(open_matrix, paths, "Reading matrices")
        return [_edge_table(matrices, paths, side, reading, fitted)]
    return read_images(paths, side, reading, fitted)


def _read_texts(
    paths: list[Path], side: str, reading: Reading, fitted: Fitted
) -> tuple[list[Path], list[Table]]:
    """Of text files, those that hold one scan each, and their tables."""
    files = _of_people(paths, fitted)
    if not files:
        return [], []
    read = partial(read_text, labels=read_labels(reading), encoding=reading.encoding)
    first, people = read(files[0]), len({entity(path, "sub") or path for path in files})
    if isinstance(first, Table):
        sessions = session_columns(first) or (reading.scan and first.match(reading.scan))
        has_ids = any(named_like_id(name) for name in first.names if name not in (sessions or ()))
        if len(first.rows) == 1:
            ordinary = people == 1 and has_ids  # a table of one person, to be predicted
        else:
            few = people < MANY if has_ids else people == 1 and not sessions
            ordinary = few or not entity(files[0], "sub")
        if ordinary:
            return [], []

    def checked(path: Path) -> Any:
        content = first if path == files[0] else read(path)
        if isinstance(first, Matrix) != isinstance(content, Matrix):
            odd, square = (path, files[0]) if isinstance(first, Matrix) else (files[0], path)
            raise ValueError(f"{odd} is not a square matrix, as {square} is")
        if isinstance(content, Table) and len(content.rows) > 1 and not sessions:
            raise ValueError(
                f"{path} is one person's file, and has several rows. If they are sessions, name "
                "their column with --scan. For a time series, give its connectivity matrix"
            )
        return content

    contents = read_each(checked, files, "Reading files")
    if isinstance(first, Matrix):
        return files, [_edge_table(contents, files, side, reading, fitted)]
    tables = dict(zip(files, contents, strict=True))
    kinds = by_kind((path, table.columns) for path, table in tables.items())
    may_repeat = reading.repeated_rows or reading.by_position
    return files, [stack(kind, [tables[path] for path in kind], may_repeat) for kind in kinds]


def _of_people(paths: list[Path], fitted: Fitted) -> list[Path]:
    """The files that may each be one person's. Their shape then decides."""
    if named := [path for path in paths if entity(Path(*path.parts[-4:]), "sub")]:
        return named
    edges = any(isinstance(space, MatrixSpace) for space in fitted.spaces)
    return paths if len(paths) >= MANY or edges else []


def _edge_table(
    matrices: Iterable[Matrix], files: list[Path], side: str, reading: Reading, fitted: Fitted
) -> Table:
    text = identify(files, reading.repeated_rows or reading.by_position)
    like = next((space for space in fitted.spaces if isinstance(space, MatrixSpace)), None)
    values, space, notes = stack_edges(matrices, len(files), like, reading.zeros_of(side) == "real")
    rows = np.arange(1, len(files) + 1)
    return Table(describe(files), space.columns, values, rows, text, tuple(notes), space=space)
