"""How a script of the workflow gets its recipe and files, and the record that it leaves."""

import argparse
import json
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from eivfit.io.output import staged_file
from eivfit.provenance.files import sha256
from eivfit.provenance.recipes import Recipe
from eivfit.provenance.record import Execution, Record, Step, environment


@dataclass(frozen=True)
class Job:
    """Files come in the order of the rule, which lists the recipe first and the record last."""

    recipe: Recipe
    inputs: list[Path]
    outputs: list[Path]
    batch: str = "0-of-1"

    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables that a figure lists as its `inputs` and `downloads`, by their stems."""
        files = {Path(name): file for name, file in self.recipe.files.items()}
        return {name.stem: pd.read_csv(files[name]) for name in files if name.match("data/*.csv")}


def run(script: Callable[[Job], None]) -> None:
    """Run `script` on the command line's job. The job is done only once its record is written."""
    parser = argparse.ArgumentParser(description=sys.modules[script.__module__].__doc__)
    parser.add_argument("recipe", type=Path)
    parser.add_argument("inputs", type=Path, nargs="*")
    parser.add_argument("--output", type=Path, nargs="+", required=True)
    parser.add_argument("--batch", default=Job.batch)
    given = parser.parse_args()
    recipe = Recipe(**json.loads(given.recipe.read_bytes())["recipe"])
    earlier = [file for file in given.inputs if file.match("data/generated/*/records/*.json")]
    *outputs, record = given.output
    job = Job(recipe, [file for file in given.inputs if file not in earlier], outputs, given.batch)

    if recipe.digest != given.recipe.stem:
        sys.exit(f"A file that {recipe.rule} reads has changed since the run began. Run it again.")
    start = time.perf_counter()
    script(job)
    with staged_file(record) as draft:
        content = _record(job, time.perf_counter() - start, earlier, record.parent)
        draft.write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")


def _record(job: Job, seconds: float, earlier: list[Path], folder: Path) -> Record:
    """Earlier steps come from their own records: they tell what ran, not what should have."""
    steps: dict[str, Step] = {}
    for file in earlier:
        step = json.loads(file.read_bytes())["steps"][-1]
        steps.setdefault(step["rule"], step | {"jobs": []})["jobs"] += step["jobs"]
    recipe = job.recipe
    execution = Execution(
        inputs={str(file): sha256(file) for file in job.inputs},
        outputs={str(file): sha256(file) for file in job.outputs},
        seconds=round(seconds, 3),
        **environment(),
    )
    steps[recipe.rule] = Step(
        rule=recipe.rule,
        digest=recipe.digest,
        seed=recipe.seed,
        settings=recipe.settings,
        sources=recipe.sources,
        jobs=[execution],
    )
    first, *_ = steps.values()
    lists = [file for batch in first["jobs"] for file in batch["outputs"] if ".cases." in file]
    stream = "root" if "fit_study" in steps else f'named_seed(root, "{recipe.name}", case)'
    return Record(
        figure=recipe.name,
        digest=recipe.digest,
        seeds={"root": recipe.seed, "derived_as": stream, "listed_in": lists},
        settings=recipe.settings,
        **environment(),
        working_directory=os.path.relpath(Path.cwd(), folder.resolve()),
        invocation=json.loads(os.environ["EIVFIT_INVOCATION"]),
        steps=list(steps.values()),
    )
