import numpy as np
import pandas as pd
import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=15, database=None)
settings.load_profile("seeded")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(autouse=True, scope="session")
def one_blas_thread():
    """Tests run in parallel, on matrices too small to gain from threads."""
    with threadpool_limits(1):
        yield


@pytest.fixture
def rescans_table(rng):
    """Makes a table laid out as the figure `rescans` reads it, by default of reliability 2/3."""

    def make(people, noise_sds=(0.5**0.5, 0.5**0.5)):
        measures = "Thck", "Area", "FA_mean"
        columns = [f"region{k}_{measure}" for measure in measures for k in range(8)]
        truth = (rng.normal(size=(people, 1)) + rng.normal(size=(people, 24))) / 2**0.5
        scans = {
            time: pd.DataFrame(rng.normal(truth, sd), columns=columns)
            for time, sd in zip("AB", noise_sds, strict=True)
        }
        table = pd.concat(scans, names=["scan_time", "scan_id"]).reset_index()
        return table.sample(frac=1, random_state=0)

    return make
