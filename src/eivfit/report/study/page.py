"""A study's report: one page that needs no other file."""

import shlex
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from eivfit.io.messages import count, examples
from eivfit.report.pages import TEMPLATES, render
from eivfit.report.study import answer, found, numbers, tables
from eivfit.report.study.cautions import cautions
from eivfit.report.study.figures import Picture, draw
from eivfit.report.study.methods import error_sources, methods
from eivfit.report.study.sample import sample_table
from eivfit.report.study.summary import summarise
from eivfit.report.study.wording import Wording
from eivfit.study.record import StudyRecord

TEMPLATES.filters |= {
    "counted": count,
    "examples": examples,
    "decimal": numbers.decimal,
    "listed": numbers.listed,
    "number": numbers.number,
    "probability": numbers.probability,
    "tally": answer.tally,
    "dependence": answer.dependence,
}
TEMPLATES.tests["finding"] = found.has_finding


def render_report(study: StudyRecord, pictures: Sequence[Picture] | None = None) -> str:
    words, summary = Wording(study), summarise(study)
    values: dict[str, Any] = summary | {
        "study": study,
        "spec": study.spec,
        "findings": study.findings,
        "checks": study.checks,
        "words": words,
        "cluster_mass": any(e.clusters is not None for e in study.findings.marginal),
        "report": tables,
        "opening": [*answer.findings_in_words(words), *cautions(words)],
        "pictures": draw(words) if pictures is None else pictures,
        "error_sources": list(error_sources(words)),
        "methods": methods(words),
        "sample": sample_table(study),
        "accounts": _accounts(study.cohort.account),
        "command": _command(summary["options"], study.seed),
    }
    return render("study/report.html.j2", **values)


def _accounts(account: pd.DataFrame | None) -> tables.Table:
    """What became of each input's rows."""
    inputs = () if account is None else account.groupby(["role", "file"], sort=False)
    return [
        {
            "Input": f"{file} ({str(role).replace('_', ' ').capitalize()})",
            "Rows": f"{len(rows):,}",
            "Used": f"{(rows['status'] == 'used').sum():,}",
        }
        for (role, file), rows in inputs
    ]


def _command(options: Mapping[str, object], seed: int) -> str:
    words = ["eivfit", "fit"]
    for name, value in {**options, "seed": seed, "out": "DIR"}.items():
        values = value if isinstance(value, tuple | list) else [] if value is True else [value]
        words += ["--" + name.replace("_", "-"), *map(str, values)]
    return shlex.join(words)
