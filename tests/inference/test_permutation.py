"""Permutation tests and components: what they find, and how often they err."""

import numpy as np
import pytest

from eivfit.inference import Design, Errors, find_components, marginal_effects, permutation_test
from eivfit.inference.permutation import _Shuffler


def run(X, Y, design, count=99, seed=0):
    return permutation_test(
        X, Y, design, marginal_effects(X, Y, design, Errors()).pvalues, count, seed
    )


def test_a_focal_effect_is_found_among_many_responses():
    rng = np.random.default_rng(0)
    x, Y = rng.normal(size=(60, 1)), rng.normal(size=(60, 2000))
    Y[:, :20] += 2 * x
    found = run(x, Y, Design.of(60))
    declared = found.familywise[0] <= 0.05
    assert declared[:20].all()
    assert declared[20:].sum() <= 1  # one study in twenty has a false one
    assert found.overall <= 0.02


def test_a_diffuse_effect_is_found_where_no_single_one_is():
    rng = np.random.default_rng(0)
    x, Y = rng.normal(size=(300, 1)), rng.normal(size=(300, 60))
    found = run(x, Y + 0.06 * x, Design.of(300), count=999)
    assert found.overall <= 0.02 < found.familywise.min()


def test_family_wise_p_values_are_sidaks_for_independent_responses():
    rng = np.random.default_rng(0)
    x, Y = rng.normal(size=(1000, 1)), rng.normal(size=(1000, 20))
    Y += np.linspace(0, 0.1, 20) * x
    sidak = 1 - (1 - marginal_effects(x, Y, Design.of(1000), Errors()).pvalues) ** 20
    np.testing.assert_allclose(run(x, Y, Design.of(1000), 1999).familywise, sidak, atol=0.07)


def test_rows_stay_in_their_site_and_families_stay_together():
    rng = np.random.default_rng(0)
    family = rng.permutation(np.repeat(np.arange(80), np.r_[rng.integers(1, 4, 79), 9]))
    site = family % 3
    orders, signs = _Shuffler(Design.of(len(site), levels=site, groups=family)).draw(20, rng)
    for order, sign in zip(orders.T, signs.T, strict=True):
        assert sorted(order) == list(range(len(site)))
        assert (site[order] == site).all()
        assert len(set(zip(family, family[order], sign, strict=True))) == 80
    assert np.mean(family[orders] != family[:, None]) > 0.7


@pytest.mark.parametrize("kind", ["families", "sites", "confound", "uneven"])
def test_null_studies_are_seldom_declared(kind):
    rng, aware, blind = np.random.default_rng(0), [], []
    for seed in range(40):
        X, Y = rng.normal(size=(100, 3)), rng.normal(size=(100, 20))
        groups = rng.integers(40 if kind == "families" else 12, size=100)
        if kind == "confound":
            age = rng.normal(size=(100, 1))
            X, Y, design = X + age, Y + age, Design.of(100, age)
        elif kind == "uneven":
            X = 1.0 * (np.arange(100) < 20)[:, None]
            Y, design = Y * (1 + X), Design.of(100)
        else:
            X, Y = (t + 2 * rng.normal(size=t.shape)[groups] for t in (X, Y))
            design = Design.of(100, groups=groups)
        found = run(X, Y, design, seed=seed)
        aware.append([found.overall, found.familywise.min()])
        blind.append(run(X, Y, Design.of(100), seed=seed).overall)
    assert np.all(np.mean(np.array(aware) <= 0.05, axis=0) <= 0.125)
    assert kind == "uneven" or np.mean(np.array(blind) <= 0.05) > 0.8


def test_components_are_counted_and_their_loadings_covered():
    rng = np.random.default_rng(0)
    factors, pattern = rng.normal(size=(600, 2)), np.zeros((2, 80))
    pattern[0, :10], pattern[1, 10:15] = 1, 0.8
    X, Y = (factors @ pattern + rng.normal(size=(600, 80)) for _ in range(2))
    X[rng.random(X.shape) < 0.02] = np.nan
    found = find_components(X, Y, Design.of(600), n_permutations=99)
    assert found.count == 2
    truth = np.where(pattern[0], 0.5 * 10**0.5 / 5.5**0.5, 0)
    for side in (found.x, found.y):
        assert np.mean((side.lower[0] <= truth) & (truth <= side.upper[0])) >= 0.9
        assert np.all(side.lower[pattern > 0] > 0)


def test_noise_has_no_components():
    rng = np.random.default_rng(0)
    tables = rng.normal(size=(20, 2, 80, 10))
    found = [find_components(X, Y, Design.of(80), n_permutations=99) for X, Y in tables]
    assert sum(components.count > 0 for components in found) <= 3
    assert found[0].x.estimate.shape == (found[0].count, 10)


def test_an_effect_of_contrasts_between_correlated_covariates_is_found():
    rng = np.random.default_rng(0)
    own = rng.normal(size=(400, 20))
    X = own + 3 * rng.normal(size=(400, 1))
    y = own @ np.tile([0.1, -0.1], 10) + rng.normal(size=400)
    found = run(X, y[:, None], Design.of(400))
    assert found.overall <= 0.02 < found.familywise.min()
