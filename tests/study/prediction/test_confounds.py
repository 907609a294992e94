"""Absorbing a category gives what least squares on all its indicators would."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from eivfit.study.prediction.confounds import ConfoundDesign, IndependentResiduals

N = 60
FAMILY, SITE = np.arange(N) // 3, np.arange(N) // 15


@pytest.fixture(params=["numbers", "nested", "crossed"])
def confounds(request, rng):
    numbers = rng.normal(size=(N, 2)) * [1, 1e3] + [0, 1e6]
    codes = {"numbers": [], "nested": [SITE, FAMILY], "crossed": [SITE, np.arange(N) % 7]}
    terms, categories = np.c_[numbers, numbers.sum(axis=1)], []
    for labels in codes[request.param]:
        columns = np.eye(labels.max() + 2)[labels]  # nobody has the last level
        categories.append(terms.shape[1] + np.arange(columns.shape[1]))
        terms = np.c_[terms, columns]
    return ConfoundDesign.of(sparse.csr_array(terms), categories)


def hat_matrix(confounds):
    terms = confounds.matrix.toarray()
    terms = np.c_[np.ones(N), (terms - terms.mean(axis=0)) / (terms.std(axis=0) + 1e-9)]
    return terms @ np.linalg.pinv(terms, rcond=1e-9)


def test_the_fit_is_least_squares(confounds, rng):
    table, hat = rng.normal(size=(N, 4)), hat_matrix(confounds)
    assert confounds.rank == round(np.trace(hat))
    assert_allclose(confounds.fit(table)(confounds.matrix), hat @ table, atol=1e-8)
    assert_allclose(confounds.design.residuals(table), table - hat @ table, atol=1e-8)
    assert_allclose((confounds.design.span @ confounds.design.span.T).toarray(), hat, atol=1e-8)
    assert_allclose(confounds.design.leverage, np.diag(hat), atol=1e-8)


def test_independent_rows_are_an_orthonormal_basis_of_the_residuals(confounds, rng):
    independent = IndependentResiduals(confounds.design, rng.integers(3, size=N))
    rows = independent(np.eye(N) - hat_matrix(confounds))
    assert_allclose(rows @ rows.T, np.eye(N - confounds.rank), atol=1e-8)
    assert np.all(rows.argmax(axis=1) == independent.kept)
    scale = rng.choice([1, 1 / 8], N)
    exact, found = rows**2 @ scale, independent.noise_scale(scale)
    assert found.sum() == pytest.approx(exact.sum())
    assert np.abs(found - exact).mean() < 0.05


def test_a_new_family_at_a_known_site_gets_the_sites_effect():
    terms = np.c_[np.eye(4)[SITE], np.eye(20)[FAMILY]]
    confounds = ConfoundDesign.of(sparse.csr_array(terms), [np.arange(4), 4 + np.arange(20)])
    fit = confounds.fit(10.0 * SITE[:, None])
    assert_allclose(fit(np.eye(24)[:4])[:, 0], [0, 10, 20, 30], atol=1e-9)
    assert_allclose(fit(np.zeros((1, 24))), 15)
    assert confounds.contains(SITE) and not confounds.contains(np.arange(N) % 2)
