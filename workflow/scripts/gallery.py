"""Publish the figures, and the verdicts over several seeds: `gallery.py TABLE...`."""

import json
import os
import shutil
import sys
from pathlib import Path

from eivfit.provenance.config import configure
from eivfit.report.site.claims_table import judge_figures, read_tables
from eivfit.report.site.pages import Site

GALLERY = Path("docs/gallery")  # in the working directory, and never in an installed package

if __name__ == "__main__":
    run = configure(json.loads(os.environ["EIVFIT_INVOCATION"]))
    rows = judge_figures(read_tables(map(Path, sys.argv[1:])))
    shown = {name: figure.description for name, figure in run.figures.items()}
    GALLERY.mkdir(parents=True, exist_ok=True)
    for old in [*GALLERY.glob("*.png"), *GALLERY.glob("*.csv")]:  # a removed figure leaves nothing
        old.unlink()
    site = Site(rows, run.seed, run.size, shown, seeds=run.seeds)
    site.write([GALLERY / "README.md", GALLERY / "claims.csv"], offline=run.offline)
    for name in shown:
        shutil.copy(run.folder / f"figures/{name}.png", GALLERY)
        if name not in run.offline:  # the others' numbers are in data/reference/
            shutil.copy(run.folder / f"figures/{name}.csv", GALLERY)
    print(f"Wrote {GALLERY}")
