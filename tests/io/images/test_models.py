"""A model knows its space, and every format of it stays readable."""

import json
from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from nibabel.cifti2 import BrainModelAxis
from numpy.testing import assert_allclose

from eivfit.cli import main
from eivfit.io.saved import load_model, save_model
from eivfit.io.saved_spaces import space_entries, space_from
from eivfit.io.space import Fitted

HERE = Path(__file__).parent
KEYS = np.repeat([-1, 1, 2, 3], 6).reshape(4, 3, 2)
TURN = [[1, -1], [0, -1], [2, 1]]


def brain(person):
    """Zero, for lack of coverage, in part of a parcel of every third person."""
    values = (
        5 + np.sin((person + 1) * (KEYS + 2.3)) + 0.1 * np.cos(np.arange(24)).reshape(KEYS.shape)
    )
    values[1, 0, : 2 * (person % 3 == 0)] = 0
    return values


@pytest.fixture
def scans(write):
    for person in range(3):
        image = nib.load(write.volume(f"sub-{person}.nii", brain(person)))
        nib.save(image.as_reoriented(TURN), write.path(f"turned/sub-{person}.nii"))
    write.volume("atlas.nii", KEYS)
    write.volume("mask.nii", KEYS > 0)
    write.text("labels.csv", "index,name,hemisphere\n1,insula,L\n2,insula,R\n3,pons,B\n")


def saved(spaces):
    """The spaces after a passage through the model's format."""
    entries = map(space_entries, spaces)
    return Fitted(
        [space_from(json.loads(json.dumps(record)), arrays) for record, arrays in entries]
    )


def predicted(model, *arguments):
    assert main(["predict", str(model), *arguments, "--out", "p.csv"]) == 0
    return pd.read_csv("p.csv", index_col=0)["y"]


@pytest.mark.usefixtures("scans")
@pytest.mark.parametrize("options", [{"mask": "mask.nii"}, {"atlas": "atlas.nii"}])
def test_new_scans_and_retests_may_have_another_orientation(read, options):
    first = read("sub-*", x_retest="turned/*", **options)
    pd.testing.assert_frame_equal(first.frame(first.sources.x_retest[0]), first.table)
    for again in ({}, options):
        pd.testing.assert_frame_equal(
            read("turned/*", saved(first.spaces), **again).table, first.table
        )


@pytest.mark.usefixtures("scans")
def test_new_scans_elsewhere_or_another_atlas_are_refused(write, read):
    voxels, parcels = read("sub-*", mask="mask.nii"), read("sub-*", atlas="atlas.nii")
    moved = write.volume("moved.nii", brain(1), write.AFFINE + np.eye(4, k=3))
    with pytest.raises(ValueError, match="not on the grid of the images that were fitted"):
        read(moved, saved(voxels.spaces), mask="mask.nii")
    with pytest.raises(ValueError, match="does not have the parcels that were fitted"):
        read("sub-*", saved(parcels.spaces), atlas=write.volume("other.nii", KEYS[::-1]))


@pytest.mark.usefixtures("scans")
def test_a_model_of_parcels_takes_finer_scans_with_their_atlas(write, read):
    first = read("sub-1.nii", atlas="atlas.nii")
    halved = write.AFFINE @ nib.affines.from_matvec(np.diag([0.5, 1, 1]), [-0.25, 0, 0])
    fine = write.volume("fine/sub-1.nii", brain(1).repeat(2, 0), halved)
    with pytest.raises(ValueError, match="or give --atlas"):
        read(fine, saved(first.spaces))
    assert_allclose(read(fine, saved(first.spaces), atlas="atlas.nii").table, first.table)


def test_a_model_remembers_that_zeros_were_real(write, read):
    first = read(write.surface("sub-1.gii", [0.0, 3.5, 4.5]), zeros="real")
    assert_allclose(read("sub-1.gii", saved(first.spaces)).table, [[0, 3.5, 4.5]])


def test_a_model_of_one_hemisphere_refuses_the_other(write, read):
    first = read(write.surface("a.gii", [1.0, 2], structure="CortexLeft"))
    with pytest.raises(ValueError, match="2 vertices on the left"):
        read(write.surface("b.gii", [1.0, 2], structure="CortexRight"), saved(first.spaces))


def test_grayordinates_and_edges_are_found_in_any_order(write, read):
    axis = write.cortex([0, 1], [4]) + BrainModelAxis.from_mask(
        np.ones((2, 1, 1)), "thalamus_left", write.AFFINE
    )
    first = read(write.cifti("a.dscalar.nii", [1, 2, 3, 4, 5], axis))
    other = write.cifti("b.dscalar.nii", [5, 4, 3, 2, 1], axis[::-1])
    assert_allclose(read(other, saved(first.spaces)).table, first.table)

    edges = pd.DataFrame(np.add.outer([1, 2, 4], [1, 2, 4]), [*"abc"], [*"abc"])
    edges.to_csv("sub-1.csv")
    edges.iloc[::-1, ::-1].to_csv("new.csv")
    found = read("new.csv", saved(read("sub-1.csv").spaces)).table
    assert found.iloc[0].to_dict() == {"a--b": 3, "a--c": 5, "b--c": 6}


