"""The tables, maps and model that a study writes."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

from eivfit.io.join import row_labels
from eivfit.io.messages import progress
from eivfit.io.output import SUMMARY, staged_folder, write_csv, write_frame
from eivfit.io.saved import save_model
from eivfit.report.study import page
from eivfit.report.study.effect_files import write_effects
from eivfit.report.study.summary import summarise
from eivfit.report.study.wording import Side
from eivfit.study.prediction.methods import CONFOUNDS
from eivfit.study.record import StudyRecord

SPREADSHEET_COLUMNS = 16_000  # wider predictions go to .npy
MAX_MAPS = 1_000


def save_study(study: StudyRecord, out: Path) -> None:
    """Replace the results in `out`, once all of the new ones are written."""
    with staged_folder(out) as folder:
        writers = write_effects, _write_model, _write_scores, _write_predictions, _write_inputs
        for write in progress(writers, "Writing"):
            write(study, folder)
        files = sorted([SUMMARY, "report.html", *(path.name for path in folder.iterdir())])
        summary = json.dumps(summarise(study, files), indent=1)
        (folder / SUMMARY).write_text(summary + "\n", encoding="utf-8")
        report = page.render_report(study, files)
        (folder / "report.html").write_text(report, encoding="utf-8")


def _write_model(study: StudyRecord, folder: Path) -> None:
    analysis, (x, y) = study.analysis, Side.both(study)
    theta, baseline = analysis.model.effect.coefficients, analysis.model.baseline
    write_csv(folder / "coefficients.csv", {"covariate": x.names}, y.names, theta)
    if analysis.uncorrected is not None:
        write_csv(folder / "uncorrected.csv", {"covariate": x.names}, y.names, analysis.uncorrected)
    terms = ["intercept", *(variable.name for variable in analysis.cohort.confound_variables)]
    values = np.vstack([baseline.intercept, baseline.coefficients])
    write_csv(folder / "intercepts.csv", {"term": terms}, y.names, values)
    save_model(study.saved_model, folder / "model.npz")
    if len(x.names) <= MAX_MAPS:
        y.save_maps(theta, x.names, folder / "coefficients_y")
    if len(y.names) <= MAX_MAPS:
        x.save_maps(theta.T, y.names, folder / "coefficients_x")


def _write_scores(study: StudyRecord, folder: Path) -> None:
    analysis, (_, y) = study.analysis, Side.both(study)
    write_frame(folder / "scores.csv", analysis.comparison.table())
    r2 = analysis.comparison.partial_by_response
    if analysis.methods.confounded:
        r2 = r2.join(analysis.comparison.by_response[CONFOUNDS])
    write_csv(folder / "r2.csv", {"response": y.names}, list(r2.columns), r2.to_numpy())
    title = "held-out partial R2" if analysis.methods.confounded else "held-out R2"
    y.save_maps(r2[[analysis.methods.main]].to_numpy().T, [title], folder / "r2")
    if analysis.classifications:
        rows = [
            {"response": y.names[found.response], "method": method, **asdict(scores)}
            for found in analysis.classifications
            for method, scores in [
                (analysis.methods.main, found.model),
                (CONFOUNDS, found.confounds),
            ]
            if scores is not None
        ]
        write_frame(folder / "auc.csv", pd.DataFrame(rows))


def _write_predictions(study: StudyRecord, folder: Path) -> None:
    analysis, by_position = study.analysis, study.sources.by_position
    cohort, comparison, logistic = analysis.cohort, analysis.comparison, analysis.model.logistic
    order = np.arange(len(cohort.subjects))
    if by_position:
        order = np.argsort(cohort.subjects.astype(int), kind="stable")
    labels = row_labels(cohort.subjects, cohort.scans, by_position) | {"fold": comparison.fold}
    names, values = cohort.y_names, comparison.predictions
    if logistic:
        names, values = logistic.with_probabilities(names, logistic.bounded(values))
    if len(names) > SPREADSHEET_COLUMNS:
        _save_rows(folder / "predictions.npy", values, order)
        names, values = [], values[:, :0]
    labels = {name: column[order] for name, column in labels.items()}
    write_csv(folder / "predictions.csv", labels, names, values[order])


def _save_rows(path: Path, values: np.ndarray, order: np.ndarray) -> None:
    """`numpy.save` of the rows in this order, with no copy of them all."""
    header = {"descr": values.dtype.str, "fortran_order": False, "shape": values.shape}
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        file.writelines(values[row].tobytes() for row in order)


def _write_inputs(study: StudyRecord, folder: Path) -> None:
    cohort, noise = study.analysis.cohort, study.analysis.prepared.noise
    if cohort.account is not None:
        write_frame(folder / "input_rows.csv", cohort.account)
    if noise is not None:
        values = np.c_[np.sqrt(noise.variances), noise.reliability]
        names = ["error_sd", "reliability"]
        write_csv(folder / "measurement_error.csv", {"covariate": cohort.x_names}, names, values)
