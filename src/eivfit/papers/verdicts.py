"""Rules that turn results into verdicts, shared by the figures' claims."""

import numpy as np
import pandas as pd

from eivfit.papers.findings import Finding, Verdict

STANDARD_ERRORS = 3  # a difference counts only beyond this many Monte Carlo standard errors
EXPONENT_SLACK = 0.05  # rates are asymptotic, and samples are not
STEADY = 0.75  # of a linear rate, late ÷ middle. An error that falls as a power of t gives 0.58.
LEAST_GAIN = 0.01  # paired risks can differ by many standard errors and still be the same
NEAR = 0.05  # how far an estimate may miss the truth, relatively


def grade(holds: bool | np.bool_, partly: bool | np.bool_ = False) -> Verdict:
    """The verdict of a rule with a full criterion and, optionally, a weaker one."""
    return Verdict.HOLDS if holds else Verdict.QUALIFIED if partly else Verdict.FAILS


def clear_gains(rows: pd.DataFrame, column: str = "gain", sign: int = 1) -> pd.Series:
    """Where a relative gain (or with `sign` −1, a loss) is neither negligible nor chance."""
    return sign * rows[column] > (STANDARD_ERRORS * rows[f"{column}_se"]).clip(lower=LEAST_GAIN)


def rate_verdicts(
    rate: pd.Series, error: pd.Series | float, allowed: float = 0.05
) -> tuple[Verdict, Verdict]:
    """Whether an error rate is `allowed` up to Monte Carlo error; and plainly, at most 5%."""
    return grade((rate <= allowed + STANDARD_ERRORS * error).all()), grade((rate <= 0.05).all())


def gain_finding(name: str, gain: pd.Series, error: pd.Series, **values: object) -> Finding:
    """On paired gains at several settings. If they are log ratios, `ratio` is that of errors."""
    better, worse = ((sign * gain > STANDARD_ERRORS * error).sum() for sign in (1, -1))
    values |= {"better": better, "worse": worse, "settings": len(gain), "ratio": np.exp(-gain)}
    values["rule"] = (
        f"Holds if the paired gain exceeds {STANDARD_ERRORS} standard errors at every setting; "
        "with a qualification if it does so at more settings than it is as clearly a loss."
    )
    always = better == len(gain) > 0
    plainer = grade(always, better > 0 and not worse)
    return Finding(name, grade(always, better > worse), values, plainer)


def recovery_finding(
    ours: pd.Series, error: pd.Series, plain: pd.Series, **values: object
) -> Finding:
    """On estimates ÷ the truth: `ours`, with their standard `error`, and those of least squares."""
    miss = (ours - 1).abs()
    nearer = (miss < (plain - 1).abs()).all()
    close, plainly = ((miss <= NEAR + slack * error).all() for slack in (STANDARD_ERRORS, 0))
    values |= {"ours": ours, "se": error, "plain": plain}
    values["rule"] = (
        "Qualified if at every setting the corrected slope is nearer the truth than that of least "
        f"squares. Holds if it is also within {NEAR:.0%} of it, plus three standard errors."
    )
    verdict, plainer = grade(nearer and close, nearer), grade(nearer and plainly, nearer)
    return Finding("recovery", verdict, values, plainer)


def risk_curve_finding(table: pd.DataFrame) -> Finding:
    rows = table.dropna(subset="closed_form")
    miss = (rows.closed_form / rows.risk - 1).abs()
    close, plainly = (miss <= NEAR + k * rows.risk_se / rows.risk for k in (STANDARD_ERRORS, 0))
    values = {"n": rows.n, "close": close.sum(), "points": len(rows), "miss": miss}
    values["rule"] = (
        f"Holds if the curve is within {NEAR:.0%}, plus three standard errors, of every simulated "
        "mean; qualified if of nine in ten."
    )
    verdict, plainer = (grade(each.all(), each.mean() >= 0.9) for each in (close, plainly))
    return Finding("closed_form", verdict, values | {"median": miss.median()}, plainer)
