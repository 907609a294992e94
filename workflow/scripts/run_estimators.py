"""Run the figure's estimators, or else a reader's own, on each case of a batch."""

import json
from collections import defaultdict
from functools import partial

import numpy as np
import pandas as pd

from eivfit.papers.contract import load_experiment
from eivfit.provenance.job import Job, run


def main(job: Job) -> None:
    (cases, draws), (estimates,), recipe = job.inputs, job.outputs, job.recipe
    settings = dict(recipe.settings)
    own = settings.pop("estimator", None)
    experiment = load_experiment(recipe.name, settings, job.tables())
    estimate = experiment.estimate
    if own:
        from eivfit.provenance.estimators import load_estimator  # scikit-learn is slow to import

        estimate = partial(experiment.estimate_own, own=load_estimator(own))
    archive = np.load(draws)
    members: dict[int, dict[str, str]] = defaultdict(dict)  # by case, then by array
    for member in archive:
        position, key = member.split("/", 1)
        members[int(position)][key] = member

    tables = []
    for entry in json.loads(cases.read_bytes()):
        case, position, seed = entry["case"], entry["position"], int(entry["seed"])
        try:
            if experiment.stores_draws:
                data = {key: archive[member] for key, member in members[position].items()}
            else:
                data = experiment.draw(case, np.random.default_rng(seed))
            # The layout in memory can change the last bits of a product.
            data = {key: np.array(value, order="C") for key, value in data.items()}
            tables.append(estimate(case, data).assign(**case, _position=position))
        except Exception as error:
            error.add_note(f"in the case {case} of {recipe.name}, seed {seed}")
            raise
    (pd.concat(tables) if tables else pd.DataFrame()).to_parquet(estimates, index=False)


if __name__ == "__main__":
    run(main)
