"""Connectivity matrices and rows of parcel values, a file for each scan."""

from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from nibabel.cifti2 import ParcelsAxis
from numpy.testing import assert_allclose

NAMES = ["V1", "M1", "A1", "S1"]
SQUARE = np.array(
    [[1, 0.1, 0.2, 0.3], [0.1, 1, -0.4, 0.5], [0.2, -0.4, 1, 0.6], [0.3, 0.5, 0.6, 1]]
)
MATRIX = pd.DataFrame(SQUARE, NAMES, NAMES)
EDGES = {"V1--M1": 0.1, "V1--A1": 0.2, "V1--S1": 0.3, "M1--A1": -0.4, "M1--S1": 0.5, "A1--S1": 0.6}
NO_DIAGONAL = MATRIX.mask(np.eye(4, dtype=bool))


def parcels(write, names=NAMES):
    cortex = write.cortex([0, 1], [0, 1])
    return ParcelsAxis.from_brain_models([(n, cortex[[NAMES.index(n)]]) for n in names])


WAYS = {
    "as XCP-D": lambda: MATRIX.to_csv(sep="\t", index_label="Node"),
    "as pandas": lambda: MATRIX.to_csv(),
    "header alone": lambda: MATRIX.to_csv(index=False),
    "as R": lambda: MATRIX.to_csv(sep="\t", index_label=False),
    "decimal commas": lambda: MATRIX.to_csv(sep=";", decimal=","),
    "a separator ends each line": lambda: MATRIX.to_csv(lineterminator="\n").replace("\n", ",\n"),
    "rows in another order": lambda: MATRIX[::-1].to_csv(),
    "rows numbered": lambda: MATRIX.reset_index(drop=True).to_csv(),
    "no diagonal": lambda: NO_DIAGONAL.to_csv(na_rep="n/a"),
    "Fisher's diagonal": lambda: NO_DIAGONAL.fillna(np.inf).to_csv(),
    "upper triangle": lambda: (MATRIX * np.tri(4).T).to_csv(),
    "lower triangle": lambda: MATRIX.where(np.tri(4, dtype=bool)).to_csv(),
}


@pytest.mark.parametrize("way", WAYS)
def test_edges_are_named_by_both_parcels(write, read, way):
    found = read(write.text("sub-01_relmat.txt", WAYS[way]())).table
    assert found.loc["sub-01"].to_dict() == pytest.approx(EDGES)


@pytest.mark.parametrize("name", ["sub-1.csv", "sub-1.npy"])
def test_a_matrix_without_labels_takes_them_from_a_table(write, read, name):
    np.save("sub-1.npy", NO_DIAGONAL)
    np.savetxt("sub-1.csv", NO_DIAGONAL, delimiter=",")
    assert next(iter(read(name).table)) == "parcel(1)--parcel(2)"
    labels = write.text("a.csv", "index,name\n0,Background\n1,V1\n2,M1\n3,A1\n4,S1\n")
    assert read(name, atlas_labels=labels).table.iloc[0].to_dict() == pytest.approx(EDGES)


def test_parcels_are_matched_by_name_and_sessions_are_rescans(write, read):
    MATRIX.to_csv("sub-1_ses-1_relmat.tsv", sep="\t")
    (2 * MATRIX).iloc[::-1, ::-1].to_csv("sub-1_ses-2_relmat.tsv", sep="\t")
    found = read("sub-*", scan="session")
    assert list(found.sources.x[0].scans) == ["ses-1", "ses-2"]
    assert_allclose(found.table, np.outer([1, 2], list(EDGES.values())), rtol=1e-6)


@pytest.mark.parametrize("blank", [np.nan, 0])
def test_a_parcel_without_signal_has_missing_edges(read, blank):
    matrix = MATRIX.copy()
    matrix["M1"] = matrix.loc["M1"] = blank
    matrix.to_csv("sub-1.csv")
    found = read("sub-1.csv")
    assert list(found.table.dropna(axis=1)) == ["V1--A1", "V1--S1", "A1--S1"]
    assert "M1 (1 scan)" in found.notes


