"""Atlases, masks and label tables as they are really stored."""

from pathlib import Path

import nibabel as nib
import numpy as np
import pytest
from numpy.testing import assert_allclose

PARCELS = np.repeat([0, 1, 2, 3], 16).reshape(4, 4, 4)
SCAN = 10.0 + PARCELS


@pytest.fixture
def scan(write):
    return write.volume("sub-1.nii", SCAN)


def test_labels_too_large_for_single_precision_stay_apart(scan, write, read):
    atlas = write.volume("atlas.nii", np.where(PARCELS, 2**25 + PARCELS, 0))
    found = read(scan, atlas=atlas).table.iloc[0]
    assert found.to_dict() == {f"parcel({2**25 + key})": 10 + key for key in (1, 2, 3)}


@pytest.mark.parametrize("top", [3, 2035, 14175])
def test_labels_that_scaling_has_moved_are_rounded(scan, write, read, top):
    atlas = write.volume("atlas.nii", np.array([0.0, 1, 2, top])[PARCELS], dtype="i2")
    assert list(read(scan, atlas=atlas).table) == ["parcel(1)", "parcel(2)", f"parcel({top})"]


def test_an_interpolated_atlas_is_refused(scan, write, read):
    blurred = PARCELS.astype(float)
    blurred[1, 0, 0] = 1.1
    with pytest.raises(ValueError, match="not whole numbers"):
        read(scan, atlas=write.volume("atlas.nii", blurred))


@pytest.mark.parametrize("residue", [1e-16, -1e-7, 2e-4])
def test_rounding_residue_is_outside_a_mask(scan, write, read, residue):
    mask = write.volume("mask.nii", np.where(PARCELS == 2, 0.99999, residue))
    assert read(scan, mask=mask).table.to_numpy().tolist() == [[12] * 16]


@pytest.mark.parametrize(
    "table",
    [
        "index,name\n1,A\n2,B\n3,C\n",
        "id,label,structure\n3,C,cortex\n2,B,cortex\n1,A,cortex\n",
        "Label,Name\n0,Background\n1,A\n2,B\n3,C\n4,D\n",
    ],
)
def test_label_tables_name_the_parcels(scan, write, read, table):
    atlas, labels = write.volume("atlas.nii", PARCELS), write.text("labels.csv", table)
    found = read(scan, atlas=atlas, atlas_labels=labels).table
    assert found.iloc[0].to_dict() == {"A": 11, "B": 12, "C": 13}


def test_freesurfers_colour_table_and_label_file_are_read(scan, write, read):
    table = "#No. Label Name: R G B A\n\n0  Unknown  0 0 0 0\n 2  Left-Pallidum  12  48 255  0\n"
    found = read(
        scan, atlas=write.volume("a.nii", PARCELS), atlas_labels=write.text("a.txt", table)
    )
    assert list(found.table) == ["parcel(1)", "Left-Pallidum", "parcel(3)"]
    cortex = write.text("lh.cortex.label", "#!ascii label\n2\n2 0 0 0 0\n0 0 0 0 0\n")
    assert_allclose(read(write.surface("lh.p.gii", [1.0, 2, 3]), mask=cortex).table, [[1, 3]])


def test_a_name_that_both_hemispheres_have_gets_its_side(scan, write, read):
    table = "id,label,hemisphere\n1,insula,L\n2,insula,R\n3,brainstem,B\n"
    options = {"atlas": write.volume("a.nii", PARCELS), "atlas_labels": write.text("a.csv", table)}
    assert list(read(scan, **options).table) == ["L.insula", "R.insula", "brainstem"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("index,name\n0,A\n1,B\n2,C\n", "counts from 0"),
        ("index,name\n7,A\n8,B\n", "names none"),
        ("index,name\n1,A\n1,B\n", "more than once: 1"),
        ("x,y\n1,A\n2,B\n", "needs a column of labels"),
    ],
)
def test_a_label_table_that_does_not_fit_is_refused(scan, write, read, table, message):
    with pytest.raises(ValueError, match=f"labels.csv.*{message}"):
        read(
            scan, atlas=write.volume("a.nii", PARCELS), atlas_labels=write.text("labels.csv", table)
        )


@pytest.mark.parametrize(
    ("keys", "labels", "expected"),
    [
        ([-1, 1, 1, 2], {}, {"parcel(1)": 2.5, "parcel(2)": 4}),
        ([-1, 0, 1, 1], {0: "A", 1: "B"}, {"A": 2, "B": 3.5}),
        ([-1, 0, 1, 1], {0: "unknown", 1: "B"}, {"B": 3.5}),
        ([1, 1, 2, 2], {1: "Background+FreeSurfer_Defined_Medial_Wall", 2: "B"}, {"B": 3.5}),
    ],
)
def test_the_medial_wall_is_no_parcel(write, read, keys, labels, expected):
    scan = write.surface("sub-1.func.gii", [1.0, 2, 3, 4])
    found = read(scan, atlas=write.surface("a.label.gii", keys, labels)).table
    assert found.iloc[0].to_dict() == expected


