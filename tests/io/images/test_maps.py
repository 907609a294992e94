"""Results put back: any image reads back the same; peaks; drawings."""

from pathlib import Path
from tempfile import mkdtemp

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from nibabel.cifti2 import BrainModelAxis
from nibabel.gifti import GiftiDataArray
from numpy.testing import assert_allclose
from scipy import ndimage

from eivfit.io.images.meshes import fsaverage5
from eivfit.io.images.space import read_atlas
from eivfit.io.options import Reading
from eivfit.report.brain import Map, brain_figures, table_figures
from eivfit.study.spec import parse_options

anywhere = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@anywhere
@given(
    seed=st.integers(0, 999),
    shape=st.tuples(*[st.integers(2, 4)] * 3),
    kind=st.sampled_from([nib.Nifti1Image, nib.Nifti2Image, nib.MGHImage]),
    dtype=st.sampled_from(["f4", "f8", "i2", ">f4"]),
    packed=st.booleans(),
    stacked=st.booleans(),
)
def test_any_volume_reads_back_the_same(write, read, seed, shape, kind, dtype, packed, stacked):
    """Each file, and the mask, has its own order and direction of axes."""
    rng, folder = np.random.default_rng(seed), Path(mkdtemp(dir="."))
    affine = nib.affines.from_matvec(
        nib.eulerangles.euler2mat(*rng.random(3)) * [1, 2, 3], [4, 5, 6]
    )
    values, inside = rng.normal(size=(*shape, 3)), rng.random(shape) < 0.7
    inside[0, 0, 0] = True
    suffix = (".mgh", ".mgz") if kind is nib.MGHImage else (".nii", ".nii.gz")

    def save(name, data):
        turn = np.c_[rng.permutation(3), rng.choice([-1, 1], 3)]
        image = nib.Nifti1Image(data, affine).as_reoriented(turn)
        if kind is nib.MGHImage:
            image = kind(np.float32(image.dataobj), image.affine)
        else:
            header = kind.header_class(endianness=">" if ">" in dtype else "<")
            image = kind(image.get_fdata(), image.affine, header, dtype=dtype)
            image.set_sform(image.affine, 2)
        nib.save(image, path := folder / f"{name}{suffix[packed]}")
        return path

    files = [save("all", values)] if stacked else [save(f"p{n}", values[..., n]) for n in range(3)]
    found = read(files, mask=save("mask", inside.astype(float)), zeros="real")
    path = found.spaces[0].save(found.table.to_numpy(), list(found.table), "abc", folder / "back")
    back = nib.load(path)
    points = nib.affines.apply_affine(affine, np.argwhere(np.ones(shape)))
    voxels = nib.affines.apply_affine(np.linalg.inv(back.affine), points).round().astype(int)
    expected = (values * inside[..., None]).reshape(-1, 3)
    assert_allclose(back.get_fdata()[tuple(voxels.T)], expected, atol=1e-3)


@anywhere
@given(
    seed=st.integers(0, 999),
    size=st.integers(2, 9),
    suffix=st.sampled_from([".shape.gii", ".func.gii.gz", ".mgh", ".mgz", "", ".dscalar.nii"]),
)
def test_any_surface_reads_back_the_same(write, read, seed, size, suffix):
    rng, folder = np.random.default_rng(seed), Path(mkdtemp(dir="."))
    values = rng.normal(size=(2, size)).astype("f4")
    voxel = BrainModelAxis.from_mask(np.ones((1, 1, 1)), "thalamus_left", write.AFFINE)
    axis = BrainModelAxis.from_surface(np.arange(size - 1), 20, "CortexRight") + voxel
    for person, row in enumerate(values):
        name = str(write.path(folder / f"p{person}" / f"rh.thickness{suffix}"))
        if ".gii" in suffix:
            write.surface(name, row)
        elif ".mg" in suffix:
            nib.save(nib.MGHImage(row.reshape(-1, 1, 1), np.eye(4)), name)
        elif suffix:
            order = np.r_[size - 1, rng.permutation(size - 1)] if person else np.arange(size)
            write.cifti(name, row[order], axis[order])
        else:
            nib.freesurfer.write_morph_data(name, row)
    found = read(str(folder / "p*" / "rh.*"))
    assert_allclose(found.table, values)
    path = found.spaces[0].save(values, list(found.table), ["a", "b"], folder / "back")
    pd.testing.assert_frame_equal(read(path).table, found.table.set_axis(["1", "2"]))


