from itertools import islice, pairwise

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import ortho_group
from sklearn.exceptions import ConvergenceWarning

from eivfit import solve_low_rank
from eivfit.moments.unbiased import additive_moments, missing_moments
from eivfit.solvers.proximal_gradient import iterates, objective, shrink


def moments(data, noise=0.0):
    return additive_moments(data.Z, data.Y, noise * np.eye(data.Z.shape[1]))


def by_cvxpy(gram, cross, alpha, radius):
    values, vectors = np.linalg.eigh(gram)
    root = (vectors * np.sqrt(np.maximum(values, 0))).T
    theta = cp.Variable(cross.shape)
    loss = cp.sum_squares(root @ theta) / 2 - cp.sum(cp.multiply(cross, theta))
    limits = [] if radius is None else [cp.normNuc(theta) <= radius]
    problem = cp.Problem(cp.Minimize(loss + alpha * cp.normNuc(theta)), limits)
    return problem.solve(solver=cp.CLARABEL), theta.value


def gap(gram, cross, alpha, theta):
    """The relative duality gap. Any residual in the operator-norm ball bounds the optimum below."""
    tight = solve_low_rank(gram, cross, alpha, tol=1e-10).theta
    left, values, right = np.linalg.svd(cross - gram @ tight, full_matrices=False)
    rest = cross - (left * np.minimum(values, alpha)) @ right
    lower = -np.vdot(rest, np.linalg.lstsq(gram, rest, rcond=1e-12)[0]) / 2
    return 1 - objective(gram, cross, alpha, theta) / lower


@pytest.mark.parametrize("radius", [None, 0.8])
@pytest.mark.parametrize("shape", [(60, 7, 5), (60, 4, 9), (5, 8, 6)])
def test_convex_problems_agree_with_cvxpy(draw, shape, radius):
    gram, cross = moments(draw(*shape, ar=0.9))
    found = solve_low_rank(gram, cross, 0.15, radius=radius)
    best, theta = by_cvxpy(gram, cross, 0.15, radius)
    assert 0 < found.rank < min(cross.shape)
    assert objective(gram, cross, 0.15, found.theta) == pytest.approx(best, rel=1e-7)
    assert_allclose(found.theta, theta, atol=1e-3)
    if radius:
        assert np.linalg.norm(found.theta, "nuc") == pytest.approx(radius)


@given(
    seed=st.integers(0, 10**6),
    shape=st.tuples(st.sampled_from([6, 30, 300]), st.integers(1, 45), st.integers(1, 45)),
    ar=st.sampled_from([0, 0.9, 0.99]),
    share=st.floats(0.002, 0.95),
)
def test_the_default_tolerance_reaches_a_gap_of_1e_8(draw, seed, shape, ar, share):
    gram, cross = moments(draw(*shape, ar=ar, seed=seed))
    alpha = share * np.linalg.norm(cross, 2)
    found = solve_low_rank(gram, cross, alpha)
    assert gap(gram, cross, alpha, found.theta) < 1e-8


def test_many_directions_enter_when_the_rank_is_high(draw):
    gram, cross = moments(draw(150, 90, 80, ar=0.3))
    found = solve_low_rank(gram, cross, 0.25)
    assert 25 < found.rank < 55
    assert gap(gram, cross, 0.25, found.theta) < 1e-8


@given(seed=st.integers(0, 10**6), scale=st.sampled_from([1e-9, 1, 1e9]))
def test_rotations_and_units_carry_over(draw, seed, scale):
    gram, cross = moments(draw(seed=seed))
    left, right = (ortho_group.rvs(size, random_state=seed) for size in cross.shape)
    theta = solve_low_rank(gram, cross, 0.1, tol=1e-9).theta
    moved = scale**2 * left @ gram @ left.T, scale * left @ cross @ right, scale * 0.1
    assert_allclose(scale * solve_low_rank(*moved, tol=1e-9).theta, left @ theta @ right, atol=1e-7)


def test_one_column_far_larger_than_the_rest_keeps_the_rank(draw):
    data = draw(200, 6, 5)
    data.Z[:, 0] *= 1e4
    gram, cross = moments(data)
    found = solve_low_rank(gram, cross, 0.2, tol=1e-7)
    on_edge = np.linalg.svd(cross - gram @ found.theta, compute_uv=False) > 0.2 * (1 - 1e-4)
    assert found.rank == on_edge.sum() < 5
    assert gap(gram, cross, 0.2, found.theta) < 1e-8


def test_a_singular_gram_in_single_precision_is_not_indefinite(draw):
    gram, cross = moments(draw(6, 20))
    rounded = solve_low_rank(gram.astype(np.float32), cross.astype(np.float32), 0.1)
    assert_allclose(rounded.theta, solve_low_rank(gram, cross, 0.1).theta, atol=1e-4)


