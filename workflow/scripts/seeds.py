"""Judge each claim at each seed, and write the pages again, a folder below the figures."""

from eivfit.provenance.job import Job, run
from eivfit.report.site.claims_table import judge_figures, read_tables
from eivfit.report.site.pages import Site


def main(job: Job) -> None:
    _, *tables = job.inputs
    rows = judge_figures(read_tables(tables))
    Site(rows, job.recipe.seed, **job.recipe.settings).write(job.outputs, up="../")


if __name__ == "__main__":
    run(main)
