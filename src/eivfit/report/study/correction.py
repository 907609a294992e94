"""What was assumed of the measurement error, and what correcting it did, in plain words."""

import numpy as np

from eivfit.io.messages import count
from eivfit.report.study.answer import Statement
from eivfit.report.study.numbers import number
from eivfit.report.study.wording import Side
from eivfit.study.analysis import Analysis
from eivfit.study.effects.estimates import Estimates
from eivfit.study.record import StudyRecord


def growth(estimates: Estimates) -> float | None:
    """The median of corrected over uncorrected slopes: of those found, if any were.

    A slope whose interval is unbounded could be any size, and does not count.
    """
    chosen = estimates.found if estimates.n_found else ~np.isnan(estimates.p)
    chosen = chosen & np.isfinite(estimates.lower) & np.isfinite(estimates.upper)
    changed = chosen & (estimates.estimate != estimates.uncorrected) & (estimates.uncorrected != 0)
    factors = estimates.estimate[changed] / estimates.uncorrected[changed]
    return float(np.median(factors)) if len(factors) else None


def shares_errors(analysis: Analysis) -> bool:
    """Whether the errors of X were allowed to correlate with those of Y."""
    noise = analysis.prepared.noise
    return noise is not None and noise.cross is not None and bool(noise.cross.any())


def correction_in_words(study: StudyRecord) -> Statement:
    analysis = study.analysis
    if analysis.prepared.noise is None and analysis.cohort.rescanned:
        return Statement(
            "Nothing was corrected.",
            "X is the same in all of a person's scans, so it has no error to correct. Error in Y "
            "widens an interval, and does not bias an effect.",
        )
    if analysis.prepared.noise is None:
        headline = "Nothing was corrected."
        if analysis.methods.incomplete:
            headline = "Measurement error was not corrected."
        joint = ""
        if len(analysis.findings.x_names) > 1:
            joint = ", and a covariate can show a joint effect that belongs to a correlated one"
        return Statement(
            headline,
            "No measurement error was given. If X has some, the true marginal effects are larger "
            f"than these{joint}. To correct it, give rescans, a reliability or an error variance.",
        )
    marginal = analysis.findings.marginal
    factor = growth(marginal)
    headline = "Measurement error was corrected."
    if factor is not None:
        typical = (
            "the slope" if (marginal.n_found or marginal.n_tested) == 1 else "the typical slope"
        )
        headline = f"Correcting measurement error multiplied {typical} by {factor:.2f}."
    elif marginal.n_found and np.isinf(marginal.upper - marginal.lower)[marginal.found].all():
        headline = "The measurement error is too large to say how large the effects are."
    return Statement(headline, f"{_error_size(study)} {_noise_model(analysis)}".strip())


def _error_size(study: StudyRecord) -> str:
    analysis, (x, _) = study.analysis, Side.both(study)
    noise = analysis.prepared.noise
    assert noise is not None
    noisy = np.flatnonzero(noise.variances)
    sd, reliability = _span(np.sqrt(noise.variances[noisy])), noise.reliability[noisy]
    shown = f"{np.nanmin(reliability):.2f}", f"{np.nanmax(reliability):.2f}"
    source = {
        "rescans": f"By the rescans of {count(analysis.cohort.rescanned, 'person', 'people')}",
        "reliability": "By the stated reliability",
    }.get(noise.source, "As stated")
    units = f"the units of {x.name(int(noisy[0]))}" if len(noisy) == 1 else "the covariates' units"
    after = " after confounds" if analysis.methods.confounded else ""
    if analysis.prepared.sites:
        after += f"{' and' if after else ''} within each {study.spec.groups}"
    return (
        f"{source}, one measurement's error has a standard deviation of {sd} in {units}; "
        f"the reliability{after} is {' to '.join(dict.fromkeys(shown))}."
    )


def _span(values: np.ndarray) -> str:
    return " to ".join(dict.fromkeys([number(values.min()), number(values.max())]))


def _noise_model(analysis: Analysis) -> str:
    noise = analysis.prepared.noise
    assert noise is not None
    if noise.source == "rescans":
        shared = ", and with the errors of Y" if shares_errors(analysis) else ""
        if len(noise.variances) == 1:
            return "It may be shared with Y." if shared else ""
        return f"The rescans also say how the errors correlate with each other{shared}."
    if np.count_nonzero(noise.variances) == 1:
        return "It is taken as independent of all else (the classical model)."
    if noise.source == "covariance":
        return "The errors correlate as the stated covariance says."
    if noise.correlation:
        return f"Any two covariates' errors are taken to correlate at {noise.correlation:g}."
    if not noise.cautious:
        return "The errors are taken as independent of each other (the classical model)."
    text = (
        "A reliability does not say how errors correlate. Marginal effects do not depend on that. "
        "Joint effects and the predicting model get the cautious, smaller correction, and a joint "
        "interval spans both independent and correlated errors."
    )
    if analysis.classical_distance is not None:
        text += (
            " The classical model of independent errors (--error-correlation 0) would move the "
            f"model's coefficients by {analysis.classical_distance:.0%} of their size."
        )
    return text
