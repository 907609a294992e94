"""A damaged model is refused in one line, or predicts as the whole one does."""

import json
from pathlib import Path

import numpy as np
import pytest

from eivfit.io.saved import load_model

WHOLE = Path(__file__).parent / "images" / "model-v2.npz"
REFUSAL = "is not a model saved by eivfit fit, or is damaged"


def prediction(path):
    saved = load_model(path)
    x, confounds = np.ones((1, len(saved.covariates))), np.ones((1, len(saved.confounds)))
    return saved.model.predict(x, confounds).tolist()


def test_no_changed_byte_changes_a_prediction(tmp_path):
    whole, expected, path = WHOLE.read_bytes(), prediction(WHOLE), tmp_path / "model.npz"
    directory = whole.index(b"PK\1\2")  # which no checksum covers
    for place in [*range(0, directory, 23), *range(directory, len(whole))]:
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x41]) + whole[place + 1 :])
        try:
            assert prediction(path) == expected
        except ValueError as error:
            assert str(error) == f"{path} {REFUSAL}"


@pytest.mark.parametrize("size", [0, 3, 1000, -1])
def test_a_file_cut_short_is_refused(tmp_path, size):
    (tmp_path / "model.npz").write_bytes(WHOLE.read_bytes()[:size])
    with pytest.raises(ValueError, match=REFUSAL):
        load_model(tmp_path / "model.npz")


@pytest.mark.parametrize(
    "change",
    [
        {"effect.coefficients": np.zeros((7, 7))},
        {"effect.intercept": np.full(2, np.nan)},
        {"calibration.mean": np.array(["a"])},
        {"logistic.responses": np.array([5])},
        {"covariates": []},
        {"responses": ["only"]},
        {"reading": None},
        {"version": "2"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_parts_that_do_not_fit_are_refused(tmp_path, change):
    with np.load(WHOLE) as file:
        entries = {name: change.get(name, array) for name, array in file.items()}
    header = json.loads(entries["header"].tobytes())
    text = json.dumps({name: change.get(name, value) for name, value in header.items()})
    np.savez(tmp_path / "model.npz", **entries | {"header": np.frombuffer(text.encode(), np.uint8)})
    with pytest.raises(ValueError, match=REFUSAL):
        load_model(tmp_path / "model.npz")
