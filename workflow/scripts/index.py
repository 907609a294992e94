"""Show the whole run on one page, and each executed notebook on its own."""

import pandas as pd

from eivfit.provenance.job import Job, run
from eivfit.report.site.claims_table import Row
from eivfit.report.site.pages import Site


def main(job: Job) -> None:
    (claims, *notebooks), (index, notation, *pages) = job.inputs, job.outputs
    table = pd.read_csv(claims, dtype=str, keep_default_na=False)
    site = Site([Row(**row) for _, row in table.iterrows()], job.recipe.seed, **job.recipe.settings)
    site.write([index, notation])
    for notebook, page in zip(notebooks, pages, strict=True):
        page.write_text(site.notebook_page(notebook), encoding="utf-8")


if __name__ == "__main__":
    run(main)
