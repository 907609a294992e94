"""The filters against the literal definitions."""

from decimal import Decimal, localcontext
from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from sklearn.linear_model import Ridge

from eivfit.moments.centred import CentredRows
from eivfit.solvers.alternating import iterates
from eivfit.solvers.effective_penalty import effective_penalty
from eivfit.solvers.filters import error_in_operator, plug_in, ridge
from eivfit.solvers.spectrum import decompose, resolve

SHAPES = [(30, 6), (6, 30), (8, 8)]


def problem(rng, n, d):
    X = rng.normal(size=(n, d))
    y = X @ rng.normal(size=d) + rng.normal(size=n)
    return X, y, X.T @ X / n, X.T @ y / n


@pytest.mark.parametrize("by_svd", [False, True])
@pytest.mark.parametrize(("n", "d"), [*SHAPES, (5000, 4)])
def test_ridge_and_plug_in_match_their_definitions(rng, n, d, by_svd):
    X, y, S, Z = problem(rng, n, d)
    spectrum = resolve(decompose(CentredRows(X, y)), CentredRows(X, y), shift=-1 if by_svd else 1)
    penalties = [1e-3, 0.5]
    for p, ours, other in zip(
        penalties, ridge(spectrum, penalties), plug_in(spectrum, penalties), strict=True
    ):
        assert_allclose(ours, Ridge(alpha=n * p, fit_intercept=False).fit(X, y).coef_, atol=1e-9)
        assert_allclose(other, np.linalg.solve(S @ S + 2 * p * np.eye(d), S @ Z), atol=1e-9)


@pytest.mark.parametrize(("alpha", "mu"), [(0.1, 1.0), (1e-3, 0.05), (2.0, 0.2)])
@pytest.mark.parametrize(("n", "d"), [(10, 3), (2, 3)])
def test_no_start_beats_it_on_the_full_objective(rng, n, d, alpha, mu):
    X, y, S, Z = problem(rng, n, d)

    def objective(v):
        theta, eta, A = v[:d], v[d : 2 * d], v[2 * d :].reshape(d, d)
        gap = eta - A @ theta
        value = np.sum((Z - eta) ** 2) + gap @ gap + mu**2 * np.sum((S - A) ** 2)
        by_operator = mu**2 * (A - S) - np.outer(gap, theta)
        gradient = np.r_[alpha * theta - A.T @ gap, eta - Z + gap, by_operator.ravel()]
        return (value + alpha * theta @ theta) / 2, gradient

    theta = error_in_operator(decompose(CentredRows(X, y)), alpha, mu)
    A = S + np.outer(Z - S @ theta, theta) / (2 * mu**2 + theta @ theta)
    ours, gradient = objective(np.r_[theta, (Z + A @ theta) / 2, A.ravel()])
    starts = 3 * rng.normal(size=(5, 2 * d + d * d))
    best = min(minimize(objective, start, jac=True, tol=1e-10).fun for start in starts)
    assert np.abs(gradient).max() < 1e-11
    assert ours <= best * (1 + 1e-10)
    assert best == pytest.approx(ours, rel=1e-5)


def root_by_long_arithmetic(s, z, alpha, mu):
    with localcontext(prec=80):
        pairs = [(Decimal(a), Decimal(b)) for a, b in zip(s, z, strict=True)]
        alpha, mu, low, high = Decimal(alpha), Decimal(mu), Decimal("1e-150"), Decimal("1e150")
        for _ in range(65):
            kappa = (low * high).sqrt()
            t = sum((a * b / (a * a + kappa)) ** 2 for a, b in pairs)
            r = sum((kappa * b / (a * a + kappa)) ** 2 for a, b in pairs)
            above = kappa > alpha * (2 + t / mu**2) - r / (2 * mu**2 + t)
            low, high = (low, kappa) if above else (kappa, high)
        return float(low)


@pytest.mark.parametrize("scale", [1e-8, 1.0, 1e8])
def test_the_root_keeps_its_digits_over_extreme_grids(rng, scale):
    s, z = scale**2 * np.geomspace(1, 1e-7, 5), scale * rng.normal(size=5)
    alphas, mus = scale**4 * np.logspace(-20, 12, 9), np.logspace(-8, 12, 6)
    expected = [[root_by_long_arithmetic(s, z, alpha, mu) for mu in mus] for alpha in alphas]
    assert_allclose(effective_penalty(s, z, alphas[:, None], mus), expected, rtol=1e-11)


def test_infinite_mu_and_zero_cross_give_twice_lambda():
    s = np.array([2.0, 1.0])
    assert effective_penalty(s, np.ones(2), 0.3, np.inf) == pytest.approx(0.6, rel=1e-14)
    assert effective_penalty(s, np.zeros(2), 0.3, 1.0) == 0.6
    with pytest.raises(ValueError, match="alpha must be positive"):
        effective_penalty(s, np.ones(2), [0.3, 0.0], 1.0)


@pytest.mark.parametrize(("n", "d"), SHAPES)
def test_the_iterates_are_the_printed_ones_and_reach_the_minimiser(rng, n, d):
    X, y, S, Z = problem(rng, n, d)
    alpha, mu, eye, inv = 0.05, 0.8, np.eye(d), np.linalg.inv
    A = S
    for theta in islice(iterates(S, Z, alpha, mu), 500):
        assert_allclose(theta, inv(A.T @ A + 2 * alpha * eye) @ A.T @ Z, atol=1e-9)
        outer = np.outer(theta, theta)
        A = np.outer(Z, theta) @ inv(2 * mu**2 * eye + outer) + S @ inv(eye + outer / (2 * mu**2))
    spectrum = decompose(CentredRows(X, y))
    assert_allclose(theta, error_in_operator(spectrum, alpha, mu), atol=1e-9)
    assert np.abs(theta - plug_in(spectrum, alpha)).max() > 1e-3
