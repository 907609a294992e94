from pathlib import Path
from runpy import run_path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from eivfit.papers.figures.tractometry.table import age_features, hemispheres, profiles

TABLE = Path(__file__).parents[2] / "data" / "tractometry.csv"
SCRIPT = run_path(str(Path(__file__).parents[2] / "workflow/scripts/tractometry_table.py"))


def test_the_committed_table_is_the_published_study():
    table = pd.read_csv(TABLE)
    X, Y = hemispheres(table)
    gaps = X.isna().any(axis=1) | Y.isna().any(axis=1)
    assert TABLE.stat().st_size < 1e6
    assert (X.shape, Y.shape, age_features(table).shape) == ((77, 9), (77, 36), (77, 400))
    assert (gaps.sum(), Y.isna().any(axis=1).sum()) == (11, 7)
    assert (table.age.min(), table.age[gaps].max(), table.age.max()) == (6, 11, 50)


def test_nodes_are_averaged_in_order_and_ages_joined_by_id():
    index = pd.MultiIndex.from_product(
        [["a", "b"], ["Left X", "Right X"], range(100)], names=["subjectID", "tractID", "nodeID"]
    )
    nodes = pd.DataFrame({"fa": 0.5, "md": np.arange(400.0)}, index)
    nodes.loc[("b", "Right X")] = np.nan
    subjects = pd.DataFrame({"subjectID": ["b", "a"], "Age": [9, 30]})
    table = SCRIPT["widen"](nodes.reset_index().sample(frac=1, random_state=0), subjects)
    table = table.sort_values("subject")
    X, Y = hemispheres(table)
    assert list(table.age) == [30, 9]
    assert_allclose(X, [[49.5], [249.5]])
    assert_allclose(Y, [[112, 137, 162, 187], [np.nan] * 4])
    assert_allclose(profiles(table, "md:Left", 10).iloc[0], np.arange(4.5, 100, 10))


def test_another_wheel_is_refused(tmp_path):
    wheel = tmp_path / "other.whl"
    wheel.write_bytes(b"not the pinned wheel")
    with pytest.raises(ValueError, match="SHA-256"):
        SCRIPT["derive"](wheel)
