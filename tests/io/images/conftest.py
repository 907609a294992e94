import gzip
from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from nibabel.cifti2 import BrainModelAxis, LabelAxis, ScalarAxis
from nibabel.gifti import GiftiDataArray, GiftiLabel

from eivfit.io.log import Log
from eivfit.io.options import Inputs, Reading
from eivfit.io.sources import load_sources
from eivfit.study.spec import parse_options


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Files:
    """Writers of small files, each of which returns the name that it was given."""

    AFFINE = np.array([[2.0, 0, 0, -3], [0, 2, 0, -5], [0, 0, 3, 1], [0, 0, 0, 1]])

    def volume(self, name, data, affine=AFFINE, code=2, dtype=None):
        data = np.asarray(data)
        data = data.astype(np.int32) if data.dtype.kind in "bi" else data
        image = nib.Nifti1Image(data, affine, dtype=dtype)
        image.set_sform(affine, code)
        nib.save(image, self.path(name))
        return name

    def surface(self, name, values, labels=None, structure=None):
        values = np.asarray(values)
        array = GiftiDataArray(values.astype("i4" if values.dtype.kind == "i" else "f4"))
        image = nib.GiftiImage(darrays=[array])
        if structure:
            image.meta["AnatomicalStructurePrimary"] = structure
        for key, text in (labels or {}).items():
            image.labeltable.labels.append(label := GiftiLabel(key))
            label.label = text
        content = image.to_bytes()
        self.path(name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return name

    def cifti(self, name, values, axis, labels=None):
        table = {key: (text, (0, 0, 0, 1)) for key, text in (labels or {}).items()}
        maps = LabelAxis(["atlas"], table) if labels else ScalarAxis(["map"])
        nib.save(nib.Cifti2Image(np.float32([values]), (maps, axis)), self.path(name))
        return name

    def annot(self, name, keys, names):
        colours = np.c_[np.arange(1, len(names) + 1), np.zeros((len(names), 3), dtype=int)]
        nib.freesurfer.write_annot(self.path(name), np.array(keys), colours, names)
        return name

    def text(self, name, content):
        self.path(name).write_text(content, encoding="utf-8")
        return name

    def cortex(self, left, right, vertices=6):
        halves = zip((left, right), ("CortexLeft", "CortexRight"), strict=True)
        first, second = (BrainModelAxis.from_surface(np.array(v), vertices, s) for v, s in halves)
        return first + second

    def path(self, name):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        return Path(name)


@pytest.fixture(scope="session")
def write():
    return Files()


class Read:
    """What a study would get from these files."""

    def __init__(self, x, fitted=None, **options):
        options, log = parse_options({"x": x, **options}), Log()
        self.sources = load_sources(Inputs.of(options), Reading.of(options), log, fitted)
        self.notes = "\n".join(log.lines())
        self.spaces = [source.table.space for source in self.sources.x]
        self.table = pd.concat(map(self.frame, self.sources.x), axis=1)

    @staticmethod
    def frame(source):
        return pd.DataFrame(source.table.values, source.spelt, source.table.columns)


@pytest.fixture(scope="session")
def read():
    return Read
