"""Judge each claim on the numbers that its figure plots."""

from eivfit.provenance.job import Job, run
from eivfit.report.site.claims_table import judge_figures, read_tables
from eivfit.report.site.pages import Site


def main(job: Job) -> None:
    rows = judge_figures(read_tables(job.inputs))
    Site(rows, job.recipe.seed, **job.recipe.settings).write(job.outputs)


if __name__ == "__main__":
    run(main)
