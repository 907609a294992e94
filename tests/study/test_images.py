"""Images in, and maps of the same kind out."""

import tracemalloc
from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from nibabel.cifti2 import BrainModelAxis, ScalarAxis
from nibabel.gifti import GiftiDataArray
from numpy.testing import assert_allclose

from eivfit.cli import main
from eivfit.report.study import page as report

pytestmark = pytest.mark.usefixtures("files")

AFFINE = np.array([[-2.0, 0, 0, 4], [0, 2, 0, -3], [0, 0, 3, 1], [0, 0, 0, 1]])
MODELS = BrainModelAxis.from_surface(np.arange(20), 24, "cortex_left") + BrainModelAxis.from_mask(
    np.ones((2, 2, 1)), "thalamus_left", AFFINE
)
SUFFIXES = {".nii.gz": ".nii.gz", ".shape.gii": ".func.gii", ".dscalar.nii": ".dscalar.nii"}
FIT = ["fit", "--out", "out", "--folds", "2"]


def write(name, values, affine=AFFINE):
    values = np.asarray(values, dtype=np.float32)
    if name.endswith(".gii"):
        image = nib.GiftiImage(darrays=[GiftiDataArray(values)])
    elif name.endswith(".dscalar.nii"):
        image = nib.Cifti2Image(values[None], (ScalarAxis(["map"]), MODELS))
    else:
        image = nib.Nifti1Image(values.reshape(2, 3, 4), affine)
    nib.save(image, name)
    return name


def maps_in(name):
    image = nib.load(name)
    if name.endswith(".gii"):
        return np.array([array.data for array in image.darrays])
    return (
        image.get_fdata() if name.endswith(".dscalar.nii") else image.get_fdata().reshape(24, -1).T
    )


@pytest.fixture
def scans(people, rng):
    """Element j of 24 rises by j + 1 for each unit of the covariate a."""
    values = np.outer(people["a"], np.arange(1, 25)) + 0.01 * rng.normal(size=(40, 24))

    def scans(suffix):
        for subject, row in zip(people.index, values, strict=True):
            write(f"{subject}_map{suffix}", row)
        return values

    return scans


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_coefficient_maps_come_back_in_the_inputs_format_and_place(scans, suffix, monkeypatch):
    monkeypatch.setattr(report, "render_report", lambda *_: "")
    scans(suffix)
    inside = np.arange(24) % 5 > 0
    assert main([*FIT, "X.csv", f"sub-*{suffix}", "--mask", write(f"mask{suffix}", inside)]) == 0
    maps = maps_in(name := f"out/coefficients_y{SUFFIXES[suffix]}")
    assert_allclose(maps, np.outer([1, 0, 0], inside * np.arange(1, 25)), atol=0.2)
    if suffix == ".nii.gz":
        assert_allclose(nib.load(name).affine, AFFINE)
    if suffix == ".dscalar.nii":
        assert nib.load(name).header.get_axis(1) == MODELS


def test_a_formula_and_a_filter_apply_to_images(scans, people):
    values = scans(".nii.gz")
    options = ["--participants", "participants.tsv", "--x-columns", "a", "--formula", "X * site"]
    options += ["--where", "site != 'Oslo'", "--reference", "site=Lyon"]
    options += ["--mask", write("mask.nii", np.ones(24)), "--out", "out"]
    assert main(["fit", "X.csv", "sub-*.nii.gz", *options]) == 0
    bern, lyon = (
        np.polyfit(people["a"][own], values[own], 1)[0]
        for own in (people["site"] == "Bern", people["site"] == "Lyon")
    )
    effects = pd.read_csv("out/effects.csv").query("kind == 'marginal'").set_index("covariate")
    assert_allclose(effects.loc["a:site=Bern", "estimate"], bern - lyon, atol=1e-4)
    assert set(effects["n"]) == {30}
    assert list(pd.read_csv("out/tests.csv")["term"]) == ["a:site"] * 24


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_atlas_gives_named_parcel_means(scans, suffix, load):
    values = scans(suffix)
    Path("labels.tsv").write_text("index\tname\n7\tinsula\n")
    atlas = write(f"atlas{suffix}", np.repeat([0, 7, 3], 8))
    cohort, _ = load(f"sub-*{suffix}", atlas=atlas, atlas_labels="labels.tsv")
    assert cohort.x_names == ["parcel(3)", "insula"]
    assert_allclose(cohort.x, np.c_[values[:, 16:].mean(1), values[:, 8:16].mean(1)], atol=1e-5)


