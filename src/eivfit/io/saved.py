"""The saved model: a NumPy .npz of plain arrays with a JSON header, never a pickle.

Every entry is named here, and in docs/saved-model.md: a field's new name would be a new format.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np

from eivfit.arrays import Array
from eivfit.io.saved_spaces import Json, space_entries, space_from
from eivfit.io.space import Fitted, Space
from eivfit.io.variables import Variable
from eivfit.model import Affine, Logistic, Model
from eivfit.moments.calibration import Calibration

FORMAT, VERSION = "eivfit-model", 2
_VARIABLE = ("name", "column", "file", "level", "levels")
_AFFINE = ("coefficients", "intercept")
_CALIBRATION = ("mean", "scale", "basis", "variances", "rest", "noise_share", "rest_share")
_LOGISTIC = ("responses", "low", "high", "intercept", "slope")


@dataclass(frozen=True, eq=False)
class SavedModel:
    model: Model
    covariates: list[Variable]
    confounds: list[Variable]
    responses: list[str]
    reading: dict[str, Any]  # the options with which the files were read
    spaces: Sequence[Space] = ()  # of X
    version: int = VERSION  # of the file that it came from

    @property
    def fitted(self) -> Fitted:
        return Fitted(self.spaces, format_1=self.version == 1)


def save_model(saved: SavedModel, path: Path) -> None:
    model, spaces = saved.model, [space_entries(space) for space in saved.spaces]
    assert model.calibration is not None
    header = {
        "format": FORMAT,
        "version": VERSION,
        "covariates": [_fields(variable, _VARIABLE) for variable in saved.covariates],
        "confounds": [_fields(variable, _VARIABLE) for variable in saved.confounds],
        "responses": saved.responses,
        "reading": saved.reading,
        "spaces": [record for record, _ in spaces],
    }
    parts = {
        "x_from_confounds": _fields(model.x_from_confounds, _AFFINE),
        "y_from_confounds": _fields(model.y_from_confounds, _AFFINE),
        "effect": _fields(model.effect, _AFFINE),
        "calibration": _fields(model.calibration.detached(), _CALIBRATION),
        "logistic": _fields(model.logistic, _LOGISTIC) if model.logistic else {},
        **{f"space{number}": arrays for number, (_, arrays) in enumerate(spaces)},
    }
    entries: dict[str, Any] = {
        f"{part}.{name}": array for part, arrays in parts.items() for name, array in arrays.items()
    }
    np.savez(path, header=np.frombuffer(json.dumps(header).encode(), dtype=np.uint8), **entries)


def load_model(path: Path) -> SavedModel:
    if not path.is_file():
        raise ValueError(f"{path}: no such file")
    try:
        with ZipFile(path) as archive, np.load(path, allow_pickle=False) as file:
            # An entry that seems to have a comment has swallowed the names of the next ones.
            if archive.testzip() or any(entry.comment for entry in archive.infolist()):
                raise ValueError("a damaged archive")
            entries = dict(file)
        header = json.loads(entries["header"].tobytes())
        if header["format"] != FORMAT:
            raise ValueError("another program's file")
        if (version := header["version"]) <= VERSION:
            return _tried(_build(header, entries))
    except ModuleNotFoundError:
        raise ValueError(f"{path} is a model of images: install eivfit[images]") from None
    except MemoryError, PermissionError:
        raise
    except Exception:  # zipfile and NumPy raise whatever their parsers meet
        raise ValueError(f"{path} is not a model saved by eivfit fit, or is damaged") from None
    raise ValueError(f"{path} has format {version}, and this eivfit reads up to {VERSION}: upgrade")


def _build(header: Json, entries: Mapping[str, Array]) -> SavedModel:
    def part(name: str) -> dict[str, Array]:
        return {
            key.partition(".")[2]: entries[key] for key in entries if key.startswith(f"{name}.")
        }

    model = Model(
        Affine(**part("x_from_confounds")),
        Affine(**part("y_from_confounds")),
        Affine(**part("effect")),
        Calibration(**part("calibration")),
        Logistic(**part("logistic")) if part("logistic") else None,
    )
    records = header["spaces"] if header["version"] > 1 else []
    return SavedModel(
        model,
        [_variable(record) for record in header["covariates"]],
        [_variable(record) for record in header["confounds"]],
        header["responses"],
        dict(header["reading"]),
        [space_from(record, part(f"space{number}")) for number, record in enumerate(records)],
        header["version"],
    )


def _tried(saved: SavedModel) -> SavedModel:
    """A model whose parts fit each other predicts a number for each response."""
    x, confounds = np.zeros((1, len(saved.covariates))), np.zeros((1, len(saved.confounds)))
    if np.isfinite(saved.model.predict(x, confounds)).sum() != len(saved.responses):
        raise ValueError("parts that do not fit")
    return saved


def _fields(part: object, names: Sequence[str]) -> dict[str, Any]:
    return {name: getattr(part, name) for name in names}


def _variable(record: Json) -> Variable:
    return replace(Variable(**record), levels=tuple(record["levels"]))
