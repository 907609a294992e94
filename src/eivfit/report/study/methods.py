"""A methods section for a journal. Each sentence reads what ran from the study's record."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from eivfit.inference.errors import Rescans
from eivfit.io.messages import count
from eivfit.report.study.numbers import listed, percent, span
from eivfit.report.study.sample import compared, described
from eivfit.report.study.wording import Wording
from eivfit.study.record import StudyRecord

MOST_NAMED = 6
ESTIMATORS = {
    "gaussian": "the method of moments (Fuller, 1987), modified to remove its small-sample bias",
    "logistic": "the conditional score (Stefanski and Carroll, 1987), which assumes normal errors",
    "poisson": "the corrected score (Nakamura, 1990), which assumes normal errors",
}
# How the log's reasons begin, and what a paper says for them.
EXCLUSIONS = {
    ("not in ", "no scan: ", "only in "): "absent from one of the data sources",
    ("no value in X",): "no value of any covariate",
    ("no value in Y",): "no value of any response",
    ("not where ",): "not selected",
    ("--id-pattern", "no ID"): "no valid identifier",
}


def methods(words: Wording) -> list[str]:
    """The paragraphs about the effects."""
    parts = [_sample(words.study), _model(words), _errors(words), _missing(words.study)]
    sample, model, errors, missing = (" ".join(sentences) for sentences in parts)
    return [sample, " ".join(filter(None, [model, errors, missing]))]


def _few(names: list[str]) -> str:
    return listed(names[:MOST_NAMED], len(names))


def _sample(study: StudyRecord) -> Iterator[str]:
    cohort, spec, sites = study.cohort, study.spec, study.people.sites
    groups = [f"{len(own):,} with {g}" for g, own in compared(described(study), study).items()]
    text = count(cohort.people, "participant") + (f" ({listed(groups)})" if groups else "")
    if spec.visits:
        text = f"{len(cohort.subjects):,} visits of {text}"
    text += f" from {count(sites.max() + 1, 'site')}" if sites is not None else ""
    yield f"We analysed {text}" + (f", selected by {spec.where}." if spec.where else ".")
    if excluded := _exclusions(study):
        yield f"We excluded {listed(excluded)}."
    if unused := [
        f"{_few(names)} ({why.split(';')[0]})" for why, names in study.log.unused.items()
    ]:
        yield f"Of the variables, we left out {'; '.join(unused)}."
    if study.people.rescans is not None:
        yield (
            f"For the {cohort.rescanned:,} measured more than once, we averaged the measurements "
            "after removing each session's mean offset."
        )


def _exclusions(study: StudyRecord) -> list[str]:
    kept, counts = set(study.cohort.subjects), Counter[tuple[str, str]]()
    for who, reason in study.log.dropped.items():
        noun = "record" if reason.startswith(("--id-pattern", "no ID")) else "participant"
        if who.rpartition(", scan ")[0] in kept:
            noun = "visit" if study.spec.visits else "scan"
        said = (text for starts, text in EXCLUSIONS.items() if reason.startswith(starts))
        counts[noun, next(said, reason)] += not reason.startswith("a summary row")
    return [f"{count(n, noun)} ({why})" for (noun, why), n in counts.items() if n]


def _model(words: Wording) -> Iterator[str]:
    study, x, y = words.study, words.x, words.y
    spec, findings, models = study.spec, study.findings, study.findings.marginal[0].question.models
    terms = study.formula.terms[1:]
    tested = [words.named(term.label) for term in terms if models.is_tested(term)]
    others = [term.label for term in terms if not models.is_tested(term)]
    others += [spec.site_column] if spec.site_column and spec.site_column not in others else []
    responses = f"each of {y.every.removeprefix('the ')}" if len(y.names) > 1 else y.names[0]
    kind = {"gaussian": "linear", "poisson": "Poisson"}.get(spec.family, spec.family)
    adjusted = f", adjusting for {listed([words.named(o) for o in others])}" if others else ""
    yield f"We fitted a {kind} regression of {responses} on {listed(tested)}{adjusted}."
    if models.several:
        together = " and all together (joint effects)" * any(e.n_tested for e in findings.joint)
        yield f"X stands for each of {len(x.columns):,} covariates in turn (marginal effects){together}."
    if spec.family == "logistic" and len(y.names) <= MOST_NAMED:
        yield f"The event was {listed([str(y.state(j)) for j in range(len(y.names))])}."
    if study.formula.offset:
        yield f"The offset was {listed([t.label[2:-1] for t in study.formula.offset.terms])}."
    if not models.additive:
        yield "Beside an interaction or a square, a covariate's effect was its mean slope."
    if spec.visits:
        yield (
            "Effects within people were estimated with an intercept for each participant, and "
            "effects between people from the participants' means."
        )


def error_sources(words: Wording) -> Iterator[str]:
    """Where the size of each error came from."""
    errors, spec = words.study.errors, words.study.spec
    said, names = errors.said, np.array(errors.said.names)

    def named(chosen: np.ndarray) -> str:
        every = np.array_equal(chosen, said.of_x) and said.width > 1
        return "the covariates" if every else _few(names[chosen].tolist())

    if rescans := [error for error in errors.errors if isinstance(error, Rescans)]:
        whose = [named(said.from_rescans)] if said.from_rescans.any() else []
        whose += ["the responses"] * any(error.y_variances is not None for error in rescans)
        apart = f", separately by {listed(errors.stratified_by)}" if errors.stratified_by else ""
        yield (
            f"The errors of {listed(whose)} were estimated from the {words.study.cohort.rescanned:,} "
            f"participants measured more than once{apart}, and the intervals allow for that."
        )
    stated = [
        f"{span(said.reliability[own])} for {named(own)}"
        for own in [said.reliability < 1]
        if own.any()
    ]
    if said.y_reliability is not None and (own := said.y_reliability < 1).any():
        stated.append(f"{span(said.y_reliability[own])} for {count(own.sum(), 'response')}")
    if stated:
        share = (
            "variance left by the confounds"
            if spec.reliability_of == "adjusted"
            else "total variance"
        )
        share += " within sites" * (spec.reliability_of != "adjusted" and bool(spec.site_column))
        known = "was taken as exact"
        if said.people_behind:
            known = f"came from {said.people_behind:,} people, and the intervals allow for that"
        yield f"We assumed a reliability of {listed(stated)}, as a share of the {share}. It {known}."
    if (own := said.covariance.variances > 0).any():
        size = f"variance of {span(said.covariance.variances[own])}"
        yield f"We assumed an error {size} for {named(own)}, and took it as exact."
    if spec.noise_scale:
        yield f"Each measurement's error variance was in proportion to {spec.noise_scale}."


def _errors(words: Wording) -> Iterator[str]:
    study = words.study
    spec, said, models = study.spec, study.errors.said, study.findings.marginal[0].question.models
    if not words.corrected:
        yield "The slopes were not corrected for measurement error."
    else:
        yield f"Slopes were corrected for additive measurement error by {ESTIMATORS[spec.family]}."
    yield from error_sources(words)
    if words.corrected and not words.family and any(len(c.symbols) > 1 for c in models.columns):
        yield "The correction of squares and of products of noisy variables assumes normal errors."
    if any(e.correlated for e in study.findings.joint):
        yield (
            "Joint effects were fitted with independent errors and with errors that correlate as "
            "the measurements do, and counted as found only if both found them."
        )
    elif spec.noise_cov is not None:
        yield "The errors correlated as a given covariance matrix said."
    elif spec.error_correlation:
        yield f"The errors of any two covariates were taken to correlate at {spec.error_correlation:g}."
    elif np.count_nonzero(said.noisy & ~said.from_rescans) > 1:
        yield "The errors were taken as independent of each other."


def _missing(study: StudyRecord) -> Iterator[str]:
    people, marginal = study.people, study.findings.marginal[0]
    shares = {
        "covariates": np.isnan(people.x).mean(),
        "responses": np.isnan(people.y).mean(),
        "other variables": people.named.isna().to_numpy().sum() / max(people.named.size, 1),
    }
    if not (
        parts := [f"{percent(share)} of the {name}" for name, share in shares.items() if share]
    ):
        return
    rows = "visits" if study.spec.visits else "participants"
    handling = f"each model used the {rows} that had all of its variables"
    if marginal.question.regression.gaps:
        handling = (
            "they were assumed missing at random, and incomplete participants were included "
            "through a Gaussian model fitted by expectation–maximisation"
        )
    elif marginal.n_tested:
        handling += f" (n = {span(marginal['n'])})"
    yield f"Values were missing for {listed(parts)}; {handling}."
