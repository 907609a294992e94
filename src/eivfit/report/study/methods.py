"""What ran, in the terms of a methods section. Each fact is read from the study's record."""

from collections import Counter
from typing import Any

import numpy as np

from eivfit.arrays import Array
from eivfit.inference.errors import Rescans
from eivfit.io.messages import count
from eivfit.report.study.numbers import listed
from eivfit.study.record import StudyRecord

# How the log's reasons begin, and what a paper says for them.
NOBODY = ("--id-pattern", "no ID")
EXCLUSIONS = {
    ("not in ", "no scan: ", "only in "): "absent from one of the data sources",
    ("no value in X",): "no value of any covariate",
    ("no value in Y",): "no value of any response",
    ("not where ",): "not selected",
    NOBODY: "no valid identifier",
}


def what_ran(study: StudyRecord) -> dict[str, Any]:
    people, said, question = study.people, study.errors.said, study.findings.marginal[0].question
    terms, models = study.formula.terms[1:], question.models
    adjusted = [term.label for term in terms if not models.is_tested(term)]
    rescans = [error for error in study.errors.errors if isinstance(error, Rescans)]
    missing = [("the covariates", people.x), ("the responses", people.y)]
    shares = [(name, np.isnan(table).mean()) for name, table in missing]
    shares += [(str(name), share) for name, share in people.named.isna().mean().items()]

    def named(chosen: Array) -> str:
        every = said.width > 1 and np.array_equal(chosen, said.of_x)
        return "the covariates" if every else listed(np.array(said.names)[chosen].tolist())

    return {
        "excluded": _exclusions(study),
        "tested": [term.label for term in terms if models.is_tested(term)],
        "adjusted": list(dict.fromkeys(filter(None, [*adjusted, study.spec.site_column]))),
        "additive": models.additive,
        "noisy_products": any(len(column.symbols) > 1 for column in models.columns),
        "rescanned": [named(said.from_rescans)] * bool(said.from_rescans.any())
        + ["the responses"] * any(error.y_variances is not None for error in rescans),
        "with_reliability": named(said.reliability < 1),
        "with_variance": named(said.covariance.variances > 0),
        "several_stated": np.count_nonzero(said.noisy & ~said.from_rescans) > 1,
        "both_ends": any(estimates.correlated for estimates in study.findings.joint),
        "missing": [f"{name} ({100 * share:.2g}%)" for name, share in shares if share],
        "by_em": question.regression.gaps is not None,
        "cluster_mass": any(e.clusters is not None for e in study.findings.marginal),
    }


def _exclusions(study: StudyRecord) -> list[str]:
    kept, counts = set(study.cohort.subjects), Counter[tuple[str, str]]()
    for who, reason in study.log.dropped.items():
        noun = "record" if reason.startswith(NOBODY) else "participant"
        if who.rpartition(", scan ")[0] in kept:
            noun = "visit" if study.spec.visits else "scan"
        said = (text for starts, text in EXCLUSIONS.items() if reason.startswith(starts))
        counts[noun, next(said, reason)] += not reason.startswith("a summary row")
    return [f"{count(n, noun)} ({why})" for (noun, why), n in counts.items() if n]
