"""A study's folder of results."""

import json
from pathlib import Path

from eivfit.io.output import FIGURES, SUMMARY, files_in, staged_folder, write_frame
from eivfit.report.study import page
from eivfit.report.study.effect_files import write_effects
from eivfit.report.study.figures import draw
from eivfit.report.study.summary import summarise
from eivfit.report.study.wording import Wording
from eivfit.study.record import StudyRecord


def save_study(study: StudyRecord, out: Path) -> None:
    """Replace the results in `out`, once all of the new ones are written."""
    with staged_folder(out) as folder:
        write_effects(study, folder)
        if study.cohort.account is not None:
            write_frame(folder / "input_rows.csv", study.cohort.account)
        if study.reliabilities is not None:
            write_frame(folder / "measurement_error.csv", study.reliabilities)
        if study.has_prediction:
            from eivfit.report.study.model_files import write_prediction

            write_prediction(study, folder)
        (folder / FIGURES).mkdir()
        report = page.render_report(study, draw(Wording(study), folder / FIGURES))
        (folder / "report.html").write_text(report, encoding="utf-8")
        files = sorted({SUMMARY, *files_in(folder)})
        summary = json.dumps(summarise(study, files), indent=1, allow_nan=False)
        (folder / SUMMARY).write_text(summary + "\n", encoding="utf-8")
