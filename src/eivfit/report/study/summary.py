"""A study's results as plain data, for summary.json and the report."""

import math
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import numpy as np

from eivfit.report.study.answer import findings_in_words
from eivfit.report.study.cautions import growth
from eivfit.report.study.found import found_clusters, found_tests
from eivfit.report.study.wording import Statement, Wording
from eivfit.study.effects.estimates import Estimates
from eivfit.study.record import StudyRecord


def answer(study: StudyRecord) -> list[Statement]:
    """All that the report says in words: the findings, the cautions, then any prediction."""
    statements = findings_in_words(words := Wording(study))
    if study.has_prediction:
        from eivfit.report.study.prediction import prediction_in_words

        statements += prediction_in_words(words)
    return statements


def summarise(study: StudyRecord, files: Sequence[str] = ()) -> dict[str, Any]:
    log, found, reliability = study.log, study.findings.components, None
    components = zip(found.share, found.pvalues, strict=False) if found else ()
    if (errors := study.reliabilities) is not None:
        of_x = errors[errors["role"] != "response"]
        reliability = dict(zip(of_x["covariate"], of_x["reliability"], strict=True))
    summary: dict[str, Any] = {
        "eivfit": {"version": version("eivfit"), "files": list(files)},
        "answer": [statement._asdict() for statement in answer(study)],
        "effects": _effects(study),
        "data": _data(study),
        "fit": {"growth": growth(study.findings.marginal[0])},
        "components": [{"share": share, "p": p} for share, p in components],
        "reliability": reliability,
        "tables": [
            {"role": role, "file": s.table.source, "rows": len(s.subjects), "id": s.id_column}
            for role, listed in study.sources.items()
            for s in listed
        ],
        "dropped": log.dropped_by_reason(),
        "unused_columns": log.unused,
        "notes": log.notes,
        "options": study.spec.given(),
        "seed": study.seed,
    }
    if study.has_prediction:
        from eivfit.report.study.prediction import prediction_summary

        more = prediction_summary(study.prediction)
        summary |= more | {"fit": summary["fit"] | more["fit"]}
    return _plain(summary)


def _plain(value: Any) -> Any:
    """As JSON has it, with null for a number that is not finite."""
    if isinstance(value, dict):
        return {name: _plain(own) for name, own in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(own) for own in value]
    value = value.item() if isinstance(value, np.generic | np.ndarray) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _effects(study: StudyRecord) -> dict[str, Any]:
    findings, checks = study.findings, study.checks
    joint = findings.written[len(findings.marginal) :]
    counts = {"marginal": _counts(findings.marginal), "joint": _counts(joint)}
    counts |= {"between": _counts([study.between])} if study.between else {}
    counts["joint"]["messages"] += filter(None, [findings.obstacle])
    return {
        "overall_p": findings.marginal[0].overall_p,
        "permutations": max(e.permutations for e in findings.marginal),
        "within_groups": study.people.sites is not None,
        **counts,
        "terms": [
            {"term": e.family, "kind": e.kind, "overall_p": e.overall_p, **_counts([e])}
            for e in findings.families
        ],
        "decisive_people": list(dict.fromkeys(removal.person for removal in checks.removals)),
        "failed_rescans": list(dict.fromkeys(own.person for own in checks.failed_rescans)),
    }


def _counts(families: Sequence[Estimates]) -> dict[str, Any]:
    return {
        "tested": sum(e.n_tested for e in families),
        "found": sum(e.n_found for e in families),
        "tests": sum(len(e.tests) for e in families),
        "tests_found": sum(len(found_tests(e)) for e in families),
        "clusters_found": sum(len(found_clusters(e)) for e in families),
        "messages": [message for e in families for message in e.messages],
    }


def _data(study: StudyRecord) -> dict[str, Any]:
    cohort, spec, sites = study.cohort, study.spec, study.people.sites
    gaps = cohort.has_missing | np.isnan(cohort.confounds).any(axis=1)
    return {
        "people": cohort.people,
        "scans": len(cohort.subjects),
        "rescanned": 0 if study.people.rescans is None else cohort.rescanned,
        "visits": None if study.people.person is None else len(cohort.subjects),
        "groups": cohort.units.max() + 1 if spec.groups else None,
        "sites": None if sites is None else sites.max() + 1,
        "covariates": len(cohort.x_variables),
        "responses": len(cohort.y_variables),
        "confounds": list(dict.fromkeys(v.column for v in cohort.confound_variables)),
        "missing_x": cohort.missing_shares[0].mean(),
        "missing_y": cohort.missing_shares[1].mean(),
        "people_with_gaps": sorted(set(cohort.subjects[gaps])),
    }
