"""Whose scan a file is, and of which hemisphere; FreeSurfer's formats; what is refused."""

import struct
from pathlib import Path

import nibabel as nib
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from eivfit.io.images.files import side_of
from eivfit.io.scans import parallel
from eivfit.io.scans.names import identify, in_counting_order


@pytest.mark.parametrize(
    ("name", "structure", "side"),
    [
        ("sub-01_task-left_hemi-R_stat-z.func.gii", None, "R"),
        ("sub-RH01_hemi-L.func.gii", None, "L"),
        ("sub-LH_task-right.func.gii", None, ""),
        ("rh.left_hand.func.gii", None, "R"),
        ("atlas-lh.label.gii.gz", None, "L"),
        ("100307.R.thickness.32k_fs_LR.shape.gii", None, "R"),
        ("pial_left.gii", None, "L"),
        ("thickness.gii", "CortexRight", "R"),
        ("left_hand.gii", "CortexRight", "R"),
    ],
)
def test_the_hemisphere_of_a_file(write, name, structure, side):
    assert side_of(Path(write.surface(name, [1.0], structure=structure))) == side


def test_a_name_that_contradicts_the_file_is_refused(write, read):
    with pytest.raises(ValueError, match=r"named as the left hemisphere.*says right"):
        read(write.surface("sub-1_hemi-L.func.gii", [1.0], structure="CortexRight"))


def test_each_hemisphere_gets_its_own_atlas(write, read):
    for side in ("lh", "rh"):
        write.surface(f"atlas-{side}.label.gii.gz", [1, 1], {1: f"{side}_insula"})
    scan = write.surface("sub-1_task-left_hemi-R.func.gii", [1.0, 2])
    assert read(scan, atlas="atlas-*").table.to_dict("list") == {"R.rh_insula": [1.5]}
    with pytest.raises(ValueError, match="which hemisphere is"):
        read(write.surface("sub-1.func.gii", [1.0, 2]), atlas="atlas-*")
    with pytest.raises(ValueError, match="no atlas was given for the hemisphere"):
        read(scan, atlas="atlas-lh*")


def test_mgh_hemispheres_are_joined_and_never_rescans(write, read):
    for person in (1, 2):
        for side, sign in [("lh", 1), ("rh", -1)]:
            data = np.float32([sign * person, 9]).reshape(2, 1, 1)
            nib.save(nib.MGHImage(data, np.eye(4)), write.path(f"s{person}/{side}.thickness.mgh"))
    found = read("*/?h.thickness.mgh", repeated_rows=True).table
    assert list(found) == ["L.vertex(0)", "L.vertex(1)", "R.vertex(0)", "R.vertex(1)"]
    assert found.T.to_dict("list") == {"s1": [1, 9, -1, 9], "s2": [2, 9, -2, 9]}


def test_native_surfaces_take_each_persons_own_annotation(write, read):
    people = {"ann": ([0, 1, 1, 2], [0, 2, 3, 4.0]), "bob": ([3, 2, 2, 1, -1], [5, 1, 2, 3, 0.0])}
    for name, (keys, thickness) in people.items():
        write.annot(f"{name}/label/lh.aparc.annot", keys, ["unknown", "A", "B", "C"])
        nib.freesurfer.write_morph_data(write.path(f"{name}/surf/lh.thickness"), thickness)
    found = read("*/surf/lh.thickness", atlas="*/label/lh.aparc.annot").table
    assert (list(found), list(found.index)) == (["L.A", "L.B", "L.C"], ["ann", "bob"])
    assert_allclose(found, [[2.5, 4, np.nan], [3, 1.5, 5]])
    with pytest.raises(ValueError, match=r"5 vertices.*each person's own atlas.*fsaverage"):
        read("*/surf/lh.thickness")


def test_two_measures_of_a_person_are_not_suggested_as_rescans_first(write, read):
    for measure in ("area", "thickness"):
        write.surface(f"sub-1_{measure}.shape.gii", [1.0, 2])
    with pytest.raises(ValueError, match=r"are all of sub-1. If they are different measures"):
        read("sub-*")


@pytest.mark.parametrize(
    ("paths", "subjects"),
    [
        (["sub-01/ses-a/x.nii", "sub-02/ses-a/x.nii"], ["sub-01", "sub-02"]),
        (["sub-cortical/a/b/7/x.nii", "sub-cortical/a/b/8/x.nii"], ["7", "8"]),
        (["Bern/p1/x.nii", "Bern/p2/x.nii", "Graz/p3/x.nii"], ["p1", "p2", "p3"]),
        (["bert/stats/aseg.stats"], ["bert"]),
        (["p1.pconn.nii", "p2.pconn.nii"], ["p1", "p2"]),
    ],
)
def test_the_person_is_found_in_the_path(paths, subjects):
    assert list(identify([*map(Path, paths)], may_repeat=False)["subject"]) == subjects


