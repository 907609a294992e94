from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings
from scipy.linalg import toeplitz
from threadpoolctl import threadpool_limits

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=15, database=None)
settings.load_profile("seeded")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def draw():
    """A low-rank regression: clean X, corrupted Z, Y, and the relative error of an estimate."""

    def draw(n=120, d1=8, d2=5, *, ar=0.5, rank=2, noise=0.0, missing=0.0, sd=0.5, seed=0):
        rng = np.random.default_rng(seed)
        cov = toeplitz(ar ** np.arange(d1))
        X = rng.normal(size=(n, d1)) @ np.linalg.cholesky(cov).T
        theta = rng.normal(size=(d1, rank)) @ rng.normal(size=(rank, d2))
        theta *= np.sqrt(d2 / np.vdot(theta, cov @ theta))
        Y = X @ theta + sd * rng.normal(size=(n, d2))
        Z = X + np.sqrt(noise) * rng.normal(size=X.shape)
        Z[rng.random(Z.shape) < missing] = np.nan

        def error(model):
            delta = model.coef_.T - theta
            return np.vdot(delta, cov @ delta) / d2

        return SimpleNamespace(X=X, Z=Z, Y=Y, theta=theta, cov=cov, error=error)

    return draw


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
