"""Work that is shared among fits, blocks or cores changes no result."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from eivfit import CorrectedEnsembleCV, CorrectedLowRank
from eivfit.estimators.base import fit_sharing
from eivfit.estimators.inputs import TrainingData
from eivfit.moments.missing import conditioning, fixed_point
from eivfit.moments.missing.em import fit_gaussian
from eivfit.threads import in_threads


def tables(rng, n, d, missing):
    factors = rng.normal(size=(n, 2))
    X, Y = (factors @ rng.normal(size=(2, k)) + rng.normal(size=(n, k)) for k in (d, 3))
    X[rng.random(X.shape) < missing] = np.nan
    return X, Y, np.resize([0.5, 1.0, 1.0], n)


@pytest.mark.parametrize(("n", "d", "missing"), [(80, 6, 0.1), (30, 50, 0), (30, 520, 0.05)])
def test_fits_that_share_their_data_equal_those_made_alone(rng, n, d, missing):
    X, Y, scales = tables(rng, n, d, missing)
    shared, new = TrainingData(X, Y, None, None, None, scales, None), tables(rng, 5, d, 0.2)[0]
    for options in ({"reliability": 0.8}, {}, {"noise_cov": 0.3}):
        alone = CorrectedEnsembleCV(**options).fit(X, Y, noise_scale=scales)
        sharing = fit_sharing(clone(alone), shared)
        assert_array_equal(sharing.coef_, alone.coef_)
        assert_allclose(sharing.calibration_.clean(new), alone.calibration_.clean(new), atol=1e-9)


def test_a_wide_fit_does_not_change_with_the_callers_array(rng):
    X, Y, _ = tables(rng, 30, 50, 0)
    model, new = CorrectedLowRank(0.1, noise_cov=0.3).fit(X, Y), X[:5].copy()
    before = model.predict(new)
    X[:] = 0
    assert_array_equal(model.predict(new), before)


def test_em_is_the_same_in_blocks_on_any_number_of_cores(rng, monkeypatch):
    X, Y, scales = tables(rng, 300, 8, 0.15)

    def coefficients(cores):
        with threadpool_limits(cores):
            return CorrectedLowRank(0.05, noise_cov=0.3).fit(X, Y, noise_scale=scales).coef_

    whole = coefficients(1)
    monkeypatch.setattr(conditioning, "BLOCK", 500)
    assert_allclose(coefficients(1), whole, atol=1e-9)
    assert_array_equal(coefficients(3), coefficients(1))
    monkeypatch.setattr(fixed_point, "LARGE", 0)
    assert_allclose(coefficients(1), whole, atol=1e-6)


def test_em_ends_at_the_same_model_from_another_fit(rng):
    X, Y, weights = tables(rng, 2000, 8, 0.2)
    table, ones = np.c_[X, Y], np.ones(2000)

    def fit(weights, start=None):
        return fit_gaussian(table, 8, ones[:, None] / weights.sum() ** 0.5, weights, start=start)

    cold, warm, unweighted = fit(weights), fit(weights, fit(ones)), fit(ones)
    gap = np.abs(cold.model.precision - unweighted.model.precision).max()
    assert_allclose(warm.model.precision, cold.model.precision, atol=gap / 20)


def test_an_error_in_a_thread_reaches_the_caller():
    with threadpool_limits(2), pytest.raises(ZeroDivisionError):
        list(in_threads(lambda number: 1 / number, [1, 0, 2]))
