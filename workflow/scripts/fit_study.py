"""Analyse a user's study, exactly as `eivfit fit` does."""

import sys

from eivfit.provenance.job import Job, run
from eivfit.studies import run_study
from eivfit.study.spec import StudySpec


def main(job: Job) -> None:
    folder, recipe = job.outputs[0].parent, job.recipe
    try:
        run_study(StudySpec.from_mapping(recipe.settings), folder, recipe.seed)
    except (OSError, ValueError) as error:
        sys.exit(f"studies.{recipe.name}: {error}")


if __name__ == "__main__":
    run(main)