def test_files_paired_by_position_count_one_two_ten(write, read):
    for number in (1, 2, 10):
        write.surface(f"p{number}.gii", [float(number)])
    for given in ("p*.gii", ["p1.gii", "p10.gii", "p2.gii"], ["p10.gii", "p1.gii", "p2.gii"]):
        assert list(read(given, by_position=True).table.iloc[:, 0]) == [1, 2, 10]
    chosen = [Path("p2.gii"), Path("p10.gii"), Path("p1.gii")]
    assert in_counting_order(chosen) == chosen


@pytest.mark.parametrize(
    "name", ["sub-1.nii", "sub-1.nii.gz", "sub-1.mgz", "sub-1.gii", "sub-1.dscalar.nii", "a.annot"]
)
@pytest.mark.parametrize("kept", [0, 0.3, 0.9])
def test_a_file_cut_short_is_named(write, read, rng, name, kept):
    values, options = rng.normal(size=(8, 8, 8)).astype("f4"), {}
    if name.endswith(".gii"):
        write.surface(name, values.ravel())
    elif name.endswith(".annot"):
        write.annot(name, [1] * 99, ["unknown", "A"])
    elif "dscalar" in name:
        write.cifti(name, values.ravel(), write.cortex(range(256), range(256), 256))
    else:
        write.volume(name, values)
        options = {"mask": write.volume("mask.nii", np.ones((8, 8, 8)))}
    content = Path(name).read_bytes()
    Path(name).write_bytes(content[: int(kept * len(content))])
    with pytest.raises(ValueError, match=f"^{name} cannot be read"):
        read(name, **options)


def test_the_number_of_threads_changes_nothing(write, read, rng, monkeypatch):
    for person in range(9):
        write.surface(f"sub-{person}.gii", rng.normal(size=5))
    tables = []
    for cores in (1, 4):
        monkeypatch.setattr(parallel, "cpu_count", lambda cores=cores: cores)
        tables.append(read("sub-*.gii").table)
    assert_array_equal(*tables)
    assert_array_equal(tables[0].loc["sub-7"], nib.load("sub-7.gii").agg_data())


APARC = """# Table of FreeSurfer cortical parcellation anatomical statistics
# hemi {side}
# Measure Cortex, MeanThickness, Mean Thickness, 2.4, mm
# Measure Cortex, CortexVol Total cortical gray matter volume, 500000.1, mm^3
# Measure EstimatedTotalIntraCranialVol, eTIV, Estimated Total Intracranial Volume, 1500000.5, mm^3
# ColHeaders StructName NumVert SurfArea GrayVol ThickAvg ThickStd MeanCurv GausCurv FoldInd CurvInd
bankssts     1400  950  2300  {value}  0.4  0.1  0.02  12  1.1
insula       3300 2200  6600  3.010  0.8  0.1  0.04  30  5.0
"""
ASEG = """# Measure EstimatedTotalIntraCranialVol, eTIV, Estimated Volume, 1500000.5, mm^3
# NRows 2
# ColHeaders  Index SegId NVoxels Volume_mm3 StructName normMean
  1  17  4100  4200.5  Left-Hippocampus   70.1
  2  53  4050  4150.2  Right-Hippocampus  71.0
"""


def test_freesurfers_statistics_get_the_names_of_its_tables(write, read):
    for number, name in enumerate(["ann", "bob"]):
        write.text(f"{name}/stats/aseg.stats", ASEG)
        for side, value in [("lh", 2 + number), ("rh", 2.5)]:
            write.text(f"{name}/stats/{side}.aparc.stats", APARC.format(side=side, value=value))
    found = read("*/stats/*.stats").table
    assert found["lh_bankssts_thickness"].to_dict() == {"ann": 2, "bob": 3}
    assert list(found.loc["bob", ["rh_bankssts_thickness", "Left-Hippocampus"]]) == [2.5, 4200.5]
    assert (found["eTIV"] == 1500000.5).all(axis=None)
    assert list(read("*/stats/rh*", measure="area").table["rh_insula_area"]) == [2200, 2200]


def test_a_renamed_region_is_matched_by_its_number(write, read):
    aseg = ASEG.replace("NRows 2", "NRows 3") + "3 10 7000 7100.5 Left-Thalamus{} 70\n"
    for name, suffix in [("ann", "-Proper"), ("bob", ""), ("cyd", "")]:
        write.text(f"{name}/stats/aseg.stats", aseg.format(suffix))
    found = read("*/stats/*")
    assert list(found.table["Left-Thalamus"]) == [7100.5] * 3
    assert not found.table.isna().any(axis=None)
    assert "Left-Thalamus-Proper as Left-Thalamus" in found.notes