def test_a_model_of_format_1_finds_its_columns_under_their_old_names(write, read):
    scan = write.surface("sub-1_task-left_hemi-R.func.gii", [1.0, 0, 3])
    found = read(scan, Fitted(format_1=True), mask=write.surface("mask.gii", [1e-9, 1, 0])).table
    assert found.iloc[0].to_dict() == {"L.vertex(0)": 1, "L.vertex(1)": 0}


def test_a_model_keeps_no_persons_own_atlas(write, read):
    for name in ("ann", "bob"):
        write.surface(f"{name}/map.gii", [1.0, 2])
        write.surface(f"{name}/atlas.gii", [1, 2])
    first = read("*/map.gii", atlas="*/atlas.gii")
    assert not any(map(len, space_entries(first.spaces[0])[1].values()))
    with pytest.raises(ValueError, match="their own atlas in the fit: give --atlas"):
        read("bob/map.gii", saved(first.spaces))
    assert_allclose(read("bob/map.gii", saved(first.spaces), atlas="bob/atlas.gii").table, [[1, 2]])


@pytest.mark.usefixtures("scans")
def test_a_model_of_format_1_predicts_as_it_did():
    """Release 0.1.0 made the file and these numbers, with zeros and label -1 in its parcels."""
    options = ["--atlas", "atlas.nii", "--atlas-labels", "labels.csv"]
    found = predicted(HERE / "model-v1-parcels.npz", "sub-*.nii", *options)
    assert_allclose(found, [12.85357559, 12.20578387, 11.32270859], rtol=1e-8)


def other_scans(write, person):
    """A left hemisphere and a connectivity matrix, whose last parcel one person in five lacks."""
    waves = np.cos((person + 1) * np.arange(1.7, 6))
    write.surface(f"sub-{person}_hemi-L.gii", 2 + waves[:3])
    square = np.add.outer(waves[2:], waves[2:])
    if person % 5 == 1:
        square[2] = square[:, 2] = np.nan
    pd.DataFrame(square, [*"abc"], [*"abc"]).to_csv(f"sub-{person}_relmat.csv")


@pytest.mark.usefixtures("scans")
def test_a_model_of_format_2_predicts_as_it_did(write):
    """The file is never made again. It has three spaces, a site and a two-level response."""
    for person in range(3):
        other_scans(write, person)
    write.text("sites.csv", "participant_id,site\nsub-0,Bern\nsub-1,Graz\nsub-2,Bern\n")
    files = ["turned/*", "sub-*.gii", "sub-*.csv", "--participants", "sites.csv"]
    assert_allclose(
        predicted(HERE / "model-v2.npz", *files), [6.756517365, 8.20895153, 6.29652069], rtol=1e-6
    )
    assert_allclose(
        pd.read_csv("p.csv")["case"], [0.5130795519, 0.7128636252, 0.241620509], rtol=1e-6
    )


def test_format_2_is_written_as_it_was():
    save_model(load_model(HERE / "model-v2.npz"), Path("again.npz"))
    with np.load(HERE / "model-v2.npz") as before, np.load("again.npz") as after:
        for name in before:
            np.testing.assert_array_equal(after[name], before[name], name, strict=True)


def test_the_manual_is_enough_to_predict_from_the_file(rng):
    with np.load(HERE / "model-v2.npz") as file:
        entries = dict(file)

    def affine(name, inputs):
        return inputs @ entries[f"{name}.coefficients"] + entries[f"{name}.intercept"]

    mean, scale, basis, variances, rest, share = (
        entries[f"calibration.{name}"]
        for name in ("mean", "scale", "basis", "variances", "rest", "noise_share")
    )
    x, site = rng.normal(3, 1, len(mean)), np.array([0.0, 1])
    x[0] = np.nan
    z = (x - affine("x_from_confounds", site) - mean) / scale
    covariance = basis @ np.diag(variances) @ basis.T + rest * np.eye(len(z))
    z[0] = covariance[0, 1:] @ np.linalg.solve(covariance[1:, 1:], z[1:])
    clean = mean + scale * (z - z @ basis @ share @ basis.T)
    y, case = affine("y_from_confounds", site) + affine("effect", clean)
    case = 1 / (1 + np.exp(-entries["logistic.intercept"][0] - entries["logistic.slope"][0] * case))
    model = load_model(HERE / "model-v2.npz").model
    assert_allclose(model.predict(x[None], site[None]), [[y, case]], rtol=1e-7)
