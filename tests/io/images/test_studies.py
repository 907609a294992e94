"""The commands of docs/images.md find a planted effect, and their models predict."""

import re
import shlex
from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd
import pytest

from eivfit.cli import main

PAGE = (Path(__file__).parents[3] / "docs" / "images.md").read_text(encoding="utf-8")
COMMANDS = [shlex.split(line) for line in re.findall(r"^eivfit (fit .*)", PAGE, re.MULTILINE)]
PLANTED = ["B", "voxel(1 0 0)", "lh_B_thickness", "L.B", "A--C"]
NAMES, KEYS = [*"ABC"], np.repeat([1, 2, 3], 4).reshape(3, 2, 2)


@pytest.fixture
def lab(write, rng):
    """Forty people, whose score is twice the value of one parcel, voxel or edge."""
    values = rng.normal(3, 0.3, (40, 3))
    people = pd.Index([f"sub-{n}" for n in range(40)], name="participant_id")
    scores = pd.Series(2 * values[:, 1] + rng.normal(0, 0.05, 40), people, name="score")
    scores.to_csv("scores.csv")
    write.volume("atlas.nii.gz", KEYS)
    write.volume("mask.nii.gz", np.arange(12).reshape(KEYS.shape) % 4 == 0)
    write.text("atlas.tsv", "index\tname\n1\tA\n2\tB\n3\tC\n")
    for person, own in zip(people, values, strict=True):
        for folder in ("fa", "maps"):
            write.volume(f"{folder}/{person}.nii.gz", own[KEYS - 1])
        header = f"# Measure A, eTIV, Volume, {rng.normal(1.5e6, 1e5)}, mm^3\n"
        rows = "".join(f"{name} {value}\n" for name, value in zip(NAMES, own, strict=True))
        stats = f"{header}# ColHeaders StructName ThickAvg\n{rows}"
        write.text(f"subjects/{person}/stats/lh.aparc.stats", stats)
        keys = rng.permutation(np.repeat([1, 2, 3], rng.integers(2, 5, 3)))
        write.annot(f"subjects/{person}/label/lh.aparc.annot", keys, ["unknown", *NAMES])
        thickness = write.path(f"subjects/{person}/surf/lh.thickness")
        nib.freesurfer.write_morph_data(thickness, own[keys - 1])
        for session in ("ses-1", "ses-2"):
            square = np.zeros((3, 3))
            square[np.triu_indices(3, 1)] = own + rng.normal(0, 0.05, 3)
            name = f"xcp_d/{person}/{session}/func/{person}_{session}_seg-4S156Parcels_relmat.tsv"
            pd.DataFrame(square + square.T, NAMES, NAMES).to_csv(write.path(name), sep="\t")
    return scores


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "planted"), [*zip(COMMANDS, PLANTED, strict=True)], ids=PLANTED
)
def test_the_documented_commands_find_a_planted_effect(lab, command, planted):
    assert main([*command, "--predict"]) == 0
    slopes = pd.read_csv("results/coefficients.csv", index_col=0).squeeze()
    assert slopes[planted] == pytest.approx(0.5 if "--mask" in command else 2, rel=0.1)
    assert slopes.drop(planted).abs().max() < 0.1 * abs(slopes[planted]) + 0.1
    if "--mask" not in command:
        needed = [o for o in ("--scan", "--atlas") if o in command and "atlas.tsv" not in command]
        again = [word for o in needed for word in (o, command[command.index(o) + 1])]
        assert main(["predict", "results", command[1], *again, "--out", "p.csv"]) == 0
        predicted = pd.read_csv("p.csv", index_col=0)["score"]
        assert ((predicted - lab) ** 2).mean() ** 0.5 < 0.15  # one scan and the score err by 0.11