def test_maps_inherit_nothing_but_geometry_from_a_persons_file(write, read):
    image = nib.Nifti1Image(np.ones((2, 2, 2), "f4"), write.AFFINE)
    image.set_sform(write.AFFINE, "mni")
    image.header.set_intent("t test", (12,), "Jane Doe")
    image.header["descrip"] = image.header["aux_file"] = b"Jane Doe"
    image.header.extensions.append(nib.nifti1.Nifti1Extension("comment", b"Jane Doe"))
    nib.save(image, "sub-1.nii")
    surface = nib.load(write.surface("sub-1_hemi-L.gii", [1.0]))
    surface.meta["Subject"] = "Jane Doe"
    nib.save(surface, "sub-1_hemi-L.gii")
    for found in (read("sub-1.nii", mask="sub-1.nii"), read("sub-1_hemi-L.gii")):
        path = found.spaces[0].save(found.table.to_numpy(), list(found.table), "a", Path("map"))
        assert b"Jane" not in nib.load(path).to_bytes()
    header = nib.load("map.nii.gz").header
    assert (header.get_intent()[0], header["sform_code"]) == ("none", 4)
    assert nib.load("map.L.func.gii").meta["AnatomicalStructurePrimary"] == "CortexLeft"


@pytest.fixture
def blobs(write, read):
    """A left-right reversed volume with two touching blobs of opposite sign, and one apart."""
    values = np.full((6, 4, 7), np.nan)
    values[0, 0, :3], values[1, 0, :2], values[5, 3, 6] = [1, 3, 2], [-4, -1], 0.5
    scan = write.volume("sub-1.nii", np.ones(values.shape), np.diag([-2.0, 2, 2, 1]), code=4)
    return read(scan, mask=scan).spaces[0], values.ravel()


def clusters(space, values):
    """The place and size of each cluster, the strongest first."""
    shown = np.flatnonzero(np.nan_to_num(values))
    shown = shown[np.argsort(-np.abs(values[shown]))]
    labels = space.neighbours.clusters(shown, values[shown]).tolist()
    return [(space.place(shown[labels.index(k)]), labels.count(k)) for k in dict.fromkeys(labels)]


def test_clusters_have_one_sign_and_places_in_millimetres(blobs):
    assert clusters(*blobs) == [
        ("x = −2, y = 0, z = 0 mm (MNI)", 2),
        ("x = 0, y = 0, z = 2 mm (MNI)", 3),
        ("x = −10, y = 6, z = 12 mm (MNI)", 1),
    ]


def test_a_peak_has_the_region_of_an_atlas_on_its_grid(blobs, write, read):
    space, _ = blobs
    labels = np.zeros((6, 4, 7), dtype=int)
    labels[0], labels[1] = 3, 8
    flipped = np.diag([2.0, 2, 2, 1])
    flipped[0, 3] = -10
    scan = write.volume("sub-2.nii", np.ones(labels.shape), flipped)
    atlas = read(scan, atlas=write.volume("atlas.nii", labels[::-1], flipped)).spaces
    places = [space.place(space.columns.index(f"voxel({i} 0 0)"), atlas) for i in range(3)]
    assert [place.partition("(MNI)")[2] for place in places] == [", parcel(3)", ", parcel(8)", ""]


@pytest.mark.parametrize("shape", [(7, 6, 5), (1, 9, 8), (9, 8, 1)])
def test_clusters_of_voxels_are_those_of_ndimage(write, read, shape):
    rng = np.random.default_rng(0)
    inside, values = rng.random(shape) < 0.8, rng.normal(size=shape)
    scan = write.volume("sub-1.nii", np.ones(shape))
    (space,) = read(scan, mask=write.volume("mask.nii", inside)).spaces
    positive, count = ndimage.label(inside & (values > 0.3))
    negative, _ = ndimage.label(inside & (values < -0.3))
    expected = np.where(negative, count + negative, positive)[inside]
    columns = np.flatnonzero(expected)
    found = space.neighbours.clusters(columns, values[inside][columns])
    assert found.tolist() == pd.factorize(expected[columns])[0].tolist()


