"""A table's regions on the cortex."""

import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from eivfit.io.region_names import desikan, match_regions
from eivfit.report.brain import Map, table_figures

REGIONS = desikan()["names"].tolist()
WORDS = {"L": "left", "R": "right"}


def spelt(template):
    parts = [name.split(".") for name in REGIONS]
    return [template.format(S=s, s=s.lower(), w=WORDS[s], x=x, X=x.title()) for s, x in parts]


@pytest.mark.parametrize(
    ("template", "measure"),
    [
        ("{s}h_{x}_thickness", "thickness"),
        ("{S}_{x}_thickavg", "thickavg"),
        ("ctx-{s}h-{x}", ""),
        ("{S}.{x}", ""),
        ("FS_{S}_{X}_GrayVol", "FS Gray Vol"),
        ("{x}_{w}", ""),
        ("{w}{X}", ""),
        ("{s}{x}", ""),
        ("Area of {x} ({w} hemisphere)", "Area of"),
    ],
)
def test_usual_spellings_are_matched(template, measure):
    names = ["eTIV", "lh_MeanThickness_thickness", *spelt(template)[::-1]]
    found = match_regions(names, REGIONS)
    assert {key: list(columns) for key, columns in found.items()} == {
        measure: list(range(69, 1, -1))
    }


def test_a_few_chosen_regions_are_matched_though_their_words_are_apart():
    (columns,) = match_regions(["Left Pre-cuneus", "rh_SuperiorFrontal"], REGIONS).values()
    assert [REGIONS[n] for n in np.flatnonzero(columns >= 0)] == [
        "L.precuneus",
        "R.superiorfrontal",
    ]


@pytest.mark.parametrize(
    "names",
    [
        ["x1", "x2"],
        ["insula", "cuneus"],
        ["Precentral_L", "Insula_L", "Frontal_Sup_L", "Rolandic_Oper_L", "Olfactory_L"],
        [f"{a}--{b}" for a in REGIONS for b in REGIONS if a < b],
    ],
    ids=["no regions", "no hemispheres", "AAL", "edges"],
)
def test_other_tables_get_no_brain(names):
    assert table_figures([Map("age", "SD", np.ones(len(names)))], names) == []


@pytest.mark.parametrize(
    ("region", "view", "across", "up"),
    [
        ("lh_parstriangularis", "left\nlateral", -1, -1),
        ("rh_parstriangularis", "right\nlateral", 1, -1),
        ("lh_precuneus", "left\nmedial", -1, 1),
        ("rh_precuneus", "right\nmedial", 1, 1),
        ("lh_lingual", "left\nbelow", -1, -1),
        ("rh_lingual", "right\nbelow", 1, -1),
    ],
)
def test_a_planted_region_is_coloured_and_outlined_where_it_lies(region, view, across, up):
    names = spelt("{s}h_{x}")
    values = np.where(np.array(names) == region, 1.0, -0.1)
    (figure,) = table_figures([Map("age", "SD", values, [names.index(region)])], names)
    panel = figure.axes[0]
    faces, outlines = panel.collections
    colours = zip(faces.get_paths(), faces.get_facecolor(), strict=True)
    red = [path.vertices.tolist() for path, colour in colours if colour[0] > colour[2]]
    assert red == [path.vertices.tolist() for path in outlines.get_paths()]
    ticks, seen = panel.get_xticklabels(), {}
    for x, y in (np.mean(outline, axis=0) for outline in red):
        tick = ticks[np.abs(panel.get_xticks() - x).argmin()]
        seen[tick.get_text()] = (np.sign(x - tick.get_position()[0]), np.sign(y))
    assert seen[view] == (across, up)
    assert {name.split()[0] for name in seen} == {view.split()[0]}


def test_every_region_can_be_seen():
    assert set(desikan()["columns"][:, 0]) == {-1, *range(68)}


def test_each_measure_has_a_row_and_names_stay_text():
    names = spelt("{s}h_{x}_area") + spelt("{s}h_{x}_thickness")
    effect = Map(r"$\oops$", r"$\per$ year", np.repeat([1.0, 3], 68), [70])
    (figure,) = table_figures([effect], names)
    figure.savefig(io.BytesIO(), format="pdf")
    panels, bars = figure.axes[:2], figure.axes[2:]
    assert [p.get_title() for p in panels] == [r"$\oops$: thickness", r"$\oops$: area"]
    assert [(b.get_ylabel(), b.get_ylim()[1]) for b in bars] == [
        (r"$\per$ year", 3),
        (r"$\per$ year", 1),
    ]


def test_a_tables_brain_needs_no_extra():
    script = """
import sys
sys.modules.update(nibabel=None, nilearn=None)
import numpy as np
from eivfit.report.brain import Map, table_figures
assert table_figures([Map("age", "SD", np.ones(1))], ["lh_insula"])
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_atlas_carries_its_notice():
    assert desikan()["notice"].item() == (Path(__file__).parents[2] / "NOTICE").read_bytes()