def test_counts_of_zero_are_values_and_directed_edges_are_two(read):
    np.savetxt("sub-1.txt", [[0, 30, 0], [12, 0, 0], [0, 0, 0]], "%d")
    found = read("sub-1.txt").table.iloc[0]
    assert found[found != 0].to_dict() == {"parcel(1)->parcel(2)": 30, "parcel(2)->parcel(1)": 12}


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (MATRIX.iloc[:3, :3], "has 3 parcels .* only one of them has S1"),
        (MATRIX + np.tri(4), "is not symmetric"),
        (MATRIX.astype(object).replace(0.5, "err"), "row 5, column 'M1': 'err' is not a number"),
        (MATRIX.iloc[:3], "is not a square matrix"),
    ],
)
def test_a_matrix_unlike_the_others_is_refused(read, other, message):
    MATRIX.to_csv("sub-1.csv")
    other.to_csv("sub-2.csv")
    with pytest.raises(ValueError, match=f"sub-2.csv,? {message}"):
        read("sub-*")


@pytest.mark.parametrize("people", [2, 10])
def test_time_series_are_refused_with_the_step_to_take(read, rng, people):
    for person in range(people):
        pd.DataFrame(rng.normal(size=(9, 4)), columns=NAMES).to_csv(
            f"sub-{person}.csv", index=False
        )
    with pytest.raises(ValueError, match="give its connectivity matrix"):
        read("sub-*")


def test_results_go_back_into_a_matrix(write, read):
    axis = parcels(write)
    nib.save(nib.Cifti2Image(SQUARE, (axis, axis)), "sub-1.pconn.nii")
    found = read("sub-1.pconn.nii")
    (space,), names = found.spaces, list(EDGES)[::-1]
    path = space.save(found.table[names].to_numpy(), names, ["age"], Path("effect"), outside=1)
    assert_allclose(pd.read_csv(path, index_col=[0, 1]).loc["age"].loc[NAMES, NAMES], SQUARE, 1e-6)
    assert space.place(space.columns.index("M1--S1")) == "M1--S1"


def test_parcellated_cifti_is_matched_by_name_and_written_back(write, read):
    write.cifti("sub-1.pscalar.nii", [2, 3, 4, 5], parcels(write))
    write.cifti("sub-2.pscalar.nii", [9, 8, 7, 0], parcels(write, NAMES[::-1]))
    found = read("sub-*")
    assert_allclose(found.table[NAMES], [[2, 3, 4, 5], [np.nan, 7, 8, 9]])
    image = nib.load(found.spaces[0].save(np.array([[6.0]]), ["A1"], ["age"], Path("effect")))
    assert image.header.get_axis(1) == parcels(write)
    assert_allclose(image.get_fdata(), [[0, 0, 6, 0]])


def test_rows_of_parcel_values_are_stacked_by_name(write, read):
    write.text("sub-1_reho.tsv", "V1\tM1\tA1\n0.1\t0.2\tn/a\n")
    write.text("sub-2_reho.tsv", "A1\tM1\tV1\n0.6\t0.5\t0.4\n")
    assert_allclose(read("sub-*").table[NAMES[:3]], [[0.1, 0.2, np.nan], [0.4, 0.5, 0.6]])
    write.text("sub-3_reho.tsv", "A1\tM1\tV1\n0.6\tfailed\t0.4\n")
    with pytest.raises(ValueError, match=r"sub-3_reho.tsv, row 2, column 'M1': 'failed' is not"):
        read("sub-*").sources.x[0].table.numbers(["M1"])


def test_a_number_in_another_spelling_is_never_taken_as_missing(write, read):
    table = read(write.text("sub-1.csv", "V1,M1\n(0.5),2.5\n")).sources.x[0].table
    with pytest.raises(ValueError, match=r"'\(0.5\)' is not a number"):
        table.numbers(["V1"])


def test_many_files_are_people_whatever_their_names(write, read):
    for person in range(10):
        write.text(f"{100 + person}/values.csv", f"V1,M1\n{person},0.5\n")
    assert read("*/values.csv").table["V1"].to_dict() == {str(100 + n): n for n in range(10)}


def test_a_table_of_everyone_is_no_persons_file(write, read):
    table = write.text("sub-cortical.csv", "subject,a,b,c\np1,1,2,3\np2,4,5,6\np3,7,8,9.5\n")
    assert list(read(table).table["a"]) == [1, 4, 7]
    alone = write.text("sub-01/new.csv", "participant_id,a\np7,1.5\n")
    assert read(alone).table["a"].to_dict() == {"p7": 1.5}