def pixels(figure):
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())[::-1].astype(int)


def red_in(figure, panel):
    """The mean position of a panel's strongly red pixels in its data's units, or None."""
    picture = pixels(figure)
    points = np.argwhere(picture[..., 0] > picture[..., 2] + 40)[:, ::-1]
    points = points[[panel.bbox.contains(*point) for point in points]]
    return panel.transData.inverted().transform(points.mean(axis=0)) if len(points) else None


def test_slices_pass_through_the_peaks_with_left_on_the_left(write, read):
    values = np.full((12, 10, 30), np.nan)
    values[9, 2, 28] = 1
    scan = write.volume("sub-1.nii", np.ones(values.shape), np.diag([-2.0, 2, 2, 1]))
    (space,) = read(scan, mask=scan).spaces
    effect = Map("effect", "mm", values.ravel(), [np.nanargmax(values)])
    (figure,) = brain_figures([effect], space.columns, [space])
    top = figure.axes[-1]
    assert {"z=56", "L"} <= {text.get_text() for text in top.texts}
    assert_allclose(red_in(figure, top), [-18, 4], atol=1.5)
    assert not top.xaxis_inverted()
    across, up = top.transData.transform([-6, 12]).astype(int)
    assert pixels(figure)[up, across, :3].tolist() == [204] * 3  # the mask, in grey
    assert top.collections[0].get_offsets().tolist() == [[-18, 4]]


def test_an_oblique_volume_with_gaps_is_drawn_near_its_peak(write, read):
    affine = nib.affines.from_matvec(2 * nib.eulerangles.euler2mat(0.2, 0.3, 0.1))
    inside, values = np.zeros((14, 14, 14)), np.full((14, 14, 14), np.nan)
    inside[2:12, 2:12, :3] = inside[2:12, 2:12, 11:] = values[6:9, 6:9, 11:] = 1
    scan = write.volume("sub-1.nii", np.ones(inside.shape), affine)
    (space,) = read(scan, mask=write.volume("mask.nii", inside, affine)).spaces
    effect = Map("effect", "mm", values[inside > 0], [space.columns.index("voxel(7 7 12)")])
    (figure,) = brain_figures([effect], space.columns, [space])
    panel = next(
        p for p in figure.axes[2:] if p.collections and len(p.collections[0].get_offsets())
    )
    assert_allclose(red_in(figure, panel), nib.affines.apply_affine(affine, [7, 7, 12])[:2], atol=3)


@pytest.mark.parametrize("code", [0, 4])
def test_a_volume_with_nothing_to_show_is_drawn_without_colour(write, read, code):
    scan = write.volume("sub-1.nii", np.ones((4, 4, 1)), code=code)
    (space,) = read(scan, mask=scan).spaces
    (figure,) = brain_figures([Map("effect", "mm", np.full(16, np.nan))], space.columns, [space])
    assert red_in(figure, figure.axes[-1]) is None


def test_clusters_on_a_surface_follow_the_mesh(write, read):
    strip = np.int32([[n, n + 1, n + 2] for n in range(6)])
    points = GiftiDataArray(np.float32([[n % 3, n, n % 2] for n in range(8)]), "pointset")
    nib.save(nib.GiftiImage(darrays=[points, GiftiDataArray(strip, "triangle")]), "lh.mesh.gii")
    (space,) = read(write.surface("lh.sub-1.gii", np.ones(8)), surface="lh.mesh.gii").spaces
    assert clusters(space, np.array([1, 2, 0, 0, 0, 5, 4, 3.0])) == [
        ("left vertex 5, x = 2, y = 5, z = 1 mm (lh.mesh.gii)", 3),
        ("left vertex 1, x = 1, y = 1, z = 1 mm (lh.mesh.gii)", 2),
    ]
    assert read("lh.sub-1.gii").spaces[0].neighbours is None


