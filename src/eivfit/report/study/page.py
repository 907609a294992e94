"""A study's report: one page that needs no other file."""

from collections.abc import Sequence

from eivfit.report.pages import render
from eivfit.report.study.summary import summarise
from eivfit.study.record import StudyRecord


def render_report(study: StudyRecord, files: Sequence[str] = ()) -> str:
    return render("study/report.html.j2", **summarise(study, files))