def test_an_atlas_on_another_grid_is_resampled(scans, load):
    values = scans(".nii.gz")
    mirrored = AFFINE @ [[-1, 0, 0, 1], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
    cohort, _ = load("sub-*.nii.gz", atlas=write("atlas.nii", np.repeat([1, 0], 12), mirrored))
    assert_allclose(cohort.x[:, 0], values[:, 12:].mean(axis=1), atol=1e-5)


def test_hemispheres_are_joined_and_folders_name_the_subjects(people, load):
    for subject, value in people["a"].items():
        Path(subject[4:]).mkdir()
        write(f"{subject[4:]}/lh.thickness.gii", [value, 2 * value])
        write(f"{subject[4:]}/rh.thickness.gii", [-value])
    cohort, _ = load(y="*/?h.thickness.gii")
    assert cohort.y_names == ["L.vertex(0)", "L.vertex(1)", "R.vertex(0)"]
    assert_allclose(cohort.y, np.outer(people["a"], [1, 2, -1]), atol=1e-6)


def test_images_that_do_not_fit_together_are_refused(scans, load):
    scans(".nii.gz")
    with pytest.raises(ValueError, match="need --atlas"):
        load(y="sub-*.nii.gz")
    write("sub-007_map.nii.gz", np.ones(24), np.eye(4))
    with pytest.raises(ValueError, match=r"sub-007_map.nii.gz is not on the grid"):
        load(y="sub-*.nii.gz", mask=write("mask.nii", np.ones(24)))
    Path("sub-007_map.nii.gz").write_text("cut short")
    with pytest.raises(ValueError, match=r"sub-007_map.nii.gz cannot be read"):
        load(y="sub-*.nii.gz", mask="mask.nii")


def test_cifti_maps_are_drawn_on_slices_and_on_a_mesh_that_fits(scans, rng, capsys):
    scans(".dscalar.nii")
    corners = GiftiDataArray(rng.normal(size=(24, 3)).astype(np.float32), "pointset")
    faces = GiftiDataArray(np.arange(24, dtype=np.int32).reshape(8, 3), "triangle")
    nib.save(nib.GiftiImage(darrays=[corners, faces]), "mesh.L.surf.gii")
    command = [*FIT, "X.csv", "sub-*.nii", "--x-columns", "a", "--surface"]
    assert main([*command, write("flat.gii", np.ones(24))]) == 1
    assert "not a mesh of 24 vertices" in capsys.readouterr().err
    assert main([*command, "mesh.L.surf.gii"]) == 0
    assert Path("out/report.html").read_text(encoding="utf-8").count('alt="Maps of Y"') == 2


@pytest.mark.slow
def test_many_responses_need_no_square_matrix(people, rng, monkeypatch):
    monkeypatch.setattr(report, "render_report", lambda *_: "")
    y = np.outer(people["a"], np.ones(17_000)) + rng.normal(size=(40, 17_000))
    np.save("Y.npy", y)
    tracemalloc.start()
    assert main([*FIT, "X.csv", "Y.npy", "--by-position"]) == 0
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 17_000**2  # bytes: an eighth of that matrix
    assert list(pd.read_csv("out/predictions.csv")["row"]) == list(range(1, 41))
    assert np.corrcoef(np.load("out/predictions.npy").mean(axis=1), people["a"])[0, 1] > 0.9
