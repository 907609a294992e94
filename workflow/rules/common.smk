"""The configuration, and the helpers that the rules share."""

import fcntl
import json
import os
import shlex
import sys
import time
from dataclasses import asdict
from pathlib import Path

from eivfit.provenance.config import configure
from eivfit.provenance.files import ROOT
from eivfit.provenance.recipes import SCRIPTS, recipes, study_files

if not ROOT.samefile(workflow.basedir):
    sys.exit(
        f"This Python imports eivfit from {ROOT}, not from {workflow.basedir}. "
        "Use ./run, or install this copy with `pip install -e .`"
    )

# `config_settings` and `is_main_process` are internals, so pyproject.toml bounds Snakemake's version.
INVOCATION = {
    "configfiles": [os.path.relpath(file) for file in workflow.configfiles],
    "config": workflow.config_settings.config,
}
try:
    RUN = configure(INVOCATION)
    RECIPES = recipes(RUN)
except ValueError as error:
    sys.exit(f"The configuration is not valid:\n{error}")

GENERATED = RUN.folder / "data/generated"
FIGURES = RUN.folder / "figures"
EXECUTED = RUN.folder / "notebooks/executed"
STUDIES = RUN.folder / "studies"
LOGS = RUN.folder / "logs"
STUDY_FILES = "effects.csv report.html summary.json figures/effects.png figures/effects.pdf".split()

# For the captions of --report.
config["figures"] = {name: figure.description for name, figure in RUN.figures.items()}

# Set here and not in the rules, so that moving the project or its Python reruns nothing.
PREFIX = (
    f"set -euo pipefail; python={shlex.quote(sys.executable)} scripts={shlex.quote(str(SCRIPTS))}; "
    "export PYTHONHASHSEED=0 MATPLOTLIBRC=/dev/null "
    f"EIVFIT_INVOCATION={shlex.quote(json.dumps(INVOCATION))};"
)
shell.prefix(PREFIX.replace("{", "{{").replace("}", "}}"))

# Each run writes its recipes afresh. Their time stamp keeps Snakemake from taking one for unchanged.
if workflow.is_main_process:
    draft = Path(f".snakemake/recipes/{os.getpid()}.draft")
    draft.parent.mkdir(parents=True, exist_ok=True)
    for planned in (step for chain in RECIPES.values() for step in chain.values()):
        draft.write_text(json.dumps({"recipe": asdict(planned), "written": time.time()}))
        draft.replace(draft.with_name(f"{planned.digest}.json"))


wildcard_constraints:
    figure=r"\w+(\.seed\d+)?",
    estimator=r"\w+",
    study=r"\w+",
    batch=r"\d+-of-\d+",


def recipe(rule):
    """A job's settings, seed and sources, as an input file that is newer than all results.

    So the job runs, unless its record shows that it has followed this recipe: then it is `ancient`.
    """

    def file(wildcards):
        chain = RECIPES[wildcards.get("figure") or wildcards.get("study") or rule]
        own = wildcards.get("estimator")
        digest = chain[f"{rule}.{own}" if own else rule].digest
        record = Path(str(getattr(rules, rule).output.record).format(**wildcards))
        followed = record.exists() and json.loads(record.read_bytes())["digest"] == digest
        path = f".snakemake/recipes/{digest}.json"
        return ancient(path) if followed else path

    return file


def python(script, options="", inputs="{input:q}"):
    """A script of workflow/scripts/. Unlike with `script:`, its content counts and not its date.

    A full disk takes the log with it. Then `tee` says so, on Snakemake's own output.
    """
    files = f"{inputs} --output {{output:q}}"
    return f'"$python" -P "$scripts"/{script} {files} {options} 2>&1 | tee {{log:q}} > /dev/null'


def upkeep(script, arguments):
    """A script that follows no recipe, and whose output is for the user to read."""
    return f'"$python" -P "$scripts"/{script} {arguments} 2>&1 | tee {{log:q}}'


def settings_of(folder):
    """The figure of a folder under data/generated/, whose name may end in a seed."""
    return RUN.figures[folder.partition(".")[0]]


def each_batch(pattern):
    """The files of that pattern, for the batches of a job's figure."""

    def files(wildcards):
        count = settings_of(wildcards["figure"]).batches
        return expand(pattern, batch=[f"{k}-of-{count}" for k in range(count)], **wildcards)

    return files


def table(folder):
    """The numbers that a figure plots, and on which its claims are judged."""
    last = "bounds" if "evaluate_bounds" in RECIPES[folder] else "estimates"
    return GENERATED / folder / f"{last}.parquet"


def tables_over_seeds(names):
    return [table(folder) for name in names for folder in RUN.repeats(name)]


def results(name):
    """What a notebook reads."""
    if name in RUN.studies:
        return [STUDIES / name / file for file in STUDY_FILES]
    own = RUN.estimators if RUN.figures[name].compares_methods else []
    files = ["estimates.parquet", table(name).name, *(f"own.{each}.parquet" for each in own)]
    return [GENERATED / name / file for file in dict.fromkeys(files)]


def records(name):
    """Those of the jobs before a notebook, which its provenance gathers."""
    if name in RUN.studies:
        return expand(rules.fit_study.output.record, study=name)
    steps = [step.partition(".") for step in RECIPES[name] if step != name]
    files = [
        each_batch(getattr(rules, rule).output.record)({"figure": name, "estimator": own})
        for rule, _, own in steps
    ]
    return list(dict.fromkeys(file for batch in files for file in batch))


def reference(wildcards):
    """The reference numbers. As an input, they are missed before anything is built."""
    if not (ROOT / "data/reference" / RUN.size).is_dir():
        sys.exit(f"The size {RUN.size} has no reference numbers: the target refresh makes them.")
    return ROOT / "data/reference" / RUN.size


def resources(stage):
    return RUN.resources["default"] | RUN.resources.get(stage, {})


def lock(path):
    """Keep other runs out. Unlike Snakemake's own lock, this one does not outlive a killed run."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(path, os.O_CREAT | os.O_WRONLY, 0o666)
    try:
        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        sys.exit(f"Another run is writing in {RUN.folder.resolve()}. Wait for it to end.")
    except OSError as error:
        logger.warning(f"Cannot lock {path} ({error.strerror}): start no other run in this folder.")