def test_a_table_from_one_for_a_surface_atlas_from_zero_is_refused(write, read):
    scan, atlas = write.surface("sub-1.gii", [1.0, 2, 3]), write.surface("a.gii", [-1, 0, 1])
    with pytest.raises(ValueError, match="counts from 1"):
        read(scan, atlas=atlas, atlas_labels=write.text("a.csv", "index,name\n1,A\n2,B\n"))


def test_a_parcel_lost_in_resampling_is_named(scan, write, read):
    fine = PARCELS.repeat(2, 0).repeat(2, 1).repeat(2, 2)
    fine[3, 3, 3] = 4
    halved = nib.affines.from_matvec(np.eye(3) / 2, [-0.2] * 3)
    atlas = write.volume("atlas.nii", fine, write.AFFINE @ halved)
    labels = write.text("a.csv", "index,name\n1,A\n2,B\n3,C\n4,Habenula\n")
    found = read(scan, atlas=atlas, atlas_labels=labels)
    assert found.table.iloc[0].to_dict() == {"A": 11, "B": 12, "C": 13}
    assert "smaller than their voxels: Habenula" in found.notes
    assert "atlas.nii was resampled" in found.notes


@pytest.mark.slow
def test_an_oblique_atlas_is_resampled_as_nilearn_does(write, read, rng):
    from nilearn.image import resample_img

    values, keys = rng.normal(5, 1, (6, 6, 6)), np.pad(rng.integers(1, 4, (7, 7, 7)), 1)
    turned = nib.affines.from_matvec(1.3 * nib.eulerangles.euler2mat(0.2, 0.1), [-2.1, -5.3, 3.2])
    atlas = write.volume("atlas.nii", keys, turned)
    laid = resample_img(atlas, write.AFFINE, values.shape, "nearest").get_fdata()
    found = read(write.volume("sub-1.nii", values), atlas=atlas).table.iloc[0]
    assert_allclose(found, [values[laid == key].mean() for key in (1, 2, 3)], rtol=1e-6)


def test_a_parcel_mostly_outside_the_field_of_view_is_missing(write, read):
    keys = np.array([1, 2, 3, 4, 5, 5, 5]).reshape(7, 1, 1)
    scan = write.volume("sub-1.nii", np.arange(2.0, 7).reshape(5, 1, 1))
    assert_allclose(read(scan, atlas=write.volume("a.nii", keys)).table, [[2, 3, 4, 5, np.nan]])


@pytest.mark.parametrize("option", ["atlas", "mask"])
@pytest.mark.parametrize(
    ("name", "shift", "code", "message"),
    [
        ("a.nii", 0, 0, "a.nii has no orientation"),
        ("a.nii", 4, 2, r"only 33% of a.nii .* same space"),
        ("a.nii", 90, 2, "same space"),
        ("a.nii", 1, 1, "a.nii is in scanner space and .* in MNI space"),
        ("space-T1w_dseg.nii", 0, 2, "in the space T1w, but .* MNI152"),
    ],
)
def test_an_atlas_or_mask_in_another_space_is_refused(
    write, read, option, name, shift, code, message
):
    scan = write.volume("sub-1_space-MNI152_fa.nii", SCAN, code=4)
    affine = nib.affines.from_matvec(np.eye(3), [shift, 0, 0]) @ write.AFFINE
    with pytest.raises(ValueError, match=message):
        read(scan, **{option: write.volume(name, PARCELS, affine, code)})


def test_a_cifti_atlas_may_list_more_grayordinates_in_another_order(write, read):
    scan = write.cifti("sub-1.dscalar.nii", [1, 2, 3, 4, 5], write.cortex([1, 2, 5], [0, 3]))
    whole = write.cortex(range(6), range(6))
    keys = np.array([0, 1, 1, 0, 0, 2, 3, 0, 0, 3, 0, 0])
    names = {0: "???", 1: "A", 2: "B", 3: "C"}
    atlas = write.cifti("a.dlabel.nii", keys[::-1], whole[::-1], names)
    assert read(scan, atlas=atlas).table.iloc[0].to_dict() == {"A": 1.5, "B": 3, "C": 4.5}
    other = write.cifti("b.dlabel.nii", [1, 1], write.cortex([0], [0], vertices=9), names)
    with pytest.raises(ValueError, match=r"9 vertices, but .* 6 vertices"):
        read(scan, atlas=other)


def test_a_cifti_file_may_have_a_pixdim_of_zero(write, read):
    path = Path(write.cifti("sub-1.dscalar.nii", [1, 2], write.cortex([1], [0])))
    content, start = bytearray(path.read_bytes()), nib.nifti2.header_dtype.fields["pixdim"][1]
    content[start : start + 64] = bytes(64)
    path.write_bytes(content)
    assert_allclose(read(path).table, [[1, 2]])


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("a.tsv", "ID\tLabelName\tR\tG\tB\tA\n0\tBackground\t0\t0\t0\t0\n2\tCSF\t60\t60\t60\t0\n"),
        ("a.txt", "# ctTissueType\n0  Unknown  0 0 0 0 0\n2  CSF  60 60 60 0  4\n"),
    ],
)
def test_fastsurfers_colour_table_and_one_with_tissue_types(scan, write, read, name, table):
    found = read(scan, atlas=write.volume("a.nii", PARCELS), atlas_labels=write.text(name, table))
    assert list(found.table) == ["parcel(1)", "CSF", "parcel(3)"]
