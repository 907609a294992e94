"""A study's report: one page that needs no other file."""

import shlex
from collections.abc import Sequence

from eivfit.io.messages import count, examples
from eivfit.report.pages import TEMPLATES, render
from eivfit.report.study.answer import findings_in_words, tally
from eivfit.report.study.figures import Picture, draw
from eivfit.report.study.found import has_finding
from eivfit.report.study.methods import what_ran
from eivfit.report.study.numbers import interval, listed, number, p_value, span
from eivfit.report.study.sample import sample_table
from eivfit.report.study.summary import summarise
from eivfit.report.study.tables import effect_rows, error_rows
from eivfit.report.study.wording import Wording
from eivfit.study.record import StudyRecord

for _filter in (interval, listed, number, p_value, span, examples, tally, effect_rows, error_rows):
    TEMPLATES.filters[_filter.__name__] = _filter
TEMPLATES.filters["counted"], TEMPLATES.tests["finding"] = count, has_finding


def render_report(study: StudyRecord, pictures: Sequence[Picture] | None = None) -> str:
    words = Wording(study)
    return render(
        "study/report.html.j2",
        **summarise(study),
        study=study,
        spec=study.spec,
        words=words,
        opening=findings_in_words(words),
        pictures=draw(words) if pictures is None else pictures,
        ran=what_ran(study),
        sample=sample_table(words),
        command=_command(study),
    )


def _command(study: StudyRecord) -> str:
    words = ["eivfit", "fit"]
    for name, value in {**study.spec.given(), "seed": study.seed, "out": "DIR"}.items():
        values = value if isinstance(value, tuple | list) else [] if value is True else [value]
        words += ["--" + name.replace("_", "-"), *map(str, values)]
    return shlex.join(words)
