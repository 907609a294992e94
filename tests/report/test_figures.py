"""A study's figures show its numbers, and are saved with its other files."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from eivfit.io.region_names import desikan
from eivfit.report.study.figures import draw
from eivfit.report.study.wording import Wording


def figures(study):
    return {picture.name: picture.figure for picture in draw(Wording(study))}


def test_the_forest_has_the_standardised_sizes_and_the_names_as_they_are(fit, frame, rng):
    names = ["<script>alert(1)</script>", r"$\frac{$ 厚", "=1+1"]
    x = frame(rng.normal(size=(80, 3)), "x").set_axis(names, axis=1)
    study = fit(x, x.to_numpy() @ [2, 1, 0] + rng.normal(size=80))
    marginal = study.effects.query("kind == 'marginal'").sort_values("p")
    panel = figures(study)["effects"].axes[0]
    labels = [label.get_text() for label in panel.get_yticklabels()]
    assert labels == [f"{name} → y0" for name in marginal.covariate]
    intervals, points = panel.collections
    assert_allclose(points.get_offsets()[:, 0], marginal.partial_r)
    ends = np.array(intervals.get_segments())[..., 0]
    assert_allclose(ends, marginal[["partial_r_lower", "partial_r_upper"]])


def test_ratios_are_on_a_logarithmic_axis(fit, rng):
    x = 5 * rng.normal(size=200)
    study = fit(x, rng.poisson(np.exp(x / 10)), family="poisson")
    (panel,) = figures(study)["effects"].axes
    assert (panel.get_xscale(), panel.get_xlabel()) == ("log", "Rate ratio per s.d. (95% interval)")
    assert_allclose(panel.collections[1].get_offsets()[0, 0], study.effects.rate_ratio_per_sd[0])


def test_an_interaction_is_drawn_as_the_slope_in_each_group(fit, rng):
    x, noise = rng.normal(size=(2, 400))
    sex = np.tile(["f", "m"], 200)
    study = fit(x, noise / 4 + x * np.where(sex == "f", 2, -1), {"sex": sex}, formula="X * sex")
    (panel,) = figures(study)["slopes"].axes
    assert [label.get_text() for label in panel.get_xticklabels()] == ["f", "m"]
    assert_allclose(panel.lines[-1].get_ydata(), [2, -1], atol=0.06)


def test_a_rerun_replaces_its_own_figures_and_no_others(fit, frame, rng, tmp_path):
    x = rng.normal(size=(60, 1))
    names = desikan()["names"].tolist()
    regions = frame(x + rng.normal(size=(60, len(names))), "y").set_axis(names, axis=1)
    fit(x, regions).save(tmp_path)
    folder = tmp_path / "figures"
    assert (folder / "brain.pdf").read_bytes().startswith(b"%PDF")
    assert (folder / "brain.png").read_bytes().startswith(b"\x89PNG")
    (folder / "mine.png").write_text("mine")
    fit(x, rng.normal(size=60)).save(tmp_path)
    assert {path.name for path in folder.iterdir()} == {"effects.pdf", "effects.png", "mine.png"}
    (folder / "brain.png").write_text("mine too")
    with pytest.raises(ValueError, match=r"figures/brain\.png, which eivfit did not write"):
        fit(x, regions).save(tmp_path)


@pytest.mark.parametrize("letter", "xy")
def test_the_title_and_the_profile_show_clusters_and_not_a_stray_effect(
    fit, frame, rng, tmp_path, letter
):
    score = rng.normal(size=(200, 1))
    tract = frame(np.cumsum(rng.normal(size=(200, 45)), axis=1), "cst_")
    tract = tract.diff(5, axis=1).iloc[:, 5:]  # so that neighbours are alike
    tract.iloc[:, 10:20] += score
    # Alone, and a little too weak to form a cluster.
    noise = tract["cst_40"] - score[:, 0] * np.polyfit(score[:, 0], tract["cst_40"], 1)[0]
    tract["cst_40"] = noise - 0.215 * noise.std() * score[:, 0] / score.std()
    study = fit(tract, score) if letter == "x" else fit(score, tract)
    side = "covariate" if letter == "x" else "response"
    assert "cst_40" in set(study.effects.query("kind == 'marginal' and q <= 0.05")[side])
    assert "10 of the 40" in study.headlines[0]
    assert study.headlines[0].endswith("in 1 cluster.")
    marked = figures(study)["effects"].axes[0].lines[-1].get_xydata()
    assert marked[~np.isnan(marked[:, 1]), 0].tolist() == list(range(15, 25))
    study.save(tmp_path)
    cluster = pd.read_csv(tmp_path / "clusters.csv").iloc[0]
    assert (cluster["size"], cluster.place) == (10, cluster[side])


@pytest.mark.slow
def test_a_table_is_drawn_on_the_atlas_that_names_its_columns(fit, frame, rng, tmp_path):
    nib = pytest.importorskip("nibabel")
    labels = np.zeros((12, 8, 3), "i2")
    labels[1:4, 2:5], labels[8:11, 2:5] = 1, 2
    nib.save(nib.Nifti1Image(labels, np.eye(4)), tmp_path / "atlas.nii")
    (tmp_path / "atlas.csv").write_text("id,name\n1,Left-Putamen\n2,Right-Putamen\n")
    x = rng.normal(size=(60, 1))
    y = frame(x + rng.normal(size=(60, 2)), "y").set_axis(["putamen_lh", "putamen_rh"], axis=1)
    assert list(figures(fit(x, y))) == ["effects"]
    study = fit(x, y, atlas=tmp_path / "atlas.nii", atlas_labels=tmp_path / "atlas.csv")
    assert figures(study)["brain"].axes[1].get_ylabel() == "Partial r"
