"""The rows of a report's tables of effects and of errors."""

import numpy as np
import pandas as pd

from eivfit.report.study.found import found_clusters, leading, shown
from eivfit.report.study.numbers import interval, number, p_value
from eivfit.report.study.wording import LIMITS, Wording
from eivfit.study.effects.estimates import Effect, Estimates

P_VALUES = {"p": "p", "q": "q", "Family-wise p": "p_familywise"}


def effect_rows(estimates: Estimates, words: Wording) -> list[dict[str, str]]:
    """Texts by their headings. The standardised size comes first."""
    if not (effects := shown(estimates)):
        return []
    scale, clusters, rows = words.scale(effects), found_clusters(estimates), []
    tests = [head for head, column in P_VALUES.items() if column in estimates.values]
    tests = tests if estimates.n_tested > 1 else ["p"]
    for place, (effect, size) in enumerate(zip(effects, scale.texts(), strict=True)):
        row = {"Cluster's peak" if len(clusters) else "Effect": words.pair(effect)}
        row |= {scale.heading: "{} ({})".format(*size), **_in_units(effect, words)}
        row["n"] = f"{effect['n']:,.0f}"
        if len(clusters):
            row["Cluster's size"] = f"{clusters['size'].iloc[place]:,}"
            row["Cluster's p"] = p_value(effect["p_cluster"])
        else:
            row |= {head: p_value(effect[P_VALUES[head]]) for head in tests}
        if estimates.correlated is not None:
            other = estimates.correlated.effect(effect.row, effect.response)
            row["If errors correlate"], *_ = _in_units(other, words).values()
            row["q, if so"] = p_value(other["q"])
        rows.append(row)
    return rows


def _in_units(effect: Effect, words: Wording) -> dict[str, str]:
    name, values = "Slope", np.array([effect[column] for column in (*LIMITS, "uncorrected")])
    if words.family:
        with np.errstate(over="ignore"):
            name, values = f"{words.family.ratio.capitalize()} per unit", np.exp(values)
    estimate, lower, upper, before = values
    earlier = {"Before correcting for error": number(before, estimate - lower)}
    return {name: interval(estimate, lower, upper)} | (earlier if words.corrected else {})


def error_rows(errors: pd.DataFrame, words: Wording) -> pd.DataFrame:
    """The variables of the clearest effects, the noisy confounds, and then the least reliable."""
    effects = [effect for e in words.study.findings.marginal for effect in leading(e, 1)]
    named = [words.x.names[e.label["variable"]] for e in effects if e.label["variable"] >= 0]
    named += [words.y.names[effect.response] for effect in effects]
    later = ~errors["covariate"].isin(named) & (errors["role"] != "confound")
    errors = errors.assign(later=later)[errors["error_sd"] > 0]
    return errors.sort_values(["later", "reliability"], kind="stable")
