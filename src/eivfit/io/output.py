"""Writing results: CSV that is safe in a spreadsheet, in a folder that changes only on success."""

import csv
import glob
import hashlib
import json
import os
import secrets
import shutil
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from eivfit.arrays import Array
from eivfit.io.messages import examples

if TYPE_CHECKING:
    import pandas as pd

SUMMARY, FIGURES = "summary.json", "figures"
_TABLES = (
    *("effects", "effects_maps", "peaks", "between_groups", "components", "measurement_error"),
    *("coefficients", "uncorrected", "intercepts", "predictions", "scores", "r2", "auc"),
    *("input_rows", "tests", "clusters"),
)
_MAPS = ("coefficients_[xy]", "components_[xy]", "effects_*", "r2")
_FIGURES = ("effects", "brain", "profiles", "slopes")
_MAP_ENDINGS = (".*nii", ".*nii.gz", ".*gii", ".*mg[hz]", "_matrix.csv")
# Every file that a study may write, so that a clash is found before it is fitted.
RESULT_FILES = (
    *(SUMMARY, "report.html", "model.npz", "predictions.npy", "effects.parquet"),
    *(f"{name}.csv" for name in _TABLES),
    *(stem + ending for stem in _MAPS for ending in _MAP_ENDINGS),
    *(f"{FIGURES}/{name}.{ending}" for name in _FIGURES for ending in ("pdf", "png")),
)


def as_text(name: object) -> str:
    """A name with an apostrophe before it where a spreadsheet would take it for a formula."""
    text = str(name)
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def write_csv(
    path: Path, labels: Mapping[str, Iterable], names: Sequence[str], values: Array
) -> None:
    """Columns of `labels`, then `values` under `names`. Missing values are empty."""
    template = ",%.10g" * len(names) + "\n"
    with path.open("w", encoding="utf-8", newline="") as file:
        # The labels' writer leaves its line open for the numbers, which are formatted at once.
        cells = csv.writer(file, lineterminator="", quoting=csv.QUOTE_ALL)
        cells.writerow(map(as_text, [*labels, *names]))
        file.write("\n")
        for *row_labels, row in zip(*labels.values(), values, strict=True):
            cells.writerow(map(as_text, row_labels))
            file.write((template % tuple(row.tolist())).replace("nan", ""))


def write_frame(path: Path, frame: pd.DataFrame) -> None:
    """A frame's columns of text and whole numbers, then its other numbers."""
    numbers = frame.select_dtypes(["float32", "float64"])
    labels = {str(name): frame[name].tolist() for name in frame if name not in numbers}
    write_csv(path, labels, list(numbers.columns), numbers.to_numpy(float))


def check_folder(out: Path, patterns: Iterable[str], inputs: Iterable[Path] = ()) -> None:
    """Refuse to write over `inputs`, or over files like `patterns` that no earlier run wrote."""
    nearest = next(path for path in (out, *out.parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise ValueError(f"{nearest} is not a folder in which results can be written")
    own = _earlier_files(out)
    present = {_name(path, out) for pattern in patterns for path in out.glob(pattern)}
    if foreign := present - own:
        raise ValueError(
            f"{out} holds {examples(sorted(foreign))}, which eivfit did not write: "
            "choose another folder"
        )
    if used := [p for p in inputs if p.name in own and p.samefile(out / p.name)]:
        raise ValueError(f"the input {used[0]} would be replaced: choose another folder")


def check_prediction_file(out: Path, inputs: Iterable[Path]) -> None:
    """Refuse to write predictions over anything but earlier predictions."""
    if out.suffix.lower() != ".csv":
        raise ValueError(f"--out takes the name of a .csv file to write, not {out}")
    check_folder(out.parent, [])
    if not out.exists():
        return
    if any(map(out.samefile, inputs)):
        raise ValueError(f"--out {out} would overwrite an input")
    if out.name in _earlier_files(out.parent):
        raise ValueError(f"--out {out} would overwrite one of a study's results")
    ours = _receipt(out).exists() and _receipt(out).read_bytes() == _digest(out)
    if out.stat().st_size and not ours:
        raise ValueError(
            f"--out {out} would overwrite a file that eivfit predict did not write, or that was "
            "changed since: choose another name, or delete it"
        )


@contextmanager
def staged_folder(out: Path) -> Iterator[Path]:
    """A scratch folder whose files replace the earlier run's once all are written."""
    check_folder(out, [])
    with _scratch(out, ".eivfit-") as scratch:
        yield scratch
        names = files_in(scratch)
        check_folder(out, map(glob.escape, names))
        check_folder(out / FIGURES, [])
        for name in _earlier_files(out) - names:
            (out / name).unlink(missing_ok=True)
        for name in sorted(names, key=lambda name: name != SUMMARY):  # it lists what is ours
            (out / name).parent.mkdir(exist_ok=True)
            (scratch / name).replace(out / name)


@contextmanager
def staged_file(path: Path) -> Iterator[Path]:
    """A scratch file that takes the place of `path` once it is whole."""
    with _scratch(path.parent, f".partial-{zlib.crc32(os.fsencode(path.name)):08x}-") as scratch:
        yield scratch / path.name
        (scratch / path.name).replace(path)


@contextmanager
def staged_predictions(path: Path) -> Iterator[Path]:
    """The same, with a receipt by which a later run knows the file as its own."""
    with staged_file(path) as draft:
        yield draft
        _receipt(path).write_bytes(_digest(draft))


@contextmanager
def _scratch(parent: Path, prefix: str) -> Iterator[Path]:
    """A new folder in `parent`, in place of any that a killed run left."""
    left = [path for path in parent.glob(prefix + "?" * 8) if path.is_dir()]
    # On Windows, files made in a folder of tempfile's would stay closed to all but their owner.
    scratch = parent / (prefix + secrets.token_hex(4))
    scratch.mkdir(parents=True)
    try:
        for path in left:
            # Moved away whole, so that a run which is still alive fails, and publishes no part.
            with suppress(OSError):
                shutil.rmtree(path.rename(scratch / path.name))
        yield scratch
    except OSError:
        if scratch.exists():
            raise
        raise ValueError(f"another run is writing to {parent}: give each its own --out") from None
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def files_in(folder: Path) -> set[str]:
    """A folder's files and its figures, as summary.json lists them."""
    paths = [*folder.iterdir(), *folder.glob(f"{FIGURES}/*")]
    return {_name(path, folder) for path in paths} - {FIGURES}


def _name(path: Path, folder: Path) -> str:
    return path.relative_to(folder).as_posix()


def _receipt(path: Path) -> Path:
    return path.with_name(f".{path.name}.sha256")


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().encode()


def _earlier_files(out: Path) -> set[str]:
    try:
        listed = json.loads((out / SUMMARY).read_bytes())["eivfit"]["files"]
    except OSError, ValueError, KeyError, TypeError:
        return set()
    return {name for name in files_in(out) if name in listed}
