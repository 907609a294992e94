"""Join the batches into the table that a single batch would have given, and reduce it."""

import pandas as pd

from eivfit.papers.contract import load_experiment
from eivfit.provenance.job import Job, run


def main(job: Job) -> None:
    (estimates,), recipe = job.outputs, job.recipe
    settings = dict(recipe.settings)
    own = settings.pop("estimator", None)
    experiment = load_experiment(recipe.name, settings, job.tables())
    table = pd.concat([batch for batch in map(pd.read_parquet, job.inputs) if len(batch)])
    table = table.sort_values("_position", kind="stable", ignore_index=True)
    # Where cases differ in their columns, the order of these would depend on the batching.
    table = table.drop(columns="_position").sort_index(axis="columns")
    summary = experiment.summarise(table)
    if own:
        summary = summary[summary.isin([own["label"]]).any(axis="columns")]
    summary.to_parquet(estimates)


if __name__ == "__main__":
    run(main)