def test_the_ends_of_the_path(draw):
    gram, cross = moments(draw(6, 9, 4))
    assert not solve_low_rank(gram, cross, np.linalg.norm(cross, 2)).theta.any()
    assert not solve_low_rank(gram, 0 * cross, 0.1).theta.any()
    assert not solve_low_rank(gram - np.eye(9), cross, 100, radius=1).theta.any()
    assert_allclose(solve_low_rank(gram, cross, 0).theta, np.linalg.pinv(gram) @ cross, atol=1e-9)


@given(
    seed=st.integers(0, 10**6),
    d2=st.sampled_from([1, 12, 40]),
    size=st.floats(0.5, 3),
    share=st.floats(0.05, 0.9),
)
def test_indefinite_problems_end_feasible_and_stationary(draw, seed, d2, size, share):
    data = draw(20, 25, d2, noise=0.3, seed=seed)
    gram, cross = moments(data, 0.3)
    radius = size * np.linalg.norm(data.theta, "nuc")
    alpha = share * np.linalg.norm(cross, 2)
    theta = solve_low_rank(gram, cross, alpha, radius=radius, tol=1e-7).theta
    assert np.linalg.norm(theta, "nuc") <= radius * (1 + 1e-12)
    assert objective(gram, cross, alpha, theta) < 0
    # No feasible point does better against the linearised loss.
    gradient = gram @ theta - cross
    least = radius * min(0, alpha - np.linalg.norm(gradient, 2))
    here = np.vdot(gradient, theta) + alpha * np.linalg.norm(theta, "nuc")
    assert here == pytest.approx(least, abs=1e-5 * radius)


def test_unbounded_problems_are_refused_unless_a_radius_bounds_them():
    with pytest.raises(ValueError, match=r"unbounded.*negative eigenvalue"):
        solve_low_rank(np.diag([1.0, -0.1]), np.ones((2, 2)), 0.1)
    singular, cross = np.diag([1.0, 0.0]), np.array([[2.0, 1.0], [0.3, -0.4]])
    with pytest.raises(ValueError, match=r"unbounded.*singular"):
        solve_low_rank(singular, cross, 0.4)
    for alpha, radius in ((0.4, 3.0), (0.6, None)):
        theta = solve_low_rank(singular, cross, alpha, radius=radius).theta
        best = by_cvxpy(singular, cross, alpha, radius)[0]
        assert objective(singular, cross, alpha, theta) == pytest.approx(best, rel=1e-6)


@pytest.mark.parametrize("noise", [0, 1])
def test_stopping_short_warns(draw, noise):
    gram, cross = moments(draw(ar=0.95), noise)
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        assert solve_low_rank(gram, cross, 0.02, radius=50, max_iter=1).stationarity > 1e-4


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"gram": np.eye(3)}, "shape"),
        ({"gram": [[1, 0.5], [0, 1]]}, "gram is not symmetric"),
        ({"cross": [[1, np.nan], [0, 1]]}, "cross contains NaN in column 1"),
        ({"gram": np.diag([1e16, 1])}, "too small in column 1"),
        ({"alpha": -1}, "alpha must be"),
        ({"radius": 0}, "radius must be"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        solve_low_rank(**{"gram": np.eye(2), "cross": np.eye(2), "alpha": 0.1} | change)


def test_the_papers_iteration_descends_to_the_same_point(draw):
    gram, cross = moments(draw())
    steps = iterates(gram, cross, 0.1, 1.5, smoothness=np.linalg.norm(gram, 2), start=0 * cross)
    path = list(islice(steps, 300))
    values = [objective(gram, cross, 0.1, theta) for theta in path]
    assert all(later <= earlier + 1e-12 for earlier, later in pairwise(values))
    assert_allclose(
        path[-1], solve_low_rank(gram, cross, 0.1, radius=1.5, tol=1e-8).theta, atol=1e-6
    )


def test_shrink_by_hand():
    values = np.array([5.0, 3.0, 1.0])
    assert_allclose(shrink(values, 0.5, 100), [4.5, 2.5, 0.5])
    assert_allclose(shrink(values, 0.5, 4), [3, 1, 0])


@pytest.mark.parametrize("corruption", ["additive", "rate", "counts"])
def test_corrected_moments_are_unbiased(draw, corruption):
    additive = corruption == "additive"
    data = draw(100_000, 4, 3, noise=0.5 * additive, missing=0.3 * (not additive))
    rate = 0.3 if corruption == "rate" else None
    gram, cross = moments(data, 0.5) if additive else missing_moments(data.Z, data.Y, rate)
    assert_allclose(gram, data.cov, atol=0.025)
    assert_allclose(cross, data.cov @ data.theta, atol=0.025)
