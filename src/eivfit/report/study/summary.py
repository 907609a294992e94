"""A study's results as plain data, for summary.json and the report."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from eivfit.report.study.answer import Statement, findings_in_words
from eivfit.report.study.correction import correction_in_words, growth
from eivfit.report.study.prediction import gain_verdict, prediction_in_words
from eivfit.study.analysis import Analysis
from eivfit.study.cohort import Cohort
from eivfit.study.effects.findings import Findings
from eivfit.study.prediction.scores import Scores
from eivfit.study.record import StudyRecord

TUNED = ("alpha", "ridge", "eigen_floor", "rank")


def answer(study: StudyRecord) -> list[Statement]:
    """All that the report says in words: the findings, the correction, then the prediction."""
    return [*findings_in_words(study), correction_in_words(study), *prediction_in_words(study)]


def summarise(study: StudyRecord, files: Sequence[str] = ()) -> dict[str, Any]:
    analysis, spec, sources, log = study.analysis, study.spec, study.sources, study.log
    cohort, comparison = analysis.cohort, analysis.comparison
    return {
        "eivfit": {"version": version("eivfit"), "files": list(files)},
        "answer": [asdict(statement) for statement in answer(study)],
        "effects": _effects(analysis),
        "scores": {
            "held_out": _scores(comparison.held_out),
            "cross_replicate": _scores(comparison.cross_replicate),
        },
        "partial_r2": {
            "r2": comparison.partial.r2,
            "r2_low": comparison.partial.r2_low,
            "r2_high": comparison.partial.r2_high,
        },
        "two_level": [
            {"response": cohort.y_names[found.response], **asdict(found.model)}
            for found in analysis.classifications
        ],
        "data": {
            "people": cohort.people,
            "scans": len(cohort.subjects),
            "rescanned": cohort.rescanned,
            "groups": int(cohort.units.max()) + 1 if spec.groups else None,
            "covariates": len(cohort.x_variables),
            "responses": len(cohort.y_variables),
            "confounds": list(dict.fromkeys(v.column for v in cohort.confound_variables)),
            "missing_x": float(cohort.missing_shares[0].mean()),
            "missing_y": float(cohort.missing_shares[1].mean()),
            "people_with_gaps": sorted(set(cohort.subjects[cohort.has_missing])),
            "gap_contrasts": _gap_contrasts(cohort),
        },
        "fit": _fit(analysis),
        "components": _components(analysis.findings),
        "reliability": None
        if analysis.reliability is None
        else json.loads(pd.Series(analysis.reliability, cohort.x_names).to_json()),
        "tables": [
            {"role": role, "file": s.table.source, "rows": len(s.subjects), "id": s.id_column}
            for role, listed in sources.items()
            for s in listed
        ],
        "dropped": log.dropped_by_reason(),
        "unused_columns": log.unused,
        "notes": log.notes,
        "options": spec.given(),
        "seed": study.seed,
    }


def _scores(table: Scores | None) -> list[dict] | None:
    if table is None:
        return None
    return [
        {"method": name, **asdict(row), "verdict": gain_verdict(row)} for name, row in table.items()
    ]


def _effects(analysis: Analysis) -> dict[str, Any]:
    findings, removals = analysis.findings, analysis.checks.removals
    families = {"marginal": findings.marginal, "joint": findings.joint, "between": findings.between}
    return {
        "overall_p": findings.overall_p,
        "local_p": findings.local_p,
        "permutations": findings.permutations,
        "within_groups": findings.within_groups,
        **{
            name: {"tested": e.n_tested, "found": e.n_found, "messages": list(e.messages)}
            for name, e in families.items()
            if e is not None
        },
        "decisive_people": list(dict.fromkeys(removal.person for removal in removals)),
    }


def _fit(analysis: Analysis) -> dict[str, Any]:
    """An ensemble has weights in place of penalties and a rank."""
    tuned = {name: getattr(analysis.estimator, f"{name}_", None) for name in TUNED}
    return {
        **{name: None if v is None else np.asarray(v).item() for name, v in tuned.items()},
        "floored_directions": int(getattr(analysis.estimator, "n_floored_", 0)),
        "favoured": analysis.favoured,
        "growth": growth(analysis.findings.marginal),
        "classical_distance": analysis.classical_distance,
        "folds": int(analysis.comparison.fold.max()),
    }


def _components(findings: Findings) -> list[dict[str, float]]:
    if (components := findings.components) is None:
        return []
    pairs = zip(components.share, components.pvalues, strict=False)  # one more may have failed
    return [{"share": float(share), "p": float(p)} for share, p in pairs]


def _gap_contrasts(cohort: Cohort) -> list[dict[str, Any]]:
    """The confounds, or the one response, in which people with missing values clearly differ."""
    incomplete = cohort.person_sums(cohort.has_missing) > 0
    names, columns = [v.name for v in cohort.confound_variables], list(cohort.confounds.T)
    if len(cohort.y_names) == 1:
        names, columns = names + cohort.y_names, [*columns, cohort.y[:, 0]]
    contrasts = []
    for name, column in (
        zip(names, columns, strict=True) if 3 <= incomplete.sum() < len(incomplete) else ()
    ):
        values = column[cohort.starts]
        ours, others = values[incomplete], values[~incomplete]
        error = values.std() * np.sqrt(1 / len(ours) + 1 / len(others))
        if abs(ours.mean() - others.mean()) > 3 * error:
            contrasts.append(
                {"name": name, "with": ours.mean().item(), "without": others.mean().item()}
            )
    return contrasts
