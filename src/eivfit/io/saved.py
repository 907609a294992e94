"""The saved model: a NumPy .npz of plain arrays with a JSON header, never a pickle.

Every entry is named here, and in docs/saved-model.md, so that renaming a field changes no file.
"""

import json
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from eivfit.arrays import Array
from eivfit.io.saved_spaces import Json, space_entries, space_from
from eivfit.io.space import Fitted, Space
from eivfit.io.variables import Variable
from eivfit.model import Affine, Logistic, Model
from eivfit.moments.calibration import Calibration

FORMAT, VERSION = "eivfit-model", 2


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
        "covariates": [_variable_record(variable) for variable in saved.covariates],
        "confounds": [_variable_record(variable) for variable in saved.confounds],
        "responses": saved.responses,
        "reading": saved.reading,
        "spaces": [record for record, _ in spaces],
    }
    parts = {
        "x_from_confounds": _affine_entries(model.x_from_confounds),
        "y_from_confounds": _affine_entries(model.y_from_confounds),
        "effect": _affine_entries(model.effect),
        "calibration": _calibration_entries(model.calibration),
        "logistic": _logistic_entries(model.logistic) if model.logistic else {},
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
        with path.open("rb") as raw, np.lib.npyio.NpzFile(raw, allow_pickle=False) as file:
            entries = dict(file)
        header = json.loads(entries["header"].tobytes())
        if header["format"] != FORMAT:
            raise ValueError("another program's file")
        if (version := header["version"]) <= VERSION:
            return _build(header, entries)
    except zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError:
        raise ValueError(f"{path} is not a model saved by eivfit fit, or is damaged") from None
    except ModuleNotFoundError:
        raise ValueError(f"{path} is a model of images: install eivfit[images]") from None
    raise ValueError(f"{path} has format {version}, and this eivfit reads up to {VERSION}: upgrade")


def _build(header: Json, entries: Mapping[str, Array]) -> SavedModel:
    def part(name: str) -> dict[str, Array]:
        return {
            key.partition(".")[2]: entries[key] for key in entries if key.startswith(f"{name}.")
        }

    model = Model(
        _affine(part("x_from_confounds")),
        _affine(part("y_from_confounds")),
        _affine(part("effect")),
        _calibration(part("calibration")),
        _logistic(part("logistic")) if part("logistic") else None,
    )
    records = header["spaces"] if header["version"] > 1 else []
    return SavedModel(
        model,
        [_variable(record) for record in header["covariates"]],
        [_variable(record) for record in header["confounds"]],
        header["responses"],
        header["reading"],
        [space_from(record, part(f"space{number}")) for number, record in enumerate(records)],
        header["version"],
    )


def _variable_record(variable: Variable) -> Json:
    return {
        "name": variable.name,
        "column": variable.column,
        "file": variable.file,
        "level": variable.level,
        "levels": variable.levels,
    }


def _variable(record: Json) -> Variable:
    levels = tuple(record["levels"])
    return Variable(record["name"], record["column"], record["file"], record["level"], levels)


def _affine_entries(affine: Affine) -> dict[str, Array]:
    return {"coefficients": affine.coefficients, "intercept": affine.intercept}


def _affine(entries: Mapping[str, Array]) -> Affine:
    return Affine(entries["coefficients"], entries["intercept"])


def _calibration_entries(calibration: Calibration) -> dict[str, Array]:
    return {
        "mean": calibration.mean,
        "scale": calibration.scale,
        "basis": np.asarray(calibration.detached().basis),
        "variances": calibration.variances,
        "rest": calibration.rest,
        "noise_share": calibration.noise_share,
        "rest_share": calibration.rest_share,
    }


def _calibration(entries: Mapping[str, Array]) -> Calibration:
    return Calibration(
        mean=entries["mean"],
        scale=entries["scale"],
        basis=entries["basis"],
        variances=entries["variances"],
        rest=entries["rest"],
        noise_share=entries["noise_share"],
        rest_share=entries.get("rest_share", np.zeros(0)),
    )


def _logistic_entries(logistic: Logistic) -> dict[str, Array]:
    return {
        "responses": logistic.responses,
        "low": logistic.low,
        "high": logistic.high,
        "intercept": logistic.intercept,
        "slope": logistic.slope,
    }


def _logistic(entries: Mapping[str, Array]) -> Logistic:
    return Logistic(
        responses=entries["responses"],
        low=entries["low"],
        high=entries["high"],
        intercept=entries["intercept"],
        slope=entries["slope"],
    )
