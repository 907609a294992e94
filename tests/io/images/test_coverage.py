"""Zeros outside a scan's coverage are missing; zeros that were measured are not."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

SHAPE = (8, 8, 8)
HALVES = np.repeat([1, 2], 256).reshape(SHAPE)


@pytest.fixture
def study(write):
    def study(images, **options):
        for person, image in enumerate(images):
            write.volume(f"sub-{person}.nii", image, **options)
        write.volume("atlas.nii", HALVES)
        write.volume("mask.nii", np.ones(SHAPE))
        return "sub-*.nii"

    return study


def masked(values, slices):
    values[:4, :, :slices] = 0
    return values


@pytest.mark.parametrize(("mean", "spread"), [(5, 1), (0, 1), (-3, 0.5), (1e-3, 1e-4)])
def test_a_parcel_is_the_mean_of_its_covered_voxels(study, read, rng, mean, spread):
    images = [masked(rng.normal(mean, spread, SHAPE), slices) for slices in (0, 2, 0, 5)]
    found = read(study(images), atlas="atlas.nii")
    expected = [images[0][:4].mean(), images[1][:4, :, 2:].mean(), images[2][:4].mean(), np.nan]
    assert_allclose(found.table["parcel(1)"], expected, rtol=1e-4)
    assert "least covered are sub-3 (69%), sub-1 (88%)" in found.notes
    assert "is a missing value: parcel(1) (1 scan)" in found.notes
    lenient = read("sub-*.nii", atlas="atlas.nii", min_coverage=0.3).table
    assert_allclose(lenient.iloc[3, 0], images[3][:4, :, 5:].mean(), rtol=1e-4)


def test_zeros_stored_as_scaled_integers_are_still_zeros(study, read, rng):
    images = [masked(rng.normal(1, 1, SHAPE), 2) for _ in range(3)]
    found = read(study(images, dtype="i2"), atlas="atlas.nii").table["parcel(1)"]
    assert_allclose(found, [image[:4, :, 2:].mean() for image in images], atol=0.01)


MEASURED = {
    "lesions": lambda rng: rng.random(SHAPE) < 0.2,
    "streamline counts": lambda rng: rng.poisson(1.5, SHAPE),
    "tissue probabilities": lambda rng: rng.normal(0.4, 0.5, SHAPE).clip(0, 1),
    "modulated tissue": lambda rng: rng.gamma(0.2, 1, SHAPE) * (rng.random(SHAPE) < 0.7),
    "rounded contrasts": lambda rng: rng.normal(0, 12, SHAPE).round(),
}


@pytest.mark.parametrize("kind", MEASURED)
def test_zeros_that_were_measured_are_averaged_in(study, read, rng, kind):
    images = [MEASURED[kind](rng) for _ in range(4)]
    found = read(study(images), atlas="atlas.nii")
    assert_allclose(found.table["parcel(1)"], [image[:4].mean() for image in images], rtol=1e-4)
    assert not read("sub-*.nii", mask="mask.nii").table.isna().any(axis=None)


UNCLEAR = {
    "FA, or a tissue map": lambda rng, n: masked(rng.uniform(0.2, 0.8, SHAPE), n),
    "thresholded": lambda rng, n: (z := rng.normal(0, 4, SHAPE)) * (np.abs(z) > 2),
}


@pytest.mark.parametrize("kind", UNCLEAR)
def test_zeros_that_may_be_either_must_be_explained(study, read, rng, kind):
    images = [UNCLEAR[kind](rng, slices) for slices in (1, 2)]
    with pytest.raises(ValueError, match=r"add --zeros missing.*add --zeros real"):
        read(study(images), atlas="atlas.nii")
    half = images[1][:4]
    for zeros, expected in [("real", half.mean()), ("missing", half[half != 0].mean())]:
        found = read("sub-*.nii", atlas="atlas.nii", zeros=zeros, min_coverage=0).table
        assert_allclose(found.iloc[1, 0], expected, rtol=1e-4)


def test_x_and_y_may_differ_in_their_zeros(study, read, rng):
    files = study([masked(rng.uniform(0.2, 0.8, SHAPE), slices) for slices in (1, 2)])
    sources = read(files, y=files, mask="mask.nii", zeros=["real", "missing"]).sources
    assert [np.isnan(side[0].table.values).sum() for side in (sources.x, sources.y)] == [0, 96]


def test_a_skeleton_is_refused_until_coverage_is_waived(study, read, rng):
    skeleton = rng.random(SHAPE) < 0.1
    images = [rng.uniform(0.2, 0.8, SHAPE) * skeleton for _ in range(3)]
    with pytest.raises(ValueError, match=r"same space\?.*--min-coverage 0"):
        read(study(images), atlas="atlas.nii")
    found = read("sub-*.nii", atlas="atlas.nii", min_coverage=0).table
    assert_allclose(found.iloc[0, 0], images[0][:4][skeleton[:4]].mean(), rtol=1e-5)


def test_one_poor_scan_does_not_cost_everyone_its_voxels(study, read, rng):
    images = [masked(rng.normal(5, 1, SHAPE), slices) for slices in (0, 1, 1, 1, 1, 0)]
    images[5][:6] = 0
    found = read(study(images), mask="mask.nii")
    assert list(found.table.isna().sum(axis=1)) == [0, 32, 32, 32, 32, 512]
    assert "usual coverage: sub-5" in found.notes