def test_a_peak_under_the_brain_is_named_and_circled_from_below(write, read):
    (space,) = read(write.surface("rh.sub-1.gii", np.ones(10_242))).spaces
    distance = np.linalg.norm(fsaverage5("R").coordinates - [38, -50, -19], axis=1)
    values = np.where(distance < 6, 10 - distance, np.nan)
    ((place, _),) = clusters(space, values)
    assert place.endswith("mm (fsaverage), fusiform")
    effect = Map("effect", "mm", values, [distance.argmin()])
    (figure,) = brain_figures([effect], space.columns, [space])
    panel = figure.axes[0]
    below = panel.get_xticks()[-1]
    assert panel.get_xticklabels()[-1].get_text() == "right\nbelow"
    circle = max(panel.collections[1].get_offsets().tolist())
    assert abs(circle[0] - below) < 0.2 and circle[1] < 0  # in the back half
    assert red_in(figure, panel)[0] > below - 1


def test_grayordinates_name_their_structure_and_cluster_only_with_a_mesh(write, read):
    voxels = BrainModelAxis.from_mask(np.ones((2, 1, 1)), "thalamus_left", write.AFFINE)
    scan = write.cifti("sub-1.dscalar.nii", np.ones(5), write.cortex([0], [2, 4]) + voxels)
    points = GiftiDataArray(np.eye(6, 3, dtype="f4"), "pointset")
    triangles = GiftiDataArray(np.int32([[0, 2, 4], [1, 3, 5]]), "triangle")
    nib.save(nib.GiftiImage(darrays=[points, triangles]), "mesh.gii")
    (space,) = read(scan, surface="mesh.gii").spaces
    assert clusters(space, np.arange(1.0, 6)) == [
        ("left thalamus, x = −1, y = −5, z = 1 mm (the images' space)", 2),
        ("right cortex, vertex 4, x = 0, y = 0, z = 0 mm (mesh.gii)", 2),
        ("left cortex, vertex 0, x = 1, y = 0, z = 0 mm (mesh.gii)", 1),
    ]
    assert read(scan).spaces[0].neighbours is None


def test_a_thresholded_matrix_is_drawn_on_both_sides_of_its_diagonal(read):
    np.savetxt("sub-1.txt", 1 + np.eye(3))
    (space,) = read("sub-1.txt").spaces
    effect = Map("effect", "r", np.array([np.nan, 1, np.nan]))
    (figure,) = brain_figures([effect], space.columns, [space])
    colours = figure.axes[0].images[0].get_array()
    assert np.argwhere(colours[..., 0] > colours[..., 2]).tolist() == [[0, 2], [2, 0]]


def atlas_of(**options):
    return list(read_atlas(Reading.of(parse_options({"x": "table.csv", **options}))))


def test_a_table_is_drawn_on_a_volume_atlas_by_name(write):
    labels = np.zeros((12, 8, 1), dtype=int)
    labels[1:4, 2:5], labels[8:11, 2:5] = 1, 2
    atlas = atlas_of(
        atlas=write.volume("atlas.nii", labels, np.eye(4)),
        atlas_labels=write.text("atlas.csv", "id,name\n1,Left-Putamen\n2,Right-Putamen\n"),
    )
    effect = Map("age", "SD", np.array([1.0, -1]), [0])
    (figure,) = table_figures([effect], ["putamen_rh_volume", "putamen_lh_volume"], atlas)
    assert_allclose(red_in(figure, figure.axes[-1]), [9, 3], atol=1)
    assert table_figures([effect], ["height", "weight"], atlas) == []


def test_a_table_is_drawn_on_a_surface_atlas_if_its_mesh_is_known(write):
    front = (fsaverage5("L").coordinates[:, 1] > 40).astype(int)
    atlas = atlas_of(atlas=write.annot("lh.halves.annot", front, ["back", "front"]))
    assert atlas[0].neighbours is None
    (figure,) = table_figures([Map("age", "SD", np.array([1.0, -1]))], ["L_front", "L_back"], atlas)
    colours = figure.axes[0].collections[0].get_facecolor()
    centres = np.array([path.vertices[0] for path in figure.axes[0].collections[0].get_paths()])
    lateral = centres[(colours[:, 0] > colours[:, 2]) & (centres[:, 0] < 0.52), 0]
    assert lateral.min() >= -0.5 and lateral.max() < -0.2
    with pytest.raises(ValueError, match=r"lh\.own\.annot .* give --surface"):
        atlas_of(atlas=write.annot("lh.own.annot", [0, 1, 1], ["back", "front"]))
