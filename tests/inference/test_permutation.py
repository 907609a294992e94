import numpy as np
import pytest
from scipy import ndimage

from eivfit.inference.components import find_components
from eivfit.inference.design import Design
from eivfit.inference.permutation import Clustering, permutation_test
from eivfit.inference.reduced import standardised
from eivfit.inference.shuffles import Shuffler
from eivfit.io.neighbours import Neighbours
from eivfit.moments import centring


@pytest.fixture
def permuted(effects_of):
    def permuted(X, Y, design=None, count=199, seed=0, clustering=None):
        design = design or Design.of(len(X))
        found = effects_of("marginal", X, Y, design)
        x, y = standardised(X, design), standardised(Y, design)
        return permutation_test(
            x, y, design, found["p"], found["estimate"] > 0, count, seed, clustering
        ), found["p"]

    return permuted


def along_a_line(length, threshold=0.001, axis=1):
    return Clustering(
        Neighbours.of(np.add.outer(np.arange(length), [0, 1])).clusters, axis, threshold
    )


def test_a_focal_effect_is_found_among_many_responses(permuted, rng):
    X, Y = rng.normal(size=(100, 3)), rng.normal(size=(100, 500))
    Y[:, 7] += X[:, 1]
    test, _ = permuted(X, Y)
    assert np.argwhere(test.familywise <= 0.05).tolist() == [[1, 7]]
    assert test.overall <= 0.05


def test_a_diffuse_effect_is_found_where_no_single_one_is(permuted, rng):
    factor = rng.normal(size=(200, 1))
    X, Y = (0.25 * factor + rng.normal(size=(200, 60)) for _ in range(2))
    test, _ = permuted(X, Y)
    assert test.overall <= 0.05 < test.familywise.min()


def test_an_effect_of_contrasts_between_correlated_covariates_is_found(permuted, rng):
    own = rng.normal(size=(300, 10))
    X, Y = (
        own + 6 * rng.normal(size=(300, 1)),
        rng.normal(size=(300, 5)) + (own[:, :1] - own[:, 1:2]) / 4,
    )
    assert permuted(X, Y)[0].overall <= 0.05


def test_family_wise_p_values_are_sidaks_for_independent_responses(permuted, rng):
    X, Y = rng.normal(size=(300, 1)), rng.normal(size=(300, 40))
    test, p = permuted(X, Y + 0.1 * X, count=3999)
    assert np.abs(test.familywise - (1 - (1 - p) ** 40)).max() < 0.04


def test_blocks_change_no_p_value(permuted, rng, monkeypatch):
    X, Y = rng.lognormal(size=(50, 2)), rng.lognormal(size=(50, 700))
    whole, _ = permuted(X, Y + X[:, :1] / 4, clustering=along_a_line(700, 0.01))
    monkeypatch.setattr(centring, "BLOCK", 2000)
    parts, _ = permuted(X, Y + X[:, :1] / 4, clustering=along_a_line(700, 0.01))
    assert np.array_equal(whole.familywise, parts.familywise)
    assert np.array_equal(whole.by_cluster, parts.by_cluster)


def test_rows_stay_in_their_site_and_families_stay_together(rng):
    families = np.repeat(np.arange(40), np.resize([1, 2, 2, 3], 40))
    sites = families % 2
    orders, _ = Shuffler(Design.of(len(families), levels=sites, groups=families)).draw(20, rng)
    assert (sites[orders] == sites[:, None]).all()
    assert (orders != np.arange(len(families))[:, None]).mean() > 0.7
    for family in range(40):
        assert np.ptp(families[orders[families == family]], axis=0).max() == 0


@pytest.mark.parametrize("axis", [0, 1])
def test_a_broad_weak_effect_is_one_cluster(permuted, rng, axis):
    narrow, wide = rng.normal(size=(200, 1)), rng.normal(size=(200, 400))
    wide[:, 100:130] += 0.35 * narrow
    test, p = permuted(
        *((wide, narrow), (narrow, wide))[axis], clustering=along_a_line(400, 0.01, axis)
    )
    labels, _ = ndimage.label(p.ravel() < 0.01)
    assert sorted(test.clusters["size"]) == sorted(np.bincount(labels)[1:])
    found = np.flatnonzero(test.by_cluster.ravel() <= 0.05)
    assert len(found) > 25
    assert found.min() >= 98
    assert found.max() <= 131


