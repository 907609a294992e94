from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from eivfit import fit_study
from eivfit.io.log import Log
from eivfit.io.options import Inputs, Reading
from eivfit.io.sources import load_sources
from eivfit.study.assemble import assemble
from eivfit.study.spec import StudySpec


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def people(rng):
    """Forty people: covariates a, b and c, responses u and v, an age and a site."""
    x, age = rng.normal(size=(40, 3)), rng.uniform(20, 60, 40)
    y = x @ [[1, 0.5], [-1, -0.5], [0, 0]] + 0.02 * age[:, None] + 0.3 * rng.normal(size=(40, 2))
    frame = pd.DataFrame(np.c_[x, y, age].round(5), columns=[*"abcuv", "age"])
    frame["site"] = np.tile(["Bern", "Graz", "Lyon", "Oslo"], 10)
    return frame.set_index(pd.Index([f"sub-{n:03}" for n in range(1, 41)], name="participant_id"))


@pytest.fixture
def save():
    def save(name, frame, **options):
        frame.to_csv(name, sep="\t" if Path(name).suffix == ".tsv" else ",", **options)
        return name

    return save


@pytest.fixture
def files(people, save):
    save("X.csv", people[[*"abc"]])
    save("Y.csv", people[[*"uv"]])
    save("participants.tsv", people[["age", "site"]])


@pytest.fixture
def load():
    def load(x="X.csv", y="Y.csv", **options):
        spec, log = StudySpec.from_mapping({"x": x, "y": y, **options}), Log()
        sources = load_sources(Inputs.of(spec), Reading.of(spec), log)
        return assemble(sources, spec, log)[0], log

    return load


@pytest.fixture(scope="session")
def fit():
    """A study of one table, which may be a dict of columns."""

    def fit(table, x="x", y="y", **options):
        table = pd.DataFrame(table)
        options = {"x_columns": x, "y_columns": y, "permutations": 39} | options
        return fit_study(table, table, **options)

    return fit


@pytest.fixture(scope="session")
def effect():
    """The one row of a study's effects that has these values."""

    def effect(study, covariate="x", kind="marginal", **more):
        rows = study.effects
        for column, value in {"covariate": covariate, "kind": kind, **more}.items():
            rows = rows[rows[column] == value]
        assert len(rows) == 1, study.effects[["covariate", "response", "kind", "term"]]
        return rows.iloc[0]

    return effect