def test_the_two_spellings_of_a_gyrus_and_sulcus_are_one_region(write, read):
    for name, region in [("ann", "G_and_S_front"), ("bob", "G&S_front")]:
        content = APARC.format(side="lh", value=2) + f"{region} 9 9 9 2.5 0 0 0 0 0\n"
        write.text(f"{name}/stats/lh.aparc.stats", content)
    assert list(read("*/stats/*").table["lh_G&S_front_thickness"]) == [2.5, 2.5]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("{}.w-g.pct.stats", "# ColHeaders Index SegId NVertices StructName Mean\n1 5 900 A {}\n"),
        ("hipposubfields.{}.T1.v22.stats", "# Subfield volumes\n1 1 0 {} A\n"),
    ],
)
def test_regions_that_name_no_hemisphere_take_their_files(write, read, name, content):
    for side, value in [("lh", 25.5), ("rh", 27.5)]:
        write.text(f"ann/stats/{name.format(side)}", content.format(value))
    assert read("*/stats/*").table.loc["ann"].to_dict() == {"lh_A": 25.5, "rh_A": 27.5}


def test_the_segmented_head_size_is_read(write, read):
    line = "# Measure SegmentedTotalIntraCranialVol, sTIV, Segmented Volume, 1456243.8, mm^3\n"
    assert read(write.text("ann/stats/aseg.stats", line + ASEG)).table["sTIV"].item() == 1456243.8


def test_a_plus_is_part_of_a_bids_label(write, read):
    for label in ("1+a", "1+b"):
        write.text(f"sub-{label}/stats/aseg.stats", ASEG)
    assert list(read("*/stats/*").table.index) == ["sub-1+a", "sub-1+b"]


@pytest.mark.parametrize("people", [2, 12])
def test_each_persons_table_of_sessions_is_stacked(write, read, people):
    for n in range(people):
        rows = [f"ses-{k}\t{n}.{k}5\t{70 + k}\n" for k in range(1, 2 + n % 3)]
        write.text(f"sub-{n}/sub-{n}_sessions.tsv", "session_id\tmood\tpulse\n" + "".join(rows))
    found = read("*/*.tsv", scan="session_id")
    assert list(found.table.loc["sub-1", "mood"]) == [1.15, 1.25]
    assert list(found.sources.x[0].scans[:3]) == ["ses-1", "ses-1", "ses-2"]
    with pytest.raises(ValueError, match=r"IDs repeat.*--scan session_id"):
        read("*/*.tsv")


@pytest.mark.parametrize("unknown", [0, 25])
def test_an_annotation_may_skip_numbers(write, read, unknown):
    entries = {0: ("unknown", unknown), 2: ("A", 50), 3: ("B", 70), 5: ("C", 90)}

    def text(word):
        return struct.pack(">i", len(word) + 1) + word.encode() + b"\0"

    vertices = np.c_[range(4), [90, 70, unknown, 50]].astype(">i4").tobytes()
    table = struct.pack(">3i", 1, -2, 6) + text("colours") + struct.pack(">i", 4)
    for number, (name, red) in entries.items():
        table += struct.pack(">i", number) + text(name) + struct.pack(">4i", red, 0, 0, 0)
    write.path("lh.a.annot").write_bytes(struct.pack(">i", 4) + vertices + table)
    found = read(write.surface("lh.p.gii", [1.0, 2, 3, 4]), atlas="lh.a.annot").table
    assert found.iloc[0].to_dict() == {"L.A": 4, "L.B": 2, "L.C": 1}


def test_a_region_that_one_person_lacks_is_missing_and_told(write, read):
    whole = APARC.format(side="lh", value=2)
    write.text("ann/stats/lh.aparc.stats", whole)
    write.text("bob/stats/lh.aparc.stats", whole[: whole.index("insula")])
    found = read("*/stats/*")
    assert_allclose(found.table["lh_insula_thickness"], [3.01, np.nan])
    assert "lh_insula_thickness (1 file)" in found.notes


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ASEG[: ASEG.index("  2  53")], "has 1 of its 2 rows"),
        (ASEG[:-8], "line 5 has 5 cells, not 6"),
        (ASEG.replace("4200.5", "4200,5"), "line 4: '4200,5' is not a number"),
        ("", "has no table of regions"),
    ],
)
def test_damaged_statistics_are_refused(write, read, content, message):
    with pytest.raises(ValueError, match=f"aseg.stats,? {message}"):
        read(write.text("ann/stats/aseg.stats", content))