def test_cluster_mass_agrees_with_nilearn(permuted, rng):
    import nibabel
    from nilearn.maskers import NiftiMasker
    from nilearn.mass_univariate import permuted_ols

    shape, x = (12, 12, 12), rng.normal(size=(300, 1))
    maps = ndimage.gaussian_filter(rng.normal(size=(300, *shape)), (0, 1, 1, 1), mode="wrap")
    maps[:, 3:7, 3:7, 3:7] += 0.3 * maps.std() * x[..., None, None]
    Y, cube = maps.reshape(300, -1), np.arange(12**3).reshape(shape)
    # Each voxel has a joint on each face: its own, and that of the voxel before it.
    before = [
        np.where(np.indices(shape)[a] > 0, np.roll(cube, 1, a), cube + cube.size) for a in range(3)
    ]
    joints = np.array([3 * own.ravel() + a for a in range(3) for own in (cube, before[a])]).T
    ours, _ = permuted(x, Y, clustering=Clustering(Neighbours.of(joints).clusters, 1, 0.001))
    masker = NiftiMasker(nibabel.Nifti1Image(np.ones(shape, np.int8), np.eye(4))).fit()
    theirs = permuted_ols(
        x, Y, n_perm=199, random_state=0, masker=masker, threshold=0.001, verbose=0
    )
    one, other = ours.by_cluster[0] <= 0.05, 10 ** -theirs["logp_max_mass"][0] <= 0.05
    assert other.sum() > 40
    assert (one & other).sum() > 0.9 * (one | other).sum()
    assert ours.clusters["mass"][0] == pytest.approx(theirs["mass"].max(), rel=0.15)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["skewed", "uneven", "families", "sites"])
def test_null_studies_are_seldom_declared(permuted, rng, kind):
    """The responses are smooth, 20 of 120 people are patients, and age acts on everything."""
    declared = []
    for seed in range(300):
        age, patient = rng.normal(size=(120, 1)), 1.0 * (rng.permutation(120) < 20)[:, None]
        Y = 3 * ndimage.gaussian_filter1d(rng.normal(size=(120, 200)), 2.5)
        groups = rng.integers(50 if kind == "families" else 6, size=120)
        if kind in ("families", "sites"):
            Y += 3 * ndimage.gaussian_filter1d(rng.normal(size=(50, 200)), 2.5)[groups]
            patient = 1.0 * (rng.random((120, 1)) < rng.beta(1, 3, (50, 1))[groups])
        Y = {"skewed": np.exp(Y), "uneven": Y * (1 + patient)}.get(kind, Y)
        design = Design.of(
            120, age, groups if kind == "sites" else None, groups if kind == "families" else None
        )
        test, _ = permuted(patient, Y + age, design, 99, seed, along_a_line(200))
        declared.append([np.nanmin(test.familywise), np.nanmin(test.by_cluster), test.overall])
    # The level is 5%, and 8% is two and a half standard errors more. With twice the spread among
    # the patients it is about 10%, as docs/inference.md says; plain permutation has over 80%.
    assert (
        np.mean(np.array(declared) <= 0.05, axis=0) <= (0.14 if kind == "uneven" else 0.08)
    ).all()


def components(X, Y):
    design = Design.of(len(X))
    return find_components(
        standardised(X, design), standardised(Y, design), design, n_permutations=199
    )


def test_components_are_counted_and_their_loadings_covered(rng):
    factors, pattern = rng.normal(size=(500, 2)), np.zeros((2, 20))
    pattern[0, :8], pattern[1, 8:12] = 0.8, 0.6
    found = components(*(factors @ pattern + rng.normal(size=(500, 20)) for _ in range(2)))
    assert found.count == 2
    truth = pattern[0] * 0.8 * 8**0.5 / np.sqrt(1.64 * (1 + 8 * 0.64))
    assert np.mean((found.x.lower[0] <= truth) & (truth <= found.x.upper[0])) >= 0.85


def test_noise_has_no_components(rng):
    assert components(*rng.normal(size=(2, 100, 10))).count == 0
