"""Evaluate the papers' bounds, and their hypotheses, on a figure's estimates."""

import pandas as pd

from eivfit.papers.contract import load_experiment, load_part
from eivfit.provenance.job import Job, run


def main(job: Job) -> None:
    (estimates,), (bounds,), recipe = job.inputs, job.outputs, job.recipe
    experiment = load_experiment(recipe.name, recipe.settings, job.tables())
    table = load_part(recipe.name, "bounds").evaluate(experiment, pd.read_parquet(estimates))
    table.to_parquet(bounds)


if __name__ == "__main__":
    run(main)
